"""Turns the report's data into compact JSON that is safe inside a script element."""

import json
import math
from dataclasses import dataclass
from types import NoneType
from typing import Any

_PLAIN = (str, int, NoneType)


@dataclass(frozen=True)
class Numbers:
    """A nest of `rounded` numbers with no text in it, which nothing needs to walk through."""

    nest: Any


def rounded(number: float | None, decimals: int | None = None) -> float | None:
    if number is None or not math.isfinite(number):
        return None
    return float(f"{number:.7g}") if decimals is None else round(number, decimals)


def packed(data: Any) -> str:
    text = json.dumps(_compact(data), ensure_ascii=False, separators=(",", ":"))
    return text.replace("<", "\\u003c")


def in_pieces(labels: list[str]) -> dict[str, Any]:
    """Thousands of labels are made of a few pieces, each stored once; scripts/data.js undoes that."""
    pieces: dict[str, int] = {}
    texts = [[pieces.setdefault(piece, len(pieces)) for piece in label.split(", ")] for label in labels]
    return {"$pieces": list(pieces), "$texts": Numbers(texts)}


def size_of(data: Any) -> int:
    return len(packed(data).encode())


def _compact(data: Any) -> Any:
    """Rows with the same keys name them once; scripts/data.js undoes that."""
    if isinstance(data, _PLAIN):
        return data
    if isinstance(data, float):
        return rounded(data)
    if isinstance(data, Numbers):
        return data.nest
    if isinstance(data, dict):
        return {key: _compact(value) for key, value in data.items()}
    if len(data) > 1 and all(isinstance(row, dict) and row.keys() == data[0].keys() for row in data):
        return {"$keys": list(data[0]), "$rows": [[_compact(row[key]) for key in data[0]] for row in data]}
    return [_compact(value) for value in data]
