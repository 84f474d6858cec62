"""Numbers, times and dates that are written in digits, and the ways to read each aloud."""

import re

from misheard_ingest.scoring.words import Digits, Word, also, word_list, word_table

MONTHS = word_list("january february march april may june july august september october november december")

NUMBER = r"""
    \d{4}-\d\d-\d\d(?!\d) | \d\d?/\d\d?/\d\d(?!\d) | \d\d?[-/.]\d\d?[-/.](?:19|20)\d\d(?!\d)
  | \d\d?(?::\d\d){1,2}(?!\d)
  | \d{1,3}/\d{1,3}(?![\d/]) | (?<!\d)\d'\d\d?(?!\d)
  | \d+(?:\.\d+){2,}
  | (?:\d{1,3}(?:,\d\d)*(?:,\d{3})+(?!\d)|\d+) (?:\.\d+|(?:st|nd|rd|th|'?s)(?![a-z]))?
  | (?<![\w.])\.\d+
"""

_DATE = re.compile(r"(\d\d?)[-/.](\d\d?)(?:[-/]|\.(?=\d{4}))(\d{4}|\d\d)")
_ROUND_NUMBERS = word_table("""
    250000 aquarterofamillion quarterofamillion aquartermillion, 500000 halfamillion ahalfmillion,
    1500000 amillionandahalf, 500000000 halfabillion, 2000s 2thousands
""") | {f"{century}00s": [f"{century}hundreds"] for century in range(11, 20)}
_PARTS = {2: ("half", "halves"), 4: ("quarter", "quarters")}


def ordinal(number: int) -> str:
    ending = "th" if 10 < number % 100 < 14 else {1: "st", 2: "nd", 3: "rd"}.get(number % 10, "th")
    return f"{number}{ending}"


def as_day(day: int) -> list[str]:
    return [ordinal(day), f"the{ordinal(day)}"]


def written(text: str) -> list[str]:
    """The words for a match of NUMBER."""
    if ":" in text:
        return _time(*text.split(":"))
    if text[4:5] == "-" and text[:4].isdigit():
        return [_iso_date(text)]
    if date := _DATE.fullmatch(text):
        return [
            _day_or_month(date[1]),
            _day_or_month(date[2]),
            Digits.of(date[3], [date[3], f"slash{date[3]}"]),
        ]
    if "/" in text:
        return [_fraction(*map(int, text.split("/")))]
    if text.count(".") > 1:  # a version or an address
        return [Word.of(text, (text.replace(".", joint) for joint in (".", "point", "dot", " ")))]
    if text[1:2] == "'" and text[-1] != "s":  # a height
        joints = [(feet, end) for feet in ("foot", "feet", "ft") for end in ("", "inches")]
        return [also(text, text.replace("'", " "), *(text.replace("'", feet) + end for feet, end in joints))]
    number = text.replace(",", "").replace("'", "")
    if "." in number:
        return [decimal(number)]
    return [Digits.of(number, [number, *_ROUND_NUMBERS.get(number, ())])]


def decimal(number: str) -> Word:
    whole, part = number.split(".")
    text = f"{whole or 0}.{part}"
    readings = [text, f"{whole}point{part}", f"{whole}dot{part}"]
    if len(part) == 2 and whole.strip("0"):  # a price or a time of day
        readings += [f"{whole} {part}", f"{whole}:{part}", *([whole] if part == "00" else [])]
    if part == "5":
        readings += ["half", "ahalf", "halfa", "halfan"] if text == "0.5" else [f"{whole}andahalf"]
    return Digits.of(text, readings)


def _time(hours: str, minutes: str, seconds: str | None = None) -> list[str]:
    hour, minute = int(hours), int(minutes)
    if seconds is not None:
        return [Digits.of(part, (part, str(int(part)))) for part in (hours, minutes, seconds)]
    on_dial, next_on_dial = hour % 12 or 12, hour % 12 + 1
    afternoon = [f"{on_dial}{minutes if minute else ''}pm"] if hour > 12 else []
    if not minute:
        readings = [f"{hour}oclock", f"{on_dial}oclock", f"{hour}00", f"{hours}00", f"{hour}:00", *afternoon]
        return [Word.of(str(hour), readings, str(hour))]
    readings = [f"{hour}:{minutes}", f"{hour}{minutes}", f"{hours}{minutes}", *afternoon]
    for count, joints, target in ((minute, ("past", "after"), on_dial), (60 - minute, ("to",), next_on_dial)):
        names = {15: ["quarter", "aquarter"], 30: ["half"]}.get(count, [])
        if 0 < count <= 30:
            names = [*names, str(count), f"{count}minutes"]
            readings += [f"{name}{joint}{target}" for name in names for joint in joints]
    return [Word.of(readings[0], readings)]


def _day_or_month(part: str) -> Word:
    number = int(part)
    readings = [part, str(number), f"slash{number}", *as_day(number), *(f"{day}of" for day in as_day(number))]
    if 1 <= number <= 12:
        readings += [MONTHS[number - 1], f"of{MONTHS[number - 1]}"]
    return Word.of(str(number), readings)


def _iso_date(text: str) -> Word:
    """One word, since its parts are read in another order."""
    year, month, day = text.split("-")
    readings = [text, f"{year} {month} {day}"]
    for name in MONTHS[int(month) - 1 : int(month)]:
        for said in (*as_day(int(day)), str(int(day))):
            readings += [f"{name}{said}{year}", f"{said}of{name}{year}", f"{said}{name}{year}"]
    return Word.of(text, readings)


def _fraction(top: int, bottom: int) -> Word:
    names = [ordinal(bottom) + "s" * (top != 1)]
    if bottom in _PARTS:
        names.append(_PARTS[bottom][top != 1])
    counts = ["1", "a", "an", ""] if top == 1 else [str(top)]
    readings = [f"{top}{joint}{bottom}" for joint in ("/", "over", "outof", "slash")]
    if not top < bottom <= 4:  # 24/7 and 9/11 are read as two numbers, but 1/2 is not
        readings.append(f"{top} {bottom}")
    readings += [f"{joint}{count}{name}" for name in names for count in counts for joint in ("", "and")]
    if 1 <= top <= 12:
        readings += [MONTHS[top - 1] + day for day in as_day(bottom)]
    return Word.of(readings[0], readings)
