"""A column as a guess sees it: its name, and its cells in a few thousand rows."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from statistics import fmean

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from rapidfuzz import fuzz

from misheard_ingest.gaps import GAPS
from misheard_ingest.readers import cells
from misheard_ingest.readers.ids import are_distinct
from misheard_ingest.readers.source import Source

SAMPLE_ROWS = 4000
_COMPARED_ROWS = 200
_ALIKE = 60
_BEYOND_CHANCE = 12
_NOT_LETTERS = re.compile(r"[\W_]+")
_TIMESTAMP = re.compile(r"\d[:.]\d\d.*[^\W\d]{3}")
_FIRST_UNSPACED_LETTER = "\u0e00"  # Thai, and after it the scripts of East Asia


@dataclass(frozen=True, eq=False)
class Column:
    source: Source
    name: str
    rows: NDArray[np.int64]
    """The sampled utterances' rows in the source, or -1. Columns of joined files line up by these."""

    @property
    def is_nested(self) -> bool:
        kind = self.source.column(self.name).type
        return bool(pa.types.is_nested(kind) or "binary" in str(kind))

    @cached_property
    def cells(self) -> list[str | None]:
        """As text. A list gives its first value."""
        values = self.source.column(self.name)
        is_list = pa.types.is_list(values.type) or pa.types.is_large_list(values.type)
        if self.is_nested and (not is_list or pa.types.is_nested(values.type.value_type)):
            return [None] * len(self.rows)
        values = values.take(pa.array(self.rows, mask=self.rows < 0))
        if is_list:
            return [str(each[0]) if each else None for each in values.to_pylist()]
        try:
            return list(cells.categories(values).to_pylist())
        except cells.CellError:
            return [None] * len(self.rows)

    @cached_property
    def folded(self) -> list[str | None]:
        return [cell and cell.casefold() for cell in self.cells]

    @cached_property
    def counts(self) -> Counter[str]:
        return Counter(cell for cell in self.cells if cell)

    @cached_property
    def n_values(self) -> int:
        """Distinct values, a blank among them. Where the sample is all alike, the whole column decides."""
        n_sampled = len(set(self.cells))
        if n_sampled > 1 or len(self.rows) < SAMPLE_ROWS or self.is_nested:
            return n_sampled
        return len(pc.unique(self.source.coded_categories(self.name)))

    @property
    def is_blank(self) -> bool:
        """Empty or N/A throughout."""
        return all(value.lower() in GAPS for value in self.counts)

    @property
    def distinct_share(self) -> float:
        """1 where no filled cell repeats."""
        return len(self.counts) / max(1, self.counts.total())

    @cached_property
    def names_each_row(self) -> bool:
        """Whether the whole column has no gap and no repeat."""
        ids = self.source.column(self.name)
        ids = ids if pa.types.is_integer(ids.type) else self.source.categories(self.name)
        return not ids.null_count and are_distinct(ids)

    @cached_property
    def is_numeric(self) -> bool:
        return not self.is_nested and self.source.is_numeric(self.name)

    @cached_property
    def is_whole_numbers(self) -> bool:
        return bool(self.counts) and all(
            cell.removesuffix(".0").lstrip("-").isdigit() for cell in self.counts
        )

    @cached_property
    def is_flags(self) -> bool:
        spellings = {cell.lower().removesuffix(".0").removesuffix(",0") for cell in self.counts}
        return bool(spellings) and spellings <= {*cells.TRUE, *cells.FALSE}

    @cached_property
    def mean_words(self) -> float:
        """Two letters of a script without spaces count as a word."""
        texts = [cell[:500] for cell in self.cells if cell][:_COMPARED_ROWS]
        return _mean(
            max(len(text.split()), sum(letter >= _FIRST_UNSPACED_LETTER for letter in text) / 2)
            for text in texts
        )

    @property
    def is_prose(self) -> bool:
        """Sentences, not class names."""
        return self.mean_words >= 2.5 or (
            self.mean_words >= 1.5 and len(self.counts) > 0.5 * self.counts.total() > 10
        )

    def mostly_matches(self, pattern: re.Pattern[str]) -> bool:
        values = list(self.counts)[:_COMPARED_ROWS]
        return _mean(pattern.fullmatch(value) is not None for value in values) >= 0.9

    def pairs(self, other: Column) -> list[tuple[str, str]]:
        """The cells of rows where both are filled, in lower case."""
        return [(a, b) for a, b in zip(self.folded, other.folded, strict=True) if a and b]

    def likeness(self, other: Column) -> float:
        """Percent of characters in common, row by row. Unrelated sentences share about 35."""
        return _mean(fuzz.ratio(a[:500], b[:500]) for a, b in self.pairs(other)[:_COMPARED_ROWS])

    def resembles(self, other: Column) -> bool:
        """Whether both are texts, and row by row nearly the same."""
        return min(self.mean_words, other.mean_words) >= 1.5 and self.likeness(other) >= _ALIKE

    def follows(self, other: Column) -> bool:
        """Whether a row's text is more like the other's in that row than in the next, as transcripts are."""
        pairs = [(_speech(a), _speech(b)) for a, b in self.pairs(other)[:_COMPARED_ROWS]]
        lengths = sorted(sum(len(pair[side]) for pair in pairs) for side in (0, 1))
        if lengths[0] < lengths[1] / 2:  # a keyword is also more like its own sentence
            return False
        own_row = _mean(fuzz.ratio(a, b) for a, b in pairs)
        next_row = _mean(fuzz.ratio(a, b) for (a, _), (_, b) in pairwise(pairs))
        return self.resembles(other) or own_row >= next_row + _BEYOND_CHANCE

    def has_the_words_of(self, other: Column) -> bool:
        """Whether it is the other's text but for case, spacing and punctuation."""
        pairs = self.pairs(other)
        return bool(pairs) and all(_NOT_LETTERS.sub("", a) == _NOT_LETTERS.sub("", b) for a, b in pairs)

    def determines(self, other: Column) -> bool | None:
        """Whether rows that agree here agree there, bar a few slips. None where too few rows can tell."""
        first: dict[str, str] = {}
        agreements = []
        for value, theirs in self.pairs(other):
            if value in first:
                agreements.append(first[value] == theirs)
            first.setdefault(value, theirs)
        if len(agreements) < 20 or max(other.counts.values()) > 0.9 * other.counts.total():
            return None
        return fmean(agreements) >= 0.97

    @cached_property
    def partition(self) -> tuple[int, ...]:
        """Equal for two columns that group the rows alike."""
        codes: dict[str | None, int] = {}
        return tuple(codes.setdefault(cell, len(codes)) for cell in self.cells)


def sampled_columns(source: Source, rows: NDArray[np.int64] | None = None) -> dict[str, Column]:
    """Those that a study can name: a repeated name is ambiguous. `rows` has each utterance's row, or -1."""
    n_rows = source.table.num_rows if rows is None else len(rows)
    picked = np.random.default_rng(0).choice(n_rows, min(n_rows, SAMPLE_ROWS), replace=False)
    names = Counter(source.table.column_names)
    sampled = picked if rows is None else rows[picked]
    return {name: Column(source, name, sampled) for name, count in names.items() if count == 1}


def _speech(cell: str) -> str:
    """The start of a text, without the timestamps that may make up most of it."""
    if not _TIMESTAMP.search(cell, 0, 500):
        return cell[:500]
    from misheard_ingest.scoring.text.markup import speech_of  # scoring is slow to import

    return speech_of(cell[:2000]).strip()[:500]


def _mean(values: Iterable[float]) -> float:
    return fmean(list(values) or [0])
