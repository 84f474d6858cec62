"""The rows that charts draw, the same in the report and in a notebook."""

import re

from misheard.queries import wording
from misheard.queries.answers import Comparison, Weaknesses
from misheard.queries.marts import Row
from misheard.queries.report.question import Question
from misheard_ingest.notes import counted


def listed(answer: Weaknesses | Comparison) -> list[Row]:
    """The confirmed findings, harm first, and then the leads."""
    if isinstance(answer, Weaknesses):
        return answer.confirmed + answer.leads
    return answer.hurt + answer.helped + answer.leads


def label_of(group: Row) -> str:
    return "Everyone" if group["subgroup"] == "(all)" else str(group["subgroup"])


def finding_row(row: Row, question: Question, unit: str) -> Row:
    status = "confirmed" if row["is_significant"] else "lead"
    return {
        "label": label_of(row),
        "figure": wording.size_and_direction(row[question.difference], question.metric),
        "figure_note": f"{status} · {counted(row['n_speakers'], unit)}",
        "difference": row[question.difference],
        "low": row["ci_low"],
        "high": row["ci_high"],
        "is_confirmed": bool(row["is_significant"]),
    }


def shapley_rows(
    question: Question, items: list[Row], baseline: float | None, total: float | None
) -> list[Row]:
    """`items` are rows of `explain_subgroup`. A pair's start from the `baseline`, its overall gain."""
    start = (
        []
        if question.old is None
        else [{"label": "Change for everyone", "amount": baseline, "role": "baseline"}]
    )
    shares = [{"label": row["item"], "amount": row["shapley"], "role": "item"} for row in items]
    return (
        [] if total is None else [*start, *shares, {"label": "This group", "amount": total, "role": "total"}]
    )


def speaker_rows(speakers: list[Row], *, named: bool) -> list[Row]:
    return [
        dumbbell_row(
            _without_long_hash(row["speaker"]) if named else f"Speaker {n}",
            row["n_utterances"],
            row["before"],
            row["after"],
        )
        for n, row in enumerate(speakers, 1)
    ]


def _without_long_hash(name: str) -> str:
    """Its start tells one hash from another. A mere number may differ anywhere."""
    is_hash = re.fullmatch(r"(?=.{0,11}[a-f])[\da-f-]{24,}", name)
    return f"{name[:12]}…" if is_hash else name


def dumbbell_row(label: str, n_utterances: int, before: float | None, after: float | None) -> Row:
    return {
        "label": label,
        "label_note": counted(n_utterances, "utterance"),
        "before": before,
        "after": after,
    }
