"""Which file lists the utterances, and by which columns the others join it."""

import re
from collections.abc import Sequence
from functools import lru_cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from misheard_ingest.errors import InputError, some
from misheard_ingest.init import vocabulary
from misheard_ingest.init.plan import Input, Linked
from misheard_ingest.init.vocabulary import has_word, named
from misheard_ingest.readers import ROW_NUMBER
from misheard_ingest.readers.files import plain_name
from misheard_ingest.readers.ids import are_distinct, match_ids, matching_rows, unique_ids

_MOST_CANDIDATES = 4
_CORPUS_LAYOUTS = (
    "Kaldi data",
    "LibriSpeech",
    "Common Voice",
    "Fluent",
    "Hugging Face",
    "Lhotse",
    "sclite stm",
)
_OUTPUT_LAYOUTS = ("Whisper folder", "sclite ctm")


def is_row_index(column: str) -> bool:
    """A data frame's index. Two files that both have one need not be in the same order."""
    return (
        re.fullmatch(r"column_\d+|unnamed_\d+|index|index_level_\d+|idx|row", vocabulary.key(column))
        is not None
    )


def is_outcome(column: str) -> bool:
    """`correct_base`, `hit` or `whisper_ok`, but not `right_handed`."""
    rest = vocabulary.without_words(column, vocabulary.CORRECT_WORDS | {"is", "exact"})
    is_plain = not rest or has_word(rest, vocabulary.MODEL_WORDS)
    return has_word(column, vocabulary.CORRECT_WORDS if is_plain else {"correct", "accuracy", "acc"})


def is_output(column: str) -> bool:
    return has_word(column, vocabulary.PREDICTION_WORDS) or is_outcome(column)


def id_candidates(file: Input) -> list[str]:
    """Columns that tell the rows apart, the likeliest first."""
    fixed = [file.source.roles["id"]] if "id" in file.source.roles else []
    likely = [*fixed, *named(file.columns, vocabulary.ID)]
    others = [name for name in file.columns if not (is_row_index(name) or is_output(name) or name in likely)]
    others = [name for name in others if name not in named(others, vocabulary.REFERENCE + vocabulary.SPEAKER)]
    found: list[str] = []
    for name in dict.fromkeys([*likely, *others]):
        if len(found) < _MOST_CANDIDATES and _is_key(file, name, is_likely=name in likely):
            found.append(name)
    return found


def _is_key(file: Input, column: str, *, is_likely: bool) -> bool:
    if pa.types.is_nested(file.source.column(column).type):
        return False
    try:
        ids = file.source.categories(column)
    except InputError:
        return False
    is_id_like = is_likely or not pc.any(pc.match_substring_regex(ids[:100], r"\s|^-?\d*[.,]\d+$")).as_py()
    return is_id_like and not ids.null_count and are_distinct(ids[:1000]) and are_distinct(ids)


def check_named_id(file: Input) -> None:
    """A repeat or a gap in the column that is meant as the id is a mistake, not a reason to take another."""
    likely = [file.source.roles["id"]] if "id" in file.source.roles else named(file.columns, vocabulary.ID)
    likely = [name for name in likely if not pa.types.is_nested(file.source.column(name).type)]
    if not likely or any(_is_key(file, name, is_likely=True) for name in likely):
        return
    if stacked := named(file.columns, ("model", "model_name", "model_id", "system")):
        raise InputError(
            f"{file.source.name} has a row for each utterance and {stacked[0]!r}. "
            "Give each model its own file, or its own column."
        )
    ids = file.source.categories(likely[0])
    if "id" in vocabulary.words(likely[0]) or 2 * len(pc.unique(ids)) > len(ids):
        unique_ids(file.source, likely[0])


