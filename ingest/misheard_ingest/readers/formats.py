"""Which format a file is in: by its name, else by its first lines."""

import re
from collections.abc import Collection
from itertools import islice
from pathlib import Path

from misheard_ingest.errors import InputError
from misheard_ingest.readers import database, fleurs, icefall, kaldi, lhotse, lines, sclite, spreadsheet
from misheard_ingest.readers.dialect import sniff
from misheard_ingest.readers.files import numbered_lines, plain_name, shown
from misheard_ingest.readers.header import SAMPLE_ROWS, known_names
from misheard_ingest.readers.source import Source
from misheard_ingest.readers.timed import documents

_BY_SUFFIX = {
    ".csv": "delimited",
    ".parquet": "parquet",
    ".pq": "parquet",
    ".trn": "trn",
    ".stm": "stm",
    ".ctm": "ctm",
    **dict.fromkeys(spreadsheet.SUFFIXES, "spreadsheet"),
}
_ARCHIVES = (".zip", ".tar", ".tgz", ".bz2", ".xz", ".zst", ".7z")
_TIME = r"(\d+(\.\d*)?|\*)"
_TIMED_LINES = {
    "ctm": rf"\S+\s+\S+\s+(?P<times>{_TIME}\s+{_TIME})(\s+\S+){{1,2}}",
    "stm": rf"\S+\s+[AB012]\s+\S+\s+(?P<times>{_TIME}\s+{_TIME})(\s.*)?",
}


def format_of(path: Path, wanted: Collection[str], delimiter: str | None, utterances: Source | None) -> str:
    name = plain_name(path)
    suffix = name.suffix.lower()
    if suffix in _BY_SUFFIX:
        return _BY_SUFFIX[suffix]
    if suffix in _ARCHIVES:
        raise InputError(f"{shown(path)} is an archive. Unpack it first: only gzip is read as it is.")
    if suffix in documents.OWN_READERS:
        raise InputError(f"{shown(path)} is one recording's transcript, not a table. Name only such files.")
    if database.is_database(path):
        return "database"
    if name.name in ("stm", "ctm"):
        return name.name
    if name.name.upper() == "SPEAKERS.TXT" and _is_librispeech_list(path):
        return "speakers"
    if kaldi.is_kaldi_name(name.name):
        return "kaldi"

    sample = [line for _, line in islice(numbered_lines(path, ";;"), SAMPLE_ROWS)]
    if not sample:
        raise InputError(f"{shown(path)} is empty.")
    if suffix in (".json", ".jsonl", ".ndjson") or re.match(r'(\[\s*)?\{\s*("|$)|\[$', sample[0]):
        return "lhotse" if lhotse.is_manifest(path) else "json"
    return "delimited" if delimiter else _text_format(path, sample, wanted, utterances)


def _text_format(path: Path, sample: list[str], wanted: Collection[str], utterances: Source | None) -> str:
    if any(map(fleurs.LINE.fullmatch, sample)) and not _has_names(sample[0]):
        return "fleurs"
    if fleurs.TELLTALE.fullmatch(sample[0]):
        return "fleurs"
    if icefall.LINE.fullmatch(sample[0]) or any(map(icefall.TELLTALE.search, sample)):
        return "icefall"
    if sample[0].startswith("%WER") and any(line.startswith("ALIGNMENTS") for line in sample):
        return "speechbrain report"
    if _has_header(path, sample, wanted):
        return "delimited"
    trn_ids = [match[2] for line in sample if (match := sclite.TRN_LINE.fullmatch(line))]
    if len(trn_ids) == len(sample) and 2 * len(set(trn_ids)) > len(sample):
        return "trn"
    for format, pattern in _TIMED_LINES.items():
        times = [match["times"] for line in sample if (match := re.fullmatch(pattern, line))]
        if len(times) == len(sample) and "." in "".join(times):  # spoken digits have no decimals
            return format
    return "kaldi" if lines.have_ids(sample, utterances) else "lines"


def _has_names(line: str) -> bool:
    return any(known_names(line.split("\t"), ()))


def _has_header(path: Path, sample: list[str], wanted: Collection[str]) -> bool:
    """Whether this is a table, not bare lines of words."""
    dialect = sniff(path, wanted)
    header = dialect.header
    if max(known_names(header, wanted)) >= 2 or any(known_names(header[:1], wanted)):
        return True
    if len(header) == 1 or re.fullmatch(r"[^\s,;]*\d[^\s,;]*(\s[^\t]*)?", sample[0]):
        return False
    is_prose = " " in header[0].strip() or any(dialect.separator not in line for line in sample)
    return dialect.separator == "\t" or not (is_prose or re.search(r", .*\w \w|[.?!]$", sample[0]))


def _is_librispeech_list(path: Path) -> bool:
    return any(re.match(r";|\d+\s*\|", line) for _, line in islice(numbered_lines(path), 1))
