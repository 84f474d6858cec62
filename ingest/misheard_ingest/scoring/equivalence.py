"""Finds stretches of two transcripts that differ in writing, but would be read aloud alike."""

import re
from collections.abc import Iterator

from misheard_ingest.scoring.words import Word, readings_of, word_set

_MAX_WORDS = 40  # on either side of a match: a long account number
_ONE_SYLLABLE = re.compile(r"[^aeiouy]*[aeiouy]+(?:[^aeiouy]*|[^aeiouy]*[^aeiouyl]e|le)")
# Together these spell an English word that is read otherwise.
_FALSE_COMPOUNDS = word_set("""
    now+here the+rapist the+rapists not+able no+table not+ice to+get+her are+a are+as man+age man+aged is+land
    leg+end leg+ends fat+her rat+her pant+her mist+rust of+ten as+king her+on was+her off+ice just+ice
    read+just must+ache on+us on+ion us+age we+at+her for+tune album+in car+pet for+age pass+age mess+age
    am+using cover+age short+age the+sis the+rein
""")
_JOINED_TO_A = word_set("awhile alot afib")  # otherwise "a typical" is not "atypical", nor "a trial" "atrial"


def matches(said: list[str], heard: list[str], language: str) -> Iterator[tuple[int, int, int, int]]:
    """Each `i, j, i_end, j_end` for which `said[i:i_end]` reads like `heard[j:j_end]`."""
    by_initial: dict[str, list[tuple[int, str]]] = {}
    for j, word in enumerate(heard):
        for text in readings_of(word):
            by_initial.setdefault(text[0], []).append((j, text))
    for i, word in enumerate(said):
        starts = set()
        for text in readings_of(word):
            for j, other in by_initial.get(text[0], ()):
                if word != heard[j] if text == other else text.startswith(other) or other.startswith(text):
                    starts.add(j)
        for j in starts:
            for i_end, j_end in _ends(said, heard, i, j):
                if _is_read_alike(said[i:i_end], heard[j:j_end], language):
                    yield i, j, i_end, j_end


def _may_cut(word: str, reading: str) -> bool:
    return not isinstance(word, Word) or reading in word.readings


def _ends(said: list[str], heard: list[str], i: int, j: int) -> set[tuple[int, int]]:
    """Read on from these two words, always on the side that lags, to wherever both end a word together."""
    ends = set()
    # Each side's next word, whether `heard` lags, what the other has read beyond it, and if that may be cut.
    pending = [(i + 1, j, True, text, _may_cut(said[i], text)) for text in readings_of(said[i])]
    seen = set()
    while pending:
        i_next, j_next, lagging, ahead, may_cut = pending.pop()
        side, at = (heard, j_next) if lagging else (said, i_next)
        if at == len(side) or i_next - i > _MAX_WORDS or j_next - j > _MAX_WORDS:
            continue
        i_next, j_next = i_next + (not lagging), j_next + lagging
        for text in readings_of(side[at]):
            if text[0] != ahead[0]:
                continue
            if may_cut and ahead.startswith(text) and " " not in text:
                rest, lags = ahead[len(text) :].lstrip(), lagging
            elif text.startswith(ahead) and " " not in ahead and (text == ahead or _may_cut(side[at], text)):
                rest, lags = text[len(ahead) :].lstrip(), not lagging
            else:
                continue
            if not rest:
                ends.add((i_next, j_next))
            elif (state := (i_next, j_next, lags, rest, True)) not in seen:
                seen.add(state)
                pending.append(state)
    return ends


def _is_read_alike(said: list[str], heard: list[str], language: str) -> bool:
    """The same letters are not enough: "an ice" is not "a nice", nor "so me" "some"."""
    if said == heard:
        return False
    if language == "ko" or "".join(said) != "".join(heard):
        return True  # Korean spacing is free; and different letters matched through a listed reading
    few, many = sorted((said, heard), key=len)
    if any(map(str.isdigit, "".join(few))) or len("".join(many)) == len(many):
        return True
    if len(few) > 1:
        return False
    if language != "en":
        return True
    if "+".join(many) in _FALSE_COMPOUNDS:
        return False
    if many[0] == "a" and len(many[1]) > 1:
        return few[0] in _JOINED_TO_A or isinstance(many[0], Word)  # a Word had a hyphen
    starts_with_a_letter = len(many[0]) == 1 and (many[0] != "i" or len(many[1]) == 1)  # x ray
    return starts_with_a_letter or not _ONE_SYLLABLE.fullmatch(few[0])
