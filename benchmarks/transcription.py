"""Transcription beside `transformers.pipeline`, on real speech: `python -m benchmarks.transcription [CLIPS]`.

Both sides read the same files and have their model loaded before the clock starts. Whisper is told that
the speech is English. The pipeline's default for Whisper is a beam search, so its greedy form is shown too.
With `--check`, a study runs both models instead, and their transcripts are compared with the data set's own.
"""

import argparse
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import duckdb
import jiwer
import pandas as pd
import soundfile
import transformers
from whisper_normalizer.english import EnglishTextNormalizer

from benchmarks.real_data import REAL_DATA
from misheard.build.pipeline import build
from misheard_ingest.audio.clips import Clip
from misheard_ingest.inference import Precision, infer
from misheard_ingest.inference.loading import quiet
from misheard_ingest.runtime.cache import Cache
from misheard_ingest.study.loading import parse_study
from misheard_ingest.workers import Workers

Transcribe = Callable[[list[str]], list[str]]

SPEECH = REAL_DATA / "speech"
PIPELINE_OPTIONS = {
    "facebook/wav2vec2-base-960h": {"pipeline, defaults": {}},
    "openai/whisper-tiny": {
        "pipeline, defaults": {"language": "en"},
        "pipeline, greedy": {"language": "en", "num_beams": 1},
    },
}
DEFAULT_CLIPS = 60
CROSS_CHECK = """
    select
        ours.model,
        count(*),
        count(*) filter (where coalesce(ours.hypothesis, '') = coalesce(trim(theirs.hypothesis), '')),
        100 * sum(ours.word_errors) / sum(ours.reference_words),
        100 * sum(theirs.word_errors) / sum(theirs.reference_words)
    from utterance_transcripts as ours
    join utterance_transcripts as theirs
        on theirs.utterance_id = ours.utterance_id and theirs.model = ours.model || ', published'
    group by all
    order by all
"""


def with_misheard(hub: str, precision: Precision, paths: list[str]) -> list[str]:
    with tempfile.TemporaryDirectory() as folder, Cache(Path(folder)) as cache:
        result = infer(hub, list(map(Clip, paths)), cache, Workers(), language="en", precision=precision)
    return result.table["hypothesis"].to_pylist()


def with_pipeline(pipeline: Callable, options: dict, paths: list[str]) -> list[str]:
    recordings = (soundfile.read(path, dtype="float32")[0] for path in paths)
    return [pipeline(samples, generate_kwargs=dict(options))["text"].strip() for samples in recordings]


def timed(transcribe: Transcribe, paths: list[str]) -> tuple[list[str], float, float]:
    """The transcripts, then the seconds on the clock and of CPU."""
    transcribe(paths[:1])
    wall, cpu = time.perf_counter(), time.process_time()
    transcripts = transcribe(paths)
    return transcripts, time.perf_counter() - wall, time.process_time() - cpu


def sampled(n_clips: int) -> pd.DataFrame:
    utterances = pd.read_csv(SPEECH / "utterances.csv", dtype=str).sample(n_clips, random_state=0)
    return utterances.assign(audio=[str(SPEECH / path) for path in utterances.audio])


def check(n_clips: int, hubs: list[str]) -> None:
    models = {}
    for hub in hubs:
        file = SPEECH / f"{hub.partition('/')[2]}.csv"
        models[hub] = {"hub": hub, "language": "en"}
        models[f"{hub}, published"] = {"path": file, "hypothesis": "hypothesis"}
    roles = {role: role for role in ("reference", "speaker", "audio")}
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        sampled(n_clips).to_csv(folder / "sample.csv", index=False)
        study = parse_study({"utterances": {"path": "sample.csv", **roles}, "models": models}, folder)
        build(study, folder / "check.duckdb")
        with duckdb.connect(folder / "check.duckdb", read_only=True) as connection:
            rows = connection.sql(CROSS_CHECK).fetchall()
    print("| model | clips | same text | WER % | published WER % |\n|---|---|---|---|---|")
    for row in rows:
        print("| {} | {} | {} | {:.2f} | {:.2f} |".format(*row))


def main(n_clips: int, hubs: list[str]) -> None:
    utterances = sampled(n_clips)
    paths = utterances.audio.tolist()
    seconds = sum(soundfile.info(path).duration for path in paths)
    normalize = EnglishTextNormalizer(compat="whisper")
    references = [normalize(text) for text in utterances.reference]

    print(f"{n_clips} clips, {seconds:.0f} s of speech. Ratios are to the pipeline at its defaults.\n")
    print("| model | run by | × real time, CPU | clock ratio | CPU ratio | WER % | same text as greedy |")
    print("|---|---|---|---|---|---|---|")
    for hub in hubs:
        variants = PIPELINE_OPTIONS[hub]
        with quiet():
            pipeline = transformers.pipeline("automatic-speech-recognition", hub)
            runs = {name: timed(partial(with_pipeline, pipeline, variants[name]), paths) for name in variants}
        _, base_wall, base_cpu = runs["pipeline, defaults"]
        greedy = list(runs.values())[-1][0]
        runs["Misheard"] = timed(partial(with_misheard, hub, "float32"), paths)
        runs["Misheard, bfloat16"] = timed(partial(with_misheard, hub, "bfloat16"), paths)
        for name, (transcripts, wall, cpu) in runs.items():
            wer = jiwer.wer(references, [normalize(text) for text in transcripts])
            same = sum(ours == theirs for ours, theirs in zip(transcripts, greedy, strict=True))
            print(
                f"| {hub} | {name} | {seconds / cpu:.1f} | {base_wall / wall:.2f} | {base_cpu / cpu:.2f} "
                f"| {100 * wer:.2f} | {same} |",
                flush=True,
            )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clips", type=int, nargs="?", default=DEFAULT_CLIPS)
    parser.add_argument("--check", action="store_true")
    parser.add_argument("--model", action="append", choices=PIPELINE_OPTIONS, help="by default, both")
    options = parser.parse_args()
    (check if options.check else main)(options.clips, options.model or list(PIPELINE_OPTIONS))
