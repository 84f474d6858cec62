"""The models beside each other: their ranking, each group's best, and the releases over time."""

from misheard.queries import wording
from misheard.queries.history import history, is_harmed
from misheard.queries.marts import Marts, Metric, Row
from misheard.queries.ranking import ranking
from misheard.queries.report import study
from misheard.queries.report.standings import standings
from misheard.report import limits
from misheard.report.charts.chart_rows import label_of
from misheard.report.page.packing import Numbers, rounded


def contenders(marts: Marts, models: list[str]) -> list[str]:
    """Those that are ranked. The history tells of earlier releases."""
    return [model for model in marts.current_models if model in models]


def ranked(marts: Marts, models: list[str], metric: Metric) -> Row | None:
    if len(names := contenders(marts, models)) < 2:
        return None
    found = ranking(marts, names, metric)
    rows = [
        {
            "model": models.index(row["model"]),
            "place": row["place"],
            "value": wording.value(row["metric_value"], metric),
            "interval": wording.value_interval(row, metric),
        }
        for row in found.rows
    ]
    return {"verdict": found.verdict, "rows": rows}


def by_group(marts: Marts, models: list[str], metric: Metric, groups: list[Row]) -> Numbers:
    """For the whole set and then each of the `groups`: each model's value, and who is clearly behind."""
    labels = [group["label"] for group in groups]
    table: dict[str, Row] = {
        label: {"values": [None] * len(models), "behind": []} for label in ("(all)", *labels)
    }
    places = {model: place for place, model in enumerate(models)}
    for row in standings(marts, models, metric, labels or [""]):
        own, place = table[row["subgroup"]], places[row["model"]]
        own["values"][place] = rounded(row["metric_value"])
        own["behind"] = sorted(own["behind"] + [place] * row["is_behind"])
    return Numbers([table[label] for label in ("(all)", *labels)])


def releases(marts: Marts, models: list[str], metric: Metric) -> Row | None:
    """Its verdict may name any release, so a report that leaves one out has no history."""
    if len(marts.releases) < 2 or not set(marts.releases) <= set(models):
        return None
    found = history(marts, metric)
    groups = found.groups[: limits.HISTORY_ROWS]
    drawn = ["(all)", *(row["subgroup"] for row in groups[: limits.HISTORY_LINES])]
    return {
        "verdict": found.verdict,
        "is_one_test_set": len({marts.test_sets[name] for name in marts.releases}) == 1,
        "n_groups": len(found.groups),
        "groups": [
            {
                "label": row["subgroup"],
                "value": wording.value(row["metric_value"], metric),
                "change": wording.size_and_direction(row["change"], metric),
                "story": _story(row),
            }
            for row in groups
        ],
        "points": [
            {
                "label": label_of(row),
                "release": row["model"],
                "value": row["metric_value"],
                "is_filled": row["kind"] == "overall" or row["status"] in ("appeared", "persists"),
            }
            for row in study.release_values(marts, metric, drawn)
        ],
    }


def _story(row: Row) -> str:
    parts = [
        row["kind"] == "watched" and "watched",
        row["appeared_in"] and f"a weakness {'from' if row['fixed_in'] else 'since'} {row['appeared_in']}",
        row["fixed_in"] and f"fixed in {row['fixed_in']}",
        is_harmed(row) and "worse than in an earlier release",
    ]
    return "; ".join(part for part in parts if part)
