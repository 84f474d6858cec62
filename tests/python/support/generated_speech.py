"""A generated corpus that a WER estimator can learn from in seconds, and tiny models to listen with."""

import numpy as np
import pandas as pd
import pyarrow as pa
import soundfile

import tiny_models
from factories import write_study
from misheard_analysis.estimator.data import Speech, Truth
from misheard_analysis.estimator.default import ensemble, head
from misheard_analysis.estimator.splits import speaker_codes
from misheard_ingest.audio.clips import Clip
from misheard_ingest.scoring import score
from misheard_ingest.workers import Workers
from signals import RATE, noise, tone

WORDS = ["bad", "bed", "cab", "dab", "fad", "fed", "ace"]
GARBLED = ["zzxqzzxq", "qqzxwvqq"]
MODELS = ["old", "new"]


def corpus(folder, n=120, n_speakers=20):
    """Tones in noise. Both models garble more words on the `phone` channel, whose tone is the higher."""
    random, rows = np.random.default_rng(0), []
    folder.mkdir(parents=True, exist_ok=True)
    for number in range(n):
        speaker, is_phone = number % n_speakers, number // n_speakers % 2
        seconds, words = random.uniform(0.3, 0.4), random.choice(WORDS, random.integers(3, 7))
        samples = tone(seconds, 3000 if is_phone else 200) + noise(seconds, 0.01, seed=number)
        soundfile.write(path := folder / f"u{number}.wav", samples, RATE)
        row = {
            "id": f"u{number}",
            "speaker": f"s{speaker}",
            "split": "train" if speaker < 11 else "dev" if speaker < 14 else "test",
            "audio": str(path),
            "channel": "phone" if is_phone else "studio",
            "accent": [None, "north", "south"][speaker % 3],
            "reference": " ".join(words),
        }
        for model in MODELS:
            is_garbled = random.random(len(words)) < (0.7 if is_phone else 0.1)
            row[model] = " ".join(np.where(is_garbled, random.choice(GARBLED, len(words)), words))
        rows.append(row)
    return pd.DataFrame(rows)


def study(folder, table, estimator, **settings):
    roles = {role: role for role in ("id", "speaker", "split", "audio", "reference") if role in table}
    defaults = {
        "utterances": {"path": "utterances.csv", **roles},
        "models": {model: {"hypothesis": model} for model in MODELS},
        "normalizer": "basic",
        "attributes": ["channel"],
        "estimator": estimator,
    }
    return write_study(folder, table, **defaults | settings)


def speech(table):
    return Speech([Clip(path) for path in table.audio], {model: table[model].tolist() for model in MODELS})


def examples(table, tasks=(), normalizer="basic"):
    """The speech, truth, speakers and splits that both kinds of estimator train on."""
    labels = {task: [None if pd.isna(value) else value for value in table[task]] for task in tasks}
    references, *hypotheses = (pa.chunked_array([table[name].tolist()]) for name in ["reference", *MODELS])
    scores = score(references, hypotheses, normalizer, Workers()).models
    truth = Truth.of(speech(table), table.reference.tolist(), scores, normalizer, labels)
    speakers = speaker_codes(table.speaker.tolist(), table.id.tolist())
    return speech(table), truth, speakers, table.split.to_numpy("U5")


def listeners(folder):
    return {
        "ctc": tiny_models.ctc(folder / "ctc"),
        "whisper": tiny_models.whisper(folder / "whisper", encoder_layers=1),
        "language_model": tiny_models.language_model(folder / "language"),
    }


def hurry(patch, steps=40):
    """The default estimator's schedule is meant for thousands of utterances."""
    patch.setattr(ensemble, "HEADS_PER_FOLD", 1)
    patch.setattr(head, "LEAST_STEPS", steps)
    patch.setattr(head, "MOST_STEPS", steps)
