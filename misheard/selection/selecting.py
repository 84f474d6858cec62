"""Picks the rows of a pool that fall in a model's weak groups."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from misheard.queries.marts import Marts, Metric, Row
from misheard.queries.weak_groups import WeakGroup, likely_gaps, values_in_test_set, weak_groups
from misheard.selection.membership import Attributes, Coded
from misheard.selection.ranking import choose
from misheard_ingest.corpus.pool import Pool
from misheard_ingest.errors import InputError, some
from misheard_ingest.notes import counted


@dataclass(frozen=True)
class Selection:
    """`table` has the pool's `rows`, and their weights in its last column.

    `groups` has each usable group's `subgroup`, `shortfall`, `n_in_pool` and `n_selected`.
    """

    summary: str
    table: pa.Table
    rows: np.ndarray
    groups: list[Row]
    caveats: list[str]


def select(marts: Marts, model: str, metric: Metric, budget: int, path: Path, frame: Any = None) -> Selection:
    """`frame` is a DataFrame to read in place of the path, which then only names it."""
    if not isinstance(budget, int | np.integer) or budget < 1:
        raise InputError(f"{budget!r} is not a budget. Give a number of rows, 1 or more.")
    weak = weak_groups(marts, model, metric)
    wanted = {condition["attribute"] for group in weak for condition in group.conditions}
    pool = Pool(path, frame, json.loads(marts.info["settings"] or "{}"), marts.info["normalizer"], wanted)
    attributes = Attributes(pool)
    caveats = list(pool.source.notes)
    if not weak[0].is_confirmed:
        caveats.append(f"No weakness of {model} is confirmed, so the rows were chosen by its leads.")
    usable, members = _members(pool, attributes, weak, caveats)
    coded_speakers = None if pool.speakers is None else Coded(pool.speakers)
    is_tested, left_out = _of_test_set(marts, pool, coded_speakers, caveats)
    members &= ~is_tested
    if not members.any():
        groups = some([group.subgroup for group in usable])
        raise InputError(
            " ".join([f"No row of {pool.source.name} is in a weak group ({groups}).", *left_out])
        )
    speakers = _numbered(pool, coded_speakers)
    hints = attributes.summed_gaps(likely_gaps(marts, model, metric))
    rows, weights = choose(members, np.array([group.shortfall for group in usable]), hints, speakers, budget)
    if len(rows) < budget:
        caveats.append(f"The budget is {budget:,}, but no other row is in a weak group.")
    table, name = pool.source.table.take(rows), "sampling_weight"
    while name in table.column_names:
        name = f"misheard_{name}"
    whose = "" if pool.speakers is None else f", from {counted(len(set(speakers[rows])), 'speaker')}"
    summary = f"Selected {len(rows):,} of {counted(len(speakers), 'row')} for {model}{whose}."
    figures: list[Row] = [
        {
            "subgroup": group.subgroup,
            "shortfall": group.shortfall,
            "n_in_pool": int(mask.sum()),
            "n_selected": int(mask[rows].sum()),
        }
        for group, mask in zip(usable, members, strict=True)
    ]
    figures.sort(key=lambda row: -row["n_selected"])
    table = table.append_column(name, pa.array(weights.round(6)))
    return Selection(" ".join([summary, *left_out]), table, rows, figures, caveats)


def _members(
    pool: Pool, attributes: Attributes, weak: list[WeakGroup], caveats: list[str]
) -> tuple[list[WeakGroup], np.ndarray]:
    """The groups whose attributes the pool has, and a mask of the rows in each."""
    conditions = {each["item"]: each for group in weak for each in group.conditions}
    masks = {item: mask for item, each in conditions.items() if (mask := attributes.meets(each)) is not None}
    usable = [group for group in weak if all(each["item"] in masks for each in group.conditions)]
    if absent := sorted({each["attribute"] for item, each in conditions.items() if item not in masks}):
        unused = [group.subgroup for group in weak if group not in usable]
        problem = (
            f"{pool.source.name} has no {some(absent, 10)}, so these could not be used: {some(unused, 10)}."
        )
        if not usable:
            raise InputError(f"{problem} Add such a column, under the name that it has in the study.")
        caveats.append(problem)
    return usable, np.array(
        [np.all([masks[each["item"]] for each in group.conditions], axis=0) for group in usable]
    )


def _of_test_set(
    marts: Marts, pool: Pool, speakers: Coded | None, caveats: list[str]
) -> tuple[np.ndarray, list[str]]:
    """Training on the test set's speakers would make the next test look better than it is."""
    is_tested, whose = np.zeros(len(pool.source.table), bool), "by the test set's speakers"
    if marts.info["n_speakers"] and speakers:
        is_tested = speakers.among(values_in_test_set(marts, "speaker"))
        n_unknown = int(np.sum(speakers.codes < 0))
        caveats += [
            f"The speaker of {counted(n_unknown, 'row')} is blank, and may be in the test set."
        ] * bool(n_unknown)
    else:
        lacking = pool.source.name if marts.info["n_speakers"] else "The study"
        caveats.append(f"{lacking} names no speakers, so the test set's could not be left out.")
        if column := pool.role("id"):  # two tables that only number their rows share ids by chance
            named = [each for each in values_in_test_set(marts, "utterance_id") if not each.isdecimal()]
            is_tested, whose = Coded(pool.source.categories(column)).among(named), "with the test set's ids"
    n = int(is_tested.sum())
    return is_tested, [f"Left out {counted(n, 'row')} {whose}."] if n else []


def _numbered(pool: Pool, speakers: Coded | None) -> np.ndarray:
    """Each row's speaker. A row without one stands alone."""
    alone = -1 - np.arange(len(pool.source.table))
    return np.where(speakers.codes < 0, alone, speakers.codes) if speakers else alone
