"""Reads a warehouse's marts, and turns the names that people type into the ones it holds."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from copy import copy
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple, Self

import duckdb

from misheard.project import model_names
from misheard.queries.bins import BinRanges
from misheard.queries.connection import another_like, connect_to_warehouse, rows
from misheard_ingest.errors import InputError, some, suggest

Row = dict[str, Any]
MAX_CONDITIONS = 12  # of a group that was not mined: `explain_subgroup` visits every subset of them
OF_MODEL, OF_PAIR = ("model", "metric"), ("model_from", "model_to", "metric")
_OWN_SCHEMA = """
    select table_name as name from information_schema.tables
    where table_catalog = current_database() and table_schema = current_schema() order by all
"""


class Metric(NamedTuple):
    name: str
    higher_is_better: bool
    is_rate: bool
    is_estimate: bool


class Group(NamedTuple):
    """`key` is what the stored macros know it by: its id where the warehouse lists it, and else its label."""

    key: str
    label: str

    @classmethod
    def listed(cls, row: Row) -> Group:
        return cls(row["subgroup_id"], row["subgroup"])


class Marts:
    """A read-only view of one build. A rebuild leaves it as it was."""

    def __init__(self, db: Path) -> None:
        self.db = db
        self.connection = connect_to_warehouse(db)
        try:
            [self.info] = self.rows("from study_info")
        except duckdb.CatalogException:
            self.close()
            raise InputError(
                f"{db} has no marts yet. Run `dbt build` on it, or `misheard run STUDY`."
            ) from None
        models = self.rows("from models order by model_order")
        self.models: list[str] = [row["model"] for row in models]
        self.releases: list[str] = [
            row["model"]
            for row in sorted(models, key=lambda row: row["release_order"] or 0)
            if row["release_order"]
        ]
        self.test_sets: dict[str, int] = {row["model"]: row["test_set_id"] for row in models}
        self.metrics = [
            Metric(row["metric"], row["higher_is_better"], row["is_rate"], row["is_estimate"])
            for row in self.rows("from metrics order by metric_order")
        ]

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        self.connection.close()

    @contextmanager
    def meanwhile[T](self, work: Callable[[Marts], T]) -> Iterator[Callable[[], T]]:
        """Starts the work in another thread, with marts of its own, and gives a function that awaits it.

        Planning a query and working through its rows each keep only one core busy.
        """
        from concurrent.futures import ThreadPoolExecutor, wait

        own = copy(self)
        own.connection = another_like(self.connection)
        with own, ThreadPoolExecutor(1) as thread:
            future = thread.submit(work, own)
            try:
                yield future.result
            finally:
                while wait([future], timeout=0.01).not_done:  # as after Ctrl-C
                    own.connection.interrupt()

    def rows(self, sql: str, *parameters: object) -> list[Row]:
        return rows(self.connection, sql, *parameters)

    def rows_for(self, sql: str, columns: Sequence[str], keys: Sequence[tuple[str, ...]]) -> list[list[Row]]:
        """The rows of each key, from one query: a mart takes longer to plan than to read.

        In `sql`, {keys} stands for the `columns`, and {wanted} for the condition that they hold some key.
        """
        found: dict[tuple[str, ...], list[Row]] = {key: [] for key in keys}
        names = ", ".join(columns)
        # Only a condition on one column reaches every scan.
        each = [f"{column} in ${number}" for number, column in enumerate(columns, 2)]
        query = sql.format(keys=names, wanted=" and ".join([f"[{names}] in $1", *each]))
        values = [sorted(set(column)) for column in zip(*keys, strict=True)]
        for row in self.rows(query, list(map(list, found)), *values) if keys else []:
            found[tuple(row[column] for column in columns)].append(row)
        return [found[key] for key in keys]

    @property
    def unit(self) -> str:
        """What `n_speakers` counts: speakers, or utterances where the study names none."""
        return str(self.info["independent_unit"])

    @property
    def current_models(self) -> list[str]:
        """The newest release, and the models that are no releases."""
        return self.releases[-1:] + [name for name in self.models if name not in self.releases]

    def names(self) -> list[str]:
        """Of the marts, without what analysts have added."""
        ours = model_names()
        return [row["name"] for row in self.rows(_OWN_SCHEMA) if row["name"] in ours]

    def mart(self, name: str) -> str:
        return self._known("mart", name, self.names())

    def model(self, name: str | None) -> str:
        """Without a name, the study's only model or its newest release."""
        if name is None and self.releases:
            return self.releases[-1]
        if name is None and len(self.models) > 1:
            raise InputError(f"{self.db} has several models. Name one of {some(self.models, 20)}.")
        return self._known("model", name, self.models)

    def pair(self, old: str, new: str) -> tuple[str, str]:
        pair = self.model(old), self.model(new)
        if pair[0] == pair[1]:
            raise InputError(f"{old!r} is both the old and the new model. Name two different ones.")
        if self.releases and pair not in self.compared_pairs:
            raise InputError(
                f"{old!r} and {new!r} were not compared. Releases must share some utterances, and in a long "
                "series each meets only the one before it, the best before it and the newest. Run a study "
                "with just these two."
            )
        return pair

    @cached_property
    def compared_pairs(self) -> set[tuple[str, str]]:
        """Each as (old, new), in both directions."""
        return set(self.connection.execute("select distinct model_from, model_to from model_gain").fetchall())

    @cached_property
    def notes(self) -> list[Row]:
        return self.rows("from data_summary order by line")

    @cached_property
    def bins(self) -> BinRanges:
        return BinRanges(self.rows("from items where upper_edge is not null"))

    def metric(self, name: str | None = None) -> Metric:
        """Without a name, the study's first metric."""
        by_name = {metric.name: metric for metric in self.metrics}
        return by_name[self._known("metric", name, list(by_name))]

    def subgroup(self, text: str) -> Group:
        """From its id, or from its items and ranges in any order."""
        text = self.bins.plain(text)
        exact = self.rows("from subgroups where ? in (subgroup_id, subgroup)", text.strip())
        if len(exact) > 1:  # a value can hold `=` or a comma
            ids = some([row["subgroup_id"] for row in exact])
            raise InputError(f"{text!r} is the label of several subgroups. Give one of their ids: {ids}.")
        if exact:
            return Group.listed(exact[0])
        conditions = self.rows("from subgroup_conditions(?)", text.strip())
        unknown = [row["item"] for row in conditions if row["attribute"] is None]
        if not conditions or (unknown and not set(text) & set("=<>")):
            raise InputError(
                f"{self.db} has no subgroup {text!r}. Give a subgroup_id, or items such as "
                "'gender=male, total_duration>10'."
            )
        if unknown:
            known = [
                row["item"]
                for row in self.rows("select attribute || '=' || attribute_value as item from items")
            ]
            raise InputError(f"{self.db} has no item {unknown[0]!r}. {suggest(unknown[0], known)}")
        if mined := self.rows("from subgroups where subgroup_id = ?", conditions[0]["subgroup_id"]):
            return Group.listed(mined[0])
        if len(conditions) > MAX_CONDITIONS:
            raise InputError(f"{text!r} has more than {MAX_CONDITIONS} items. Drop some.")
        return Group(conditions[0]["subgroup"], conditions[0]["subgroup"])

    def _known(self, kind: str, name: str | None, choices: list[str]) -> str:
        if name is not None and name not in choices:
            raise InputError(f"{self.db} has no {kind} {name!r}. {suggest(name, choices)}")
        return choices[0] if name is None else name
