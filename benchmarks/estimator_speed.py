"""How fast WER is estimated: `python -m benchmarks.estimator_speed FOLDER [--clips N]`.

FOLDER holds estimators that were trained on the real speech study. The peer is the usual stand-in for
references: one greedy transcript from whisper-small, through `transformers.pipeline`.
Every model is loaded before the clock starts.
"""

import argparse
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import pandas as pd
import soundfile
import transformers

from benchmarks.real_data import REAL_DATA
from misheard_analysis.estimator.data import Speech
from misheard_analysis.estimator.default.model import DefaultEstimator
from misheard_analysis.estimator.paper.family import Family
from misheard_analysis.estimator.pretrained.checkpoints import WHISPER
from misheard_ingest.audio.clips import Clip
from misheard_ingest.inference.loading import quiet
from misheard_ingest.runtime.cache import Cache
from misheard_ingest.workers import Workers

SPEECH = REAL_DATA / "speech"
TRANSCRIPTS = {"wav2vec2": "wav2vec2-base-960h.csv", "whisper": "whisper-tiny.csv"}
DEFAULT_CLIPS = 64


def speech_of(utterances: pd.DataFrame) -> Speech:
    texts = {
        model: pd.read_csv(SPEECH / name, index_col="id", keep_default_na=False)
        .hypothesis[utterances.id]
        .tolist()
        for model, name in TRANSCRIPTS.items()
    }
    return Speech([Clip(str(SPEECH / path)) for path in utterances.audio], texts)


def report(name: str, run: Callable[[Speech], object], speech: Speech) -> None:
    hours = sum(soundfile.info(clip.path).duration for clip in speech.clips) / 3600
    wall, cpu = time.perf_counter(), time.process_time()
    run(speech)
    wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
    print(f"| {name} | {len(speech.clips)} | {60 * hours / wall:.3f} | {60 * hours / cpu:.3f} |", flush=True)


def main(folder: Path, n_clips: int = DEFAULT_CLIPS) -> None:
    sample = pd.read_csv(SPEECH / "utterances.csv").sample(n_clips + 1, random_state=0)
    warm_up, speech, default = speech_of(sample[-1:]), speech_of(sample[:-1]), DefaultEstimator.load(folder)
    print("| run | clips | hours of audio a minute | the same, a CPU minute |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as scratch, Cache(Path(scratch)) as cache:
        predict = partial(default.predict, cache=cache, workers=Workers())
        predict(warm_up)
        report("default, new audio", predict, speech)
        report("default, cached audio", predict, speech)
        if (folder / "paper.json").exists():
            paper = Family.load(folder, "paper")
            del paper.networks[1:], paper.description.members[1:]
            predict = partial(paper.predict, cache=cache, workers=Workers())
            predict(warm_up)
            report("one of the paper's networks", predict, speech)

    with quiet():
        pipeline = transformers.pipeline("automatic-speech-recognition", WHISPER)

        def transcribe(speech: Speech) -> None:
            for clip in speech.clips:
                samples = soundfile.read(clip.path, dtype="float32")[0]
                pipeline(samples, generate_kwargs={"language": "en", "num_beams": 1})

        transcribe(warm_up)
        report("peer: one Whisper transcript", transcribe, speech_of(sample[: -(-n_clips // 8)]))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, metavar="FOLDER")
    parser.add_argument("--clips", type=int, default=DEFAULT_CLIPS, dest="n_clips")
    main(**vars(parser.parse_args()))
