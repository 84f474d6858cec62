"""Which separator a delimited file uses, and where its header is."""

import csv
from collections.abc import Collection
from dataclasses import dataclass
from functools import cache
from itertools import islice
from operator import itemgetter
from pathlib import Path
from typing import Any

from misheard_ingest.errors import InputError
from misheard_ingest.readers.files import open_text, plain_name, shown, wrong_encoding
from misheard_ingest.readers.header import SAMPLE_ROWS, header_row, is_data, known_names

_SEPARATORS = ("\t", ";", ",", "|")
csv.field_size_limit(2**31 - 1)  # a cell may hold hours of speech


@dataclass(frozen=True)
class Dialect:
    separator: str
    header: list[str]
    rows_above: list[list[str]]
    """One for each line above the header."""
    header_end: int
    """The number of the header's last line: a quoted name may hold a line break."""
    is_spaced: bool
    """A space follows each separator, as in files typed by hand."""
    is_header_quoted: bool
    lacks_header: bool


def sniff(path: Path, wanted: Collection[str], delimiter: str | None = None) -> Dialect:
    with open_text(path) as stream:
        lines = list(islice(stream, SAMPLE_ROWS))
    if lines and "\0" in lines[0]:
        raise wrong_encoding(path, lines[0])
    usual = {".csv": ",", ".tsv": "\t"}.get(plain_name(path).suffix.lower())

    @cache
    def reading(separator: str) -> tuple[tuple[Any, ...], str, int, list[list[str]]]:
        # Line by line, so that a quote which never closes spoils one row only.
        rows = [
            next(csv.reader([line.rstrip("\r\n")], delimiter=separator, skipinitialspace=True))
            for line in lines
        ]
        widths = [len(row) for row in rows if any(cell.strip() for cell in row)]
        if not widths:
            raise InputError(f"{shown(path)} is empty.")
        start = header_row(rows, wanted)
        width = len(rows[start])
        fit = (width > 1, known_names(rows[start], wanted), widths.count(width), separator == usual, width)
        return fit, separator, start, rows

    separators, sample = [delimiter] if delimiter else _SEPARATORS, "".join(lines)
    # One that the lines lack can win only where no other splits the header.
    splitting = [each for each in separators if each in sample and reading(each)[0][0]]
    _, separator, start, rows = max(map(reading, splitting or separators), key=itemgetter(0))

    line = lines[start]
    while (
        start and lines[start - 1].count('"') % 2 and line.count('"') % 2
    ):  # the header began a line earlier
        start -= 1
        line = lines[start] + line
    reader = csv.reader(lines[start:], delimiter=separator, skipinitialspace=True)
    header = next(reader)
    return Dialect(
        separator,
        header,
        rows[:start],
        header_end=start + reader.line_num,
        is_spaced=0 < line.count(separator) == line.count(f"{separator} "),
        is_header_quoted=line.rstrip().endswith('"'),
        lacks_header=is_data(header, rows[start + 1 :], wanted),
    )
