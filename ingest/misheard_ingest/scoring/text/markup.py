"""Removes what a transcript holds besides speech: timestamps, speaker labels and notes such as [noise]."""

import html
import re

import regex

from misheard_ingest.scoring.languages.scripts import UNSPACED
from misheard_ingest.scoring.text.events import EVENT
from misheard_ingest.scoring.words import word_set

# It begins with one set of characters, which is scanned for quickly.
MARKUP_SIGNS = r"[\[<({*:：（【［!%+>&]"  # any markup has one. Arrow reads this too, and has no look-behind
_HINT = re.compile(MARKUP_SIGNS + r"(?:(?<![!%+>&])|(?<=[!%+])[A-Z+]|(?<=-->)|(?<=&)#?\w+;)")
_ENTITY = re.compile(r"&#?\w{1,8};")

_CLOCK = r"\d{1,2}:\d\d(?::\d\d)?(?:[.,]\d{1,3})?"
_OFFSET = rf"(?:{_CLOCK}|\d{{1,6}}(?:\.\d{{1,3}})?s?)"
_TIMESTAMP = re.compile(
    rf"""(?=[\d(W])  # how every form begins, which spares the other places a try of each
    (?: \AWEBVTT\b
    | (?:^\d{{1,6}}\r?\n|(?<![\w:.,])\d{{1,6}}\ (?=\d\d:\d\d:\d\d,))?
      (?<![\w:.,]){_OFFSET}\ ?--?>\ ?{_OFFSET}(?:\ (?:align|line|position|size):\S+)*
    | \((?:(?=0\d?:|\d\d?:\d\d[:.]){_CLOCK}|\d{{1,6}}\.\d{{1,3}}s)(?:\ ?[-–,]\ ?{_OFFSET})?\)
    | (?<![\w:.,])(?=00:\d\d:|\d\d?:\d\d(?::\d\d)?[.,]\d{{3}}){_CLOCK}(?:\ ?[-–,]\ ?{_CLOCK})?
    | ^\(?\d{{1,5}}\.\d{{1,3}}s?(?:\ ?[-–]|,)\ ?\d{{1,5}}\.\d{{1,3}}(?:s?\)|s?:|s\b)
    | ^(?=00?:|\d\d:\d\d:){_CLOCK}(?:\ ?[-–]\ ?{_CLOCK})?(?=\s+\S)(?!\ ?[ap]\.?m\b) )""",
    re.VERBOSE | re.MULTILINE,
)
_CAPTION_START = re.compile(r"00?:0\d\s+[^\W\d]{3}")  # the text is cut into captions
_CAPTION_TIME = re.compile(r"(?<!\S)(?:0\d?:\d\d|(?<=\n)\d\d?:\d\d(?=\n))(?!\S)")
_NAME = r"[A-ZÀ-ÞА-Я][\w.'-]{0,20}(?:\ [A-ZÀ-ÞА-Я\d][\w.'-]{0,20}){0,2}"
_ELAPSED = rf"(?=0|\d\d?:\d\d:){_CLOCK}"  # not a time of day
_SPEAKER = re.compile(
    rf"""(?i:(?<!\w)(?:(?:speaker|spkr?|channel|sprecher|locuteur|hablante|спикер|说话人|話者|화자)
      [ _-]?(?:\d{{1,3}}|[a-z]|unknown|one|two|three)|unknown\ speaker)
      (?:\ {{0,2}}[\[(]{_CLOCK}[\])]\ ?:?|\ {{0,2}}[:：](?!\d)
        |[ \t]{{1,8}}(?:(?>{_CLOCK})\ ?(?::|$)|(?=0){_CLOCK}))
    | (?<!\w)(?:speaker|spk)_\d{{1,3}}\b | \(speaker\ \d{{1,3}}\))
    # Any name is a label beside the time of its turn, or after the captioner's mark for a new speaker.
    | ^{_NAME}(?:\ ?[\[(]{_ELAPSED}[\])]\ ?:|(?:\ {{2,8}}|\t){_CLOCK}\r?$)
    | (?:>>|\[{_ELAPSED}\]|^{_ELAPSED})\ {{1,2}}{_NAME}:(?=\s)""",
    re.VERBOSE | re.MULTILINE,
)
_LABEL = re.compile(
    r"(?:(^)[ >-]{0,4}|(?<=[.?!]) {1,3}|(?<=[。？！])|(?<=\s) )"  # at the start of a line or a sentence
    r"([^\W\d_][\w.'-]{0,20}(?: [A-Z\d][\w'-]{0,20}){0,2}) {0,3}(?::(?=\s)|：)",
    re.MULTILINE,
)
_ROLE = re.compile(
    r"(?:speaker|agent|customer|caller|client|operator|interviewe[re]|moderator|host|guest|narrator|user"
    r"|assistant|participant|respondent|man|woman|the court|the witness)(?:[ _-]?\d+)?"
    r"|[sp]\d{1,2}|[abq]",
    re.IGNORECASE,
)
_ROLE_LABEL = re.compile(rf"(?<!\S)(?:{_ROLE.pattern}):(?=\s)", re.IGNORECASE)
_CLINIC_LABEL = re.compile(r"(?<!\S)(doctor|patient):(?=\s)", re.IGNORECASE)  # alone, each is a heading
# A lone label that begins with one of these is a person, where "PLAN:" or "Warning:" is a spoken heading.
_PERSONS = word_set("""
    mr. mrs. ms. dr. mr mrs ms dr prof. adam ahmed alex ali alice amy andrew ann anna anne ben bob carlos
    charles chris dan daniel dave david elizabeth emily emma eric george hans helen james jane jennifer
    jim joe john jose juan julia karen kate kevin laura linda lisa maria marie mary michael mike mohammed paul
    peter rachel richard robert sam sara sarah steve susan thomas tim tom william
""")
_TAG = re.compile(
    r"<[^\s<>][^<>]{0,200}+>|(?<!\S)(?:![A-Z_]{3,}|%[A-Z]{2,}|\+\+\w+\+\+)(?!\S)"  # <unk>, !SIL, %HESITATION
)
_BRACKETED = re.compile(r"[\[{【［][^\[\]{}【】［］]*+[\]}】］]|[(（][^()（）]*+[)）]|\*[^*\d]{1,40}+\*")
_BEST_GUESS = re.compile(r"\(\(([^()]*+)\)\)")  # how the LDC marks words that are hard to make out
_ASIDE_OPENER = re.compile(
    r"(?:the|an?|and|or|but|which|who|as|like|i|we|you|he|she|it|they) ", re.IGNORECASE
)
_NOTE_WORDS = 4
_UNSPACED = regex.compile(UNSPACED)


