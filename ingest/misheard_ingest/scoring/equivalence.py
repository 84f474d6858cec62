"""Finds stretches of two transcripts that differ in writing, but would be read aloud alike."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from misheard_ingest.scoring.words import Word, word_table

_MAX_WORDS = 40  # on either side of a match: a long account number
_ONE_SYLLABLE = re.compile(r"[^aeiouy]*[aeiouy]+(?:[^aeiouy]*|[^aeiouy]*[^aeiouyl]e|le)")
# Together these spell an English word that is read otherwise.
_FALSE_COMPOUNDS = word_table("""
    nowhere now here, therapist the rapist, therapists the rapists, notable not able, notice not ice,
    together to get her, area are a, areas are as, manage man age, managed man aged, island is land,
    legend leg end, legends leg ends, father fat her, rather rat her, panther pant her, mistrust mist rust,
    often of ten, asking as king, heron her on, washer was her, office off ice, justice just ice,
    amusing am using, atrophy a trophy, readjust read just, mustache must ache, onus on us, onion on ion,
    usage us age, weather we at her
""")


class Match(NamedTuple):
    """`said[said_start:said_end]` reads like `heard[heard_start:heard_end]`."""

    said_start: int
    heard_start: int
    said_end: int
    heard_end: int


_Reading = tuple[str, bool]  # its text, and whether it may be cut


def matches(said: list[str], heard: list[str], language: str) -> Iterator[Match]:
    sides = [list(map(_readings, said)), list(map(_readings, heard))]
    by_initial: dict[str, list[tuple[int, str]]] = {}
    for j, readings in enumerate(sides[1]):
        for text, _ in readings:
            by_initial.setdefault(text[0], []).append((j, text))
    starts = set()
    for i, readings in enumerate(sides[0]):
        for text, _ in readings:
            for j, other in by_initial.get(text[0], ()):
                is_settled = text == other and said[i] == heard[j]
                if not is_settled and (text.startswith(other) or other.startswith(text)):
                    starts.add((i, j))
    for i, j in sorted(starts):
        for said_end, heard_end in _ends(sides, i, j):
            if _is_read_alike(said[i:said_end], heard[j:heard_end], language):
                yield Match(i, j, said_end, heard_end)


def _readings(word: str) -> list[_Reading]:
    if not isinstance(word, Word):
        return [(word, True)]
    readings = [(text, True) for text in word.readings]
    return [*readings, (word.uncut, False)] if word.uncut else readings


def _ends(sides: list[list[list[_Reading]]], i: int, j: int) -> list[tuple[int, int]]:
    """Read on from these two words, always on the side that lags, to wherever both end a word together."""
    ends = set()
    # The next word of each side, the side that lags, and what the other has read beyond it.
    pending = [(i + 1, j, 1, reading) for reading in sides[0][i]]
    seen = set(pending)
    while pending:
        said, heard, lagging, (ahead, may_cut) = pending.pop()
        at = heard if lagging else said
        if at == len(sides[lagging]) or max(said - i, heard - j) > _MAX_WORDS:
            continue
        said, heard = said + 1 - lagging, heard + lagging
        for text, may_cut_text in sides[lagging][at]:
            if may_cut and " " not in text and ahead.startswith(text):
                rest, lags = ahead[len(text) :].lstrip(), lagging
            elif (may_cut_text or text == ahead) and " " not in ahead and text.startswith(ahead):
                rest, lags = text[len(ahead) :].lstrip(), 1 - lagging
            else:
                continue
            if not rest:
                ends.add((said, heard))
                continue
            state = (said, heard, lags, (rest, True))
            if state not in seen:
                seen.add(state)
                pending.append(state)
    return sorted(ends)


def _is_read_alike(said: list[str], heard: list[str], language: str) -> bool:
    """The same letters are not enough: "an ice" is not "a nice", nor "so me" "some"."""
    if said == heard:
        return False
    if language == "ko" or "".join(said) != "".join(heard):
        return True  # Korean spacing is free; and different letters matched through a listed reading
    few, many = sorted((said, heard), key=len)
    if any(letter.isdigit() for letter in "".join(few)) or all(len(part) == 1 for part in many):
        return True
    if len(few) > 1:
        return False
    if language != "en":
        return True
    if many == _FALSE_COMPOUNDS.get(few[0]):
        return False
    starts_with_a_letter = len(many[0]) == 1 and (
        many[0] not in "ai" or len(many[1]) == 1 < len(many) - 1
    )  # x ray
    return starts_with_a_letter or not _ONE_SYLLABLE.fullmatch(few[0])
