"""The JSON of Whisper and its ports, and plain text."""

import re
from pathlib import Path
from typing import Any

from misheard_ingest.readers.files import open_text
from misheard_ingest.readers.timed.core import Piece, Transcript, label, number, whole_words

LAYOUT = "Whisper folder"
_RAW_BYTE = re.compile("[\udc80-\udcff]")  # how Python holds a byte that is not UTF-8


def read_text(path: Path) -> Transcript:
    with open_text(path) as stream:
        lines = whole_words([Piece(line.rstrip()) for line in stream if line.strip()])
    return Transcript(LAYOUT, [Piece("\n".join(line.text.strip() for line in lines))])


def of_document(document: Any) -> Transcript | None:
    """Segments are `segments`, whisper.cpp's `transcription`, Transformers' `chunks` or the API's `words`."""
    if not isinstance(document, dict) or {"id", "audio_filepath"} & document.keys():
        return None
    details = (each for key in ("result", "info") if isinstance(each := document.get(key), dict))
    language = next((each["language"] for each in (document, *details) if "language" in each), None)
    language = language if isinstance(language, str) else None
    key = next(
        (key for key in ("segments", "transcription", "chunks", "words") if _are_segments(document.get(key))),
        None,
    )
    pieces = _pieces(document[key], are_tokens=key == "transcription") if key else None
    text = document.get("text")
    # Where the whole text says something else, it is what the model's user would have seen.
    if isinstance(text, str) and not (pieces and _letters(text) == _letters(*(p.text for p in pieces))):
        pieces = [Piece(text)]
    return None if pieces is None else Transcript(LAYOUT, pieces, language)


def _are_segments(value: object) -> bool:
    return isinstance(value, list) and all(
        isinstance(each, dict) and {"text", "word"} & each.keys() for each in value
    )


def _pieces(segments: list[dict[str, Any]], *, are_tokens: bool) -> list[Piece]:
    pieces = []
    for segment in segments:
        whole = _piece(segment, None)
        words = segment["words"] if _are_segments(segment.get("words")) else []
        if any("speaker" in word for word in words):  # WhisperX may change speaker within a segment
            pieces += [_piece(word, whole.speaker) for word in words]
        else:
            pieces.append(whole)
    return whole_words(pieces, are_tokens=are_tokens)


def _piece(part: dict[str, Any], speaker: str | None) -> Piece:
    if "offsets" in part:
        start, end = (number(part["offsets"][side], 0.001) for side in ("from", "to"))
    else:
        start, end = map(number, part.get("timestamp") or (part.get("start"), part.get("end")))
    return Piece(_text(part), start, end, label(part.get("speaker")) or speaker)


def _text(part: dict[str, Any]) -> str:
    text = str(part.get("text", part.get("word")) or "")
    if _RAW_BYTE.fullmatch(text[-1:]):  # cut inside a character, which the tokens may still complete
        tokens = (token["text"] for token in part.get("tokens", ()))
        spelled = "".join(token for token in tokens if not token.startswith("[_"))
        return spelled if _bytes(spelled).startswith(_bytes(text)) else text
    return text


def _bytes(text: str) -> bytes:
    return text.encode(errors="surrogateescape")


def _letters(*texts: str) -> str:
    return "".join("".join(texts).split())
