from datetime import datetime

import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from misheard_ingest.errors import InputError
from misheard_ingest.readers.source import Source
from raw_studies import ingested


def column(*values):
    return Source("f.csv", pa.table({"x": list(values)}))


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["1.5", "NA", "nan", None, " 2 ", "n/a", "-"], [1.5, None, None, None, 2, None, None]),
        (["1,5", "0,125", "2,125", "3"], [1.5, 0.125, 2.125, 3]),
        (["1.234,5", "2.000", "7"], [1234.5, 2000, 7]),
        (["1,234.5", "2,000"], [1234.5, 2000]),
        (["1\u202f234,5", "−2", "1,5E-02"], [1234.5, -2, 0.015]),
        (["１．５", "2"], [1.5, 2]),
        (["1.234", "2.5"], [1.234, 2.5]),
        ([1.0, float("nan")], [1, None]),
    ],
)
def test_numbers_as_people_write_them(cells, expected):
    assert column(*cells).is_numeric("x")
    assert column(*cells).numbers("x").to_pylist() == expected


@pytest.mark.parametrize(
    ("cells", "problem"),
    [
        (["7", "1,234"], "decimal or thousands"),
        (["1.5", "1,234"], "decimal or thousands"),
        (["1,5", "1.234"], "decimal or thousands"),
        (["1", "inf"], "not a finite number"),
        (["1", "1e999"], "not a finite number"),
        (["1", "loud"], "not a number"),
    ],
)
def test_doubtful_numbers_are_refused_with_their_place(cells, problem):
    with pytest.raises(InputError, match=rf"f\.csv, row 2: column 'x' holds '{cells[1]}'.*{problem}"):
        column(*cells).numbers("x")


@given(st.lists(st.floats(-1e9, 1e9), min_size=1))
def test_decimal_commas_give_the_same_numbers(values):
    cells = [repr(value).replace(".", ",") for value in [0.5, *values]]
    assert column(*cells).numbers("x").to_pylist() == [0.5, *values]


def test_codes_and_categories_are_not_numeric():
    assert not column("007", "012", "100").is_numeric("x")
    assert not column("1", "2", "many", "many").is_numeric("x")
    assert not column("NA", None).is_numeric("x")
    assert not column(True, False).is_numeric("x")


@pytest.mark.parametrize("n_rows", [100, 5001])
def test_a_measurement_with_a_stray_word_is_numeric_so_that_the_stray_is_named(n_rows):
    assert not column(*map(str, range(n_rows)), "007").is_numeric("x")
    source = column(*map(str, range(n_rows)), "oops")
    assert source.is_numeric("x")
    with pytest.raises(InputError, match=rf"row {n_rows + 1}.*'oops'"):
        source.numbers("x")


def test_text_keeps_words_that_look_like_gaps():
    assert column("NA", "null", "007", "").text("x").to_pylist() == ["NA", "null", "007", None]
    assert column(7.0, 1e15, 0.5, float("nan")).text("x").to_pylist() == ["7", "1" + "0" * 15, "0.5", None]
    assert column(" a ", "  ", "e\u0301\xa0b").categories("x").to_pylist() == ["a", None, "é b"]
    assert column("\x1b[32ma\x1b[0m", "a\0", "a\tb").categories("x").to_pylist() == ["a", "a", "a\tb"]


@given(
    st.lists(st.lists(st.sampled_from(["a", " a", "é", "e\u0301", "", " ", None, "b"])), min_size=1),
    st.booleans(),
)
def test_coded_categories_are_the_categories(chunks, is_coded):
    chunks = [pa.array(chunk, pa.string()) for chunk in chunks]
    cells = pa.chunked_array([chunk.dictionary_encode() if is_coded else chunk for chunk in chunks])
    source = Source("f.csv", pa.table({"x": cells}))
    assert source.coded_categories("x").to_pylist() == source.categories("x").to_pylist()


@pytest.mark.parametrize("count", [127, 128, 300])
def test_many_coded_categories(count):
    values = [f"v{number}" for number in range(count)]
    assert column(*values).coded_categories("x").to_pylist() == values


def test_flags():
    assert column(1, 0, None).flags("x").to_pylist() == [True, False, None]
    with pytest.raises(InputError, match=r"row 2.*'2'"):
        column(1, 2).flags("x")
    cells = column("1", "0.0", "TRUE", " no ", "1,0", None)
    assert cells.flags("x").to_pylist() == [True, False, True, False, True, None]
    with pytest.raises(InputError, match=r"row 2.*'0\.5'"):
        column(1.0, 0.5).flags("x")


def test_columns_are_found_despite_case_and_space_unless_that_is_ambiguous():
    source = Source("f.csv", pa.table({"Accent ": ["a"], "age": ["b"], "AGE": ["c"]}))
    assert (source.find("accent"), source.find("AGE"), source.find("Age")) == ("Accent ", "AGE", None)
    with pytest.raises(InputError, match="more than one column"):
        source.text("Age")
    with pytest.raises(InputError, match="Did you mean 'Accent '"):
        source.text("acent")


@pytest.mark.parametrize(
    "cells", [["1.1", "1.10", "2.0"], ["+44", "+1"], [2**60, 2**60 + 1], ["1" * 19, "2"]]
)
def test_names_that_look_like_numbers_keep_their_spelling(cells):
    assert not column(*cells).is_numeric("x")
    assert column(*cells).categories("x").to_pylist() == list(map(str, cells))


def test_typed_columns_read_as_their_text_would():
    assert Source("f", pa.table({"x": pa.array([0.2, None], "float32")})).numbers("x").to_pylist() == [
        0.2,
        None,
    ]
    days = column(datetime(2024, 1, 1), datetime(2024, 1, 1, 9, 30))
    assert days.categories("x").to_pylist() == ["2024-01-01", "2024-01-01 09:30:00"]


@pytest.mark.parametrize(("word", "is_binned"), [("Unknown", True), ("declined", False)])
def test_words_among_many_numbers_are_gaps_or_are_pointed_out(tmp_path, word, is_binned):
    rows = "".join(f"{n},1,{20 + n if n % 8 else word}\n" for n in range(40))
    study = "utterances: {path: t.csv, id: id}\nmodels: {a: {correct: ok}}\nattributes: [age]"
    raw = ingested(tmp_path, study, {"t.csv": f"id,ok,age\n{rows}"})
    assert raw.column("select n_bins is not null from raw.attributes") == [is_binned]
    assert (f"because of '{word}'" in raw.notes) != is_binned