def likeness_to_test_set(file: Input) -> int:
    """Higher for a file that looks like the list of utterances, lower for one that looks like a model's."""
    columns, layout = file.columns, file.source.layout
    name = plain_name(file.path).name
    if name == "text" or not file.path.is_file():
        name = f"{file.path.absolute().parent.name} {name}"
    has_truth = named(columns, vocabulary.REFERENCE) or any(
        has_word(column, vocabulary.LABEL_WORDS | vocabulary.TRUTH_WORDS) and not is_output(column)
        for column in columns
    )
    signs = [
        (8, bool(has_truth) or any(map(is_output, columns))),
        (-12, layout in _OUTPUT_LAYOUTS),
        (5, layout.startswith(_CORPUS_LAYOUTS)),
        (4, bool(named(columns, vocabulary.CERTAIN_REFERENCE))),
        (4, has_word(name, vocabulary.TRUTH_WORDS)),
        (-4, has_word(name, vocabulary.PREDICTION_WORDS | vocabulary.MODEL_WORDS)),
        (-5, not has_truth and any(map(is_output, columns))),
        (2, bool(named(columns, vocabulary.SPEAKER))),
        (2, any(has_word(column, vocabulary.PEOPLE_WORDS) for column in columns)),
        (1, has_word(name, {"text", "test", "utterances", "corpus", "manifest", "metadata", "labels"})),
        (-1, any(map(is_output, columns))),
    ]
    return sum(weight for weight, is_there in signs if is_there)


def link_files(inputs: Sequence[Input]) -> tuple[Linked, list[Linked], list[Input]]:
    """The utterances, the files that share ids with them, and the files that do not."""
    candidates = lru_cache(maxsize=None)(id_candidates)
    ranked = sorted(
        inputs, key=lambda file: (likeness_to_test_set(file), len(file.source.table)), reverse=True
    )
    best = likeness_to_test_set(ranked[0])
    check_named_id(ranked[0])
    choices = []
    # A corpus comes with several splits: the right one is the one that the other files are about.
    for file in (file for file in ranked if likeness_to_test_set(file) >= best - 1):
        for column in candidates(file):
            ids = file.source.categories(column)
            links = {other: _link(ids, other, candidates(other)) for other in inputs if other is not file}
            linked = [link for link in links.values() if link]
            outputs = [link for link in linked if likeness_to_test_set(link.file) < best - 1]
            fit = sum(float(np.mean(link.rows >= 0)) for link in outputs)
            own = Linked(file, column, np.arange(len(ids)))
            choices.append(
                ((fit, len(linked)), own, linked, [other for other, link in links.items() if not link])
            )
            if len(linked) == len(links) and fit == len(outputs):
                return choices[-1][1:]
    if not choices:
        return _link_by_position(ranked[0], inputs)
    return max(choices, key=lambda choice: choice[0])[1:]


def _link(ids: pa.ChunkedArray, file: Input, columns: Sequence[str]) -> Linked | None:
    best, most = None, 0
    for column in columns:
        rows = matching_rows(ids, file.source.categories(column))
        count = int((rows >= 0).sum())
        if count > most:
            best, most = Linked(file, column, rows), count
        if most == min(len(ids), len(file.source.table)):
            break
    return best


def _link_by_position(file: Input, inputs: Sequence[Input]) -> tuple[Linked, list[Linked], list[Input]]:
    """With no id, another file joins only if the same references in the same order prove that it lines up."""
    rows = np.arange(len(file.source.table))
    references = named(file.columns, vocabulary.REFERENCE)[:1]
    others = [other for other in inputs if other is not file]
    aligned = [
        other
        for other in others
        if any(
            name in other.columns and other.source.column(name).equals(file.source.column(name))
            for name in references
        )
    ]
    linked = [Linked(other, ROW_NUMBER, rows) for other in aligned]
    return Linked(file, ROW_NUMBER, rows), linked, [other for other in others if other not in aligned]


def link_by_speaker(speakers: pa.ChunkedArray, file: Input) -> Linked | None:
    for column in named(file.columns, (*vocabulary.SPEAKER, "id", "name")):
        rows = pc.index_in(speakers, file.source.categories(column)).fill_null(-1).to_numpy()
        if (rows >= 0).any() and _is_key(file, column, is_likely=True):
            return Linked(file, column, rows.astype(np.int64), by="speaker")
    return None


def explain_no_link(utterances: Linked, file: Input) -> None:
    """Raise the error that tells why a file cannot be joined to the utterances."""
    check_named_id(file)
    source, columns = utterances.file.source, id_candidates(file)
    if utterances.key == ROW_NUMBER or not columns:
        lacking = source.name if utterances.key == ROW_NUMBER else file.source.name
        raise InputError(
            f"{some([source.name, file.source.name])} cannot be joined: {lacking} has no column that "
            "names each utterance once. Give both files an `id` column."
        )
    match_ids(source.categories(utterances.key), source, file.source.categories(columns[0]), file.source)
