"""SLURP: a line for each sentence, with its recordings nested in it and its slots as spans of tokens."""

from collections.abc import Collection
from dataclasses import replace
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from misheard_ingest.errors import InputError
from misheard_ingest.readers.source import Source
from misheard_ingest.readers.stack import with_column, with_roles, with_rows

LAYOUT = "SLURP"
_SLOTS = pa.list_(pa.struct({"type": pa.string(), "filler": pa.string()}))


def recognise(source: Source, wanted: Collection[str]) -> Source | None:
    if not all(map(source.find, ("slurp_id", "tokens", "recordings", "entities"))):
        return None
    slots, sentences, files = [], [], []
    cells = (source.column(name).to_pylist() for name in ("tokens", "entities", "recordings"))
    for row, (tokens, entities, recordings) in enumerate(zip(*cells, strict=True)):
        try:
            slots.append([_slot(entity, tokens) for entity in entities or ()])
            files += [str(recording["file"]) for recording in recordings]
        except LookupError, TypeError, AttributeError:
            raise InputError(
                f"{source.place(row)}: in SLURP's format, each of `recordings` has a `file`, and each of "
                "`entities` a `type` and a `span` of `tokens`. Correct the line."
            ) from None
        sentences += [row] * len(recordings)

    source = with_column(source, "entities", pa.array(slots, _SLOTS))
    nested = [source.find("tokens"), source.find("recordings")]
    folder = source.audio_folders[0]
    source = replace(
        source,
        table=source.table.drop_columns(nested),
        audio_folders=(folder, folder / "slurp_real", folder / "../../audio/slurp_real"),
    )
    names = pa.array(files, pa.string())
    source = with_column(with_rows(source, sentences), "file", names)
    source = with_column(
        source, "microphone", pc.if_else(pc.match_substring(names, "-headset"), "headset", "distant")
    )
    return with_roles(
        source, LAYOUT, id="file", audio="file", reference="sentence", prompt="sentence", entities="entities"
    )


def _slot(entity: dict[str, Any], tokens: list[dict[str, Any]]) -> dict[str, str]:
    return {"type": str(entity["type"]), "filler": " ".join(tokens[at]["surface"] for at in entity["span"])}
