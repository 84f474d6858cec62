"""The charts that the Python API hands out."""

import json
from xml.etree import ElementTree

import pytest

import report_studies as studies
from misheard.queries.marts import Marts
from misheard.report import charts
from misheard.report.charts.chart import FORMATS
from misheard_ingest.errors import InputError

BASE, LARGE = "wav2vec2-base", "wav2vec2-large"
TABLE_3 = "action=increase, location=none, n_words=low, trimmed_duration=low"
WEAK = f"{studies.ACCENT}={studies.WEAK}"


@pytest.fixture(scope="module")
def fsc(fsc_db):
    with Marts(fsc_db) as marts:
        yield marts


@pytest.fixture(scope="module")
def hostile(shared_db):
    with Marts(studies.recognised_db(shared_db)) as marts:
        yield marts


def words_in(chart):
    texts = ElementTree.fromstring(chart._repr_svg_()).iter("{http://www.w3.org/2000/svg}text")
    return [" ".join(text.itertext()) for text in texts]


def test_a_split_is_the_papers_table_3(fsc):
    words = words_in(charts.split(fsc, "gender", LARGE, subgroup=TABLE_3, old=BASE))
    assert {"68.29% → 88.62%", "20.3 points better", "73.48% → 81.82%", "8.3 points better"} <= set(words)


def test_side_by_side_is_the_papers_figure_1_from_the_overall_gain(fsc):
    chart = charts.side_by_side(fsc, f"{TABLE_3}, gender=female", f"{TABLE_3}, gender=male", LARGE, old=BASE)
    for panel, gain in enumerate([0.203, 0.083]):
        *steps, total = [row["amount"] for row in chart.rows if row["panel"] == panel]
        assert steps[0] == pytest.approx(0.9317 - 0.9172, abs=1e-4)
        assert sum(steps) == pytest.approx(total) and total == pytest.approx(gain, abs=5e-4)
    assert {"+20.3", "+8.3", "Change for everyone"} <= set(words_in(chart))


def test_global_shapley_draws_the_fifteen_largest_items_as_in_figure_2(fsc):
    chart = charts.global_shapley(fsc, (BASE, LARGE), (BASE, "hubert-base"))
    ranked = dict.fromkeys(row["label"] for row in sorted(chart.rows, key=lambda row: -abs(row["shapley"])))
    assert {word for word in words_in(chart) if "=" in word} == set(list(ranked)[:15])


def test_the_distribution_has_the_papers_shares(fsc):
    rows = charts.distribution(fsc, LARGE, old=BASE).rows
    total = sum(row["n_subgroups"] for row in rows)
    better = sum(row["n_subgroups"] for row in rows if row["low"] >= 0)
    worse = sum(row["n_subgroups"] for row in rows if row["high"] <= 0)
    assert (better / total, worse / total) == pytest.approx((0.6375, 0.3189), abs=5e-5)


def test_a_higher_wer_is_called_worse(hostile):
    words = words_in(charts.findings(hostile, studies.OLD))
    assert {"← better", "worse →", "confirmed · 12 speakers", WEAK} <= set(words)


@pytest.mark.parametrize(
    ("name", "arguments", "expected"),
    [
        ("performance", [], studies.NEW),
        ("shapley", [WEAK, studies.OLD], "This group"),
        ("speakers", [WEAK, studies.OLD], "Quill0"),
        ("global_shapley", [], studies.NEW),
        ("estimates", [], "Estimated WER"),
        ("confusions", ["accent"], "100%"),
        ("tsne", ["speaker"], "Quill0"),
    ],
)
def test_each_chart_draws(hostile, name, arguments, expected):
    assert expected in words_in(getattr(charts, name)(hostile, *arguments))


def test_a_chart_saves_by_its_extension(hostile, tmp_path):
    chart = charts.findings(hostile, studies.NEW, old=studies.OLD)
    for suffix, start in {"png": b"\x89PNG", "pdf": b"%PDF", "svg": b"<svg", "html": b"<!doctype"}.items():
        chart.save(tmp_path / f"a.{suffix}")
        assert (tmp_path / f"a.{suffix}").read_bytes().startswith(start)
    assert "<img" not in (tmp_path / "a.html").read_text(encoding="utf-8")
    chart.save(str(tmp_path / "a.json"))
    assert json.loads((tmp_path / "a.json").read_text())["data"]["values"] == chart.rows
    with pytest.raises(InputError, match="must end in one of"):
        chart.save(tmp_path / "a.duckdb")


@pytest.mark.parametrize("suffix", FORMATS)
def test_a_chart_replaces_only_an_unchanged_chart(hostile, tmp_path, suffix):
    chart, out = charts.performance(hostile), tmp_path / f"a{suffix}"
    chart.save(out)
    first = out.read_bytes()
    charts.performance(hostile, metric="estimated_wer").save(out)
    assert out.read_bytes() != first
    for theirs in (b"my own work", first[:40] + b" " + first[40:], first + b"\n"):
        out.write_bytes(theirs)
        with pytest.raises(InputError, match="was left as it is"):
            chart.save(out)
        assert out.read_bytes() == theirs


def test_wrong_names_are_explained(hostile, small_db):
    with Marts(small_db) as small:
        for draw, message in (
            (lambda: charts.findings(small), "Name one of"),
            (lambda: charts.findings(small, "new", old="new"), "both the old and the new"),
            (lambda: charts.split(small, "gendre", "old"), "Did you mean 'gender'"),
            (lambda: charts.global_shapley(small, "old", ("old", "new")), "only models, or only pairs"),
            (lambda: charts.tsne(small), "misheard estimator probe"),
            (lambda: charts.confusions(hostile, "acent"), "Did you mean 'accent'"),
        ):
            with pytest.raises(InputError, match=message):
                draw()
