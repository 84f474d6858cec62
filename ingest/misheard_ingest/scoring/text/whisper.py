"""OpenAI's English rules for Whisper, run on as little text as gives the same tokens.

They make some 70 passes over each text, yet most words come out the same wherever they stand.
So a text is cut at its spaces into chunks of three kinds:

- A *free* chunk becomes plain words that no rule joins to a neighbour. It is normalised once, alone.
- A *bound* chunk (a number, a contraction, a filler, a symbol) may interact with bound neighbours. All free
  chunks look alike to it, so a run of bound chunks is normalised once, between stand-ins for them.
- A *reaching* chunk can change a free neighbour. The passage around it is normalised whole.

The tables and the number rules are whisper-normalizer's, in the mode that follows OpenAI.
"""

import re
from collections.abc import Iterator
from itertools import pairwise

from whisper_normalizer.basic import remove_symbols_and_diacritics
from whisper_normalizer.english import EnglishTextNormalizer

from misheard_ingest.scoring.languages.scripts import stream_safe
from misheard_ingest.scoring.text.memo import Memo

_OPEN, _CLOSE, _REACHING = "\x01", "\x02", "\x03"
_STAND_IN = "x"
_LONG_TEXT = 200
_LONG_GAP = re.compile(r"\s{3,}")
_ANY_OPENER = re.compile(r"[\[<(]")
_BRACKETS = ((re.compile(r"[\[<][^\]>]*+."), "]>"), (re.compile(r"\([^)]++."), ")"))
_GAP_BEFORE_APOSTROPHE = re.compile(r"\s+'")
_COMMA_IN_NUMBER = re.compile(r"(\d),(\d)")
_FULL_STOP = re.compile(r"\.([^0-9]|$)")
# Published rates come from rules that spell out a 1 even in "$1" and "1.5". The library no longer does.
_ONE = re.compile(r"\b1(s?)\b")
_SIGN_BEFORE_NO_NUMBER = re.compile(r"[.$¢€£]([^0-9])")
_PERCENT_AFTER_NO_NUMBER = re.compile(r"([^0-9])%")


def _without_symbols(text: str) -> str:
    return str(remove_symbols_and_diacritics(text, keep=".%$¢€£"))


_ASCII_SYMBOLS = [_without_symbols(chr(code)) for code in range(128)]


def without_brackets(text: str) -> str:
    """Drop bracketed spans, in linear time. An opener that nothing closes becomes other punctuation."""
    if not _ANY_OPENER.search(text):
        return text
    for span, closers in _BRACKETS:
        # Past the last closer, each opener would be followed to the end of the text in vain.
        end = max(map(text.rfind, closers)) + 1
        text = span.sub("", text[:end]) + text[end:]
    return _ANY_OPENER.sub("#", text)


