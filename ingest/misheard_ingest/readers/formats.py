"""Which format a file is in: by its name, else by its first lines."""

import re
from collections.abc import Collection
from itertools import islice
from pathlib import Path

from misheard_ingest.errors import InputError
from misheard_ingest.readers import database, kaldi, lhotse, sclite
from misheard_ingest.readers.dialect import sniff
from misheard_ingest.readers.files import numbered_lines, plain_name, shown
from misheard_ingest.readers.header import known_names

_BY_SUFFIX = {
    ".csv": "delimited",
    ".parquet": "parquet",
    ".pq": "parquet",
    ".trn": "trn",
    ".stm": "stm",
    ".ctm": "ctm",
    **dict.fromkeys((".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"), "spreadsheet"),
}
_ARCHIVES = (".zip", ".tar", ".tgz", ".bz2", ".xz", ".zst", ".7z")
_TIMES = r"\d+(\.\d*)?\s+\d+(\.\d*)?"


def format_of(path: Path, wanted: Collection[str], delimiter: str | None = None) -> str:
    name = plain_name(path)
    suffix = name.suffix.lower()
    if suffix in _BY_SUFFIX:
        return _BY_SUFFIX[suffix]
    if suffix in _ARCHIVES:
        raise InputError(f"{shown(path)} is an archive. Unpack it first: only gzip is read as it is.")
    if database.is_database(path):
        return "database"
    if name.name in ("stm", "ctm"):
        return name.name
    if name.name.upper() == "SPEAKERS.TXT" and _is_librispeech_list(path):
        return "speakers"
    if kaldi.is_kaldi_name(name.name):
        return "kaldi"

    lines = [line for _, line in islice(numbered_lines(path, ";;"), 20)]
    if not lines:
        raise InputError(f"{shown(path)} is empty.")
    if suffix in (".json", ".jsonl", ".ndjson") or re.match(r'(\[\s*)?\{\s*("|$)|\[$', lines[0]):
        return "lhotse" if lhotse.is_manifest(path) else "json"
    if delimiter or _has_header(path, lines[0], wanted):
        return "delimited"
    if all(sclite.TRN_LINE.fullmatch(line) for line in lines):
        return "trn"
    if all(re.fullmatch(rf"\S+\s+\S+\s+{_TIMES}(\s+\S+){{1,2}}", line) for line in lines):
        return "ctm"
    return "kaldi"


def _has_header(path: Path, first_line: str, wanted: Collection[str]) -> bool:
    """Whether this is a table, not bare lines of an id and its words."""
    dialect = sniff(path, wanted)
    header = dialect.header
    if max(known_names(header, wanted)) >= 2 or any(known_names(header[:1], wanted)):
        return True
    if re.fullmatch(r"[^\s,;]*\d[^\s,;]*(\s[^\t]*)?", first_line):
        return False
    return len(header) > 1 and (dialect.separator == "\t" or " " not in header[0].strip())


def _is_librispeech_list(path: Path) -> bool:
    return any(re.match(r";|\d+\s*\|", line) for _, line in islice(numbered_lines(path), 1))
