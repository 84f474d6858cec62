"""The report in Chromium. Every test fails on a console error, a dialog or a request for anything else."""

import shutil
from xml.etree import ElementTree

import pytest

import report_studies as studies
from benchmarks.report import chromium
from conftest import require
from misheard.queries import answers, wording
from misheard.queries.marts import Marts
from misheard.report import charts, limits, write_report
from report_pages import choose, drawn, opened, spoken

WEAK = f"{studies.ACCENT}={studies.WEAK}"


@pytest.fixture(scope="module")
def browser():
    require(shutil.which("chromium"), "chromium is not on PATH")
    with chromium() as launched:
        yield launched


@pytest.fixture(scope="module")
def hostile(shared_db, tmp_path_factory):
    out = tmp_path_factory.mktemp("report") / "hostile.html"
    with Marts(studies.recognised_db(shared_db)) as marts:
        write_report(marts, out)
    return out


@pytest.fixture(scope="module")
def small(small_db):
    with Marts(small_db) as marts:
        yield marts


def spoken_by(chart):
    marks = ElementTree.fromstring(chart.to_svg()).iter("{http://www.w3.org/2000/svg}path")
    return [mark.get("aria-label") for mark in marks if mark.get("aria-label")]


def test_hostile_names_stay_text_and_audio_plays(browser, hostile):
    with opened(browser, hostile) as page:
        assert page.inner_text("#ranking h2").startswith(f"{studies.NEW} is best")
        choose(page, model=studies.OLD)
        assert page.inner_text("h1").startswith(f"{studies.OLD} is worse for {WEAK} (WER")
        assert WEAK in page.text_content("#findings-chart svg")
        assert "<i>okapi</i>" in page.inner_text(".example ins >> nth=0")
        player = page.locator("audio").first
        assert (
            0.2
            < player.evaluate("async audio => (audio.muted = true, await audio.play(), audio.duration)")
            < 0.5
        )
        choose(page, model=studies.NEW, old=studies.OLD)
        assert page.inner_text("h1").startswith(f"{studies.NEW} is better than {studies.OLD} overall.")
        assert page.evaluate("window.hacked") is None
        assert page.locator("img, main a, main br, .example i").count() == 0
        assert page.locator("script").count() == 3


def test_the_demo_is_marked_as_synthetic_and_can_be_heard(browser, demo_db, hostile, tmp_path):
    with Marts(demo_db) as marts:
        write_report(marts, tmp_path / "demo.html")
    with opened(browser, tmp_path / "demo.html") as page:
        assert "Synthetic speech" in page.inner_text("#verdict")
        assert page.locator(".finding[open] audio").count() > 0
    assert "Synthetic speech" not in hostile.read_text(encoding="utf-8")


def test_estimates_are_marked_and_the_estimator_has_its_figures(browser, hostile):
    with opened(browser, hostile) as page:
        assert not page.is_visible("#estimate-badge")
        choose(page, metric="estimated WER")
        assert page.is_visible("#estimate-badge") and "is a prediction" in page.inner_text("#caveats")
        assert "estimated WER" in page.text_content("#findings-chart svg")
        assert "Chance" in page.inner_text("#estimator")
        assert page.locator("#estimator .chart svg").count() == 3
        assert page.locator("#tsne .role-mark path").count() == studies.N


def test_the_policy_refuses_what_a_script_might_try(browser, hostile):
    page = browser.new_page()
    page.goto(hostile.as_uri())
    assert page.evaluate("fetch('data:text/plain,x').then(() => 'fetched', () => 'refused')") == "refused"
    page.evaluate("document.body.append(Object.assign(document.createElement('script'), {text: 'ran = 1'}))")
    assert page.evaluate("window.ran") is None
    page.close()


