"""Which rows of a pool are in a weak group, and which belong to the test set's speakers."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from misheard.queries.marts import Row
from misheard_ingest.corpus.pool import Pool
from misheard_ingest.corpus.spellings import without_case_or_spacing

_NUMBER = r"^([+-]?)0*(\d+)(\.0*)?$"


class Coded:
    """A column of categories as numbers, so that each distinct value is compared once. A blank is -1."""

    def __init__(self, values: pa.ChunkedArray) -> None:
        coded = values.dictionary_encode().combine_chunks()
        self.codes: np.ndarray = coded.indices.fill_null(-1).to_numpy()
        self._distinct = _plain(coded.dictionary)

    def look_up[T](self, known: list[str], answers: list[T], otherwise: T) -> np.ndarray:
        """Each row's answer, by its value: in any case or spacing, and with 7, 007 and 7.0 as one."""
        places = pc.index_in(self._distinct, _plain(pa.array(known, pa.string()))).fill_null(-1).to_numpy()
        return np.asarray(np.array([*answers, otherwise])[np.append(places, -1)][self.codes])

    def among(self, known: list[str]) -> np.ndarray:
        return self.look_up(known, [True] * len(known), False)


class Attributes:
    """A pool's attributes, each read once."""

    def __init__(self, pool: Pool) -> None:
        self._pool, self._coded = pool, dict[str, Coded | None]()

    def meets(self, condition: Row) -> np.ndarray | None:
        """None where the pool lacks the attribute."""
        attribute, category = condition["attribute"], condition["category"]
        if category is None:
            if (numbers := self._pool.numbers(attribute)) is None:
                return None
            values = numbers.cast(pa.float64()).to_numpy()
            return np.asarray((values > condition["above"]) & (values <= condition["at_most"]))
        if (categories := self._categories(attribute)) is None:
            return None
        return categories.codes < 0 if category == "(missing)" else categories.among([category])

    def summed_gaps(self, gaps: dict[str, dict[str, float]]) -> np.ndarray:
        """For each row, over those of these attributes that are columns of the pool."""
        total = np.zeros(len(self._pool.source.table))
        for attribute, by_value in gaps.items():
            if self._pool.source.find(attribute) and (categories := self._categories(attribute)):
                total += categories.look_up(list(by_value), list(by_value.values()), 0)
        return total

    def _categories(self, attribute: str) -> Coded | None:
        if attribute not in self._coded:
            source = self._pool.source
            values = (source.coded_categories if source.find(attribute) else self._pool.categories)(attribute)
            self._coded[attribute] = None if values is None else Coded(values)
        return self._coded[attribute]


def _plain(texts: pa.Array) -> pa.Array:
    return pc.replace_substring_regex(without_case_or_spacing(texts.cast(pa.string())), _NUMBER, r"\1\2")
