"""A chart that shows in a notebook and can be saved."""

import json
import os
import textwrap
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import vl_convert

from misheard.export.provenance import BLANK_SEAL
from misheard.export.sealed_files import save
from misheard.queries import wording
from misheard.queries.bins import BinRanges
from misheard.queries.marts import Metric, Row
from misheard.report.charts import specs
from misheard_ingest.errors import InputError

FORMATS = (".svg", ".png", ".pdf", ".html", ".json")


@dataclass(frozen=True)
class Chart:
    """One of the kinds in `specs`, with its data. Drawing it needs no browser and no network."""

    kind: str
    title: str
    rows: list[Row] = field(repr=False)
    parameters: Row = field(repr=False, default_factory=dict)

    def to_dict(self) -> dict[str, Any]:
        """The Vega-Lite specification, which Altair and other Vega tools can change further."""
        title = {"text": textwrap.wrap(self.title, 60), "anchor": "start", "fontSize": 14, "offset": 12}
        longest = max((len(row.get("label", "")) for row in self.rows), default=0)
        parameters = self.parameters | {"longest_label": longest}
        return specs.spec(self.kind) | {
            "title": title,
            "padding": 12,
            "data": {"values": self.rows},
            "params": [{"name": name, "value": value} for name, value in parameters.items()],
        }

    def with_ranges(self, bins: BinRanges) -> Chart:
        """The same chart, with each bin's range from `bins` after its name."""
        rows = [row | {"label": bins.shown(row["label"])} if "label" in row else row for row in self.rows]
        titles = {
            key: list(map(bins.shown, texts)) for key, texts in self.parameters.items() if key == "titles"
        }
        return Chart(self.kind, bins.shown(self.title), rows, self.parameters | titles)

    def to_svg(self) -> str:
        return vl_convert.vegalite_to_svg(self.to_dict(), allowed_base_urls=[])

    def save(self, path: str | os.PathLike[str]) -> None:
        """The extension of `path` picks the format: .svg, .png, .pdf, .html or Vega-Lite's .json.

        It replaces only a chart or report that Misheard saved and nobody has changed.
        """
        out, comment = Path(path).expanduser(), f"\n<!-- {BLANK_SEAL} -->\n"
        match out.suffix.lower():
            case ".svg":
                content = (self.to_svg() + comment).encode()
            case ".png":
                content = vl_convert.svg_to_png(self.to_svg(), scale=2) + BLANK_SEAL.encode()
            case ".pdf":
                content = vl_convert.svg_to_pdf(self.to_svg()) + f"\n%{BLANK_SEAL}\n%%EOF\n".encode()
            case ".html":
                content = f'<!doctype html>\n<meta charset="utf-8">\n{self.to_svg()}{comment}'.encode()
            case ".json":
                content = json.dumps(self.to_dict() | {"usermeta": {"seal": BLANK_SEAL}}, indent=1).encode()
            case _:
                raise InputError(f"{out}: a chart's file name must end in one of {', '.join(FORMATS)}.")
        save(out, content)

    def _repr_svg_(self) -> str:
        return self.to_svg()


def metric_parameters(metric: Metric, axis: str) -> Row:
    """`axis` is "value", "divergence" or "gain"."""
    return wording.notation(metric)._asdict() | {
        "absent": wording.ABSENT,
        "tiny": wording.TINY,
        "is_rate": metric.is_rate,
        "better_sign": 1 if metric.higher_is_better else -1,
        "axis_title": wording.axis_titles(metric)[axis],
    }