class WhisperEnglish:
    """Call it on a text to get its words."""

    def __init__(self) -> None:
        library = EnglishTextNormalizer(compat="whisper")
        self._numbers = library.standardize_numbers
        self._spellings = library.standardize_spellings
        self._fillers = re.compile(library.ignore_patterns)
        phrases = {pattern: pattern.replace(r"\b", "").split() for pattern in library.replacers}
        # A rule cannot match a text without its cue. What precedes an apostrophe is no part of the cue,
        # because "won 't" is closed up first.
        self._rules = [
            (words[0][max(words[0].find("'"), 0) :], re.compile(pattern), library.replacers[pattern])
            for pattern, words in phrases.items()
        ]
        self._second_words = tuple(words[1] for words in phrases.values() if len(words) > 1)  # 's been
        self._ruled_words = {
            *self._numbers.words,
            *(words[0] for words in phrases.values()),
            *re.findall(r"\w{2,}", library.ignore_patterns.replace(r"\b", "")),
        }
        self._chunks = Memo(self._chunk)
        self._runs = Memo(self._run)

    def __call__(self, text: str) -> list[str]:
        chunks = without_brackets(text.lower()).split(" ")
        marks = list(map(self._chunks.__getitem__, chunks))
        if _REACHING in marks:
            return " ".join(self._passages(chunks, marks)).split()
        return self._with_runs(marks).split()

    def _passages(self, chunks: list[str], marks: list[str]) -> Iterator[str]:
        """Normalise whole each passage that has a reaching chunk. Nothing reaches over two free chunks."""
        is_free = [mark[0] not in (_OPEN, _REACHING) for mark in marks]
        cuts = [at for at in range(1, len(marks)) if is_free[at - 1] and is_free[at]]
        done = 0
        for start, end in pairwise([0, *cuts, len(marks)]):
            if _REACHING in marks[start:end]:
                yield self._with_runs(marks[done:start])
                yield self._whole(" ".join(chunks[start:end]))
                done = end
        yield self._with_runs(marks[done:])

    def _with_runs(self, marks: list[str]) -> str:
        marked = " ".join(marks)
        if _OPEN not in marked:
            return marked
        # Merge adjacent bound chunks into runs, and give each a stand-in where it has a neighbour.
        marked = marked.replace(f"{_CLOSE} {_OPEN}", " ")
        marked = marked.replace(f" {_OPEN}", f"{_OPEN}{_STAND_IN} ")
        marked = marked.replace(f"{_CLOSE} ", f" {_STAND_IN}{_CLOSE}")
        parts = marked.replace(_CLOSE, _OPEN).split(_OPEN)
        parts[1::2] = map(self._runs.__getitem__, parts[1::2])
        return " ".join(filter(None, parts))

    def _chunk(self, chunk: str) -> str:
        """A free chunk's words, a bound chunk between markers, or the marker of a reaching one."""
        if len(chunk) > _LONG_TEXT or _OPEN in chunk or _CLOSE in chunk or _REACHING in chunk:
            return _REACHING
        word = chunk[:-1] if chunk.endswith((",", ".", "?", "!")) else chunk
        if len(word) > 2 and word.isascii() and word.isalpha() and self._is_ordinary(word):
            return str(self._spellings.mapping.get(word, word))
        if "'" in chunk and self._fillers.sub("", chunk).lstrip().startswith("'"):
            return _REACHING  # it is glued to the word before
        tidied = self._before_numbers(chunk)
        if "half" in tidied:
            return _REACHING  # "and a half" spans the free word "a"
        words = tidied.split()
        is_free = (
            "'" not in chunk
            and "".join(words).isalpha()
            and self._numbers.words.isdisjoint(words)
            and not words[0].startswith(self._second_words)
            and (len(words[0]) > 2 or " " in self._numbers.preprocess(f"4 {words[0]}"))  # 4 th
        )
        return self._from_numbers(tidied) if is_free else f"{_OPEN}{chunk}{_CLOSE}"

    def _is_ordinary(self, word: str) -> bool:
        """Whether only the spelling rule can touch a word of plain letters."""
        return (
            word not in self._ruled_words and "half" not in word and not word.startswith(self._second_words)
        )

    def _run(self, run: str) -> str:
        """A run's tokens, less its stand-ins. The stand-in is itself free, so no run has it of its own."""
        tokens = self._whole(run).split()
        start, end = run.startswith(f"{_STAND_IN} "), len(tokens) - run.endswith(f" {_STAND_IN}")
        return " ".join(tokens[start:end])

    def _whole(self, text: str) -> str:
        if len(text) > _LONG_TEXT:
            # The rules take quadratic time over a long gap, such as "um um um ..." leaves behind.
            text = _LONG_GAP.sub("  ", self._fillers.sub("", stream_safe(text)))
        try:
            return self._from_numbers(self._before_numbers(text))
        except AssertionError, ValueError:
            # They fail on a number of over 4,300 digits, which a model stuck on "one one one" can write.
            words = text.split()
            if len(words) < 2:
                return " ".join(self._before_numbers(text).split())
            halves = words[: len(words) // 2], words[len(words) // 2 :]
            return " ".join(filter(None, (self._whole(" ".join(half)) for half in halves)))

    def _before_numbers(self, text: str) -> str:
        text = _GAP_BEFORE_APOSTROPHE.sub("'", self._fillers.sub("", text))
        for cue, pattern, replacement in self._rules:
            if cue in text:
                text = pattern.sub(replacement, text)
        text = _FULL_STOP.sub(r" \1", _COMMA_IN_NUMBER.sub(r"\1\2", text))
        return text.translate(_ASCII_SYMBOLS) if text.isascii() else _without_symbols(text)

    def _from_numbers(self, text: str) -> str:
        text = _ONE.sub(r"one\1", self._numbers(text))
        text = _SIGN_BEFORE_NO_NUMBER.sub(r" \1", self._spellings(text))
        return " ".join(_PERCENT_AFTER_NO_NUMBER.sub(r"\1 ", text).split())
