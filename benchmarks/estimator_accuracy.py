"""The estimator on unseen recognisers: `python -m benchmarks.estimator_accuracy FOLDER [--clips N]`.

FOLDER holds an estimator that was trained on the real speech study, with wav2vec2 as its only model. The
recognisers transcribe the test speakers, in bfloat16. The references stand for a perfect one.
"""

import argparse
from pathlib import Path

import pandas as pd
import pyarrow as pa
from scipy.stats import kendalltau

from benchmarks.estimator_speed import SPEECH, speech_of
from misheard_analysis.estimator.data import Speech, Truth
from misheard_analysis.estimator.default.model import DefaultEstimator
from misheard_ingest.inference import infer
from misheard_ingest.runtime.cache import Cache, default_folder
from misheard_ingest.scoring import score
from misheard_ingest.workers import Workers

HUBS = ["openai/whisper-base", "openai/whisper-small", "nvidia/parakeet-ctc-0.6b"]


def report(estimator: DefaultEstimator, speech: Speech, references: list[str], cache: Cache) -> None:
    texts = (pa.chunked_array([each]) for each in (references, *speech.hypotheses.values()))
    scores = score(next(texts), list(texts), estimator.normalizer, Workers()).models
    truth = Truth.of(speech, references, scores, estimator.normalizer, {})
    estimates, wer = estimator.predict(speech, cache, Workers()), truth.capped_wer
    holds = (estimates.low <= wer) & (wer <= estimates.high)
    true_rates, rates = (100 * each.errors.sum(0) / each.words.sum(0) for each in (truth, estimates))
    for index, model in enumerate(speech.hypotheses):
        own, actual = estimates.wer[:, index], wer[:, index]
        cells = [
            *(model, len(references), f"{true_rates[index]:.1f}", f"{rates[index]:.1f}"),
            *(f"{100 * abs(own - actual).mean():.1f}", f"{kendalltau(own, actual).statistic:.3f}"),
            *(f"{holds[:, index].mean():.0%}", estimates.doubts.get(model, "")),
        ]
        print("|", " | ".join(map(str, cells)), "|", flush=True)


def main(folder: Path, n_clips: int | None, hubs: list[str] | None) -> None:
    test = pd.read_csv(SPEECH / "utterances.csv").query("split == 'test'").sample(frac=1, random_state=0)
    estimator, speech, references = DefaultEstimator.load(folder), speech_of(test), test.reference.tolist()
    print(
        "| recogniser | clips | WER | estimate | MAE | τ | in 90% interval | out of depth |\n"
        + "|---" * 8
        + "|"
    )
    with Cache(default_folder()) as cache:
        report(
            estimator, Speech(speech.clips, speech.hypotheses | {"perfect": references}), references, cache
        )
        clips = speech.clips[:n_clips]
        for hub in hubs or HUBS:
            table = infer(hub, clips, cache, Workers(), language="en", precision="bfloat16").table
            report(
                estimator, Speech(clips, {hub: table["hypothesis"].to_pylist()}), references[:n_clips], cache
            )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, metavar="FOLDER")
    parser.add_argument("--clips", type=int, dest="n_clips", help="how many the recognisers transcribe")
    parser.add_argument("--model", action="append", dest="hubs", help=f"by default {', '.join(HUBS)}")
    main(**vars(parser.parse_args()))
