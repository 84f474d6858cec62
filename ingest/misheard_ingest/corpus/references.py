"""The true transcripts: one or several for an utterance, and what a blank one means."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from misheard_ingest.corpus.files import Files
from misheard_ingest.corpus.lists import as_columns, as_lists, without_nulls
from misheard_ingest.corpus.unfilled import without_stand_ins
from misheard_ingest.errors import ChoiceNeededError, some
from misheard_ingest.notes import counted
from misheard_ingest.study.settings import Study

_THE_CHOICE = (
    "Put `blank_references: silent` in the study if nothing is said there, so that any output is an error, "
    "or `untranscribed` to leave them out."
)


def read_references(files: Files, hypotheses: Sequence[pa.ChunkedArray] = ()) -> dict[str, pa.ChunkedArray]:
    """`reference` is the first that is not blank. `other_references` has the rest, where there are any.

    `hypotheses` show whether a list holds several references or the words of one.
    """
    texts = [
        _without_spaces(each)
        for column in files.role_columns("reference")
        for each in files.holding(column).transcripts(column, hypotheses)
    ]
    if len(texts) < 2:
        return {"reference": texts[0]} if texts else {}
    given = without_nulls(as_lists(texts))
    return {"reference": as_columns(given, 1)[0], "other_references": pc.list_slice(given, 1)}


def with_settled_references(
    study: Study, files: Files, utterances: pa.Table, hypotheses: list[pa.ChunkedArray]
) -> pa.Table:
    """Lists are read again in the light of the hypotheses, and silent references become empty ones."""
    columns = dict(zip(utterances.column_names, utterances.columns, strict=True))
    if any(files.holding(column).lists(column) is not None for column in files.role_columns("reference")):
        columns.pop("other_references", None)
        columns |= read_references(files, hypotheses)
    if "reference" in columns:
        columns["reference"] = without_stand_ins(columns["reference"], hypotheses)
    if "reference" in columns and study.blank_references == "silent":
        columns["reference"] = columns["reference"].fill_null("")
    return pa.table(columns)


def estimates_blanks(study: Study, utterances: pa.Table) -> bool:
    """Whether the estimator stands in for the blank references."""
    if study.metrics:
        return any(metric.needs == "estimates" for metric in study.metrics)
    if "reference" not in utterances.column_names or study.blank_references == "silent":
        return False
    n_blank = utterances["reference"].null_count
    if study.blank_references == "untranscribed":
        return bool(study.estimator and n_blank)
    if not (study.estimator or "audio_path" in utterances.column_names):
        return False
    return bool(n_blank >= 20 and n_blank > (0.05 if study.estimator else 0.5) * utterances.num_rows)


def check_blanks_are_silence(files: Files, is_blank: np.ndarray, hypotheses: list[pa.ChunkedArray]) -> None:
    """A few blank references are silent clips. Many, where a model heard words, may be untranscribed."""
    if not is_blank.any():
        return
    column = str(files.role("reference"))
    file = files.holding(column)
    if len(absent := files.ids.filter(is_blank & ~file.has_record([column]))):
        situation = f"{file.source.name} has no {column!r} for {some(absent)}."
        raise ChoiceNeededError("blank_references", situation, _THE_CHOICE)
    is_heard = np.any([_without_spaces(each).is_valid().to_numpy() for each in hypotheses], axis=0)
    n, total = int((is_blank & is_heard).sum()), len(is_blank)
    if (n >= 3 and n > 0.05 * total) or (n >= 20 and n > 0.01 * total):
        raise ChoiceNeededError(
            "blank_references",
            f"{file.source.name}: {column!r} is blank for {int(is_blank.sum()):,} of "
            f"{counted(total, 'utterance')}: {some(files.ids.filter(is_blank))}.",
            f"Are they silent, or not transcribed? {_THE_CHOICE}",
        )


def _without_spaces(texts: pa.ChunkedArray) -> pa.ChunkedArray:
    """A cell of spaces is blank too."""
    is_space = pc.utf8_is_space(texts)
    return pc.if_else(is_space, None, texts) if pc.any(is_space).as_py() else texts
