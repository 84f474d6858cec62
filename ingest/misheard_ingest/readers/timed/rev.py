"""Rev's `.nlp`: a token a line. `wer_tags` lists ids, whose classes are in a JSON file of the same name."""

import re
from pathlib import Path

from misheard_ingest.errors import InputError, some
from misheard_ingest.readers import json_records
from misheard_ingest.readers.files import existing, numbered_lines, plain_name, shown
from misheard_ingest.readers.timed.core import Piece, Transcript, number

_TAG = re.compile(r"(\w+)(?::(\w+))?")


def read(path: Path) -> Transcript:
    lines = numbered_lines(path)
    header = [name.strip().lower() for name in next(lines, (0, ""))[1].split("|")]
    if "token" not in header:
        raise InputError(f"{shown(path)} must start with its header: token|speaker|ts|endTs|... Add it.")
    classes = _classes(path) if "wer_tags" in header else None
    tags_column = "tags" if classes is None else "wer_tags"
    pieces, has_ids = [], False
    for line_number, line in lines:
        try:
            row = dict(zip(header, line.split("|"), strict=True))
            start, end, confidence = (
                number(row.get("ts")),
                number(row.get("endts")),
                number(row.get("confidence")),
            )
        except ValueError:
            raise InputError(
                f"{shown(path)}, line {line_number}: a line must have the header's {len(header)} cells, "
                f"with times in seconds. It has {some([line])}."
            ) from None
        text = row.get("prepunctuation", "") + row["token"] + row.get("punctuation", "")  # which may be %
        entities = _entities(row[tags_column], classes or {}) if row.get(tags_column) else None
        has_ids = has_ids or row.get("wer_tags", "") not in ("", "[]")
        pieces.append(Piece(text, start, end, row.get("speaker") or None, None, confidence, entities))
    note = (
        "Found no NAME.wer_tag.json beside the transcripts or in wer_tags/, so most entities have no class."
    )
    return Transcript("Rev nlp", pieces, notes=(note,) if has_ids and classes is None else ())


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
    except (LookupError, TypeError, AttributeError):
        raise InputError(
            f'{shown(file)} must give each id its class: {{"0": {{"entity_type": ...}}}}.'
        ) from None
