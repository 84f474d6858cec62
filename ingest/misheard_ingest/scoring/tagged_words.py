"""Which normalised words belong to an entity, and the errors that an alignment has on them."""

import re
from collections.abc import Callable, Sequence
from itertools import pairwise

from rapidfuzz.distance import Levenshtein

from misheard_ingest.scoring.languages.scripts import has_unspaced

Span = tuple[int, int]
Owners = list[int | None]
"""For each word, the number of the entity that it is part of."""

_DIGIT = re.compile(r"\d")


def spans_of(text: str, reference: str) -> list[Span]:
    """Wherever the reference has these words, in any case."""
    words = r"\s+".join(map(re.escape, text.split()))
    pattern = words if has_unspaced(text) else rf"(?<!\w){words}(?!\w)"
    return [found.span() for found in re.finditer(pattern, reference, re.IGNORECASE)]


def piece_words(
    reference: str, spans: Sequence[Span], normalize: Callable[[str], list[str]]
) -> tuple[list[str], Owners]:
    """The words of the reference, normalised apart on each side of each span's edges."""
    merged: list[int] = []
    for start, end in sorted(spans):
        if merged and start < merged[-1]:
            merged[-1] = max(merged[-1], end)
        else:
            merged += (start, end)
    words: list[str] = []
    owners: Owners = []
    for number, (start, end) in enumerate(pairwise([0, *merged, len(reference)])):
        piece = normalize(reference[start:end])
        words += piece
        owners += [number if number % 2 else None] * len(piece)
    return words, owners


def carried_over(words: list[str], owners: Owners, scored: list[str]) -> Owners:
    """The owners of the words that were scored, which normalising the text whole may merge, split or drop."""
    if words == scored:
        return owners
    result: Owners = []
    done = scored_done = 0
    for block in Levenshtein.opcodes(words, scored).as_matching_blocks():
        changed, n_scored = owners[done : block.a], block.b - scored_done
        if len(changed) != n_scored:
            changed = [next((owner for owner in changed if owner is not None), None)] * n_scored
        done, scored_done = block.a + block.size, block.b + block.size
        result += changed + owners[block.a : done]
    return result


def number_owners(words: list[str]) -> Owners:
    """Words with a digit. A run of them is one number."""
    owners: Owners = []
    for at, word in enumerate(words):
        previous = owners[-1] if owners else None
        owners.append((previous or at + 1) if _DIGIT.search(word) else None)
    return owners


def errors_on(owners: Owners, alignment: str) -> tuple[int, int]:
    """Entities' words that were replaced or left out, with words inserted inside one; and all their words."""
    errors = insertions = 0
    for found in re.finditer("[SD]|I+", alignment):
        at = found.start() - insertions
        if found[0][0] != "I":
            errors += owners[at] is not None
            continue
        insertions += len(found[0])
        if 0 < at < len(owners) and owners[at] is not None and owners[at] == owners[at - 1]:
            errors += len(found[0])
    return errors, len(owners) - owners.count(None)
