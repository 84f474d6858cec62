"""Reads the staged transcripts as arrays, with a place for every utterance."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from duckdb import DuckDBPyRelation

from misheard_analysis.words.errors import Errors, Texts
from misheard_analysis.words.vocabulary import Vocabulary


class Transcripts:
    def __init__(self, transcripts: DuckDBPyRelation, utterances: DuckDBPyRelation) -> None:
        self._transcripts, self._utterances = transcripts.filter("alignment is not null"), utterances
        self.model_ids = sorted(
            each for (each,) in self._transcripts.select("model_id").distinct().fetchall()
        )
        self.vocabulary = Vocabulary()
        if self.model_ids:
            [texts] = self.of_utterances("normalized_reference")
            self._references = self.vocabulary.number_texts(texts)

    @property
    def references(self) -> Texts:
        return Texts.of(self._references)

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

    def errors(self, model_id: int, *tests: str) -> tuple[Errors, list[np.ndarray]]:
        """Also which utterances pass each of these tests, as another query would cost more than its rows."""
        scored, hypotheses, alignments, *passes = self.of_model(
            model_id, "scored_reference", "normalized_hypothesis", "alignment", *tests
        )
        is_own = np.asarray(pc.or_(scored.is_valid(), alignments.is_null()))
        references = self._references
        if is_own.any():
            places = np.where(is_own, len(references) + np.cumsum(is_own) - 1, np.arange(len(references)))
            own = self.vocabulary.number_texts(scored.filter(is_own))
            references = pa.concat_arrays([references, own]).take(places)
        errors = Errors.unfold(Texts.of(references), hypotheses, alignments.fill_null(""), self.vocabulary)
        return errors, [np.asarray(each.fill_null(False)) for each in passes]


def _in_order(
    relation: DuckDBPyRelation, expressions: tuple[str, ...], n_utterances: int | None
) -> list[pa.ChunkedArray]:
    indexes, *columns = relation.select(", ".join(["utterance_index", *expressions])).to_arrow_table().columns
    places = np.full(n_utterances or len(indexes), -1)
    places[indexes.to_numpy()] = np.arange(len(indexes))
    if np.array_equal(places, np.arange(len(places))):
        return list(columns)
    return [column.take(pa.array(places, mask=places < 0)) for column in columns]
