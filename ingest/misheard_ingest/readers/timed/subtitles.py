"""SubRip and WebVTT. A cue is a piece."""

import html
import re
from pathlib import Path

from misheard_ingest.errors import InputError, some
from misheard_ingest.readers.files import open_text, shown
from misheard_ingest.readers.timed.core import Piece, Transcript, label, number, whole_words

_TIMING = re.compile(r"\s*(\d+:[\d:.,]+)\s*-->\s*(\d+:[\d:.,]+)(\s.*)?")
_NOT_CUES = re.compile(r"(?<=\n\n)(NOTE|STYLE|REGION)\b.*(\n.+)*")
_VOICE = re.compile(r"<v(?:\.[^\s>]*)?\s+([^>]*)>")
_STYLING = re.compile(
    r"(?i)<rt>.*?</rt>|</?(i|b|u|s|c|v|font|lang|ruby)([.\s][^>]*)?>|<[\d:.]+>|\{\\[^}]*\}|\{/?[ibu]\}"
)
_NAME = re.compile(r"\s*\[?([^\W\d][\w .'-]{0,40}?)\]?:\s+(.*)", re.DOTALL)


def read(path: Path, *, is_web: bool) -> Transcript:
    with open_text(path) as stream:
        text = re.sub(r"\r+\n|\r", "\n", stream.read())
    if is_web:  # line numbers stay
        text = _NOT_CUES.sub(lambda block: "\n" * block[0].count("\n"), text)
    lines = text.split("\n")
    starts = [index for index, line in enumerate(lines) if re.search(r"-->|\d:\d\d[.,]\d+\W+\d+:\d\d", line)]
    is_silence = text.lstrip().startswith("WEBVTT") if is_web else not text.strip()  # as Whisper writes it
    if not (starts or is_silence):
        raise InputError(f"{shown(path)} holds no subtitles: no line gives a time, `-->` and a time.")
    is_rolling = "<c>" in text  # automatic captions show each line again above the next
    pieces, previous = [], None
    for start, stop in zip(starts, [*starts[1:], None], strict=False):
        times = _times(lines[start], f"{shown(path)}, line {start + 1}")
        cue = lines[start + 1 : stop] if stop is None else _without_next_name(lines[start + 1 : stop], is_web)
        shown_lines = []
        for line in filter(str.strip, cue):
            if not (is_rolling and line.strip() == previous):
                shown_lines.append(line)
            previous = _plain(line).strip()
        unnamed, *voices = _VOICE.split(" ".join(shown_lines))
        for speaker, words in [(None, unnamed), *zip(voices[::2], voices[1::2], strict=True)]:
            if _plain(words).strip():
                pieces.append(Piece(_plain(words), *times, label(speaker and html.unescape(speaker))))
    return Transcript("WebVTT" if is_web else "SubRip", _with_named_speakers(whole_words(pieces)))


def _times(line: str, place: str) -> tuple[float | None, float | None]:
    try:
        if match := _TIMING.fullmatch(line):
            return number(match[1]), number(match[2])
    except ValueError:
        pass
    raise InputError(
        f"{place}: a cue's times must read 00:00:01.000 --> 00:00:02.500. It has {some([line])}."
    )


def _without_next_name(lines: list[str], is_web: bool) -> list[str]:
    """Just above a cue's times stands its number or, in WebVTT, any name or none."""
    if is_web:
        return lines[:-1] if len(lines) > 1 and not lines[-2].strip() else lines
    last = max((index for index, line in enumerate(lines) if line.strip()), default=0)
    return lines[:last] if last and lines[last].strip().isdecimal() else lines


def _plain(text: str) -> str:
    return html.unescape(_STYLING.sub("", text)).replace("\xa0", " ")


def _with_named_speakers(pieces: list[Piece]) -> list[Piece]:
    """Meeting tools start nearly every cue with `Name:`. A few cues that do so are only speech."""
    matches = [_NAME.fullmatch(piece.text) for piece in pieces]
    names = [match[1] for match in matches if match]
    are_numbered = all(re.fullmatch(r"(?i)(speaker|spk)[ _]?\w{1,3}", name) for name in names)
    if not (are_numbered or (len(names) >= 0.8 * len(pieces) and len(set(names)) < len(names))):
        return pieces
    return [
        piece._replace(text=match[2], speaker=match[1]) if match else piece
        for piece, match in zip(pieces, matches, strict=True)
    ]
