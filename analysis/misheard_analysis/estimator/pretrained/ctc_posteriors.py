"""A CTC model's probabilities for one clip: its own transcript, and how well any other fits."""

import re
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import chain, groupby, pairwise
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from rapidfuzz.distance import Levenshtein

from misheard_analysis.estimator.data import Indices
from misheard_ingest.audio.cached import Result
from misheard_ingest.errors import InputError
from misheard_ingest.inference.checkpoint import Checkpoint
from misheard_ingest.inference.loading import load_tokenizer, quiet

FRAMES_PER_STRETCH = 1500  # the work on one stretch is quadratic
WORST_LOSS_PER_LETTER = 12.0
WORD_START = "▁"

_UNITS = ["zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine"]
_TEENS = ["thirteen", "fourteen", "fifteen", "sixteen", "seventeen", "eighteen", "nineteen"]
_SMALL = [*_UNITS, "ten", "eleven", "twelve", *_TEENS]
_TENS = ["twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety"]


def _spoken(number: re.Match[str]) -> str:
    digits = number[0]
    if len(digits) != 2 or digits[0] == "0":
        return f" {' '.join(_SMALL[int(digit)] for digit in digits)} "
    tens, units = divmod(int(digits), 10)
    return f" {_SMALL[10 + units]} " if tens == 1 else f" {_TENS[tens - 2]} {_SMALL[units] if units else ''} "


@dataclass(frozen=True)
class Vocabulary:
    """What a CTC model writes: letters, or word pieces, which only its `tokenizer` can put together."""

    tokens: list[str]  # in lower case, with plain spaces. Empty for one that is no text
    blank: int
    tokenizer: Any = None

    @cached_property
    def ids(self) -> dict[str, int]:
        return {token: index for index, token in enumerate(self.tokens) if token}

    @cached_property
    def letters(self) -> set[str]:
        return set("".join(self.tokens))

    def spell(self, text: str) -> str:
        """The text as the model would write it."""
        text = text.lower().replace("’", "'")
        if "0" not in self.letters:
            text = re.sub("[0-9]+", _spoken, text)
        return " ".join("".join(letter if letter in self.letters else " " for letter in text).split())

    def encode(self, spelled: str) -> list[int]:
        if self.tokenizer is None:
            return [self.ids[letter] for letter in spelled]
        return list(self.tokenizer.encode(spelled.strip(), add_special_tokens=False))

    def decode(self, path: Indices) -> str:
        """From a token a frame."""
        return "".join(self.tokens[token] for token, _ in groupby(path.tolist()))


@lru_cache(maxsize=1)
def vocabulary(checkpoint: Checkpoint, adapter: str | None) -> Vocabulary:
    with quiet():
        tokenizer = load_tokenizer(checkpoint, adapter)
    ids, space = tokenizer.get_vocab(), getattr(tokenizer, "word_delimiter_token", None)
    tokens = [""] * (max(ids.values()) + 1)
    for token, index in ids.items():
        if space in ids:
            tokens[index] = " " if token == space else token.lower() * (len(token) == 1)
        elif index not in tokenizer.all_special_ids:
            tokens[index] = token.lower().replace(WORD_START, " ")
    if not any(token.startswith(" ") for token in tokens):
        raise InputError(
            f"The estimator needs a CTC model that writes letters or word pieces. {checkpoint.name} does not."
        )
    return Vocabulary(tokens, tokenizer.pad_token_id, None if space in ids else tokenizer)


class Posteriors:
    """`frames` and `confidences` have a value for each letter of `text`, the model's own transcript."""

    def __init__(self, heard: Result, vocabulary: Vocabulary) -> None:
        self.vocabulary = vocabulary
        halves = np.frombuffer(heard["log_posteriors"], np.float16)
        self.kept: NDArray[np.float32] = halves.astype(np.float32).reshape(heard["n_frames"], -1)
        if "tokens" in heard:
            self.kept_tokens = np.frombuffer(heard["tokens"], np.int32).reshape(self.kept.shape)
        else:
            self.kept_tokens = np.indices(self.kept.shape, np.int32)[1]
        # Scores in bfloat16 often tie, and the model's own decoding then takes the first token.
        is_best = self.kept == self.kept.max(1, keepdims=True)
        best = np.where(is_best, self.kept_tokens, len(vocabulary.tokens) - 1).min(1)
        starts = np.flatnonzero(np.diff(best, prepend=-1))
        self.text = vocabulary.decode(best)
        self.frames = starts.repeat([len(vocabulary.tokens[token]) for token in best[starts]])
        self.confidences: NDArray[np.float32] = np.exp(self.kept.max(1))[self.frames]
        self.entropies: NDArray[np.float32] = -(np.exp(self.kept) * self.kept).sum(1)

    def draws(self, n: int) -> list[str]:
        """Transcripts drawn by the model's probabilities. The same clip always gives the same ones."""
        cumulative = np.exp(self.kept).cumsum(1)
        quantiles = np.random.default_rng(0).random((n, len(cumulative), 1)) * cumulative[:, -1:]
        paths = self.kept_tokens[np.arange(len(cumulative)), (cumulative[:, :-1] < quantiles).sum(2)]
        return [self.vocabulary.decode(path) for path in paths]

    def losses(self, texts: list[str]) -> NDArray[np.float64]:
        """Each text's negative log likelihood. A long clip is scored in stretches."""
        spelled = [self.vocabulary.spell(text) for text in texts]
        distinct = list(dict.fromkeys(spelled))
        n_stretches = -(-len(self.kept) // FRAMES_PER_STRETCH)
        edges = np.linspace(0, len(self.kept), n_stretches + 1).astype(int)
        cuts = [self._cuts(text, edges) for text in distinct]
        total = np.zeros(len(distinct))
        for stretch, (first, last) in enumerate(pairwise(edges)):
            parts = [text[cut[stretch] : cut[stretch + 1]] for text, cut in zip(distinct, cuts, strict=True)]
            total += self._stretch_losses(slice(first, last), parts)
        return total[[distinct.index(text) for text in spelled]]

    def _cuts(self, text: str, edges: NDArray[np.int64]) -> list[int]:
        """Where in the text each stretch begins, found by lining it up with the model's own."""
        if len(edges) == 2:
            return [0, len(text)]
        blocks = Levenshtein.opcodes(self.text, text)
        own, other = [0, *(block.src_end for block in blocks)], [0, *(block.dest_end for block in blocks)]
        inner = np.interp(np.searchsorted(self.frames, edges[1:-1]), own, other)
        return [0, *inner.astype(int).tolist(), len(text)]

    def _stretch_losses(self, frames: slice, texts: list[str]) -> NDArray[np.float32]:
        # A token that was not kept is less likely than any that was.
        log = self.kept[frames].min(1, keepdims=True).repeat(len(self.vocabulary.tokens), 1) - 1
        np.put_along_axis(log, self.kept_tokens[frames], self.kept[frames], 1)
        targets = [self.vocabulary.encode(text)[: len(log) + 1] for text in texts]
        losses = torch.nn.functional.ctc_loss(
            torch.from_numpy(log)[:, None].expand(-1, len(texts), -1),
            torch.tensor(list(chain(*targets)), dtype=torch.long),
            torch.full((len(texts),), len(log)),
            torch.tensor(list(map(len, targets))),
            blank=self.vocabulary.blank,
            reduction="none",
        ).numpy()
        # A text with more tokens than there are frames has no likelihood at all.
        worst = WORST_LOSS_PER_LETTER * np.array([len(text) for text in texts], np.float32)
        return np.where(np.isfinite(losses), losses, worst)
