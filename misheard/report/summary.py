"""What the report says of the data itself: what was read, and how the attributes were cut."""

from itertools import groupby

from misheard.queries import answers
from misheard.queries.marts import Marts, Row
from misheard.report import limits

_VALUES_NAMED = 8
_ORIGINS = {"derived": "measured", "predicted": "predicted, not known"}


def data_notes(marts: Marts) -> list[Row]:
    """The caveats first."""
    rows = marts.rows("from data_summary order by not is_caveat, line limit ?", limits.SUMMARY_ROWS)
    return [{"text": answers.summary_line(row), "is_caveat": row["is_caveat"]} for row in rows]


def attributes(marts: Marts) -> list[Row]:
    described = []
    for attribute, group in groupby(marts.rows("from items"), key=lambda row: row["attribute"]):
        items = list(group)
        bins = [row for row in items if row["upper_edge"] is not None and row["lower_edge"] is not None]
        ranges = [
            f"{row['attribute_value']}: {row['lower_edge']:.4g} to {row['upper_edge']:.4g}" for row in bins
        ]
        described.append(
            {
                "attribute": attribute,
                "origin": _ORIGINS.get(items[0]["origin"], "from the study's files"),
                "n_values": len(items),
                "n_frequent": sum(row["is_frequent"] for row in items),
                "ranges": "; ".join(ranges[:_VALUES_NAMED]) + ("; …" if len(ranges) > _VALUES_NAMED else ""),
            }
        )
    return described
