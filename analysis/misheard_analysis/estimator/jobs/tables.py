"""Writes the tables of the `estimator` schema."""

import hashlib
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
from duckdb import DuckDBPyConnection

from misheard_analysis.estimator.data import Estimates
from misheard_analysis.estimator.jobs.job import Job
from misheard_analysis.estimator.splits import split_named

HEADS = "output"  # the layer under which a task head's confusions go
NEW = "new"  # the split of an utterance that the training study did not have

Confusions = Mapping[tuple[str, str, str], int]  # by split, true class and answer


@dataclass(frozen=True)
class Probes:
    """One estimator's. Each dict holds columns of the table that its field is named after."""

    family: str
    confusions: list[tuple[Confusions, dict[str, Any]]]
    points: list[dict[str, Any]]


def insert(connection: DuckDBPyConnection, table: str, rows: int, **columns: Any) -> None:
    """A column is a list or an array of `rows` values, or one value for them all. NaN becomes NULL."""
    arrays = {
        name: pa.array(values if isinstance(values, list | np.ndarray) else [values] * rows, from_pandas=True)
        for name, values in columns.items()
    }
    connection.register("incoming", pa.table(arrays))
    connection.execute(f"insert into estimator.{table} by name from incoming")
    connection.unregister("incoming")


def forget_estimates(connection: DuckDBPyConnection, family: str) -> None:
    members = "estimator in (select estimator from estimator.estimators where family = ?)"
    connection.execute(f"delete from estimator.estimates where {members}", [family])
    connection.execute(f"delete from estimator.confusions where {members} and layer = ?", [family, HEADS])
    connection.execute("delete from estimator.estimators where family = ?", [family])


def forget_probes(connection: DuckDBPyConnection, family: str) -> None:
    connection.execute("delete from estimator.confusions where estimator = ? and layer != ?", [family, HEADS])
    connection.execute("delete from estimator.points where estimator = ?", [family])


def replace_probes(connection: DuckDBPyConnection, probes: Probes) -> None:
    forget_probes(connection, probes.family)
    for counts, about in probes.confusions:
        add_confusions(connection, counts, estimator=probes.family, **about)
    for columns in probes.points:
        insert(connection, "points", len(columns["x"]), estimator=probes.family, **columns)


def add_confusions(connection: DuckDBPyConnection, counts: Confusions, **about: Any) -> None:
    if counts:
        splits, actual, predicted = map(list, zip(*counts, strict=True))
        columns = {"split": splits, "actual_class": actual, "predicted_class": predicted}
        insert(connection, "confusions", len(counts), n_utterances=list(counts.values()), **columns, **about)


def add_estimates(connection: DuckDBPyConnection, job: Job, estimator: str, estimates: Estimates) -> None:
    ids = job.column("utterance_id")
    # Whatever this study calls them, utterances are train or dev only if the estimator learnt from them.
    splits = [
        seen or ("test" if split_named(given) == "test" else NEW)
        for seen, given in zip(estimates.splits, job.column("split"), strict=True)
    ]
    labels = job.labels([task for task in estimates.tags if job.corpus.files.find(task)])
    for index, (model, texts) in enumerate(job.speech.hypotheses.items()):
        insert(
            connection,
            "estimates",
            len(ids),
            estimator=estimator,
            model=model,
            utterance_id=ids,
            split=splits,
            estimated_wer=estimates.wer[:, index],
            expected_errors=estimates.errors[:, index],
            expected_words=estimates.words[:, index],
            interval_low=estimates.low[:, index],
            interval_high=estimates.high[:, index],
            hypothesis_md5=[hashlib.md5(text.encode(), usedforsecurity=False).hexdigest() for text in texts],
            audio_error=estimates.audio_errors,
            out_of_depth=estimates.doubts.get(model),
        )
        for task, actual in labels.items():
            rows = zip(splits, actual, (tags[index] for tags in estimates.tags[task]), strict=True)
            counts = Counter((split, label, tag) for split, label, tag in rows if label and tag)
            add_confusions(connection, counts, estimator=estimator, layer=HEADS, model=model, task=task)
