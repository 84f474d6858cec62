"""Praat's TextGrid. A tier is a speaker, unless its name says that it is a level, such as words or phones."""

import codecs
import re
from pathlib import Path

from misheard_ingest.errors import InputError, some
from misheard_ingest.readers.files import encoded_as, encoding_in_use, open_bytes, open_text, shown
from misheard_ingest.readers.timed.core import Piece, Transcript, by_time, number

_SPEECH = r"words?|ort(-mau|ho\w*)?|transcript\w*|text|sentences?|utterances?|phrases?"
_NOT_SPEECH = r"phon\w*|syllables?|(kan-)?mau|tones?|notes?|comments?|noises?|translations?|gloss\w*|pos"
_LEVEL = re.compile(rf"(?i)(?:(?P<speaker>.*?)[\s_:/-]+)?(?:(?P<speech>{_SPEECH})|{_NOT_SPEECH})")
_SILENCE = ("sil", "sp", "<sil>", "<eps>", "<p:>")


def read(path: Path) -> Transcript:
    tiers = _tiers(path)
    levels = [_LEVEL.fullmatch(name) for name, _ in tiers]
    chosen: dict[int, str | None] = {}
    for index, level in enumerate(levels):
        if level and level["speech"] and level["speaker"] not in chosen.values():
            chosen[index] = level["speaker"]
    if not chosen:
        chosen = {index: name for index, (name, _) in enumerate(tiers) if not levels[index]}
    if not chosen:
        raise InputError(
            f"{shown(path)} has no interval tier of speech. Name one `words`, or after its speaker."
        )
    pieces = (
        piece._replace(speaker=speaker) for index, speaker in chosen.items() for piece in tiers[index][1]
    )
    others = [name for index, (name, _) in enumerate(tiers) if index not in chosen]
    return Transcript(
        "TextGrid", by_time(pieces), notes=(f"Left out the tiers {some(others)}.",) if others else ()
    )


def _tiers(path: Path) -> list[tuple[str, list[Piece]]]:
    from praatio.utilities.errors import PraatioException
    from praatio.utilities.textgrid_io import parseTextgridStr

    with open_bytes(path) as stream:  # Praat saves in UTF-16 whatever ASCII cannot hold
        is_wide = stream.read(2) in (codecs.BOM_UTF16_BE, codecs.BOM_UTF16_LE)
    with encoded_as("utf-16" if is_wide else encoding_in_use()), open_text(path) as text:
        content = "\n".join(line.rstrip("\r\n") for line in text) + "\n"
    try:
        tiers = [tier for tier in parseTextgridStr(content, True)["tiers"] if tier["class"] == "IntervalTier"]
        stated = sum(map(int, re.findall(r"intervals: size = (\d+)", content)))
        if stated > sum(len(tier["entries"]) for tier in tiers):
            raise ValueError
        return [
            (
                tier["name"].strip(),
                [
                    Piece(" ".join(words.split()), number(start), number(end))
                    for start, end, words in tier["entries"]
                    if words.strip() not in ("", *_SILENCE)
                ],
            )
            for tier in tiers
        ]
    except PraatioException, ValueError, LookupError, TypeError, AttributeError:
        raise InputError(
            f"{shown(path)} is not a whole TextGrid. Save it again from Praat, as text."
        ) from None
