"""Reads a warehouse's marts, and turns the names that people type into the ones it holds."""

from pathlib import Path
from typing import Any, NamedTuple, Self

import duckdb

from misheard.project import model_names
from misheard.queries.connection import connect_to_warehouse, rows
from misheard_ingest.errors import InputError, some, suggest

Row = dict[str, Any]


class Metric(NamedTuple):
    name: str
    higher_is_better: bool
    is_rate: bool
    is_estimate: bool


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
        self.models: list[str] = [row["model"] for row in self.rows("from models order by model_order")]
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

    def rows(self, sql: str, *parameters: object) -> list[Row]:
        return rows(self.connection, sql, *parameters)

    @property
    def unit(self) -> str:
        """What `n_speakers` counts: speakers, or utterances where the study names none."""
        return str(self.info["independent_unit"])

    def names(self) -> list[str]:
        """Of the marts, without what analysts have added."""
        ours = model_names()
        return [row["name"] for row in self.rows("show tables") if row["name"] in ours]

    def mart(self, name: str) -> str:
        return self._known("mart", name, self.names())

    def model(self, name: str | None) -> str:
        """Without a name, the study's only model."""
        if name is None and len(self.models) > 1:
            raise InputError(f"{self.db} has several models. Name one of {some(self.models, 20)}.")
        return self._known("model", name, self.models)

    def pair(self, old: str, new: str) -> tuple[str, str]:
        pair = self.model(old), self.model(new)
        if pair[0] == pair[1]:
            raise InputError(f"{old!r} is both the old and the new model. Name two different ones.")
        return pair

    def metric(self, name: str | None = None) -> Metric:
        """Without a name, the study's first metric."""
        by_name = {metric.name: metric for metric in self.metrics}
        return by_name[self._known("metric", name, list(by_name))]

    def subgroup(self, text: str) -> Row:
        """The row of `subgroups` for an id, or for `attribute=value` items in any order."""
        exact = self.rows("from subgroups where ? in (subgroup_id, subgroup)", text.strip())
        if len(exact) > 1:  # a value can hold `=` or a comma
            ids = some([row["subgroup_id"] for row in exact])
            raise InputError(f"{text!r} is the label of several subgroups. Give one of their ids: {ids}.")
        if exact:
            return exact[0]
        if "=" not in text:
            raise InputError(
                f"{self.db} has no subgroup {text!r}. Give a subgroup_id, or items such as "
                "'gender=male, age=teens'."
            )
        items = self._items(text)
        found = self.rows(
            """
            from subgroups where n_items = len($1) and subgroup_id in (
                select subgroup_id from subgroup_items where attribute || '=' || attribute_value in $1
                group by subgroup_id having count(*) = len($1)
            )
            """,
            items,
        )
        if found:
            return found[0]
        if len(items) > (self.info["max_length"] or len(items)):
            raise InputError(
                f"{text!r} has more items than the study's max_length. Raise that and run again."
            )
        raise InputError(
            f"{text!r} has fewer than {self.info['min_count']:,} utterances, so it was not searched. "
            "Drop an item, or lower min_support and run again."
        )

    def _items(self, text: str) -> list[str]:
        """A value may hold commas, so the longest run of parts that makes a known item is taken."""
        known = [
            row["item"] for row in self.rows("select attribute || '=' || attribute_value as item from items")
        ]
        by_spelling = {_loosely(item): item for item in known} | {item: item for item in known}
        parts, items = text.split(","), set()
        while parts:
            for length in range(len(parts), 0, -1):
                typed = ",".join(parts[:length]).strip()
                if item := by_spelling.get(typed) or by_spelling.get(_loosely(typed)):
                    items.add(item)
                    break
            else:
                raise InputError(f"{self.db} has no item {typed!r}. {suggest(typed, known)}")
            parts = parts[length:]
        return sorted(items)

    def _known(self, kind: str, name: str | None, choices: list[str]) -> str:
        if name is not None and name not in choices:
            raise InputError(f"{self.db} has no {kind} {name!r}. {suggest(name, choices)}")
        return choices[0] if name is None else name


def _loosely(item: str) -> str:
    return "".join(item.casefold().split())
