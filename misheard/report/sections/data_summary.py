"""What the report says of the data itself: how the attributes were cut."""

from itertools import groupby

from misheard.queries.bins import BinRanges
from misheard.queries.marts import Row

_VALUES_NAMED = 8
_ORIGINS = {"derived": "measured", "predicted": "predicted, not known"}


def attributes(items: list[Row], bins: BinRanges) -> list[Row]:
    described = []
    for attribute, group in groupby(items, key=lambda row: row["attribute"]):
        values = list(group)
        ranges = [f"{value}: {span}" for (name, value), span in bins.spans.items() if name == attribute]
        described.append(
            {
                "attribute": attribute,
                "origin": _ORIGINS.get(values[0]["origin"], "from the study's files"),
                "n_values": len(values),
                "n_frequent": sum(row["is_frequent"] for row in values),
                "ranges": "; ".join(ranges[:_VALUES_NAMED]) + ("; …" if len(ranges) > _VALUES_NAMED else ""),
            }
        )
    return described