def test_the_page_shows_what_the_marts_and_the_python_charts_do(browser, small, tmp_path):
    write_report(small, tmp_path / "a.html")
    metric, group = small.metric(), "channel=call, noise=noisy"
    with opened(browser, tmp_path / "a.html") as page:
        for model, old in (("old", None), ("new", "old")):
            choose(page, model=model, old=old or "no other model")
            answer = (
                answers.comparisons(small, [(old, model)], metric)[0]
                if old
                else answers.weaknesses(small, [model], metric)[0]
            )
            assert page.inner_text("h1") == small.bins.shown(answer.verdict)
            choose(page, split_subgroup=group, split_attribute="gender")
            left, right = (page.inner_text(f"#{side}-subgroup option:checked") for side in ("left", "right"))
            first = page.inner_text(".finding[open] .label")
            for selector, chart in {
                "#findings-chart": charts.findings(small, model, old=old),
                ".finding[open] .panel:has-text('What drives it')": charts.shapley(
                    small, first, model, old=old
                ),
                ".finding[open] .panel:has-text('Its speakers')": charts.speakers(
                    small, first, model, old=old
                ),
                "#split-chart": charts.split(small, "gender", model, subgroup=group, old=old),
                "#side-by-side-chart": charts.side_by_side(small, left, right, model, old=old),
                "#global-chart": charts.global_shapley(small, *([(old, model)] if old else [])),
            }.items():
                assert (
                    sorted(spoken(page, selector)) == sorted(spoken_by(chart.with_ranges(small.bins))) != []
                )

        page.fill("#search", "male CALL")
        rows = [row.split("\t") for row in page.locator("#subgroup-table tbody tr").all_inner_texts()]
        expected = small.rows("""
            from subgroup_gain where model_to = 'new' and subgroup like '%=male%' and subgroup like '%call%'
        """)
        assert 1 < len(rows) < 15
        assert {label.strip(): (int(n), after) for label, n, _, after, _ in rows} == {
            small.bins.shown(row["subgroup"]): (row["n_utterances"], wording.value(row["value_to"], metric))
            for row in expected
        }
        page.click("#subgroup-table button >> nth=0")
        assert drawn(page).inner_text("#split-subgroup option:checked") == rows[0][0].strip()


def test_a_row_of_the_plot_opens_its_finding_on_a_phone(browser, hostile):
    with opened(browser, hostile, viewport={"width": 360, "height": 740}) as page:
        assert page.evaluate("document.documentElement.scrollWidth") == 360
        choose(page, model=studies.NEW, old=studies.OLD)
        page.click(".finding summary >> nth=0")
        assert page.locator(".finding[open]").count() == 0
        page.click("#findings-chart .mark-rect.role-mark >> nth=-1 >> path >> nth=1")
        assert page.locator(".finding").nth(1).get_attribute("open") == ""
        page.wait_for_selector(".finding[open] .panel:has-text('Its speakers') svg")


def test_what_does_not_fit_is_said_to_be_left_out(browser, small, tmp_path, monkeypatch):
    for limit, value in {"CATALOGUE_NUMBERS": 100, "DETAILED_VIEWS": 1, "COVERAGE_ROWS": 3}.items():
        monkeypatch.setattr(limits, limit, value)
    monkeypatch.setattr(limits, "VERDICT_BYTES", 1)
    monkeypatch.setattr("misheard.report.writing._first_model", lambda *_: "old")  # which has findings
    write_report(small, tmp_path / "a.html")
    with opened(browser, tmp_path / "a.html") as page:
        assert f"of the {small.info['n_subgroups']} subgroups" in page.inner_text("#subgroups .lede")
        assert "3 of 9 values" in page.inner_text("#coverage")
        assert spoken(page, ".finding[open] .panel:has-text('What drives it')")
        choose(page, old="new")
        assert "it leaves out these findings" in page.inner_text("#findings")
        assert page.locator("#subgroup-table tbody tr").count() > 5


