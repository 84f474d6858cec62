"""The JSON of the cloud recognisers. Each reader gives None for another's, and for a job that failed."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from misheard_ingest.readers.timed.core import Piece, Transcript, by_time, label, number

Record = dict[str, Any]
_MILLISECOND, _TICK = 1e-3, 1e-7


def aws(document: Record) -> Transcript | None:
    results = document.get("results")
    if not (isinstance(results, dict) and "transcripts" in results):
        return None
    turns = (results.get("speaker_labels") or {}).get("segments", ())
    speakers = {item["start_time"]: turn["speaker_label"] for turn in turns for item in turn["items"]}
    channels = (results.get("channel_labels") or {}).get("channels") or [results]
    pieces: list[Piece] = []
    for channel in channels:
        side = int(channel["channel_label"].removeprefix("ch_")) if "channel_label" in channel else None
        for item in channel.get("items") or ():
            best, start = item["alternatives"][0], item.get("start_time")
            if item.get("type") != "punctuation":
                speaker = label(item.get("speaker_label") or speakers.get(start))
                times = number(start), number(item.get("end_time"))
                pieces.append(Piece(best["content"], *times, speaker, side, number(best.get("confidence"))))
            elif pieces:
                pieces[-1] = pieces[-1]._replace(text=pieces[-1].text + best["content"])
    pieces = pieces or [Piece(each["transcript"]) for each in results["transcripts"]]
    return Transcript("AWS Transcribe", by_time(pieces), label(results.get("language_code")))


def deepgram(document: Record) -> Transcript | None:
    results = document.get("results")
    if not (isinstance(results, dict) and "channels" in results):
        return None
    pieces, language = [], None
    for index, channel in enumerate(results["channels"]):
        side = index if len(results["channels"]) > 1 else None
        language = language or label(channel.get("detected_language"))
        for best in channel["alternatives"][:1]:
            words = [
                _word(word, word.get("punctuated_word") or word["word"], 1, side)
                for word in best.get("words") or ()
            ]
            pieces += words or ([Piece(best["transcript"], channel=side)] if best["transcript"] else [])
    return Transcript("Deepgram", by_time(pieces), language)


def assembly_ai(document: Record) -> Transcript | None:
    is_own = {"audio_url", "acoustic_model", "audio_duration"} & document.keys() or {
        "id",
        "words",
    } <= document.keys()
    status = document.get("status", "completed" if {"audio_url", "words"} <= document.keys() else None)
    if not (is_own and status == "completed"):
        return None
    words = document.get("words") or [
        word for turn in document.get("utterances") or () for word in turn.get("words") or [turn]
    ]
    pieces = [_word(word, word["text"], _MILLISECOND, _from_one(word.get("channel"))) for word in words]
    pieces = pieces or [Piece(document["text"] or "")]
    return Transcript("AssemblyAI", by_time(pieces), label(document.get("language_code")))


def _word(word: Record, text: str, unit: float, channel: int | None) -> Piece:
    times = (number(word.get(key), unit) for key in ("start", "end"))
    return Piece(
        text, next(times), next(times), label(word.get("speaker")), channel, number(word.get("confidence"))
    )


def _from_one(channel: object) -> int | None:
    return int(str(channel)) - 1 if channel and str(channel) != "0" else None


def google(document: Record) -> Transcript | None:
    """Versions 1 and 2, bare or as a finished operation's `response`. Silence has no results at all."""
    response = document["response"] if isinstance(document.get("response"), dict) else document
    results = response.get("results")
    if isinstance(results, dict) and len(results) == 1:  # a batch of one file, keyed by its address
        [file] = results.values()
        inline = file.get("inlineResult", file).get("transcript") if isinstance(file, dict) else None
        return google(inline) if isinstance(inline, dict) else None
    is_billed = re.search("(?i)total_?billed", str([*response, response.get("metadata")]))
    if not (
        is_billed
        or (
            isinstance(results, list)
            and any("alternatives" in each for each in results if isinstance(each, dict))
        )
    ):
        return None
    channels, language = defaultdict(list), None
    for result in _folded(results or []):
        language = language or label(result.get("languagecode"))
        if result.get("alternatives"):
            channels[_from_one(result.get("channeltag"))].append(result["alternatives"][0])
    pieces = (
        piece._replace(channel=side) for side, best in channels.items() for piece in _google_pieces(best)
    )
    return Transcript("Google", by_time(pieces), language)


def _google_pieces(results: list[Record]) -> Iterator[Piece]:
    words = [list(map(_google_word, best.get("words") or ())) for best in results]
    first, last = next(filter(None, words), []), words[-1]
    # To tell speakers apart, version 1 repeats all the words in its last result.
    if (
        last
        and last[-1].speaker
        and (
            not results[-1].get("transcript")
            or not first[0].speaker
            or (last[0].start == first[0].start and last[0].end == first[0].end is not None)
        )
    ):
        yield from last
        return
    for best, own in zip(results, words, strict=True):
        if own or best.get("transcript"):
            yield from own or [Piece(best["transcript"], confidence=number(best.get("confidence")) or None)]


def _google_word(word: Record) -> Piece:
    start, end = (_duration(word.get(f"{side}time", word.get(f"{side}offset"))) for side in ("start", "end"))
    return Piece(
        word["word"].partition("|")[0],  # Japanese words are followed by their readings
        0.0 if start is None and end is not None else start,  # a zero is left out
        end,
        label(word.get("speakerlabel") or word.get("speakertag") or None),
        confidence=number(word.get("confidence")) or None,
    )


def _duration(value: object) -> float | None:
    if isinstance(value, dict):
        return number(float(value.get("seconds", 0)) + value.get("nanos", 0) / 1e9)
    return number(value)


def azure(document: Record) -> Transcript | None:
    """Batch, fast and short-audio results. Their words are unformatted, so a phrase is a piece."""
    keys = set(map(_fold, document))
    if not keys & {"recognizedphrases", "combinedrecognizedphrases", "combinedphrases", "recognitionstatus"}:
        return None
    result = _folded(document)
    if result.get("recognitionstatus") in ("Error", "Failure"):
        return None
    whole = result.get("combinedrecognizedphrases") or result.get("combinedphrases") or [result]
    phrases = result.get("recognizedphrases") or result.get("phrases") or whole
    pieces = (piece for piece in map(_azure_phrase, phrases) if piece.text)
    return Transcript("Azure", by_time(pieces), label(phrases[0].get("locale")))


def _azure_phrase(phrase: Record) -> Piece:
    best = (phrase.get("nbest") or [phrase])[0]
    text = next(filter(None, map(best.get, ("display", "displaytext", "text", "lexical"))), "")
    start = end = None
    for ending, unit in (("inticks", _TICK), ("milliseconds", _MILLISECOND), ("", _TICK)):
        if start is None and isinstance(offset := phrase.get(f"offset{ending}"), int | float):
            start, end = number(offset, unit), number(offset + phrase.get(f"duration{ending}", 0), unit)
    speaker = label(phrase.get("speaker", best.get("speaker", phrase.get("speakerid"))))
    return Piece(text, start, end, speaker, phrase.get("channel"), number(best.get("confidence")))


def _folded(value: Any) -> Any:
    """Each client library spells the keys in its own way: startTime, start_time or StartTime."""
    if isinstance(value, dict):
        return {_fold(key): _folded(each) for key, each in value.items()}
    return list(map(_folded, value)) if isinstance(value, list) else value


def _fold(key: str) -> str:
    return key.replace("_", "").lower()


READERS = (aws, deepgram, assembly_ai, google, azure)
