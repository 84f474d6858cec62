"""A new reader's ordinary tasks, in Chromium."""

import re
import shutil

import pytest

import report_studies as studies
from benchmarks.report import chromium
from conftest import require
from misheard.queries import wording
from misheard.queries.marts import Marts
from misheard.report import write_report
from report_pages import choose, drawn, opened, spoken

GOOD, TWIN, POOR = (studies.LONG + name for name in ("good", "twin", "poor"))
LEAST_TEXT = """() => Math.min(...[...document.querySelectorAll('.chart svg text')].map(
    text => parseFloat(text.getAttribute('font-size')) * text.ownerSVGElement.getScreenCTM().a))"""


@pytest.fixture(scope="module")
def browser():
    require(shutil.which("chromium"), "chromium is not on PATH")
    with chromium() as launched:
        yield launched


@pytest.fixture(scope="module")
def marts(shared_db):
    with Marts(studies.vendors_db(shared_db)) as found:
        yield found


@pytest.fixture(scope="module")
def file(marts, tmp_path_factory):
    write_report(marts, out := tmp_path_factory.mktemp("report") / "vendors.html")
    return out


def cells(page, table):
    rows = "rows => rows.map(row => [...row.cells].map(cell => cell.innerText.trim()))"
    return page.eval_on_selector_all(f"{table} tbody tr", rows)


def test_the_first_screen_ranks_the_models_and_says_whom_the_best_fails(browser, file, marts):
    with opened(browser, file) as page:
        assert [row[:2] for row in cells(page, "#ranking")] == [["1=", GOOD], ["1=", TWIN], ["3", POOR]]
        assert page.inner_text("h1").startswith(f"{GOOD} is worse for accent=north ")
        assert page.locator("h1").bounding_box()["y"] < 600 and not page.is_visible("#history")
        assert "word error rate" in page.inner_text("#ranking h2")
        assert "percentage points" in page.inner_text("#terms")

        best = {row[0].split("\n")[0]: row[1].split("\n") for row in cells(page, "#grid")}
        assert best["accent=north"] == [POOR] and best["Everyone"] == [GOOD, "tied with 1 other"]
        [watched] = marts.rows("from watched where model = ?", GOOD)
        assert [(row[0], row[3]) for row in cells(page, "#watched")] == [
            ("accent=northern", wording.value(watched["metric_value"], marts.metric()))
        ]
        assert "among otherwise like utterances" in page.inner_text(".finding[open]")

        page.click("#ranking button >> nth=2")
        assert "Runaway: output that" in drawn(page).inner_text("#terms")
        kinds = marts.rows("from error_kinds where model = ? and n_errors > 0", POOR)
        assert [row[2] for row in cells(page, "#error-kinds")] == [f"{row['n_errors']:,}" for row in kinds]
        assert "okapi" in page.inner_text("#error-words")


def test_a_finding_says_whether_another_model_fixes_it_and_leads_to_the_comparison(browser, file):
    with opened(browser, file) as page:
        assert re.match(
            rf"(Yes|In part)\. {POOR} has .* a clear gain", page.inner_text(".finding[open] .fix")
        )
        page.click(".finding[open] >> text=Compare the two")
        assert drawn(page).inner_text("#question") == f"Is {POOR} (new) better than {GOOD} (old)?"
        assert [page.inner_text(f"#{name}-role") for name in ("model", "old")] == ["New", "Old"]
        assert re.search(r"For accent=north\n.* → .*\n.* points better", page.inner_text("#tiles"))
        assert f"{POOR} (new) against {GOOD} (old)" in page.title()
        choose(page, model=TWIN, old=GOOD)
        text = page.text_content("main")
        assert "under 0.1 points worse" in text and not re.search(r"\b0\.0 points (worse|better)", text)


def test_bins_thin_groups_and_search(browser, file):
    with opened(browser, file) as page:
        assert "n_words=medium (4–5 words)" in page.inner_text("#grid")
        assert not re.search(r"n_words=(low|medium|high)(?! \()", page.inner_text("main"))
        thin = cells(page, "#thin")
        assert thin == [
            ["accent=isles", "20 utterances, 2 speakers", "10 more utterances and 4 more speakers"],
            ["accent=unknown", "10 utterances, 1 speaker", "its true values filled in"],
        ]
        for search, first in {
            "north": "accent=north",
            "N_WORDS=low": "n_words=low (",
            "isle": "accent=isles",
        }.items():
            for order in ("Worst first", "Best first"):
                choose(page, order=order).fill("#search", search)
                label = cells(page, "#subgroup-table")[0][0].split("\n")[0]
                assert label == first or label == f"{first}2–3 words)"
        assert cells(choose(page, model=POOR), "#thin") == thin


def test_an_empty_split_says_why(browser, small_db, tmp_path, monkeypatch):
    monkeypatch.setattr("misheard.report.limits.CATALOGUE_NUMBERS", 0)
    with Marts(small_db) as small:
        write_report(small, tmp_path / "a.html")
    with opened(browser, tmp_path / "a.html") as page:
        assert page.inner_text("#split-chart").startswith("Nothing to show: by ")


@pytest.mark.parametrize("width", [360, 768])
def test_small_screens_keep_labels_whole_and_text_legible(browser, file, width):
    with opened(browser, file, viewport={"width": width, "height": 800}) as page:
        assert page.evaluate("document.documentElement.scrollWidth") == width
        assert page.evaluate(LEAST_TEXT) >= 10.5
        drawn_text = page.text_content(".finding[open] .panel:has(.fix) svg")
        assert POOR in drawn_text and TWIN in drawn_text and "…" not in drawn_text
        assert re.search(r"\d utterances|\t\d+\t", page.inner_text("#subgroup-table tbody tr >> nth=0"))
        dot = page.locator("#findings-chart path[aria-label*='worse']").first.bounding_box()["x"]
        zero = page.locator(
            "#findings-chart .role-axis-label text", has_text=re.compile("^0$")
        ).bounding_box()
        for word in page.locator("#findings-chart text", has_text="← better").all():
            assert word.bounding_box()["x"] + word.bounding_box()["width"] <= zero["x"] + zero["width"] < dot


def test_words_and_suspects_go_with_the_utterances(browser, file, marts, tmp_path):
    write_report(marts, plain := tmp_path / "plain.html", with_utterances=False)
    with opened(browser, file) as page:
        page.click("#suspects summary")
        assert "quagga" in page.locator("#suspects li ins").all_inner_texts()
        count = page.inner_text("#suspects summary")
    with opened(browser, plain) as page:
        assert page.inner_text("#suspects summary") == count and cells(page, "#error-kinds")
        assert not page.is_visible("#error-words")
    assert not re.search("zebra|okapi|quagga|isles", plain.read_text(encoding="utf-8"))


def test_releases_open_with_their_history(browser, shared_db, tmp_path):
    with Marts(shared_db("vendor_releases", studies.released)) as marts:
        write_report(marts, tmp_path / "a.html")
        rows = marts.rows("from release_history where subgroup = 'accent=north'")
        expected = {f"accent=north, {row['model']}: {row['metric_value']:.2%}" for row in rows}
    with opened(browser, tmp_path / "a.html") as page:
        assert len(expected) == 3 and expected <= set(spoken(page, "#history-chart"))
        assert page.inner_text("#history h2").startswith(POOR) and not page.is_visible("#ranking")
        assert f"fixed in {POOR}" in page.text_content("#history-table")
