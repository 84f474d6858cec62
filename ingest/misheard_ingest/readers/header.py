"""Finding a table's header under titles and blank rows, and choosing the columns to read."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from itertools import chain

from misheard_ingest.readers.source import fold

SAMPLE_ROWS = 200
_LOWEST_HEADER = 50
# Layouts are recognised by these columns, or need them whatever the study uses.
_LAYOUT_NAMES = """id client_id path sentence audio_filepath offset duration text pred_text speaker speaker_id
    parent_id chunk_index file_name audio speakerId transcription action object location"""
# Layouts need these too, but a line of speech may be one of them, so they are no sign of a header.
_MORE_LAYOUT_NAMES = """accent accents audio_file audio_id up_votes prompt_id sentence_id locale lang language
    target_lang lang_id channel_selector raw_transcription num_samples wav wav.file start wav.start stop
    wav.stop length wrd words transcript spk_id slurp_id tokens recordings"""
TIMED_NAMES = {
    role: names.split()
    for role, names in {
        "recording": "recording recording_id session_id call_id meeting_id file file_id file_name filename "
        "audio audio_file audio_id path clip clip_id utt utt_id utterance_id",
        "text": "text word token words transcript transcription content",
        "start": "start start_time starttime beg begin begin_time onset ts start_s start_sec start_ms",
        "end": "end end_time endtime stop offset endts end_s end_sec end_ms",
        "duration": "duration dur duration_ms",
        "speaker": "speaker speaker_id speaker_label spk spk_id",
        "channel": "channel",
        "confidence": "confidence conf probability",
        "entities": "entities",
    }.items()
}
"""The usual names of the columns of a table of timed words, the likeliest first."""
_OTHER_USUAL_NAMES = "utterance_id utt_id reference hypothesis prediction correct"
_LAYOUT_COLUMNS = frozenset(
    map(fold, chain(_LAYOUT_NAMES.split(), _MORE_LAYOUT_NAMES.split(), *TIMED_NAMES.values()))
)
_USUAL_NAMES = frozenset(map(fold, f"{_LAYOUT_NAMES} {_OTHER_USUAL_NAMES}".split()))


def known_names(row: Sequence[str], wanted: Collection[str]) -> tuple[int, int]:
    """How many of a row's cells are columns that the study uses, and how many are usual column names."""
    names = {fold(cell) for cell in row}
    return len(names & {fold(name) for name in wanted}), len(names & _USUAL_NAMES)


def header_row(rows: Sequence[Sequence[str]], wanted: Collection[str]) -> int:
    """The index of the header among a table's first rows, of which at least one is not blank."""
    filled = [sum(bool(cell.strip()) for cell in row) for row in rows]
    candidates = [index for index, count in enumerate(filled) if count][:_LOWEST_HEADER]
    named = max(candidates, key=lambda index: known_names(rows[index], wanted)[0])
    if known_names(rows[named], wanted)[0] >= 2:
        return named

    width = Counter(len(row) for row, count in zip(rows, filled, strict=True) if count).most_common(1)[0][0]
    fullest = min(width, max(filled))
    for index in candidates:
        is_full = filled[index] >= fullest
        is_known = filled[index] > 1 and any(known_names(rows[index], wanted))
        stands_apart = index + 1 < len(rows) and not filled[index + 1]
        is_indexed = not rows[index][0] and filled[index] == width - 1  # pandas leaves its index unnamed
        if (
            is_indexed
            and not stands_apart
            and not any(known_names(rows[min(index + 1, len(rows) - 1)], wanted))
        ):
            return index
        if is_known or (len(rows[index]) == width and 2 * filled[index] > fullest and not stands_apart):
            return index
        if is_full and not (stands_apart and len(candidates) > 2 and index == candidates[0]):
            return index
    return candidates[0]


def is_data(row: Sequence[str], below: Sequence[Sequence[str]], wanted: Collection[str]) -> bool:
    """Whether a would-be header has an id like those below it: clip_1.wav above clip_2.wav."""
    below = [other for other in below if len(other) == len(row)]
    return (
        bool(below)
        and not any(known_names(row, wanted))
        and any(
            re.search(r"[^\W\d]", cell)
            and len({other[position] for other in (row, *below)}) > len(below)
            and len({re.sub(r"\d+", "0", other[position]) for other in (row, *below)}) == 1
            for position, cell in enumerate(row)
        )
    )


def column_names(header: Sequence[str]) -> list[str]:
    return [cell.strip() or f"column {number}" for number, cell in enumerate(header, 1)]


def kept_columns(names: Sequence[str], wanted: Collection[str]) -> list[int]:
    """Positions of the columns worth reading. A nested column counts when a field of it is wanted,
    and its fields when it is."""
    keys = {fold(part) for name in wanted for part in (name, name.partition(".")[0])} | _LAYOUT_COLUMNS
    wholes = set(map(fold, wanted))
    kept = [
        at for at, name in enumerate(names) if fold(name) in keys or fold(name.partition(".")[0]) in wholes
    ]
    return kept if wanted and kept else list(range(len(names)))