def view_of(page):
    """All that a reader can choose, and what is shown for it."""
    chosen = drawn(page).eval_on_selector_all("select", "all => all.map(one => one.selectedOptions[0]?.text)")
    texts = (
        page.locator(part).all_inner_texts() for part in ("h1", ".finding[open] .label", "#subgroup-table")
    )
    return chosen, page.input_value("#search"), *texts


def test_the_address_holds_the_whole_view(browser, small, tmp_path):
    write_report(small, file := tmp_path / "a.html")
    with opened(browser, file) as page:
        first = view_of(page)
        choose(page, model="old")
        second = view_of(page)
        page.go_back()
        assert view_of(page) == first != second
        choose(page, model="new", old="old", split_subgroup="Everyone", split_attribute="gender")
        choose(page, left_subgroup=page.inner_text("#right-subgroup option:checked"), order="Largest first")
        page.click(".finding summary >> nth=0")
        page.wait_for_url(lambda url: "open=" in url)
        page.fill("#search", "call")
        page.click("nav >> text=Coverage")
        view, link = view_of(page), page.url
        assert page.locator(".finding[open]").count() == 0 and page.evaluate("scrollY") > 0
        page.reload()
        assert view_of(page) == view
        page.goto("about:blank")
        page.go_back()
        assert view_of(page) == view
        page.goto(f"{file.as_uri()}#model=gone&old=new&split=x%3Dy&rows=many&metric=%")
        assert view_of(page) == first
        page.goto("about:blank")
        page.goto(link)
        assert view_of(page) == view


def test_what_is_open_and_chosen_outlasts_other_changes(browser, hostile):
    def kept():
        selected = (
            drawn(page).inner_text(f"#{name} option:checked")
            for name in ("split-subgroup", "split-attribute")
        )
        return page.locator(".finding[open] .label").all_inner_texts(), *selected

    with opened(browser, hostile) as page:
        choose(page, model=studies.NEW, old=studies.OLD, split_subgroup="Everyone", split_attribute="source")
        page.click(".finding summary >> nth=1")
        page.wait_for_url(lambda url: "open=" in url)
        before = kept()
        assert len(before[0]) == 2
        page.set_viewport_size({"width": 360, "height": 740})
        page.wait_for_function(
            "() => document.querySelector('#findings-chart svg').viewBox.baseVal.width < 400"
        )
        assert kept() == before
        page.pdf()
        assert kept() == before
        choose(page, metric="estimated WER")
        assert kept() == before
        choose(page, model=studies.OLD)  # the compared one, so the two swap
        assert page.inner_text("#old option:checked") == studies.NEW
        assert page.inner_text("h1").startswith(f"{studies.OLD} is worse than {studies.NEW}")
        assert kept() == before


def test_a_finding_outside_the_pages_subgroups_is_still_explained(browser, small, tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "CATALOGUE_NUMBERS", 0)
    write_report(small, tmp_path / "a.html")
    with opened(browser, tmp_path / "a.html") as page:
        choose(page, model="old")
        chart = charts.shapley(small, label := page.inner_text(".finding[open] .label"), "old")
        assert spoken(page, ".finding[open] .panel:has-text('What drives it')") == spoken_by(chart) != []
        [gain] = small.rows("from subgroup_gain where model_to = 'new' and subgroup = ?", label)
        other = wording.size_and_direction(gain["gain"], small.metric())
        assert spoken(page, ".finding[open] .panel:has-text('another model')") == [f"new: {other}"]
        choose(page, model="new", old="old")
        chart = charts.shapley(small, page.inner_text(".finding[open] .label"), "new", old="old")
        assert spoken(page, ".finding[open] .panel:has-text('What drives it')") == spoken_by(chart) != []


def test_the_verdicts_read_without_scripts(browser, hostile):
    with opened(browser, hostile, java_script_enabled=False) as page:
        text = page.inner_text("body")
        assert f"{studies.OLD} is worse for {WEAK}" in text and "need JavaScript" in text
