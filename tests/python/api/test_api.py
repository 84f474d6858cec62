import gc
import json
import re
import shutil
import subprocess
import sys
import tempfile
from copy import deepcopy
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import misheard
from factories import classified, query, write_study
from misheard import InputError, Warehouse
from misheard.api import running
from misheard.api.studies import as_study
from misheard.project import PROJECT
from misheard.report import charts
from misheard_ingest.corpus.assembly import read_corpus

MODELS = {"old": {"correct": "old"}, "new": {"correct": "new"}}


@pytest.fixture(scope="module")
def warehouse(small_db):
    return Warehouse(small_db)


def corpus(study, **settings):
    """What ingest reads, without the cost of a build."""
    return read_corpus(as_study(study, settings), None, None)


def ids(study, **settings):
    return corpus(study, **settings).utterances["utterance_id"].to_pylist()


def outcomes(study, **settings):
    return corpus(study, **settings).outputs["m"].columns["is_correct"].to_pylist()


def test_importing_the_package_loads_nothing_heavy():
    code = "import sys, misheard; print({'pandas', 'duckdb', 'numpy', 'pydantic'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
    assert all(getattr(misheard, name) and name in dir(misheard) for name in misheard.__all__)
    assert not hasattr(misheard, "absent")


def test_dataframes_give_what_files_give_and_replace_an_open_warehouse(small_db, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    db = shutil.copy(small_db, "study.duckdb")
    earlier = Warehouse(db)
    table = classified().set_index("id")
    people = table.groupby("speaker").gender.first().astype("category").to_frame()
    outputs = table[["old", "new"]].astype({"old": "Int8", "new": "boolean"}).sample(frac=1, random_state=0)
    study = {
        "utterances": {"data": table[["speaker", "channel", "noise", "duration"]], "speaker": "speaker"},
        "metadata": {"data": people, "speaker": "speaker"},
        "models": {name: {"data": outputs, "correct": name} for name in ("old", "new")},
        "attributes": table.columns[1:5],
    }
    built = misheard.run(study, db, min_support=np.float64(0.05))

    for mart in ("subgroup_performance", "findings", "model_gain"):
        pd.testing.assert_frame_equal(
            built.sql(f"from {mart} order by all"), query(small_db, f"from {mart} order by all")
        )
    assert "the DataFrame of utterances" in set(earlier.mart("data_summary").subject)
    assert [path.name for path in tmp_path.iterdir() if path.stat().st_size] == ["study.duckdb"]
    # What `dbt run` needs, while both objects are alive.
    subprocess.run([sys.executable, "-c", f"import duckdb; duckdb.connect({db!r})"], check=True)


def test_a_temporary_warehouse_lasts_as_long_as_its_object(small_db, tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    with monkeypatch.context() as patch:
        patch.setattr(running, "build", lambda study, db, scheduler: shutil.copy(small_db, db))
        first, second = (misheard.run(classified(), models=MODELS) for _ in range(2))
    assert first.path != second.path
    drawing = second.charts
    del first, second
    gc.collect()
    assert len(list(tmp_path.iterdir())) == 1 and drawing.performance().rows
    del drawing
    with pytest.raises(InputError, match=r"^the DataFrame of utterances has no column 'olde'.*'old'"):
        misheard.run(classified(), models={"old": {"correct": "olde"}})
    assert list(tmp_path.iterdir()) == []


def test_settings_replace_a_files_and_leave_the_callers_alone(tmp_path):
    path = write_study(tmp_path, metrics=["accuracy"], bins={"duration": 4})
    study = as_study(str(path), {"min_support": 0.1, "speaker": None, "attributes": ("noise", "duration")})
    assert (str(study.min_support), study.utterances.speaker) == ("0.1", None)
    assert (study.utterances.path, study.name) == (tmp_path / "utterances.csv", str(path))
    assert (study.attributes, study.bins, list(study.models)) == (
        ["noise", "duration"],
        {"duration": 4},
        ["old", "new"],
    )

    extra = {"m": {"data": pd.DataFrame({"ok": 1}, index=classified().id[::-1]), "correct": "ok"}}
    assert outcomes(path, models=extra) == [True] * 600
    assert set(extra["m"]) == {"data", "correct"}
    given = {"utterances": {"path": str(tmp_path / "utterances.csv")}, "models": MODELS}
    before = deepcopy(given)
    assert len(ids(given, id="id")) == 600 and given == before


@pytest.mark.parametrize(
    ("index", "expected"),
    [
        (pd.RangeIndex(2), ["0", "1"]),
        (pd.Index([7, 3]), ["7", "3"]),
        (pd.Index([0, 0]), ["1", "2"]),  # as pd.concat leaves it
        (pd.Index(["a", "b"]), ["a", "b"]),
        (pd.CategoricalIndex(["b", "a"], name="clip"), ["b", "a"]),
        (pd.MultiIndex.from_tuples([("s", 1), ("s", 2)], names=["speaker", None]), ["s/1", "s/2"]),
    ],
)
def test_the_index_is_the_id_where_no_column_is(index, expected):
    table, models = pd.DataFrame({"ok": [1, 0]}, index=index), {"m": {"correct": "ok"}}
    assert ids(table, models=models) == expected
    assert ids(table.assign(ID=["x", "y"]), models=models) == ["x", "y"]


def test_tables_join_by_a_shared_column_or_index_but_never_by_row_numbers_unasked():
    table = pd.DataFrame({"clip": ["a", "b"]})
    output = pd.DataFrame({"clip": ["b", "a"], "ok": [1, 0]})
    for data in (output, output.set_index("clip"), output.set_index("clip").rename_axis(None)):
        assert outcomes(table, id="clip", models={"m": {"data": data, "correct": "ok"}}) == [False, True]
    model = {"data": output, "correct": "ok"}
    assert outcomes(table.set_index("clip"), models={"m": model}) == [False, True]
    with pytest.raises(InputError, match="the DataFrame of utterances needs `id`"):
        corpus(table, models={"m": model})
    with pytest.raises(InputError, match="the DataFrame of model 'm' needs `id`"):
        corpus(table, id="clip", models={"m": model | {"data": output[["ok"]]}})
    assert outcomes(table, id="(index)", models={"m": model | {"id": "(index)"}}) == [True, False]


@pytest.mark.parametrize(
    ("column", "expected"),
    [
        (pd.Series([1.5, np.nan, 2]), [1.5, None, 2]),
        (pd.Series([1.5, np.nan, 2], dtype="float16"), [1.5, None, 2]),
        (pd.Series([1, pd.NA, 2], dtype="Int64"), [1, None, 2]),
        (pd.Series([1, None, 2], dtype="double[pyarrow]"), [1, None, 2]),
        (pd.Series([1, pd.NA, 2.5], dtype=object), [1, None, 2.5]),
        (pd.Series([1, np.nan, 0], dtype="Sparse[float]"), [1, None, 0]),
        (pd.Series(pd.to_timedelta(["1.5s", None, "1min"])), [1.5, None, 60]),
        (pd.Series([True, None, False], dtype="boolean"), ["true", None, "false"]),
        (pd.Series(["NA", pd.NA, "b"], dtype="string"), ["NA", None, "b"]),
        (pd.Series(["a", np.nan, 3], dtype=object), ["a", None, "3"]),
        (pd.Series([Path("a"), None, Path("b")]), ["a", None, "b"]),
        (pd.Series(["a", "\ud800", None], dtype=object), ["a", "?", None]),
        (pd.Series(pd.Categorical(["b", None, "a"], ["a", "b", "unused"])), ["b", None, "a"]),
        (pd.Series([10, None, 20], dtype="category"), ["10", None, "20"]),
        (pd.Series(pd.Categorical([None] * 3)), [None] * 3),
        (pd.Series(pd.cut([1, np.nan, 3], [0, 2, 4])), ["(0, 2]", None, "(2, 4]"]),
        (pd.Series(pd.to_datetime(["2024-01-02", None, "2024-01-03"])), ["2024-01-02", None, "2024-01-03"]),
        (pd.Series(pd.PeriodIndex(["2024-01", None, "2024-02"], freq="M")), ["2024-01", None, "2024-02"]),
    ],
    ids=lambda value: str(getattr(value, "dtype", "")),
)
def test_pandas_types_read_as_they_look(column, expected):
    read = corpus(pd.DataFrame({"x": column, "ok": 1}), models={"m": {"correct": "ok"}}, attributes=["x"])
    assert read.values("x").to_pylist() == expected


def test_column_names_need_not_be_text():
    numbered = pd.DataFrame([["a", "s", 1], ["b", "t", 0]])
    read = corpus(numbered, id=0, models={7: {"correct": 2}}, attributes=numbered.columns[1:2])
    assert (read.values("1").to_pylist(), list(read.outputs)) == (["s", "t"], ["7"])
    nested = pd.DataFrame({("id", ""): ["a", "b"], ("m", "ok"): [0, 1], ("junk", ""): [object(), {1}]})
    assert outcomes(nested, models={"m": {"correct": "m.ok"}}) == [False, True]


@pytest.mark.parametrize(
    ("study", "settings", "message"),
    [
        (
            pd.DataFrame({"ok": [1, 5]}, ["a", "b"]),
            {},
            r"DataFrame of utterances, at index 'b' \(position 1\)",
        ),
        (pd.DataFrame({"ok": [1, 0]}, ["a", "a"]), {}, "the id 'a' is already at the DataFrame"),
        (pd.DataFrame([[1, 0]], columns=["ok", "ok"]), {}, "more than one column named 'ok'"),
        (pd.DataFrame({"ok": []}), {}, "the DataFrame of utterances has no rows"),
        (classified(5), {"speakers": "speaker"}, r"no setting 'speakers'\. Did you mean 'speaker'"),
        (classified(5), {"models": {"m": classified(5)}}, "model 'm': put the DataFrame in a dict"),
        (classified(5), {"models": {"m": {"data": [1]}}}, "give either `data`, a pandas DataFrame"),
        (classified(5), {"min_support": 3}, "3 is not a share"),
        ({"utterances": 3}, {}, "expected `key: value` pairs"),
        ([1], {}, "a file, a dict or a pandas DataFrame, not list"),
        ("absent.yml", {}, "absent.yml: No such file"),
    ],
)
def test_bad_studies_are_explained(study, settings, message):
    with pytest.raises(InputError, match=message):
        corpus(study, **{"models": {"m": {"correct": "ok"}}} | settings)


def test_marts_and_sql(warehouse):
    table = classified()
    assert warehouse.models == ["old", "new"]
    assert all(isinstance(warehouse.mart(name), pd.DataFrame) for name in warehouse.marts)
    assert warehouse.mart("utterance_scores", model="old").numerator.sum() == table.old.sum()
    assert len(warehouse.mart("utterances", speaker=table.speaker[:1])) == sum(
        table.speaker == table.speaker[0]
    )
    assert len(warehouse.mart("utterances", speaker=[])) == 0
    assert len(warehouse.mart("utterances", study_split=None)) == 600
    joined = "select count(*) as n from utterances join t on id = utterance_id where gender = ?"
    assert warehouse.sql(joined, "male", t=table).n[0] == sum(table.gender == "male")


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda w: w.mart("finding"), "Did you mean 'findings'"),
        (lambda w: w.mart("findings", modle="old"), "Did you mean 'model'"),
        (lambda w: w.mart("findings", model="olde"), "Did you mean 'old'"),
        (lambda w: w.sql("create table mine as select 1"), "read-only"),
        (lambda w: w.sql(" "), "empty"),
        (lambda w: w.sql("select $n", n=1), "n is not a DataFrame"),
        (lambda w: w.explain("noise=noisy"), "several models"),
        (lambda w: w.compare("old", "old"), "two different ones"),
        (lambda w: w.check("old", "new", 5), "not a tolerance"),
        (lambda w: Warehouse(w.path.with_name("absent.duckdb")), "There is no warehouse"),
    ],
)
def test_bad_questions_are_explained(warehouse, call, message):
    with pytest.raises(InputError, match=message):
        call(warehouse)


