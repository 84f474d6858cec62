"""icefall's recogs files: a line `ID: ref=[...]` and a line `ID: hyp=[...]` for each cut."""

import ast
import re
from collections.abc import Collection
from pathlib import Path

import pyarrow as pa

from misheard_ingest.errors import InputError
from misheard_ingest.readers.files import at_lines, numbered_lines, shown
from misheard_ingest.readers.source import Source

LAYOUT = "icefall"
LINE = re.compile(r"(\S+):\s+(ref|hyp|timestamp_\w+)=(.*)")
# Also in a file that a spreadsheet has changed, which must not pass for plain lines.
TELLTALE = re.compile(r"""(?i):["\s,;]+(ref|hyp)=\[""")


def read(path: Path, wanted: Collection[str]) -> Source:
    name = shown(path)
    columns: dict[str, list[str]] = {"id": [], "ref": [], "hyp": []}
    numbers = []
    for number, line in numbered_lines(path):
        match = LINE.fullmatch(line)
        if match and match[2].startswith("timestamp"):
            continue
        due = "ref" if len(columns["ref"]) == len(columns["hyp"]) else "hyp"
        if match and due == "ref":
            columns["id"].append(match[1])
            numbers.append(number)
        words = _words(match[3]) if match and (match[1], match[2]) == (columns["id"][-1], due) else None
        if words is None:
            raise InputError(f"{name}, line {number}: expected `ID: {due}=[...]`. Write the file again.")
        columns[due].append(words)
    if len(columns["hyp"]) < len(numbers):
        raise InputError(f"{name}, line {numbers[-1]}: no hyp line follows. Write the file again.")
    roles = {"id": "id", "reference": "ref", "hypothesis": "hyp"}
    return Source(name, pa.table(columns), LAYOUT, roles, locate=at_lines(name, numbers))


def _words(value: str) -> str | None:
    if not value.startswith("["):
        return value
    try:
        return " ".join(ast.literal_eval(value)).encode(errors="replace").decode()
    except ValueError, SyntaxError, TypeError, RecursionError:
        return None
