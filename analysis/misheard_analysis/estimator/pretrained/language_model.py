"""A language model's loss on each word of a text. It depends on the text alone, and is cached."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache, partial
from pathlib import Path
from typing import Any, Self

import torch
import xxhash
from torch.nn.functional import cross_entropy

from misheard_ingest.errors import InputError
from misheard_ingest.inference.checkpoint import resolve
from misheard_ingest.inference.hardware import fastest_precision
from misheard_ingest.inference.loading import load_model, quiet
from misheard_ingest.runtime.cache import Cache
from misheard_ingest.runtime.progress import progress
from misheard_ingest.workers import Workers

VERSION = 1  # raise it when a result here changes
TEXTS_PER_BATCH = 256
TOKENS_PER_PASS = 512
TOKENS_IN_CACHE = 4  # whose scores, one for each word piece, fit the processor's cache

# For each word and then the full stop: the negative log likelihood in nats, and the number of tokens.
WordLosses = list[tuple[float, int]]


@dataclass(frozen=True)
class LanguageModel:
    """`revision` is a commit on the Hub, or a hash of a folder's files."""

    name: str
    revision: str

    @classmethod
    def named(cls, name: str) -> Self:
        if not Path(name).is_absolute():
            return cls(name, resolve(name, None, "language_model").revision)
        digest = xxhash.xxh3_128()
        for path in sorted(filter(Path.is_file, Path(name).glob("*"))):
            digest.update(path.read_bytes())
        return cls(name, digest.hexdigest())


@lru_cache(maxsize=1)
def _loaded(source: LanguageModel) -> tuple[Any, Any]:
    is_folder = Path(source.name).is_absolute()
    if is_folder and LanguageModel.named(source.name) != source:
        raise InputError(f"The model folder {source.name} has changed or gone. Train the estimator again.")
    checkpoint = resolve(source.name, None if is_folder else source.revision, "language_model")
    with quiet():
        model = load_model(checkpoint, fastest_precision())
    return model.network, model.tokenizer


def _as_prose(text: str) -> list[str]:
    words = ["I" if word == "i" else word for word in text.split()]
    return [*(" " + word if index else word.capitalize() for index, word in enumerate(words)), "."]


@torch.inference_mode()
def _measure(source: LanguageModel, texts: list[str]) -> list[WordLosses]:
    model, tokenizer = _loaded(source)
    words = [tokenizer(_as_prose(text), add_special_tokens=False).input_ids for text in texts]
    tokens = [[token for word in text for token in word] for text in words]
    # Texts of one length go together, so nothing is padded. A long one is read in passages.
    by_length: dict[int, list[tuple[int, int]]] = {}
    for index, text in enumerate(tokens):
        for first in range(0, len(text), TOKENS_PER_PASS):
            by_length.setdefault(min(TOKENS_PER_PASS, len(text) - first), []).append((index, first))
    losses = [torch.zeros(len(text)) for text in tokens]
    for length, passages in by_length.items():
        for start in range(0, len(passages), TOKENS_PER_PASS // length):
            batch = passages[start : start + TOKENS_PER_PASS // length]
            rows = [
                [tokenizer.eos_token_id, *tokens[index][first : first + length]] for index, first in batch
            ]
            ids = torch.tensor(rows, device=model.device)
            logits = model(ids[:, :-1], use_cache=False).logits.flatten(0, 1)
            parts = zip(
                logits.split(TOKENS_IN_CACHE), ids[:, 1:].flatten().split(TOKENS_IN_CACHE), strict=True
            )
            loss = torch.cat([cross_entropy(part.float(), right, reduction="none") for part, right in parts])
            for (index, first), row in zip(batch, loss.view(-1, length).cpu(), strict=True):
                losses[index][first : first + length] = row
    return [
        [(float(part.sum()), len(part)) for part in loss.split([len(word) for word in text])]
        for loss, text in zip(losses, words, strict=True)
    ]


def word_losses(
    texts: Iterable[str], source: LanguageModel, cache: Cache, workers: Workers
) -> dict[str, WordLosses]:
    salt = f"estimator-surprise {VERSION} {source.revision} "
    keys = {text: xxhash.xxh3_128_digest((salt + text).encode()) for text in texts}
    known = cache.get(keys.values())
    lacking = sorted(
        (text for text, key in keys.items() if key not in known), key=lambda t: (t.count(" "), t)
    )
    batches = [lacking[first : first + TEXTS_PER_BATCH] for first in range(0, len(lacking), TEXTS_PER_BATCH)]
    with progress(f"Reading with {source.name}", len(lacking)) as advance:
        for batch, results in zip(
            batches, workers.map(partial(_measure, source), batches, "model"), strict=True
        ):
            fresh = {keys[text]: result for text, result in zip(batch, results, strict=True)}
            cache.put(fresh)
            known |= fresh
            advance(len(batch))
    return {text: known[key] for text, key in keys.items()}
