"""Numbers the words of a study, so that all later work is on arrays."""

import re
import unicodedata
from collections.abc import Iterable
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

NO_WORD = 0
_FILLER = r"^(?i:u+[hm]+|h*m+h*m+|h+m+|e+r+m*|[aeä]+h+m*|euh|huh)\pP*$"
_SILENT_MARKS = r"[\x{300}-\x{36f}]|[^\pL\pN\pM]"
_SAME_SOUNDS = {"[ao]e": "e", "ph": "f", "y": "i", "z|ß": "s", "our": "or", "ck": "k", "c([aoulr])": r"k\1"}
_DOUBLED = re.compile(r"([a-z])\1+")
_MIN_RESPELT_LETTERS = 5  # shorter words that differ by a letter are different words: of, off


class Vocabulary:
    """Its properties have a value for each word, so they are read only once all texts are numbered."""

    def __init__(self) -> None:
        self.ids = {"": NO_WORD}

    def __len__(self) -> int:
        return len(self.ids)

    def number(self, words: pa.Array) -> np.ndarray:
        coded = words.dictionary_encode()
        ids = [self.ids.setdefault(word, len(self.ids)) for word in coded.dictionary.to_pylist()]
        return np.array(ids, np.int32).take(np.asarray(coded.indices))

    def number_texts(self, texts: pa.ChunkedArray) -> pa.Array:
        """A list of ids for each text."""
        whole = texts.cast(pa.large_string()).combine_chunks()
        lists = pc.split_pattern(pc.if_else(pc.equal(whole, ""), None, whole), " ")
        return pa.LargeListArray.from_arrays(lists.offsets.cast(pa.int64()), self.number(lists.values))

    def text(self, ids: Iterable[int]) -> str:
        # Here, so that a study without transcripts never loads the scorer.
        from misheard_ingest.scoring.languages.scripts import join_unspaced

        return join_unspaced(" ".join(self.words[each] for each in ids if each != NO_WORD))

    def texts(self, ids: np.ndarray, starts: np.ndarray) -> pa.Array:
        """Many texts at once, with their words spaced as the raw tables have them."""
        return pc.binary_join(pa.LargeListArray.from_arrays(starts, self._array.take(ids)), " ")

    @cached_property
    def words(self) -> list[str]:
        return list(self.ids)

    @cached_property
    def is_number(self) -> np.ndarray:
        return self._matches(r"\pN")

    @cached_property
    def is_filler(self) -> np.ndarray:
        return self._matches(_FILLER)

    @cached_property
    def scripts(self) -> np.ndarray:
        """A bit for the word's script: 1 for Latin, and none without a letter."""
        from misheard_ingest.scoring.languages.scripts import has_other_script

        bits, names = self._matches(r"\pL").astype(np.int64), {"LATIN": 0}
        for word_id in np.flatnonzero(self._matches(r"[^\p{Latin}\PL]")):
            if has_other_script(word := self.words[word_id]):
                letter = next(each for each in word if each.isalpha() and not each.isascii())
                name = unicodedata.name(letter, "?").split()[0]
                name = "CJK" if name.startswith(("HIRAGANA", "KATAKANA")) else name
                bits[word_id] = 1 << min(names.setdefault(name, len(names)), 62)
        return bits

    @cached_property
    def letters(self) -> pa.Array:
        """Without case, accents or punctuation."""
        plain = pa.array([unicodedata.normalize("NFKD", word).lower() for word in self.words], pa.string())
        return pc.replace_substring_regex(plain, _SILENT_MARKS, "")

    @cached_property
    def sounds(self) -> np.ndarray:
        """Equal for two spellings of one word, such as haemorrhage and hemorhage."""
        lines = "\n".join(self.letters.to_pylist())
        for letters, sound in _SAME_SOUNDS.items():
            lines = re.sub(letters, sound, lines)
        respelt = pa.array(_DOUBLED.sub(r"\1", lines).split("\n"), pa.string())
        is_long = pc.greater_equal(pc.utf8_length(self.letters), _MIN_RESPELT_LETTERS)
        return np.asarray(pc.if_else(is_long, respelt, self.letters).dictionary_encode().indices)

    @cached_property
    def _array(self) -> pa.Array:
        return pa.array(self.words, pa.string())

    def _matches(self, pattern: str) -> np.ndarray:
        return np.asarray(pc.match_substring_regex(self._array, pattern))


def words_at(texts: pa.ChunkedArray, places: np.ndarray) -> pa.Array:
    """Some words of normalised texts, counted through them all. It is far quicker than splitting them."""
    spaced = pc.binary_join_element_wise(texts.filter(pc.not_equal(texts, "")), "", " ")
    data, _ = bytes_of(spaced)
    ends = np.concatenate([[0], np.flatnonzero(data == ord(" ")) + 1])
    words = pa.LargeStringArray.from_buffers(len(ends) - 1, pa.py_buffer(ends), pa.py_buffer(data))
    return pc.ascii_rtrim(words.take(places), " ")


def bytes_of(texts: pa.ChunkedArray) -> tuple[np.ndarray, np.ndarray]:
    """The texts end to end, and where each starts."""
    whole = texts.cast(pa.large_string()).combine_chunks()
    _, offsets, data = whole.buffers()
    starts = np.frombuffer(offsets, np.int64, len(whole) + 1)
    return np.frombuffer(data, np.uint8, starts[-1]), starts
