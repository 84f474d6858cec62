"""sclite's `{ um / uh / @ }` alternatives and `(optional)` words: a text with several readings."""

import re
from collections.abc import Iterator
from itertools import chain, islice, product

from misheard_ingest.scoring.lattice import Choice, Lattice, Piece, closest_path
from misheard_ingest.scoring.limits import MAX_NESTING
from misheard_ingest.scoring.words import Normalizer

# Up to this many readings are each normalised whole, so that "twenty (uh) five" is 25.
# A reference with more is cut into stretches that have no more than this.
_MAX_LISTED = 64

_SYNTAX = re.compile(r"([{}/]|(?<![^\s{}/])\(+[^(){}]*\)+(?![^\s{}/]))")
_FRAGMENT = re.compile(r"(?<!\S)\((?:(\w+)-|-(\w+))\)(?!\S)")
_CHOICE = re.compile(r"\{[^{}/]*+/[^{}]*+\}")
_NOTHING = re.compile(r"(?<!\S)@(?!\S)")


class MarkupError(ValueError):
    """Braces that cannot be read. The message completes a sentence about the reference."""


class Readings:
    """The ways in which one text may be read."""

    def __init__(self, text: str, normalizer: Normalizer) -> None:
        lattice = _parse(text, normalizer)
        is_listed = _count(lattice) <= _MAX_LISTED
        paths = islice(_paths(lattice), _MAX_LISTED if is_listed else 1)
        self._listed = [_joined(path, normalizer).words for path in paths]
        self._lattice = None if is_listed else _in_context(lattice, normalizer)
        self.first = self._listed[0]

    def candidates(self, other: list[str]) -> list[list[str]]:
        """Normalised readings, the first one first, among which is the closest to the other text."""
        if self._lattice:
            return [*self._listed, _words(closest_path(self._lattice, other))]
        return self._listed


def with_fragments_completed(reference: str, hypothesis: list[str]) -> str:
    """A broken-off `(th-)` or `(-ing)` may be any word of the hypothesis that begins or ends so."""

    def completed(fragment: re.Match[str]) -> str:
        start, end = (fragment[1] or "").lower(), (fragment[2] or "").lower()
        words = [word for word in vocabulary if word.lower().startswith(start) and word.lower().endswith(end)]
        return f"{{ {' / '.join([fragment[0][1:-1], *words, '@'])} }}"

    vocabulary = [word for word in dict.fromkeys(hypothesis) if word.replace("'", "").isalpha()]
    return _FRAGMENT.sub(completed, reference)


def has_fragment(reference: str) -> bool:
    return _FRAGMENT.search(reference) is not None


def has_choice(hypothesis: str) -> bool:
    return _CHOICE.search(hypothesis) is not None


def has_markup(reference: str) -> bool:
    return "{" in reference or "}" in reference or "(" in reference


def _parse(reference: str, normalizer: Normalizer) -> Lattice:
    # The innermost open brace is last; each holds its branches so far. The reference itself is the first.
    nest: list[list[Lattice]] = [[[]]]
    pending: list[str] = []
    for position, part in enumerate([*_SYNTAX.split(reference), ""]):
        if position % 2 == 0 or (part == "/" and len(nest) == 1):
            pending.append(_NOTHING.sub("", part) if len(nest) > 1 else part)
            continue
        if raw := "".join(pending).strip():
            nest[-1][-1].append(_piece(raw, normalizer))
        pending = []
        if part == "{":
            if len(nest) > MAX_NESTING:
                raise MarkupError(f"nests alternatives more than {MAX_NESTING} deep. Flatten them.")
            nest.append([[]])
        elif part == "/":
            nest[-1].append([])
        elif part == "}":
            if len(nest) == 1:
                raise MarkupError("has a '}' that no '{' opens. Write alternatives as { um / uh / @ }.")
            branches = nest.pop()
            nest[-1][-1].append(Choice(branches))
        else:
            nest[-1][-1].extend(Choice([[_piece(word, normalizer)], []]) for word in part.strip("()").split())
    if len(nest) > 1:
        raise MarkupError("has a '{' that no '}' closes. Write alternatives as { um / uh / @ }.")
    return nest[0][0]


def _count(lattice: Lattice) -> int:
    """How many readings there are, or some number above the most that are listed."""
    count = 1
    for part in lattice:
        if isinstance(part, Choice) and count <= _MAX_LISTED:
            count *= sum(map(_count, part.branches))
    return count


def _paths(lattice: Lattice) -> Iterator[list[Piece]]:
    """Readings, first branches first. Complete only up to the most that are listed."""
    options = [
        [[part]]
        if isinstance(part, Piece)
        else islice((path for branch in part.branches for path in _paths(branch)), _MAX_LISTED)
        for part in lattice
    ]
    return (list(chain.from_iterable(paths)) for paths in product(*options))


def _piece(raw: str, normalizer: Normalizer) -> Piece:
    return Piece(raw, normalizer(raw))


def _joined(path: list[Piece], normalizer: Normalizer) -> Piece:
    return _piece(" ".join(piece.raw for piece in path), normalizer)


def _words(path: list[Piece]) -> list[str]:
    return [word for piece in path for word in piece.words]


def _in_context(lattice: Lattice, normalizer: Normalizer) -> Lattice:
    """Widen choices to take in the words that are normalised with them, as in `twenty { five / six }`."""
    result: Lattice = []
    for stretch in _stretches(lattice, normalizer):
        paths = list(_paths(stretch)) if _count(stretch) <= _MAX_LISTED else []
        joined = [_joined(path, normalizer) for path in paths]
        if all(whole.words == _words(path) for whole, path in zip(joined, paths, strict=True)):
            result += stretch
        else:
            result.append(Choice([[whole] for whole in joined]))
    return result


def _stretches(lattice: Lattice, normalizer: Normalizer) -> Iterator[Lattice]:
    """Cut between plain words that are normalised apart, or else where the readings grow too many."""
    stretch: Lattice = []
    for part in lattice:
        if isinstance(part, Piece) and (halves := _halves(part, normalizer)):
            yield [*stretch, halves[0]]
            stretch = [halves[1]]
        elif _count([*stretch, part]) > _MAX_LISTED or len(stretch) >= _MAX_LISTED:
            yield stretch
            stretch = [part]
        else:
            stretch.append(part)
    yield stretch


def _halves(piece: Piece, normalizer: Normalizer) -> list[Piece] | None:
    words = piece.raw.split()
    for cut in range(max(len(words) // 2, 1), len(words))[:_MAX_LISTED]:
        halves = [_piece(" ".join(half), normalizer) for half in (words[:cut], words[cut:])]
        if _words(halves) == piece.words:
            return halves
    return None
