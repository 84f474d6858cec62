"""One utterance's reference, in all its readings, and the comparison of a hypothesis with it."""

from contextlib import suppress
from copy import copy
from typing import NamedTuple, Self

from misheard_ingest.scoring import alternatives
from misheard_ingest.scoring.alignment import Tokens, align, tokens
from misheard_ingest.scoring.alternatives import MarkupError, Readings
from misheard_ingest.scoring.rewriting import towards
from misheard_ingest.scoring.text.normalizers import for_hypotheses, forgives_wording, normalizer_for


class Comparison(NamedTuple):
    reference: Tokens
    hypothesis: Tokens
    alignment: str


class Reference:
    """`texts` are the references of one utterance. With `has_alternatives` they may hold sclite's markup."""

    def __init__(self, texts: list[str], normalizer: str, language: str, has_alternatives: bool) -> None:
        self._normalize = normalize = normalizer_for(normalizer, language)
        self._heard = for_hypotheses(normalize, texts[0])
        self._language = language
        self._forgives = forgives_wording(normalizer, language)
        self._texts = texts
        self._compared_before: dict[str, Comparison] = {}
        self._versions = [
            Readings(text, normalize)
            if has_alternatives and alternatives.has_markup(text)
            else normalize(text)
            for text in texts
        ]
        first = self._versions[0]
        self.is_plain = len(texts) == 1 and isinstance(first, list)
        self.first = tokens(first if isinstance(first, list) else first.first)

    def with_words(self, words: list[str]) -> Self:
        """A reference of words that are normalised already, under the same rules."""
        other = copy(self)
        other._texts, other._versions, other._compared_before = [""], [words], {}
        other._heard = self._normalize
        other.first, other.is_plain = tokens(words), True
        return other

    def compare(self, hypothesis: str) -> Comparison:
        """With the reading that gives the fewest word errors. The first wins a tie."""
        if hypothesis not in self._compared_before:  # models often agree
            self._compared_before[hypothesis] = self._closest(hypothesis)
        return self._compared_before[hypothesis]

    def _closest(self, hypothesis: str) -> Comparison:
        choices = self._choices(hypothesis) if "{" in hypothesis else None
        if choices is None and self.is_plain:
            return self._compared(self.first, self._heard(hypothesis))
        heard = choices.candidates(self.first.words) if choices else [self._heard(hypothesis)]
        comparisons = (
            self._compared(tokens(said), words) for words in heard for said in self._readings(words)
        )
        return min(comparisons, key=lambda each: len(each.alignment) - each.alignment.count("C"))

    def _choices(self, hypothesis: str) -> Readings | None:
        if alternatives.has_choice(hypothesis):
            with suppress(MarkupError):  # a model may write any braces
                return Readings(hypothesis, self._normalize)
        return None

    def _readings(self, heard: list[str]) -> list[list[str]]:
        readings = []
        for text, version in zip(self._texts, self._versions, strict=True):
            if isinstance(version, list):
                readings.append(version)
            elif alternatives.has_fragment(text):
                completed = alternatives.with_fragments_completed(text, heard)
                readings += Readings(completed, self._normalize).candidates(heard)
            else:
                readings += version.candidates(heard)
        return readings

    def _compared(self, said: Tokens, heard: list[str]) -> Comparison:
        if said.words == heard:
            return Comparison(said, said, "C" * len(heard))
        alignment = align(said.words, heard)
        if self._forgives and (rewritten := towards(said.words, heard, alignment, self._language)):
            heard, alignment = rewritten, align(said.words, rewritten)
        return Comparison(said, tokens(heard), alignment)
