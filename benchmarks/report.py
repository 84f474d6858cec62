"""The report's size, and the time to write and to open it: `python -m benchmarks.report [FOLDER]`.

The generated warehouses are kept in FOLDER, if one is given. Times to open are CPU seconds of the browser's
main thread, from the start of loading. The yardstick is an offline Plotly page that has one small chart.
"""

import resource
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import Browser, sync_playwright

from benchmarks import generated
from benchmarks.measuring import MISHEARD
from benchmarks.real_data import REAL_DATA
from misheard.build.pipeline import build

# Utterances, attributes, models, speakers and min_support.
SHAPES = {"million": (1_000_000, 12, 4, 5_000, 0.01), "twenty-models": (50_000, 12, 20, 500, 0.03)}
QUIET = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
# A time stamp makes Chromium send its metrics.
STAMP_AT = """
new MutationObserver((changes, observer) => {
  if (!document.querySelector(%r)) return;
  console.timeStamp();
  observer.disconnect();
}).observe(document, {subtree: true, childList: true, attributes: true});
"""


@contextmanager
def chromium() -> Iterator[Browser]:
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET)
        yield browser
        browser.close()


def seconds_to_open(browser: Browser, file: Path, *selectors: str) -> list[float]:
    """Until each of some elements is there."""
    page, stamps = browser.new_page(), []
    session = page.context.new_cdp_session(page)
    session.send("Performance.enable", {"timeDomain": "threadTicks"})
    session.on("Performance.metrics", lambda event: stamps.extend(event["metrics"]))
    for selector in selectors:
        page.add_init_script(STAMP_AT % selector)
    page.goto(file.as_uri())
    while len(times := [stamp["value"] for stamp in stamps if stamp["name"] == "ThreadTime"]) < len(
        selectors
    ):
        page.wait_for_selector(selectors[-1], state="attached")
    page.close()
    return times


def seconds_to_write(db: Path, out: Path) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run([MISHEARD, "report", "--db", db, "--out", out], check=True, capture_output=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def warehouses(folder: Path) -> Iterator[Path]:
    for name in ("fsc", "artie", *SHAPES):
        db, study = folder / f"{name}.duckdb", REAL_DATA / name / "study.yml"
        if name in SHAPES and not db.exists():
            *shape, min_support = SHAPES[name]
            study = generated.write_study(folder / name, generated.table(*shape), min_support)
        if study.exists() and not db.exists():
            build(study, db)
        if db.exists():
            yield db


def main(folder: Path) -> None:
    import plotly.graph_objects as go

    print("| study | MB | write, CPU s | verdict and findings, s | every chart, s |\n|---|---|---|---|---|")
    with chromium() as browser:
        for db in warehouses(folder):
            out = db.with_suffix(".html")
            writing = seconds_to_write(db, out)
            first, last = seconds_to_open(browser, out, "#findings-chart > *", "body[aria-busy=false]")
            print(
                f"| {db.stem} | {out.stat().st_size / 1e6:.1f} | {writing:.1f} | {first:.2f} | {last:.2f} |"
            )
        out = folder / "plotly.html"
        go.Figure(go.Scatter(x=list(range(10)), y=list(range(10)))).write_html(out)
        [first] = seconds_to_open(browser, out, ".point")
        print(f"| one Plotly chart | {out.stat().st_size / 1e6:.1f} | | {first:.2f} | |")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(sys.argv[1] if len(sys.argv) > 1 else scratch).resolve())
