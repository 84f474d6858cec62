"""What the page says of one finding."""

from misheard.queries import wording
from misheard.queries.marts import Row
from misheard.queries.report.question import Question
from misheard.report.charts.chart_rows import finding_row
from misheard_ingest.notes import counted


def described(row: Row, question: Question, overall: Row, unit: str) -> Row:
    if question.old is None:
        figures = wording.against_overall(row, overall, question.metric)
    else:
        figures = wording.overall_change(row, question.metric)
    return finding_row(row, question, unit) | {
        "figures": f"{figures}.",
        "extent": _extent(row, question),
        "doubt": _doubt(row),
        "to_collect": to_collect(row, unit),
        "is_searched": "subgroup_id" in row,
        "shapley": None,
        "values": None,
    }


def _extent(row: Row, question: Question) -> str:
    """A lead from `coverage` lacks the columns that are read with `get`."""
    text = f"{counted(row['n_utterances'], 'utterance')}, {row['support']:.1%} of the data"
    if question.old is None and row["error_share"] is not None:
        text += f" and {row['error_share']:.1%} of the errors"
    sentences = [text]
    if question.old is None and (potential := row.get("potential")):
        saving = wording.points(abs(potential), question.metric, 2).removeprefix("+")
        sentences.append(f"Closing the gap would improve overall {wording.name(question.metric)} by {saving}")
    if hard_for := row.get("hard_for"):
        sentences.append(f"It is hard for {hard_for}")
    if covers := row.get("covers"):
        sentences.append(f"It also shows as {covers}")
    return " ".join(f"{sentence}." for sentence in sentences)


def _doubt(row: Row) -> str | None:
    if not row["reason"]:
        return None
    return f"{'Take care' if row['is_significant'] else 'Not confirmed'}: {row['reason']}."


def to_collect(row: Row, unit: str) -> str | None:
    if row["is_significant"] or not row["further_speakers"]:
        return None
    return f"about {counted(int(row['further_speakers']), f'more {unit}')}"
