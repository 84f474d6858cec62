"""A CTC model's letter probabilities for one clip: its own transcript, and how well any other fits."""

import re
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

import numpy as np
import torch
import transformers
from numpy.typing import NDArray
from rapidfuzz.distance import Levenshtein

from misheard_ingest.audio.cached import Result
from misheard_ingest.errors import InputError
from misheard_ingest.inference.checkpoint import Checkpoint
from misheard_ingest.inference.loading import quiet

FRAMES_PER_STRETCH = 1500  # the work on one stretch is quadratic
WORST_LOSS_PER_LETTER = 12.0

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
class Alphabet:
    ids: dict[str, int]  # lower-case letters and the space
    blank: int

    def spell(self, text: str) -> str:
        """The text as the model would write it."""
        text = text.lower().replace("’", "'")
        if "0" not in self.ids:
            text = re.sub("[0-9]+", _spoken, text)
        return " ".join("".join(letter if letter in self.ids else " " for letter in text).split())


@lru_cache(maxsize=1)
def alphabet(checkpoint: Checkpoint) -> Alphabet:
    with quiet():
        tokenizer = transformers.AutoTokenizer.from_pretrained(checkpoint.folder(), trust_remote_code=False)
    ids = {token.lower(): index for token, index in tokenizer.get_vocab().items() if len(token) == 1}
    space = getattr(tokenizer, "word_delimiter_token", None)
    if space not in ids:
        raise InputError(f"The estimator needs a CTC model that writes letters. {checkpoint.name} does not.")
    ids[" "] = ids.pop(space)
    return Alphabet(ids, tokenizer.pad_token_id)


class Posteriors:
    def __init__(self, heard: Result, letters: Alphabet) -> None:
        self.alphabet = letters
        self.log = np.frombuffer(heard["log_posteriors"], np.float16).astype(np.float32)
        self.log = self.log.reshape(heard["n_frames"], -1)
        best = self.log.argmax(1)
        written = np.isin(best, list(letters.ids.values()))
        by_id = {index: letter for letter, index in letters.ids.items()}
        self.frames = np.flatnonzero(written & (np.diff(best, prepend=-1) != 0))
        self.text = "".join(by_id[index] for index in best[self.frames].tolist())
        self.confidences: NDArray[np.float32] = np.exp(self.log.max(1))[self.frames]
        self.entropies: NDArray[np.float32] = -(np.exp(self.log) * self.log).sum(1)

    def losses(self, texts: list[str]) -> NDArray[np.float64]:
        """Each text's negative log likelihood. A long clip is scored in stretches."""
        spelled = [self.alphabet.spell(text) for text in texts]
        distinct = list(dict.fromkeys(spelled))
        n_stretches = -(-len(self.log) // FRAMES_PER_STRETCH)
        edges = np.linspace(0, len(self.log), n_stretches + 1).astype(int)
        cuts = [self._cuts(text, edges) for text in distinct]
        total = np.zeros(len(distinct))
        for stretch, (first, last) in enumerate(pairwise(edges)):
            parts = [text[cut[stretch] : cut[stretch + 1]] for text, cut in zip(distinct, cuts, strict=True)]
            total += self._stretch_losses(self.log[first:last], parts)
        return total[[distinct.index(text) for text in spelled]]

    def _cuts(self, text: str, edges: NDArray[np.int64]) -> list[int]:
        """Where in the text each stretch begins, found by lining it up with the model's own."""
        if len(edges) == 2:
            return [0, len(text)]
        blocks = Levenshtein.opcodes(self.text, text)
        own, other = [0, *(block.src_end for block in blocks)], [0, *(block.dest_end for block in blocks)]
        inner = np.interp(np.searchsorted(self.frames, edges[1:-1]), own, other)
        return [0, *inner.astype(int).tolist(), len(text)]

    def _stretch_losses(self, log: NDArray[np.float32], texts: list[str]) -> NDArray[np.float32]:
        targets = [self.alphabet.ids[letter] for text in texts for letter in text[: len(log) + 1]]
        losses = torch.nn.functional.ctc_loss(
            torch.from_numpy(log)[:, None].expand(-1, len(texts), -1),
            torch.tensor(targets, dtype=torch.long),
            torch.full((len(texts),), len(log)),
            torch.tensor([min(len(text), len(log) + 1) for text in texts]),
            blank=self.alphabet.blank,
            reduction="none",
        ).numpy()
        # A text with more letters than there are frames has no likelihood at all.
        worst = WORST_LOSS_PER_LETTER * np.array([len(text) for text in texts], np.float32)
        return np.where(np.isfinite(losses), losses, worst)
