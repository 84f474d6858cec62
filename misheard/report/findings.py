"""Findings and coverage in the words that the report and its charts use."""

from misheard.queries import wording
from misheard.queries.answers import Comparison, Weaknesses
from misheard.queries.marts import Metric, Row
from misheard.report.question import Question
from misheard_ingest.notes import counted


def listed(answer: Weaknesses | Comparison) -> list[Row]:
    """The confirmed findings, harm first, and then the leads."""
    if isinstance(answer, Weaknesses):
        return answer.confirmed + answer.leads
    return answer.hurt + answer.helped + answer.leads


def plotted(row: Row, question: Question, unit: str) -> Row:
    """A row of the `findings` chart."""
    status = "confirmed" if row["is_significant"] else "lead"
    return {
        "label": "Everyone" if row["subgroup"] == "(all)" else row["subgroup"],
        "figure": size_and_direction(row[question.difference], question.metric),
        "figure_note": f"{status} · {counted(row['n_speakers'], unit)}",
        "difference": row[question.difference],
        "low": row["ci_low"],
        "high": row["ci_high"],
        "is_confirmed": bool(row["is_significant"]),
    }


def size_and_direction(difference: float | None, metric: Metric) -> str:
    direction = wording.direction(difference, metric)
    if not difference:
        return direction
    return f"{wording.points(abs(difference), metric).removeprefix('+')} {direction}"


def figures(row: Row, question: Question, overall: Row) -> str:
    metric = question.metric
    if question.old is not None:
        return f"{wording.overall_change(row, metric)}."
    span = wording.interval(row["ci_low"], row["ci_high"], metric)
    return (
        f"{wording.name(metric)} is {wording.value(row['metric_value'], metric)} against "
        f"{wording.value(overall['metric_value'], metric)} overall: "
        f"{wording.points(row['divergence'], metric)}"
        + ("." if span == wording.ABSENT else f" (95% interval {span}).")
    )


def extent(row: Row, question: Question) -> str:
    text = f"{counted(row['n_utterances'], 'utterance')}, {row['support']:.1%} of the data"
    if question.old is None and row["error_share"] is not None:
        return f"{text} and {row['error_share']:.1%} of the errors."
    return f"{text}."


def doubt(row: Row) -> str | None:
    if not row["reason"]:
        return None
    return f"{'Take care' if row['is_significant'] else 'Not confirmed'}: {row['reason']}."


def to_collect(row: Row, unit: str) -> str | None:
    if row["is_significant"] or not row["further_speakers"]:
        return None
    return f"about {counted(int(row['further_speakers']), f'more {unit}')}"
