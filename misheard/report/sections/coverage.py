"""How well the data covers each value of each attribute."""

from misheard.queries import wording
from misheard.queries.marts import Marts, Row
from misheard.queries.report import subgroups
from misheard.queries.report.question import Question
from misheard.report import limits
from misheard.report.sections.findings import to_collect


def coverage(marts: Marts, question: Question) -> list[Row]:
    """In the mart's order. Where there are too many, the confirmed, the leads and the largest are kept."""
    rows = subgroups.coverage(marts, question)
    by_interest = sorted(
        rows, key=lambda row: (not row["is_significant"], not row["is_lead"], -row["n_utterances"])
    )
    kept = {row["subgroup"] for row in by_interest[: limits.COVERAGE_ROWS]}
    return [_worded(row, question, marts.unit) for row in rows if row["subgroup"] in kept]


def _worded(row: Row, question: Question, unit: str) -> Row:
    metric, difference = question.metric, row[question.difference]
    if row["is_significant"]:
        status = "confirmed"
    elif row["is_lead"]:
        status = "lead"
    else:
        status = "unclear" if row["is_frequent"] else "small"
    return {
        "label": row["subgroup"],
        "n_utterances": row["n_utterances"],
        "n_speakers": row["n_speakers"],
        "value": wording.value(row["metric_value" if question.old is None else "value_to"], metric),
        "change": wording.change(difference, metric),
        "interval": wording.interval(row["ci_low"], row["ci_high"], metric),
        "direction": wording.direction(difference, metric),
        "status": status,
        "to_collect": to_collect(row, unit) if row["is_lead"] else None,
    }
