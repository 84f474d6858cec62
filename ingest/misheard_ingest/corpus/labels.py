"""True and predicted labels. An utterance has a label in each slot, and a slot may hold a set of them."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property

import pyarrow as pa
import pyarrow.compute as pc

from misheard_ingest.corpus.files import Files
from misheard_ingest.corpus.joins import Joined
from misheard_ingest.corpus.lists import as_columns
from misheard_ingest.corpus.spellings import in_one_spelling
from misheard_ingest.errors import InputError, some

SET_SEPARATOR = " | "
"""A set is stored as its sorted members with this between them, which `int_scores` relies on."""

_WRITTEN_SEPARATORS = "|;,"
_NUMBER = re.compile(r"[+-]?(\d+([.,]\d*)?|\.\d+)(e[+-]?\d{1,3})?")


@dataclass(frozen=True)
class Slot:
    """One column of true labels. `separator` parts the members of a set that is written as text."""

    values: pa.ChunkedArray
    holds_sets: bool = False
    separator: str | None = None

    @cached_property
    def classes(self) -> list[str]:
        return self.classes_in(self.values)

    def classes_in(self, labels: pa.ChunkedArray) -> list[str]:
        distinct: list[str] = pc.unique(labels).drop_null().to_pylist()
        if not self.holds_sets:
            return distinct
        return list(dict.fromkeys(each for label in distinct for each in label.split(SET_SEPARATOR) if each))

    def respelled(self, label: str) -> str:
        """`LIGHTS_ON` as `lights on`, or `3.00` as `3`, where the true labels leave no doubt."""
        return self._spellings.get(label) or self._spellings.get(_plain(label), label)

    def in_own_spelling(self, predicted: pa.ChunkedArray) -> pa.ChunkedArray:
        if not self.holds_sets:
            return _mapped(predicted, self.respelled)
        return _mapped(predicted, lambda label: _as_set(map(self.respelled, _members(label, self.separator))))

    def read_predicted(self, file: Joined, column: str) -> list[pa.ChunkedArray]:
        """A column's labels; several where it holds lists that are not sets."""
        lists = file.lists(column)
        if lists is None:
            return [file.categories(column)]
        return [pc.binary_join(lists, SET_SEPARATOR)] if self.holds_sets else as_columns(lists)

    @cached_property
    def _spellings(self) -> dict[str, str]:
        counts = Counter(map(_plain, self.classes))
        by_plain = {_plain(label): label for label in self.classes if counts[_plain(label)] == 1}
        return by_plain | {label: label for label in self.classes}


def read_slot(files: Files, column: str) -> Slot:
    file = files.holding(column)
    lists, separator = file.lists(column), None
    if lists is None:
        labels = file.categories(column)
        separator = _set_separator(pc.unique(labels).drop_null().to_pylist())
        if separator is None:
            labels, respelled = in_one_spelling(labels, _fold)
            files.note_respelled(column, respelled)
            return Slot(labels)
    else:
        labels = pc.binary_join(lists, SET_SEPARATOR)
    members = [
        each for label in pc.unique(labels).drop_null().to_pylist() for each in _members(label, separator)
    ]
    _, respelled = in_one_spelling(pa.chunked_array([members], pa.string()), _fold)
    files.note_respelled(column, respelled)
    sets = _mapped(labels, lambda label: _as_set(respelled.get(m, m) for m in _members(label, separator)))
    return Slot(sets, True, separator)


def check_comparable(slot: Slot, predicted: pa.ChunkedArray, whose: str) -> None:
    """Class numbers against class names would otherwise read as 0% accuracy."""
    given = slot.classes_in(predicted)
    if given and set(given).isdisjoint(slot.classes):
        raise InputError(
            f"{whose} predicts {some(given)}, but the true labels are {some(slot.classes)}. "
            "None is in common: name the classes the same way in both."
        )


def unknown_classes(slots: Sequence[Slot], predicted: pa.ChunkedArray) -> pa.ChunkedArray:
    """Each predicted label that no utterance has as its true one."""
    labels = pc.list_flatten(predicted).drop_null()
    if any(slot.holds_sets for slot in slots):
        labels = pc.list_flatten(pc.split_pattern(labels, SET_SEPARATOR))
    known = pa.array(["", *(label for slot in slots for label in slot.classes)], pa.string())
    return labels.filter(pc.invert(pc.is_in(labels, known)))


def _set_separator(labels: list[str]) -> str | None:
    """`book|greet` is a set where `book` and `greet` are labels too. `music|play` is one class otherwise."""
    for separator in _WRITTEN_SEPARATORS:
        parts = {part.strip() for label in labels if separator in label for part in label.split(separator)}
        is_decimal_comma = separator == "," and all(part.isdigit() for part in parts)
        if parts and not is_decimal_comma and 2 * len(parts.intersection(labels)) >= len(parts):
            return separator
    return None


def _members(label: str, separator: str | None) -> list[str]:
    parts = [part for each in label.split(SET_SEPARATOR) for part in each.split(separator or SET_SEPARATOR)]
    return [part.strip() for part in parts if part.strip()]


def _as_set(members: Iterable[str]) -> str:
    return SET_SEPARATOR.join(sorted(set(members)))


def _mapped(labels: pa.ChunkedArray, change: Callable[[str], str]) -> pa.ChunkedArray:
    distinct = pc.unique(labels).drop_null()
    changed = pa.chunked_array([list(map(change, distinct.to_pylist()))], pa.string())
    return changed.take(pc.index_in(labels, distinct))


def _fold(spellings: pa.Array) -> pa.Array:
    """Case tells classes apart where they are letters or phonemes: some are then `s` and `S`."""
    labels = [re.sub(r"^(-?\d+)\.0+$", r"\1", " ".join(label.split())) for label in spellings.to_pylist()]
    letters = {label for label in labels if len(label) == 1}
    has_cased_letters = len(letters) > max(4, len({letter.casefold() for letter in letters}))
    return pa.array(labels if has_cased_letters else [label.casefold() for label in labels], pa.string())


def _plain(label: str) -> str:
    plain = " ".join(label.casefold().replace("_", " ").split())
    if _NUMBER.fullmatch(plain):
        return f"{Decimal(plain.replace(',', '.')).normalize() + 0:f}"
    return {"true": "1", "false": "0"}.get(plain, plain)
