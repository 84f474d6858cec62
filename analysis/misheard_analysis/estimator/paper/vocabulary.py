"""Numbers words and their spelling, and reads pre-trained word vectors."""

from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from misheard_ingest.errors import InputError

PADDING, UNKNOWN = 0, 1
EMBEDDING_SIZE = 100
MOST_WORD_VECTORS = 100_000
MOST_LETTERS = 12  # of a word's spelling
CODE_SIZE = 2 + 2 * MOST_LETTERS


class Vocabulary:
    """A word's code is its own number, then those of its letter pairs and triples, then padding."""

    def __init__(self, words: Sequence[str]) -> None:
        self.words = _numbered(words)
        self.ngrams = _numbered(sorted({ngram for word in words for ngram in _ngrams(word)}))
        self._codes: dict[str, NDArray[np.int32]] = {}

    def code(self, word: str) -> NDArray[np.int32]:
        if word not in self._codes:
            code = [
                self.words.get(word, UNKNOWN),
                *(self.ngrams.get(each, UNKNOWN) for each in _ngrams(word)),
            ]
            self._codes[word] = np.array(code + [PADDING] * (CODE_SIZE - len(code)), np.int32)
        return self._codes[word]


def _numbered(names: Sequence[str]) -> dict[str, int]:
    return {name: number for number, name in enumerate(names, UNKNOWN + 1)}


def _ngrams(word: str) -> list[str]:
    marked = f"<{word[:MOST_LETTERS]}>"
    return [marked[first : first + size] for size in (2, 3) for first in range(len(marked) - size + 1)]


def known_words(texts: Iterable[list[str]], pretrained: Iterable[str]) -> list[str]:
    """Words met only once stay unknown, so that the unknown word is learnt too."""
    counts = Counter(word for text in texts for word in text)
    return sorted({word for word, count in counts.items() if count > 1}.union(pretrained))


def read_word_vectors(path: Path) -> dict[str, NDArray[np.float32]]:
    """The first words of a text file from GloVe, word2vec or fastText: a word and its numbers a line."""
    vectors: dict[str, NDArray[np.float32]] = {}
    try:
        with path.open(encoding="utf-8-sig") as lines:
            for number, line in enumerate(lines, 1):
                word, *values = line.rstrip().split(" ")
                if not word or (number == 1 and len(values) == 1):  # word2vec's header
                    continue
                vector = np.array(values, np.float32)
                if len(vector) != EMBEDDING_SIZE or not np.isfinite(vector).all():
                    raise InputError(
                        f"{path}, line {number:,}: {word[:40]!r} has {np.isfinite(vector).sum()} numbers. "
                        f"The paper's network takes word vectors of {EMBEDDING_SIZE}."
                    )
                vectors.setdefault(word.lower(), vector)
                if len(vectors) == MOST_WORD_VECTORS:
                    break
    except OSError as error:
        raise InputError(f"The word vectors {path} cannot be read: {error.strerror}.") from None
    except ValueError:
        vectors = {}
    if not vectors:
        raise InputError(
            f"{path} holds no word vectors as text: give a word and {EMBEDDING_SIZE} numbers a line."
        )
    return vectors
