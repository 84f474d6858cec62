"""Between the dbt relations and the history."""

from typing import Any

import numpy as np
import pyarrow as pa
from duckdb import DuckDBPyRelation

from misheard_analysis.blas import one_blas_thread
from misheard_analysis.history.followed import Followed, distinct_weaknesses
from misheard_analysis.history.measuring import Measurer
from misheard_analysis.history.timeline import timeline
from misheard_analysis.statistics.conditions import Condition
from misheard_analysis.statistics.ranges import Numeric
from misheard_analysis.statistics.reading import Study, read_watched
from misheard_analysis.statistics.sample import Utterances

_COLUMNS = {
    pa.int32(): "series_id best_series_id",
    pa.string(): "kind subgroup_id subgroup status",
    pa.int64(): "n_utterances n_speakers n_shared",
    pa.float64(): "metric_value divergence change ci_low ci_high change_from_best",
    pa.bool_(): "is_regression is_below_best",
}
_WEAK = "baseline_id is null and role != 'overall' and is_significant and improvement < 0"
Row = dict[str, Any]


def history_table(
    study: Study,
    *,
    subgroups: DuckDBPyRelation,
    watched: DuckDBPyRelation,
    effects: DuckDBPyRelation,
) -> pa.Table:
    """The rows of `int_history`, from the models of these names."""
    rows: list[Row] = []
    given, scored, numerics = study
    if scored.releases:
        members, measurer = read_watched(watched, len(given.speaker_keys)), Measurer(given, scored)
        names = watched.select("watch_id, subgroup_id, subgroup").order("watch_id").fetchall()
        [(whole_id,)] = subgroups.filter("n_items = 0").select("subgroup_id").fetchall()
        weak = effects.filter(_WEAK).to_arrow_table().to_pylist()
        with one_blas_thread():
            for releases in scored.releases:
                places = {release.series_id: place for place, release in enumerate(releases)}
                own = [
                    row | {"place": places[row["series_id"]]} for row in weak if row["series_id"] in places
                ]
                promised = [
                    Followed("watched", key, label, members[watch_id]) for watch_id, key, label in names
                ]
                groups = _followed(promised, _described(own, given, numerics), own, len(releases))
                whole = Followed("overall", whole_id, "(all)", scored.shared())
                rows += timeline(measurer, releases, [whole, *groups])
    return pa.table(
        {
            name: pa.array([row[name] for row in rows], kind, from_pandas=True)
            for kind, names in _COLUMNS.items()
            for name in names.split()
        }
    )


def _followed(
    watched: list[Followed], described: list[Followed], weak: list[Row], n_releases: int
) -> list[Followed]:
    groups = {group.subgroup_id: group for group in watched}
    for weakness in distinct_weaknesses(described, set(groups)):
        groups.setdefault(weakness.subgroup_id, weakness).confirm(weakness.confirmed)
    for row in weak:  # as a watched group, or as an item that another finding covers
        if group := groups.get(row["subgroup_id"]):
            group.confirm({row["place"]: row["p_adjusted"]})
    return [
        group
        for group in groups.values()
        if group.kind == "watched"
        or any(group.is_established(place, n_releases) for place in group.confirmed)
    ]


def _described(weak: list[Row], given: Utterances, numerics: list[Numeric]) -> list[Followed]:
    """Each description that some release has as a confirmed finding."""
    found: dict[str, Followed] = {}
    for row in (row for row in weak if row["role"] == "finding"):
        if (key := row["subgroup_id"]) not in found:
            conditions = _conditions(row, given, numerics)
            members = np.all([each.holds(given.columns[each.column]) for each in conditions], axis=0)
            found[key] = Followed(
                "weakness", key, row["subgroup"], members, frozenset(map(_shape, conditions))
            )
        found[key].confirm({row["place"]: row["p_adjusted"]})
    return list(found.values())


def _conditions(finding: Row, given: Utterances, numerics: list[Numeric]) -> list[Condition]:
    """A bin is a range too, so that it can be like a learned one."""
    columns = {each.attribute_id: each.column for each in numerics}
    bins = {
        item: Condition(each.column, None, *ends) for each in numerics for item, ends in each.bins.items()
    }
    conditions = [bins.get(item, given.conditions[item]) for item in finding["item_ids"]]
    for cut in finding["edges"]:
        ends = (cut["edge"], np.inf) if cut["operator"] == ">" else (-np.inf, cut["edge"])
        conditions.append(Condition(columns[cut["attribute_id"]], None, *ends))
    return conditions


def _shape(condition: Condition) -> object:
    return condition.item or (condition.column, np.isinf(condition.low), np.isinf(condition.high))
