"""The tables of docs/paper_network.md: `python -m benchmarks.paper_network FOLDER [TABLE ...]`.

It trains on the real speech study with the default settings. FOLDER keeps the checkpoints, so that no
network is trained twice.
"""

import argparse
import tempfile
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any
from unittest.mock import patch

import numpy as np
import soundfile
import torch
from scipy.stats import kendalltau

from benchmarks.measuring import print_row
from benchmarks.real_data import REAL_DATA
from misheard_analysis.estimator import probes
from misheard_analysis.estimator.data import Estimates, Speech, Truth
from misheard_analysis.estimator.jobs.job import Job, open_job
from misheard_analysis.estimator.paper import loss, network, spectra, training, vocabulary
from misheard_analysis.estimator.paper.family import Family, Settings
from misheard_analysis.estimator.splits import choose_splits, speaker_codes
from misheard_ingest.audio.clips import Clip
from misheard_ingest.audio.decoding import load
from misheard_ingest.corpus.transcripts import score_transcripts
from misheard_ingest.study.loading import load_study

TASKS = ["source", "age_group", "gender"]
SEEDS = range(3)


def with_the_papers_loss(output: Any, targets: loss.Targets, _: object) -> torch.Tensor:
    total: torch.Tensor = 100 * (output.answers.wer - targets.wer).abs().mean()
    for logits, codes in zip(output.answers.task_logits, targets.classes, strict=True):
        total += 0.3 * torch.nn.functional.cross_entropy(logits.mean(1), codes, ignore_index=-1)
    return total


def without_signal_heads(output: Any, *rest: Any) -> torch.Tensor:
    return loss.loss_of(replace(output, answers_by_signal=None), *rest)


ABLATIONS: dict[str, list[tuple[object, str, object]]] = {
    "nothing": [],
    "the whole loss": [(training, "loss_of", with_the_papers_loss)],
    "the signal's own heads": [(training, "loss_of", without_signal_heads)],
    "Adam": [(torch.optim, "Adam", lambda weights, *_, **__: torch.optim.Adadelta(weights, rho=0.95))],
    "marking wrong words": [(loss, "WRONG_WORD_WEIGHT", 0)],
    "spelling": [(vocabulary, "_ngrams", lambda _: [])],
    "lengths and rates": [(network.Pace, "forward", lambda *_: 0)],
    "removing the mean spectrum": [(spectra, "MEAN_REMOVED", 0)],
}


@dataclass
class Bench:
    job: Job
    folder: Path
    scratch: Path

    def __post_init__(self) -> None:
        job, clips = self.job, []
        for number, audio in enumerate(map(load, job.speech.clips)):  # Opus is slow to decode many times
            soundfile.write(path := self.scratch / f"{number}.wav", audio.samples, audio.sample_rate, "FLOAT")
            clips.append(Clip(str(path)))
        self.speech = Speech(clips, job.speech.hypotheses)
        scored = score_transcripts(
            job.study, job.corpus, job.cache, job.workers, False, blank_is_unknown=True
        )
        self.normalizer, scores = str(scored.normalizer), list(scored.models.values())
        self.truth = Truth.of(
            self.speech, job.column("reference"), scores, self.normalizer, job.labels(TASKS)
        )
        self.speakers = speaker_codes(job.column("speaker"), job.column("utterance_id"))
        self.splits = choose_splits(job.column("split"), self.speakers, self.truth.is_known)

    def train(self, settings: Settings, tasks: Sequence[str] = (), variant: str = "nothing") -> Family:
        return Family.train(
            self.speech,
            replace(self.truth, labels=self.job.labels(tasks)),
            self.speakers,
            self.splits,
            normalizer=self.normalizer,
            settings=settings,
            folder=self.folder / f"seed {settings.seed} without {variant}",
            cache=self.job.cache,
            workers=self.job.workers,
        )

    def answers(self, family: Family, split: str) -> tuple[dict[str, Estimates], Truth]:
        rows = np.flatnonzero(self.splits == split)
        return family.predict(self.speech.take(rows), self.job.cache, self.job.workers), self.truth.take(rows)


def mae(estimates: Estimates, truth: Truth) -> Any:
    return 100 * np.abs(estimates.wer - truth.capped_wer).mean(0)


def tau(estimates: Estimates, truth: Truth) -> list[float]:
    return [kendalltau(*pair).statistic for pair in zip(estimates.wer.T, truth.capped_wer.T, strict=True)]


