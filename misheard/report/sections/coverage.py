"""How well the data covers each value of each attribute."""

from misheard.queries import wording
from misheard.queries.marts import Marts, Row
from misheard.queries.report import subgroups
from misheard.queries.report.question import Question
from misheard.report import limits
from misheard.report.sections.findings import to_collect
from misheard_ingest.gaps import GAPS

# Nobody can be recruited for these.
_UNKNOWN = {*GAPS, "", "other", "don't know", "not given", "unspecified", "prefer not to say"} - {"none"}


def groups(marts: Marts, items: list[Row]) -> list[Row]:
    """Each value of each attribute, with what it has and needs. That is the same for every model."""
    largest = sorted(items, key=lambda item: -item["n_utterances"])[: limits.GROUP_ROWS]
    kept = {item["label"] for item in largest}
    return [
        {key: item[key] for key in ("label", "attribute", "n_utterances", "n_speakers", "is_frequent")}
        | {
            "needs": subgroups.shortage(marts, item),
            "is_unknown": item["attribute_value"].strip("()").lower() in _UNKNOWN,
        }
        for item in items
        if item["label"] in kept
    ]


def coverage(rows: list[Row], question: Question, adjusted: dict[str, Row], unit: str) -> list[Row]:
    """In the mart's order. Where there are too many, the confirmed, the leads and the largest are kept."""
    by_interest = sorted(
        rows, key=lambda row: (not row["is_significant"], not row["is_lead"], -row["n_utterances"])
    )
    kept = {row["subgroup"] for row in by_interest[: limits.COVERAGE_ROWS]}
    gaps = {
        label: wording.change(row["adjusted_divergence"], question.metric) for label, row in adjusted.items()
    }
    return [
        worded(row, question, unit) | {"adjusted": gaps.get(row["subgroup"])}
        for row in rows
        if row["subgroup"] in kept
    ]


def worded(row: Row, question: Question, unit: str) -> Row:
    """A row of `coverage` or `watched`, or of a pair's marts for those."""
    metric, difference = question.metric, row[question.difference]
    if row["is_significant"]:
        status = "confirmed"
    elif row.get("is_lead"):
        status = "lead"
    else:
        status = "unclear" if row.get("is_frequent", True) else "small"
    return {
        "label": row["subgroup"],
        "n_utterances": row["n_utterances"],
        "n_speakers": row["n_speakers"],
        "value": wording.value(row["metric_value" if question.old is None else "value_to"], metric),
        "change": wording.change(difference, metric),
        "interval": wording.interval(row, metric),
        "direction": wording.direction(difference, metric),
        "status": status,
        "to_collect": to_collect(row, unit),
    }
