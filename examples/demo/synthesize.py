"""Makes the demo: synthesises speech, runs two real models on it, and writes the tables beside this file.

Needs the `models` extra and the programs flite and espeak-ng. Takes about 20 minutes on one core.
"""

import argparse
import re
import shutil
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import soundfile
import soxr
import yaml
from rapidfuzz.distance import Levenshtein
from scipy import signal
from whisper_normalizer.english import EnglishTextNormalizer

from misheard_ingest.audio.acoustics import measure
from misheard_ingest.audio.clips import Clip
from misheard_ingest.inference import infer
from misheard_ingest.runtime.cache import Cache, default_folder
from misheard_ingest.workers import Workers

HERE = Path(__file__).parent
RATE = 16_000
SENTENCES = yaml.safe_load((HERE / "sentences.yml").read_text(encoding="utf-8"))
MODELS = {"wav2vec2": "facebook/wav2vec2-base-960h", "whisper": "openai/whisper-tiny"}
MEASURED = ["total_duration", "total_silence", "trimmed_duration"]

N_VOICES = 75
FLITE_VOICES = [("slt", "american"), ("rms", "american"), ("awb", "scottish")]
ESPEAK_VOICES = [("en-us", "american"), ("en-gb-scotland", "scottish")]
ESPEAK_VARIANTS = ["m1", "f3", "m3", "klatt2", "m6", "klatt4", "f5"]
# Playing a voice faster raises its pitch and formants together, as in a smaller speaker.
VOICE_SIZES = {"large": (0.88, 0.95), "medium": (0.97, 1.05), "small": (1.1, 1.2)}
PACES = {"slow": 0.8, "normal": 1.0, "fast": 1.4}
NOISES = {"quiet": (42, 50), "hiss": (19, 27), "chatter": (12, 20)}  # signal to noise, in dB
CHANNELS = ["wideband", "telephone"]
CONDITIONS = ["timbre", "accent", "voice_size", "pace", "noise", "channel", "topic"]
N_SHIPPED_CLIPS = 72


@dataclass(frozen=True)
class Voice:
    timbre: str
    base: str
    accent: str
    size: str
    shift: float

    @classmethod
    def numbered(cls, number: int) -> Voice:
        """Three voices in four come from flite, and the rest from espeak-ng."""
        size = list(VOICE_SIZES)[number % 3]
        shift = np.random.default_rng(number).uniform(*VOICE_SIZES[size])
        turn = number // 3
        if turn % 4 < 3:
            return cls("smooth", *FLITE_VOICES[turn % 4], size, shift)
        base, accent = ESPEAK_VOICES[turn // 4 % 2]
        return cls("robotic", f"{base}+{ESPEAK_VARIANTS[number % len(ESPEAK_VARIANTS)]}", accent, size, shift)

    def say(self, text: str, pace: float) -> np.ndarray:
        stretch = self.shift / pace
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "speech.wav")
            if self.timbre == "smooth":
                command = ["flite", "-voice", self.base, "--setf", f"duration_stretch={stretch}"]
                subprocess.run([*command, "-t", text, "-o", path], check=True)
            else:
                command = ["espeak-ng", "-v", self.base, "-s", str(round(160 / stretch))]
                subprocess.run([*command, "-w", path, text], check=True)
            samples, rate = soundfile.read(path)
        return soxr.resample(samples, rate * self.shift, RATE)


def sentence(topic: str, random: np.random.Generator) -> str:
    fillers = {slot: iter(random.permutation(words)) for slot, words in SENTENCES["slots"].items()}
    return re.sub(
        r"{(\w+)}", lambda slot: next(fillers[slot[1]]), random.choice(SENTENCES["patterns"][topic])
    )


def chatter() -> np.ndarray:
    """Six voices talking at once."""
    random = np.random.default_rng(0)
    talkers = [
        Voice.numbered(number).say(". ".join(sentence("story", random) for _ in range(12)), 1)
        for number in range(6)
    ]
    shortest = min(map(len, talkers))
    return sum(talker[:shortest] / talker.std() for talker in talkers)


