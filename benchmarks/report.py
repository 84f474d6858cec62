"""The report's size, and the time to write and to open it.

Times to open are CPU seconds of the browser's main thread, from the start of loading. The yardstick is an
offline Plotly page that has one small chart.
"""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from playwright.sync_api import Browser, sync_playwright

from benchmarks.measuring import misheard, print_row, timed
from benchmarks.warehouses import chosen_warehouses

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


def main(warehouses: list[Path]) -> None:
    import plotly.graph_objects as go

    steps = "write, s", "write, CPU s", "verdict and findings, s", "every chart, s"
    print_row("study", "MB", *steps, is_header=True)
    with chromium() as browser:
        for db in warehouses:
            out = db.with_suffix(".html")
            writing = timed(partial(misheard, "report", "--db", db, "--out", out), repeats=3)
            opening = seconds_to_open(browser, out, "#findings-chart > *", "body[aria-busy=false]")
            print_row(
                db.stem, *(f"{figure:.2f}" for figure in (out.stat().st_size / 1e6, *writing, *opening))
            )
        out = out.with_stem("plotly")
        go.Figure(go.Scatter(x=list(range(10)), y=list(range(10)))).write_html(out)
        [first] = seconds_to_open(browser, out, ".point")
        print_row("one Plotly chart", f"{out.stat().st_size / 1e6:.2f}", "", "", f"{first:.2f}", "")


if __name__ == "__main__":
    with chosen_warehouses(__doc__, "fsc", "artie", "million", "twenty-models") as chosen:
        main(chosen)