def speech_of(text: str) -> str:
    """The text without its markup. An aside in brackets was spoken, and stays."""
    if not _HINT.search(text):
        return text
    text = _BEST_GUESS.sub(r"\1", _TAG.sub(" ", text)).replace("**", "")
    text = _ENTITY.sub(lambda entity: html.unescape(entity[0]), text)
    if _CAPTION_START.match(text):
        text = _CAPTION_TIME.sub("  ", text)
    text = _TIMESTAMP.sub("  ", _SPEAKER.sub(" ", text))
    text = _BRACKETED.sub(lambda span: " " if _is_note(span[0]) else span[0], text)
    return _without_names(text.strip()) if ":" in text or "：" in text else text


def _is_note(span: str) -> bool:
    """Round brackets hold speech unless they name a sound. Other brackets hold it only as a phrase."""
    inside = span[1:-1]
    n_words = len(inside.split()) + len(_UNSPACED.findall(inside)) * 3 // 4
    is_label = n_words <= _NOTE_WORDS and not _ASIDE_OPENER.match(inside)
    if span[0] in "(（*":
        return is_label and EVENT.search(inside) is not None
    return is_label or EVENT.search(inside) is not None


def _without_names(text: str) -> str:
    """Drop `Name:` where the text is laid out in turns. A lone "Warning: ..." was spoken."""
    if len({role.lower() for role in _CLINIC_LABEL.findall(text)}) > 1:
        text = _CLINIC_LABEL.sub("speaker:", text)
    if not _LABEL.match(text):
        return text
    labels = list(_LABEL.finditer(text))
    names = [label[2] for label in labels]
    n_line_starts = sum(label[1] is not None for label in labels)
    is_dialogue = (
        bool(_ROLE.fullmatch(names[0]))
        or n_line_starts > 1
        or names[0] in names[1:]
        or names[0].lower().split()[0] in _PERSONS
    )
    if not is_dialogue:
        return text

    def is_speaker(label: re.Match[str]) -> bool:
        return label[1] is not None or label[2][0] != label[2][0].lower() or label[2] in repeated

    repeated = {name for name in set(names[:50]) if _ROLE.fullmatch(name) or names.count(name) > 1}
    return _ROLE_LABEL.sub(" ", _LABEL.sub(lambda label: " " if is_speaker(label) else label[0], text))