def recorded(speech: np.ndarray, row: dict, crowd: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """The speech as a microphone would hear it in the row's conditions."""
    padded = np.pad(speech, random.integers(0, RATE // 4, size=2))
    if row["noise"] == "chatter":
        noise = np.roll(crowd, random.integers(len(crowd)))[: len(padded)]
    else:
        noise = signal.lfilter([1], [1, -0.7], random.normal(size=len(padded)))
    mixed = padded + noise * speech.std() / noise.std() / 10 ** (random.uniform(*NOISES[row["noise"]]) / 20)
    if row["channel"] == "telephone":
        mixed = signal.sosfilt(signal.butter(8, [300, 3400], "bandpass", fs=RATE, output="sos"), mixed)
    return mixed * random.uniform(0.3, 0.8) / np.abs(mixed).max()


def utterance(number: int, folder: Path, crowd: np.ndarray) -> dict:
    """Describe an utterance, and write its audio unless an earlier run has."""
    random = np.random.default_rng([1, number])
    voice = Voice.numbered(number % N_VOICES)
    topic = random.choice(list(SENTENCES["patterns"]))
    row = {
        "id": f"utterance-{number + 1:04}",
        "voice": f"voice-{number % N_VOICES + 1:02}",
        "reference": sentence(topic, random),
        "timbre": voice.timbre,
        "accent": voice.accent,
        "voice_size": voice.size,
        "pace": random.choice(list(PACES), p=[0.25, 0.45, 0.3]),
        "noise": random.choice(list(NOISES), p=[0.56, 0.22, 0.22]),
        "channel": random.choice(CHANNELS, p=[0.7, 0.3]),
        "topic": topic,
    }
    path = folder / f"{row['id']}.opus"
    if not path.exists():
        samples = recorded(voice.say(row["reference"], PACES[row["pace"]]), row, crowd, random)
        soundfile.write(path, samples, RATE, format="OGG", subtype="OPUS", compression_level=0.92)
    return row


def worth_hearing(table: pd.DataFrame, outputs: list[pd.DataFrame]) -> list[int]:
    """Each model's worst utterance in every condition, then its second worst, and so on."""
    normalize = EnglishTextNormalizer(compat="whisper")
    ranks = []
    for output in outputs:
        errors = pd.Series(
            Levenshtein.distance(normalize(reference).split(), normalize(hypothesis).split())
            for reference, hypothesis in zip(table.reference, output.hypothesis, strict=True)
        )
        ranks += [errors.groupby(table[name]).rank(method="first", ascending=False) for name in CONDITIONS]
    return list(pd.concat(ranks, axis=1).min(axis=1).nsmallest(N_SHIPPED_CLIPS).index)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("audio", type=Path, help="a folder for all the audio; a second run reuses it")
    parser.add_argument("--utterances", type=int, default=1500)
    parser.add_argument("--out", type=Path, default=HERE, help="where the tables and a few clips go")
    options = parser.parse_args()
    options.audio.mkdir(parents=True, exist_ok=True)

    crowd = chatter()
    table = pd.DataFrame(utterance(number, options.audio, crowd) for number in range(options.utterances))
    clips = [Clip(str(options.audio.resolve() / f"{name}.opus")) for name in table.id]
    with Cache(default_folder()) as cache:
        table[MEASURED] = measure(clips, MEASURED, cache, Workers()).select(MEASURED).to_pandas().round(3)
        outputs = {
            name: infer(hub, clips, cache, Workers(), language="en").table.to_pandas()
            for name, hub in MODELS.items()
        }

    (options.out / "clips").mkdir(parents=True, exist_ok=True)
    for stale in options.out.glob("clips/utterance-*.opus"):
        stale.unlink()
    for index in worth_hearing(table, list(outputs.values())):
        table.loc[index, "audio"] = f"clips/{table.id[index]}.opus"
        shutil.copyfile(clips[index].path, options.out / table.audio[index])
    table.to_csv(options.out / "utterances.csv", index=False)
    for name, output in outputs.items():
        output = output.assign(id=table.id)[["id", "hypothesis", "confidence"]]
        output.round(4).to_csv(options.out / f"{name}.csv", index=False)


if __name__ == "__main__":
    main()
