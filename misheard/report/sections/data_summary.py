"""What the report says of the data itself: how the attributes were cut."""

from itertools import groupby

from misheard.queries.marts import Row
from misheard.report.privacy.masking import Masks

_VALUES_NAMED = 8
_ORIGINS = {"derived": "measured", "predicted": "predicted, not known"}


def attributes(items: list[Row], masks: Masks | None) -> list[Row]:
    described = []
    for attribute, group in groupby(items, key=lambda row: row["attribute"]):
        values = list(group)
        bins = [row for row in values if row["upper_edge"] is not None and row["lower_edge"] is not None]
        ranges = [] if masks and attribute in masks.without_edges else _ranges(bins, with_extremes=not masks)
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


def _ranges(bins: list[Row], *, with_extremes: bool) -> list[str]:
    """The least and the greatest value are each one person's."""
    spans = [f"{row['lower_edge']:.4g} to {row['upper_edge']:.4g}" for row in bins]
    if not with_extremes:
        if len(bins) < 2:
            return []
        spans[0], spans[-1] = f"up to {bins[0]['upper_edge']:.4g}", f"over {bins[-1]['lower_edge']:.4g}"
    return [f"{row['attribute_value']}: {span}" for row, span in zip(bins, spans, strict=True)]
