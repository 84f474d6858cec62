"""Looks inside groups: their speakers and their most telling utterances.

A report opens hundreds of groups, so the marts with a row for each utterance are read once, into arrays.
"""

from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from misheard.queries.marts import Marts, Metric, Row
from misheard.report.question import Question
from misheard_ingest.notes import counted

Positions = NDArray[np.intp]
Item = tuple[str, str]
_SPEAKERS = 8
_CANDIDATES = 40


class Speakers(NamedTuple):
    """`rows` are for the `dumbbell` chart, and hold those who speak most. The counts are of all."""

    rows: list[Row]
    n_speakers: int
    n_worse: int
    n_better: int


class Members:
    def __init__(self, marts: Marts) -> None:
        self._marts = marts
        utterances = marts.connection.sql("select utterance_id, speaker from utterances").to_arrow_table()
        self._ids = utterances["utterance_id"].combine_chunks()
        speakers = utterances["speaker"].combine_chunks().dictionary_encode()
        self._speaker_names = speakers.dictionary
        self._speakers = speakers.indices.fill_null(-1).to_numpy()
        self._roster = pa.table(
            {"utterance_id": self._ids, "place": np.arange(len(self._ids), dtype=np.int32)}
        )
        self._scores: dict[tuple[str, Metric], NDArray[np.float64]] = {}

    def of(self, items: Iterable[Item]) -> Positions:
        numbers, by_attribute = self._items
        is_member = np.ones(len(self._ids), bool)
        for item in items:
            row, number = numbers[item]
            is_member &= by_attribute[row] == number
        return np.flatnonzero(is_member)

    def speakers(
        self, group: Positions, question: Question, overall: float | None, *, named: bool
    ) -> Speakers:
        """Without an old model, each speaker is set against `overall`."""
        group = group[self._speakers[group] >= 0]
        speakers = self._speakers[group]
        counts = np.bincount(speakers)

        def values_of(model: str) -> NDArray[np.float64]:
            terms = self._terms(model, question.metric)
            numerators, denominators = (np.bincount(speakers, term[group]) for term in terms)
            return numerators / np.where(denominators > 0, denominators, np.nan)

        after = values_of(question.model)
        before = np.full(len(counts), overall, float) if question.old is None else values_of(question.old)
        gains = (after - before) * (1 if question.metric.higher_is_better else -1)
        largest = [speaker for speaker in _greatest(counts, _SPEAKERS) if counts[speaker]]
        rows = [
            {
                "label": self._speaker_names[speaker].as_py() if named else f"Speaker {number}",
                "label_note": counted(counts[speaker], "utterance"),
                "before": _or_none(before[speaker]),
                "after": _or_none(after[speaker]),
            }
            for number, speaker in enumerate(largest, 1)
        ]
        return Speakers(rows, int((counts > 0).sum()), int((gains < 0).sum()), int((gains > 0).sum()))

    def most_telling(
        self, group: Positions, question: Question, overall: float | None, difference: float
    ) -> Positions:
        """The utterances that add most to the group's divergence or gain, which is `difference`."""
        group = np.random.default_rng(0).permutation(group)  # else ties would all come from the first speaker
        numerators, denominators = self._terms(question.model, question.metric)[:, group]
        if question.old is None:
            pushes = difference * (numerators - (overall or 0) * denominators)
        else:
            pushes = difference * (numerators - self._terms(question.old, question.metric)[0, group])
        furthest = _greatest(pushes, _CANDIDATES)
        telling: Positions = group[furthest[pushes[furthest] > 0]]
        return telling

    def ids(self, positions: Positions) -> list[str]:
        return list(self._ids.take(positions).to_pylist())

    def value(self, position: int, model: str, metric: Metric) -> float | None:
        numerator, denominator = self._terms(model, metric)[:, position]
        return float(numerator / denominator) if denominator > 0 else None

    def _terms(self, model: str, metric: Metric) -> NDArray[np.float64]:
        """Each utterance's numerator and denominator."""
        if (model, metric) not in self._scores:
            terms = self._scores[model, metric] = np.zeros((2, len(self._ids)))
            source = f"({_utterance_terms(metric)}) where model = ? and metric = ?"
            sql = (
                f"select place, numerator, denominator from (from {source}) join roster using (utterance_id)"
            )
            for places, numerators, denominators in self._columns(sql, model, metric.name):
                terms[:, places] = np.nan_to_num([numerators, denominators])
        return self._scores[model, metric]

    @cached_property
    def _items(self) -> tuple[dict[Item, tuple[int, int]], NDArray[np.int32]]:
        """Each item's row and number, and a row for each attribute with every utterance's item number."""
        numbered = """
            select attribute, attribute_value, dense_rank() over (order by attribute) - 1 as line,
                row_number() over (order by attribute, attribute_value) as number
            from items
        """
        numbers = {(a, v): (line, n) for a, v, line, n in map(dict.values, self._marts.rows(numbered))}
        table = np.zeros((len({attribute for attribute, _ in numbers}), len(self._ids)), np.int32)
        sql = f"""
            select line, place, number from utterance_items
            join ({numbered}) using (attribute, attribute_value) join roster using (utterance_id)
        """
        for lines, places, found in self._columns(sql):
            table[lines, places] = found
        return numbers, table

    def _columns(self, sql: str, *parameters: object) -> Iterable[list[NDArray[np.generic]]]:
        connection = self._marts.connection
        connection.register("roster", self._roster)
        try:
            for batch in connection.sql(sql, params=parameters).to_arrow_reader():
                yield [column.to_numpy(zero_copy_only=False) for column in batch.columns]
        finally:
            connection.unregister("roster")


def _utterance_terms(metric: Metric) -> str:
    """SQL for each utterance's own terms. An estimate's scores also carry corrections for others."""
    if not metric.is_estimate:
        return "select model, metric, utterance_id, numerator, denominator from utterance_scores"
    return """
        select model, metric, utterance_id, expected_errors as numerator, expected_words as denominator
        from wer_estimates cross join metrics where estimator = 'default' and is_estimate
    """


def _or_none(number: float) -> float | None:
    return None if np.isnan(number) else float(number)


def _greatest(values: NDArray[np.number], n: int) -> Positions:
    """Where the n greatest values are, the greatest first and ties in their own order."""
    floor = np.partition(values, -n)[-n] if len(values) > n else -np.inf
    places = np.concatenate([np.flatnonzero(values > floor), np.flatnonzero(values == floor)[:n]])[:n]
    return places[np.argsort(-values[places], kind="stable")]