def accuracy(tags: Sequence[Sequence[str | None]], labels: Sequence[str | None]) -> float:
    right = [tag == label for row, label in zip(tags, labels, strict=True) if label for tag in row]
    return 100 * float(np.mean(right))


def inputs_table(bench: Bench) -> None:
    print_row("test MAE: mean (range) of seeds", *bench.speech.hypotheses, is_header=True)
    for inputs in ("text", "signal", "both"):
        runs = []
        for seed in SEEDS:
            family = bench.train(Settings(inputs, seed=seed))
            results, truth = bench.answers(family, "test")
            runs.append(mae(results[family.name], truth))
        print_row(
            inputs, *(f"{each.mean():.1f} ({each.min():.1f}–{each.max():.1f})" for each in np.array(runs).T)
        )


def tasks_table(bench: Bench) -> None:
    results, truth = bench.answers(bench.train(Settings(), TASKS), "test")
    print_row("test: MAE; τ, and % right", *bench.speech.hypotheses, *TASKS, is_header=True)
    for name, each in results.items():
        wer = [f"{a:.1f}; {b:.2f}" for a, b in zip(mae(each, truth), tau(each, truth), strict=True)]
        tags = [f"{accuracy(each.tags[t], truth.labels[t]):.1f}" if t in each.tags else "" for t in TASKS]
        print_row(name, *wer, *tags)
    commonest = [
        max(accuracy([[name]] * len(labels), labels) for name in set(labels))
        for labels in truth.labels.values()
    ]
    print_row("the commonest class", "", "", *(f"{share:.1f}" for share in commonest))


def probes_table(bench: Bench) -> None:
    """As a control, the convolutions are also probed with random weights."""
    family = bench.train(Settings())
    layers, _ = family.layers(bench.speech)
    torch.manual_seed(0)
    words = vocabulary.Vocabulary(family.description.vocabulary)
    random, _ = replace(family, networks=[network.Network("both", words, [0, 1], [])]).layers(bench.speech)
    print_row("probes: % right, dev / test", "size", *TASKS, is_header=True)
    for name, layer in (layers | {f"{name}, untrained": random[name] for name in ("A1", "B1")}).items():
        found = [probes.probe(layer, task, bench.truth.labels[task], bench.splits) for task in TASKS]
        cells = [" / ".join(f"{share_right(each, split):.0f}" for split in ("dev", "test")) for each in found]
        print_row(name, layer.shape[1], *cells)


def share_right(confusions: probes.Confusions, split: str) -> float:
    cells = [(actual == answer, n) for (own, actual, answer), n in confusions.items() if own == split]
    return 100 * sum(n for is_right, n in cells if is_right) / sum(n for _, n in cells)


def ablations_table(bench: Bench) -> None:
    """The first four are also trained with gender as a task."""
    print_row("without", "dev MAE", "with gender as a task: MAE; % right", is_header=True)
    for number, (variant, changes) in enumerate(ABLATIONS.items()):
        with ExitStack() as patches:
            for change in changes:
                patches.enter_context(patch.object(*change))
            family, gender = bench.train(Settings(), ["gender"] if number < 4 else [], variant), ""
            if number < 4:
                results, truth = bench.answers(family, "dev")
                tagged = results["paper+gender"]
                right = accuracy(tagged.tags["gender"], truth.labels["gender"])
                gender = f"{mae(tagged, truth).mean():.1f}; {right:.0f}"
        print_row(variant, f"{100 * min(family.description.members[0].dev_mae):.1f}", gender)


TABLES = {"inputs": inputs_table, "tasks": tasks_table, "probes": probes_table, "ablations": ablations_table}


def main(folder: Path, tables: Sequence[str]) -> None:
    study = load_study(REAL_DATA / "speech" / "study.yml")
    with open_job(study, folder / "unused.duckdb", None) as job, tempfile.TemporaryDirectory() as scratch:
        bench = Bench(job, folder, Path(scratch))
        for name in tables or TABLES:
            print()
            TABLES[name](bench)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, metavar="FOLDER")
    parser.add_argument("tables", nargs="*", metavar="TABLE", help=f"Any of {', '.join(TABLES)}; else all.")
    arguments = parser.parse_args()
    if unknown := set(arguments.tables) - set(TABLES):
        parser.error(f"there is no table {unknown.pop()!r}")
    main(**vars(arguments))
