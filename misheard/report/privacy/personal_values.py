"""Judges which values of a column point to a few people.

Counting speakers finds most. It cannot find a person who is not the speaker, such as a call's agent, nor
anyone in a study that names no speakers, so a column's name and a value's look count too.
"""

import re
from collections.abc import Iterable

from misheard.queries.marts import Row

FEW_PEOPLE = 5
_FEW_NAMESAKES = 20  # in a column of mostly rare values, a commoner one is a common name

_PERSON = (
    "(speaker|spk|spkr|talker|reader|user|caller|callee|agent|operator|customer|client|patient|doctor|"
    "physician|clinician|nurse|student|teacher|child|parent|participant|person|employee|staff|worker|member|"
    "account|author|annotator|transcriber|reviewer|interviewer|interviewee|contributor|owner|manager|contact)s?"
)
_NAME = "(full|first|last|given|family|real|display|nick|sur|fore)? ?names?"
_CONTACT = "e ?mail|(phone|mobile) ?(no|number)|telephone|address|ip|ssn|mrn|passport|login"
_BIRTH = "dob|birth ?(date|day)|date of birth"
_PERSONAL_COLUMN = re.compile(
    rf"(.* )?{_PERSON} ?({_NAME}|ids?|no|number|code)?( \d+)?|{_NAME}|who|(.* )?({_CONTACT}|{_BIRTH})( .*)?"
    r"|.* by|assigned to|assignee"
)
_TRAIT_COLUMN = re.compile(
    r"\b(accent|age|gender|sex|language|lang|locale|dialect|ethnicity|race|country|region|domain|noise|snr)\b"
)
_ID_COLUMN = re.compile(r"\b(id|uid|no|number|phone|zip|\w*code)$")
EMAIL = re.compile(r"[\w.+'-]+@\w[\w.-]*")
_PHONE_OR_KEY = re.compile(r"(?!\d{4}-\d\d-\d\d$|\d+[.,]\d+$)\+?(\d[ ().-]*){7,}|(?=.*\d)[\da-fA-F-]{16,}")
_FULL_NAME = re.compile(r"[^\W\d_]+([ ,.'’-]+[^\W\d_]+){1,3}\.?")
_TITLED = re.compile(r"(Dr|Prof|Mr|Mrs|Ms|Mx|Mme|Herr|Frau|Sr|Sra)\.? .*[^\W\d_]{2}")


def personal(column: str, values: list[Row], *, has_speakers: bool) -> set[str]:
    """`values` are one column's, from `queries.report.people`."""
    n_people = sum(row["n_people"] for row in values)
    is_uncounted = not has_speakers and not _is_trait(column)
    if (
        _is_about_a_person(column)
        or _are_full_names(column, values)
        or _people(row for row in values if row["is_reference"]) > n_people / 2
        or (is_uncounted and len(values) >= FEW_PEOPLE)
    ):
        return {row["value"] for row in values}
    is_mostly_rare = _people(row for row in values if row["n_people"] < FEW_PEOPLE) > n_people / 2
    return {
        row["value"]
        for row in values
        if row["n_people"] < (_FEW_NAMESAKES if is_mostly_rare else FEW_PEOPLE)
        or (row["is_speaker"] and len(row["value"]) > 2)
        or EMAIL.search(row["value"])
        or _TITLED.fullmatch(row["value"])
        or _PHONE_OR_KEY.fullmatch(row["value"].strip("( "))
        or (is_uncounted and _FULL_NAME.fullmatch(row["value"]) and " " in row["value"])
    }


def has_personal_edges(column: str, bins: list[Row], n_speakers: int | None) -> bool:
    """An edge is someone's own number in a column of ids, and where each speaker has just one."""
    is_id = bool(_ID_COLUMN.search(_words(column)))
    is_one_each = n_speakers is None or _people(bins) < 1.5 * n_speakers
    return _is_about_a_person(column) or is_id or (is_one_each and not _is_trait(column))


def _people(values: Iterable[Row]) -> int:
    return sum(row["n_people"] for row in values)


def _is_about_a_person(column: str) -> bool:
    return bool(_PERSONAL_COLUMN.fullmatch(_words(column)))


def _are_full_names(column: str, values: list[Row]) -> bool:
    """In any language, and however many speakers each of these people dealt with."""
    from misheard_ingest.columns import names, vocabulary  # which load every reader

    texts = [row["value"] for row in values]
    n_names = sum(bool(" " in text and text.istitle() and _FULL_NAME.fullmatch(text)) for text in texts)
    return n_names >= max(2, 0.8 * len(texts)) and not names.has_word(column, vocabulary.ATTRIBUTE_WORDS)


def _is_trait(column: str) -> bool:
    return bool(_TRAIT_COLUMN.search(_words(column)))


def _words(column: str) -> str:
    return " ".join(re.findall(r"[a-z]+|\d+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", column).lower()))
