"""SpeechBrain's manifests, whose `start` and `stop` count samples, and its WER reports."""

import re
from collections.abc import Collection
from dataclasses import replace
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from misheard_ingest.errors import InputError
from misheard_ingest.readers.files import at_lines, numbered_lines, shown
from misheard_ingest.readers.source import Source
from misheard_ingest.readers.stack import with_column, with_roles

_RATES = np.array([1, 8000, 11025, 16000, 22050, 24000, 32000, 44100, 48000, 96000])  # 1: already seconds
_USUAL_RATE = 16000
_UTTERANCE = re.compile(r"(.+), %WER \S+ \[.*\]")


def recognise(source: Source, wanted: Collection[str]) -> Source | None:
    audio, duration = source.first_of("wav", "wav.file"), source.first_of("duration", "length")
    start, stop = source.first_of("start", "wav.start"), source.first_of("stop", "wav.stop")
    if not (source.find("id") and audio and duration and (stop or source.first_of("wrd", "words", "spk_id"))):
        return None
    source = with_column(source, audio, pc.replace_substring_regex(source.text(audio), r"^[${]+\w+\}?/", ""))
    if start and stop:
        first, last, seconds = (source.numbers(name).to_numpy() for name in (start, stop, duration))
        if _fit((last - first) * 1000, seconds)[0].mean() > 0.5 > _fit(last - first, seconds)[0].mean():
            raise InputError(
                f"{source.name}: {start} and {stop} are a thousand times too small for {duration}. "
                "Write them as whole samples, with no point between thousands."
            )
        rates = _sample_rates(last - first, seconds)
        is_whole = ~(last > first)  # SpeechBrain then reads to the file's end
        source = with_column(source, start, pa.array(first / rates, from_pandas=True))
        source = with_column(source, stop, pa.array(last / rates, mask=is_whole))
        if counted_at := sorted(set(rates.tolist()) - {1}):
            note = f"Read {start} and {stop} as samples at {' or '.join(map(str, counted_at))} Hz."
            source = replace(source, notes=(*source.notes, note))
    return with_roles(
        source,
        "SpeechBrain",
        id="id",
        speaker=source.first_of("spk_id", "speaker"),
        reference=source.first_of("wrd", "words", "transcript"),
        audio=audio,
        recording=start and stop and audio,
        start=stop and start,
        end=start and stop,
        duration=duration,
    )


def _sample_rates(n_samples: np.ndarray, seconds: np.ndarray) -> np.ndarray:
    """The rate that each row's duration implies, or else the commonest one."""
    fits, nearest = _fit(n_samples, seconds)
    otherwise = _USUAL_RATE if (n_samples > 1000).any() else 1
    return np.where(fits, nearest, np.bincount(nearest[fits]).argmax() if fits.any() else otherwise)


def _fit(n_samples: np.ndarray, seconds: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each row, whether some rate fits its duration, and the nearest."""
    with np.errstate(all="ignore"):
        gaps = np.nan_to_num(np.abs((n_samples / seconds)[:, None] / _RATES - 1), nan=np.inf)
    return gaps.min(axis=1) < 0.04, _RATES[gaps.argmin(axis=1)]


def read_report(path: Path, wanted: Collection[str]) -> Source:
    """Under each utterance's heading stand its reference, its edits and its hypothesis."""
    name, lines = shown(path), dict(numbered_lines(path))
    headings = {number: match[1] for number, line in lines.items() if (match := _UTTERANCE.fullmatch(line))}
    headings = {number: id for number, id in headings.items() if id != "<utterance-id>"}  # the legend
    if cut_short := [number for number in headings if number + 1 in lines and number + 3 not in lines]:
        raise InputError(f"{name}, line {cut_short[0]}: the alignment is cut short. Write the file again.")

    def words(number: int) -> str:
        return " ".join(word for word in lines.get(number, "").split() if word not in (";", "<eps>"))

    columns = {key: [words(number + below) for number in headings] for key, below in (("ref", 1), ("hyp", 3))}
    table = pa.table({"id": list(headings.values()), **columns})
    roles = {"id": "id", "reference": "ref", "hypothesis": "hyp"}
    return Source(name, table, "SpeechBrain report", roles, locate=at_lines(name, list(headings)))
