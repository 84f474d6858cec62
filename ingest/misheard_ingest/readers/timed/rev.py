"""Rev's `.nlp`: a token a line. `wer_tags` lists ids, whose classes are in a JSON file of the same name."""

import re
from contextlib import suppress
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from misheard_ingest.debris import without_debris
from misheard_ingest.errors import InputError, some
from misheard_ingest.readers import json_records
from misheard_ingest.readers.files import existing, open_text, plain_name, shown
from misheard_ingest.readers.timed.core import Transcript, number

_NUMBERS = {"start": "ts", "end": "endts", "confidence": "confidence"}
_TAG = re.compile(r"(\w+)(?::(\w+))?")


def read(path: Path) -> Transcript:
    cells = _Cells(path)
    blank = pa.repeat("", cells.n_rows)
    classes = _classes(path) if cells.has("wer_tags") else None
    parts = (
        cells.column(name) if cells.has(name) else blank
        for name in ("prepunctuation", "token", "punctuation")
    )
    columns = {"text": pc.binary_join_element_wise(*parts, "")}  # the punctuation may be %
    columns |= {role: cells.numbers(name) for role, name in _NUMBERS.items() if cells.has(name)}
    if cells.has("speaker"):
        columns["speaker"] = _filled(cells.column("speaker"))
    if cells.has(tags_column := "tags" if classes is None else "wer_tags"):
        tags = _filled(cells.column(tags_column)).dictionary_encode()
        entities = [_entities(cell, classes or {}) for cell in tags.dictionary.to_pylist()]
        columns["entities"] = pa.array(entities, pa.list_(pa.string())).take(tags.indices)
    has_ids = cells.has("wer_tags") and set(pc.unique(cells.column("wer_tags")).to_pylist()) - {"", "[]"}
    note = (
        "Found no NAME.wer_tag.json beside the transcripts or in wer_tags/, so most entities have no class."
    )
    return Transcript("Rev nlp", pa.table(columns), notes=(note,) if has_ids and classes is None else ())


class _Cells:
    """A file's cells, a column at a time: a day of calls has millions."""

    def __init__(self, path: Path) -> None:
        self._path = path
        with open_text(path) as stream:
            text = stream.read().replace("\ufeff", "").replace("\r\n", "\n").replace("\r", "\n")
        lines = pa.chunked_array([pc.split_pattern(pa.array([text]), "\n").flatten()])
        lines = pc.utf8_trim_whitespace(without_debris(lines)).chunk(0)
        self._line_numbers = pc.indices_nonzero(pc.not_equal(lines, ""))[1:]
        header = lines.filter(pc.not_equal(lines, ""))[:1].to_pylist()
        self._header = [name.strip().lower() for name in "".join(header).split("|")]
        if not self.has("token"):
            raise InputError(f"{shown(path)} must start with its header: token|speaker|ts|endTs|... Add it.")
        self._lines = lines.take(self._line_numbers)
        self.n_rows = len(self._lines)
        self._rows = pc.split_pattern(self._lines, "|")
        is_whole = pc.equal(pc.list_value_length(self._rows), len(self._header))
        if (row := pc.index(is_whole, False).as_py()) >= 0:
            raise self._refusal(row)

    def has(self, name: str) -> bool:
        return name in self._header

    def column(self, name: str) -> pa.Array:
        return pc.list_element(self._rows, self._header.index(name))

    def numbers(self, name: str) -> pa.Array:
        texts = _filled(self.column(name))
        with suppress(pa.ArrowInvalid):
            numbers = texts.cast(pa.float64())
            return pc.if_else(pc.is_finite(numbers), numbers, None)
        values = []
        for row, text in enumerate(texts.to_pylist()):  # such as 1,5 or 0:01:02
            try:
                values.append(number(text))
            except ValueError:
                raise self._refusal(row) from None
        return pa.array(values, pa.float64())

    def _refusal(self, row: int) -> InputError:
        return InputError(
            f"{shown(self._path)}, line {self._line_numbers[row].as_py() + 1}: a line must have the header's "
            f"{len(self._header)} cells, with times in seconds. It has {some([self._lines[row].as_py()])}."
        )


def _filled(cells: pa.Array) -> pa.Array:
    return pc.if_else(pc.equal(cells, ""), None, cells)


def _entities(cell: str, classes: dict[str, str]) -> list[str]:
    names = (name or classes.get(id) for id, name in _TAG.findall(cell))
    return list(dict.fromkeys(filter(None, names)))


def _classes(path: Path) -> dict[str, str] | None:
    stem, folder = plain_name(path).stem, path.absolute().parent
    names = (f"{stem}.wer_tag.json", f"{stem}.wer_tags.json")
    files = (existing(each, *names) for each in (folder, folder / "wer_tags", folder.parent / "wer_tags"))
    if not (file := next(filter(None, files), None)):
        return None
    try:
        return {id: str(tag["entity_type"]) for id, tag in json_records.load(file).items()}
    except LookupError, TypeError, AttributeError:
        raise InputError(
            f'{shown(file)} must give each id its class: {{"0": {{"entity_type": ...}}}}.'
        ) from None
