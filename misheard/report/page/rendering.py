"""Puts the data, the styles and the scripts into one HTML page that may reach nothing outside itself."""

import base64
import hashlib
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path

import jinja2
import vl_convert

from misheard.export.provenance import BLANK_SEAL
from misheard.queries.marts import Row
from misheard.report import limits
from misheard.report.charts import specs
from misheard.report.charts.specs.style import CONFIG
from misheard.report.page.packing import in_pieces, packed
from misheard_ingest.errors import InputError
from misheard_ingest.notes import counted
from misheard_ingest.runtime.cache import Cache, default_folder

_HERE = Path(__file__).parent
# The scripts share one scope, and each uses only those before it.
_SCRIPTS = (
    *("data", "address", "dom", "charts", "wording", "catalogue"),
    *("examples", "errors", "models", "findings", "exploring", "subgroups", "coverage", "estimator", "main"),
)
_STYLES = ("base", "header", "findings", "tables", "print")


def render(text: Row, data: Row) -> bytes:
    """`text` fills the templates, and `data` is for the scripts."""
    library, script = _chart_library(), _joined("scripts", _SCRIPTS, ".js")
    style = _joined("styles", _STYLES, ".css")
    policy = (
        f"default-src 'none'; script-src {_digest(library)} {_digest(script)}; style-src {_digest(style)}; "
        "media-src data:; img-src data:; base-uri 'none'; form-action 'none'"
    )
    layouts = {kind: specs.layouts(kind) for kind in specs.KINDS}
    catalogue = data["catalogue"] | {"labels": in_pieces(data["catalogue"]["labels"])}
    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(_HERE / "templates"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters |= {"counted": counted, "figure": _figure}
    page = templates.get_template("report.html").render(
        text,
        limits=limits,
        policy=policy,
        seal=BLANK_SEAL,
        style=style,
        library=library,
        script=script,
        data=packed(data | {"specs": layouts, "chart_config": CONFIG, "catalogue": catalogue}),
    )
    return page.encode(errors="replace")


def _chart_library() -> str:
    """Vega, Vega-Lite and Vega-Embed, from the installed package. Bundling takes seconds, so it is cached."""
    key = f"vl-convert {version('vl-convert-python')}".encode()
    with Cache(default_folder()) as cache:
        with suppress(InputError):
            if found := cache.get([key]):
                return str(found[key])
        bundle = vl_convert.javascript_bundle()  # type: ignore[call-arg]  # its stub omits the default
        with suppress(InputError):
            cache.put({key: bundle})
    return bundle


def _joined(folder: str, names: tuple[str, ...], suffix: str) -> str:
    return "\n".join((_HERE / folder / f"{name}{suffix}").read_text(encoding="utf-8") for name in names)


def _digest(source: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()}'"


def _figure(number: float | None, pattern: str) -> str:
    return "–" if number is None else format(number, pattern)
