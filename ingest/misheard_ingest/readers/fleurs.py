"""FLEURS, whose `id` is the sentence's: several people read each one."""

import re
from collections.abc import Collection
from dataclasses import replace
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from misheard_ingest.errors import InputError
from misheard_ingest.readers.files import at_lines, numbered_lines, plain_name, shown
from misheard_ingest.readers.ids import are_distinct
from misheard_ingest.readers.source import Source
from misheard_ingest.readers.stack import with_column, with_roles

LINE = re.compile(r"(\d+)\t(\S+\.wav)\t([^\t]*)\t([^\t]*)\t[^\t]*\t(\d+)(?:\t([^\t]*))?")
# Also with another separator, which must not pass for plain lines.
TELLTALE = re.compile(r"""\d+([,;])\S+\.wav\1.*\1\d+\1(MALE|FEMALE|OTHER)""")
_COLUMNS = ("id", "file_name", "raw_transcription", "transcription", "num_samples", "gender")
_SAMPLE_RATE = 16000


def read(path: Path, wanted: Collection[str]) -> Source:
    """The TSV, which has no header. Its quotes are literal."""
    name, rows = shown(path), {}
    for number, line in numbered_lines(path):
        if not (match := LINE.fullmatch(line)):
            raise InputError(
                f"{name}, line {number}: a FLEURS line has 7 cells, with tabs between. Correct it."
            )
        rows[number] = match.groups()
    columns = [pa.array(column, pa.string()) for column in zip(*rows.values(), strict=True)]
    split = plain_name(path).stem
    folders = tuple(path.parent / each for each in (f"audio/{split}", split, "audio", "."))
    table = pa.table(columns, names=_COLUMNS)
    return Source(name, table, locate=at_lines(name, list(rows)), audio_folders=folders)


def recognise(source: Source, wanted: Collection[str]) -> Source | None:
    clip = source.first_of("audio", "file_name", "audio.path", "path")
    if not (clip and all(map(source.find, ("id", "raw_transcription", "transcription")))):
        return None
    if not source.find("sentence_id"):
        source = with_column(source, "sentence_id", source.categories("id"))
    # Where the ids are distinct a model's file may well use them, but the TSV's outputs go by file name.
    if clip == "file_name" or not are_distinct(source.categories("id")):
        column = source.column(clip)
        paths = pc.struct_field(column, "path") if pa.types.is_struct(column.type) else source.text(clip)
        if paths.null_count and source.find("path"):
            paths = source.text("path")
        names = pc.replace_substring_regex(paths.cast(pa.string()), r"^.*[/\\]", "")
        note = "`id` is each clip's file name. The sentence's number is `sentence_id`."
        source = replace(with_column(source, "id", names), notes=(*source.notes, note))
    if source.find("num_samples") and not source.find("duration"):
        source = with_column(source, "duration", pc.divide(source.numbers("num_samples"), _SAMPLE_RATE))
    return with_roles(
        source,
        "FLEURS",
        id="id",
        reference="transcription",
        audio=clip,
        duration="duration",
        prompt="sentence_id",
        language=None if source.find("lang_id") and source.is_numeric("lang_id") else "lang_id",
    )
