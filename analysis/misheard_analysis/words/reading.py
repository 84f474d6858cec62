"""Reads the staged transcripts as arrays, with a place for every utterance."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from duckdb import DuckDBPyRelation

from misheard_analysis.words.errors import Errors, Texts
from misheard_analysis.words.vocabulary import Vocabulary


@dataclass(frozen=True)
class Output:
    """One model's errors, and what scoring says of its output for each utterance."""

    errors: Errors
    is_runaway: np.ndarray
    is_empty: np.ndarray
    is_of_first_reference: np.ndarray


class Transcripts:
    def __init__(self, transcripts: DuckDBPyRelation, utterances: DuckDBPyRelation) -> None:
        self._transcripts, self._utterances = transcripts.filter("alignment is not null"), utterances
        model_ids = sorted(each for (each,) in self._transcripts.select("model_id").distinct().fetchall())
        self.vocabulary = Vocabulary()
        if model_ids:
            [texts] = self.of_utterances("normalized_reference")
            self._references = self.vocabulary.number_texts(texts)
            self.references = Texts.of(self._references)
        self.outputs = {model_id: self._output(model_id) for model_id in model_ids}

    def of_utterances(self, *expressions: str) -> list[pa.ChunkedArray]:
        return _in_order(self._utterances, expressions, None)

    def codes(self, *expressions: str) -> list[np.ndarray]:
        """Each expression's values, numbered from 0."""
        columns = self.of_utterances(*expressions)
        return [np.asarray(column.combine_chunks().dictionary_encode().indices) for column in columns]

    def of_model(self, model_id: int, *expressions: str) -> list[pa.ChunkedArray]:
        """NULL for the utterances that the model was not scored on."""
        own = self._transcripts.filter(f"model_id = {model_id}")
        return _in_order(own, expressions, len(self._references))

    def _output(self, model_id: int) -> Output:
        scored, hypotheses, alignments, *flags = self.of_model(
            model_id, "scored_reference", "normalized_hypothesis", "alignment", "is_runaway", "is_empty"
        )
        is_own = np.asarray(pc.or_(scored.is_valid(), alignments.is_null()))
        references, n = self.references, len(is_own)
        if is_own.any():
            places = np.where(is_own, n + np.cumsum(is_own) - 1, np.arange(n))
            own = self.vocabulary.number_texts(scored.filter(is_own))
            references = Texts.of(pa.concat_arrays([self._references, own]).take(places))
        errors = Errors.unfold(references, hypotheses, alignments.fill_null(""), self.vocabulary)
        is_runaway, is_empty = (np.asarray(each.fill_null(False)) for each in flags)
        return Output(errors, is_runaway, is_empty, ~is_own)


def _in_order(
    relation: DuckDBPyRelation, expressions: tuple[str, ...], n_utterances: int | None
) -> list[pa.ChunkedArray]:
    indexes, *columns = relation.select(", ".join(["utterance_index", *expressions])).to_arrow_table().columns
    places = np.full(n_utterances or len(indexes), -1)
    places[indexes.to_numpy()] = np.arange(len(indexes))
    if np.array_equal(places, np.arange(len(places))):
        return list(columns)
    return [column.take(pa.array(places, mask=places < 0)) for column in columns]