def test_answers_find_what_was_planted(warehouse):
    table = classified()
    planted, weak = "channel=call, noise=noisy", table.query("channel == 'call' and noise == 'noisy'")
    first = warehouse.findings("old").iloc[0]
    assert (first.subgroup, first.is_significant) == (planted, True)
    assert first.divergence == pytest.approx(weak.old.mean() - table.old.mean())

    comparison = warehouse.compare("old", "new")
    assert comparison.helped.subgroup[0] == planted
    assert comparison.hurt.empty and comparison.hurt.dtypes["gain"] == "float64"

    why = warehouse.explain(model="old")
    assert why.subgroup == planted and why.items.shapley.sum() == pytest.approx(first.divergence)
    change = warehouse.explain("noise=noisy, channel=call", "new", old="old")
    assert change.baseline + change.items.shapley.sum() == pytest.approx(weak.new.mean() - weak.old.mean())

    checks = [
        warehouse.check("old", "new", 0.2),
        warehouse.check("old", "new"),
        warehouse.check("new", "old"),
    ]
    assert [(c.verdict, bool(c)) for c in checks] == [
        ("pass", True),
        ("inconclusive", False),
        ("fail", False),
    ]

    for shown in (warehouse, comparison, why, change, checks[2]):
        assert planted in repr(shown) and planted in shown._repr_html_()


def test_names_stay_text_in_a_notebook(warehouse):
    why = warehouse.explain(model="old")
    tagged = misheard.Explanation(
        **vars(why) | {"subgroup": "<b>", "items": why.items.assign(attribute="<b>")}
    )
    assert "<b>" not in tagged._repr_html_() and tagged._repr_html_().count("&lt;b&gt;") == 3


def test_every_chart_of_the_report_is_handed_out(warehouse, tmp_path):
    for name in set(charts.__all__) - {"Chart"}:
        assert getattr(warehouse.charts, name).__wrapped__ is getattr(charts, name)
    warehouse.charts.shapley("noise=noisy", "new", old="old").save(tmp_path / "chart.json")
    assert json.loads((tmp_path / "chart.json").read_text())["title"]["text"] == ["old → new: noise=noisy"]


def test_the_documented_examples_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    page = (PROJECT / "docs" / "python.md").read_text(encoding="utf-8")
    examples = re.findall(r"```python\n(.*?)```", page, re.DOTALL)
    assert len(examples) >= 5
    names = {}
    for example in examples:
        exec(example, names)
    assert all((tmp_path / name).stat().st_size for name in ("report.html", "why.png", "marts/findings.xlsx"))
