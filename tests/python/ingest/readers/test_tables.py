"""Plain tables: CSV, TSV, JSON, Parquet and workbooks, as people really save them."""

import csv
import gzip
import io
import json

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import xlsxwriter
from hypothesis import given
from hypothesis import strategies as st

from misheard_ingest.errors import InputError
from misheard_ingest.readers import read_source

CLEAN = "id,said,snr\nu1,null,1.5\nu2,turn it up,20\nu3,,3.25\n"


@pytest.fixture
def read(tmp_path):
    def read(content, name="t.csv", **options):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return read_source(tmp_path / name, **options)

    return read


def assert_clean(source):
    assert source.categories("id").to_pylist() == ["u1", "u2", "u3"]
    assert source.categories("said").to_pylist() == ["null", "turn it up", None]
    assert source.numbers("snr").to_pylist() == [1.5, 20, 3.25]


@pytest.mark.parametrize("wanted", [(), ("id", "said", "snr")])
@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.rstrip(),
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace(",", ";").replace(".", ","),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", "|"),
        CLEAN.replace(",", ", "),
        CLEAN.replace("\n", ",,\n"),
        CLEAN.replace("\n", "\n\n,,\n  \n"),
        CLEAN.replace("id,said,snr", " ID ,Said,SNR"),
        "sep=;\n" + CLEAN.replace(",", ";"),
        "Results, March\n\n" + CLEAN,
        'Results,,\n"made by ""me""",,\n,,\n' + CLEAN,
        CLEAN + "Total,,24.75\n",
        CLEAN.replace("u3", "id,said,snr\nu3"),
    ],
)
def test_a_csv_as_people_save_it_gives_the_clean_result(read, content, wanted):
    assert_clean(read(content, wanted=wanted))


def test_places_are_true_lines_and_skipped_rows_are_counted(read):
    source = read('Title\n\nid,text\n\nu1,"two\nlines"\nu2,x\n')
    assert [source.place(row).rpartition(", ")[2] for row in (0, 1)] == ["line 5", "line 7"]
    assert source.notes == ("Skipped 1 row above the header.",)
    assert read("Title\n\nid,text\n\nu1,a\n,\nu2,x\n").place(1).endswith("t.csv, line 7")


def test_unwanted_columns_go_unread_but_are_still_suggested(read):
    source = read("id,accent,mood\nu1,a,b\n,,c\n", wanted=["id", "acent"])
    assert len(source.table) == 2  # blank only in the wanted columns
    with pytest.raises(InputError, match="Did you mean 'accent'"):
        read("id,accent\nu1,a\n", wanted=["id", "acent"]).text("acent")


@pytest.mark.parametrize(
    "texts",
    [['"Never closed', "plain", 'closed here"'], ['"Yes," he said', '"No."'], ['"Quoted."', "plain"]],
)
def test_quotes_in_a_tsv_are_literal(read, texts):
    rows = "".join(f"u{row}\t{text}\tf\n\n" for row, text in enumerate(texts))
    for content in (rows, rows.replace("\n\n", "\n"), rows.replace("\n\n", "\n \n")):
        assert read("id\ttext\tsex\n" + content, "t.tsv").text("text").to_pylist() == texts


@given(
    st.lists(st.text('ab ",;\t\n', max_size=8).map(lambda text: f"a{text}b"), min_size=1, max_size=5),
    st.sampled_from(",;\t"),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
)
def test_what_a_csv_writer_wrote_is_read_back(tmp_path_factory, texts, separator, quoting):
    stream = io.StringIO()
    rows = [["id", "text", "n"], *([f"u{row}", text, row] for row, text in enumerate(texts))]
    csv.writer(stream, delimiter=separator, quoting=quoting).writerows(rows)
    path = tmp_path_factory.mktemp("csv") / "t.csv"
    path.write_bytes(stream.getvalue().encode())
    assert read_source(path).text("text").to_pylist() == texts


def test_a_transcript_of_hours_fits_in_one_cell(read):
    text = "word, " * 200_000
    assert read(f'id,text\nu1,"{text}"\nu2,"a\nb"\n').text("text")[0].as_py() == text


def test_tabs_trimmed_from_line_ends_are_empty_cells(read):
    source = read("id\ttext\nu1\thello\nu2\n", "t.tsv")
    assert source.text("text").to_pylist() == ["hello", None]
    assert "1 short row" in source.notes[0]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("t.csv", "id,text\nu1,a\nu2,hello, world\nu3,b\n", "line 3: 3 cells where the header has 2"),
        ("t.csv", "id,text,n\nu1,a,1\nu2,cut sho", "line 3: 2 cells"),
        ("t.csv", 'id,text\nu1,"open\nu2,b\nu3,c\n', "line 2: a cell opens a quote"),
        ("t.csv", 'id,text\nu1,"open\nu2,b\nu3,shut"\n', "line 2: a cell opens a quote"),
        ("t.csv", "id,text\nu1,café\n".encode("cp1252"), "not UTF-8"),
        ("t.csv", "id,text\nu1,a\n".encode("utf-16"), "not UTF-8"),
        ("t.tsv", "```\nid\ttext\nu1\ta\nu2\tb\n```\n", "line 5: 1 cell"),
        ("t.csv", "\n\n", "is empty"),
        ("t.csv", "id,text\n", "no rows"),
        ("t.csv.gz", gzip.compress(CLEAN.encode())[:-9], "cannot be read"),
        ("t.jsonl", '{"id": 1}\n\n{"id": \n', "line 3: not valid JSON"),
        ("t.jsonl", '{"id": 1}\n[2]\n', "line 2: each line must be one JSON object"),
        ("t.parquet", "id,text\n", "not a whole Parquet file"),
        ("t.xlsx", "id,text\n", "cannot be read as a workbook"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "bytes",
)
def test_a_broken_file_gets_a_message_that_names_the_cause(read, name, content, message):
    with pytest.raises(InputError, match=message):
        read(content, name)


RECORDS = [
    {"id": "u1", "said": "null", "snr": 1.5},
    {"id": "u2", "said": "turn it up", "snr": 20},
    {"id": "u3", "snr": 3.25},
]


@pytest.mark.parametrize(
    "content",
    [
        "\n".join(map(json.dumps, RECORDS)),
        json.dumps(RECORDS),
        json.dumps({"version": 1, "data": RECORDS}, indent=2),
        json.dumps({record["id"]: record for record in RECORDS}),
    ],
)
def test_json_in_its_usual_shapes(read, content):
    assert_clean(read(content, "t.json"))
    assert_clean(read(gzip.compress(content.encode()), "t.json.gz"))


def test_json_values_keep_their_spelling_whatever_their_types(read):
    records = [
        {"id": 7, "day": "2020-01-01", "top": ["a", "b"], "meta": {"accent": "us"}, "big": 2**70},
        {"id": "007", "day": "2020-01-02", "top": ["c"], "meta": None, "big": 1},
    ]
    for rows in (records, [records[0], records[1] | {"id": 8, "big": 2}]):
        source = read("\n\n".join(map(json.dumps, rows)), "t.jsonl")
        assert source.text("id").to_pylist() == [str(row["id"]) for row in rows]
        assert source.text("day").to_pylist() == ["2020-01-01", "2020-01-02"]
        assert source.text("big")[0].as_py() == str(2**70)
        assert source.text("meta.accent").to_pylist() == ["us", None]
        assert source.column("top").to_pylist() == [["a", "b"], ["c"]]
        assert source.place(1).endswith("line 3")


def test_a_key_left_out_is_absent_but_an_empty_or_null_value_is_not(read):
    source = read('{"id": 1, "a": "", "b": null}\n{"id": 2, "b": "x"}\n', "t.jsonl")
    assert source.is_absent("a").tolist() == [False, True]
    assert not source.is_absent("b").any()
    assert not read(CLEAN).is_absent("said").any()


def test_gzip(read):
    assert_clean(read(gzip.compress(CLEAN.encode()), "t.csv.gz"))
    stream = io.BytesIO()
    pq.write_table(pa.Table.from_pylist(RECORDS), stream)
    assert_clean(read(gzip.compress(stream.getvalue()), "t.parquet.gz"))


def test_a_workbook_with_a_cover_sheet_a_title_and_merged_cells(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "t.xlsx") as book:
        book.add_worksheet("About").write(0, 0, "Results")
        sheet = book.add_worksheet("Data")
        sheet.write(0, 1, "March")
        rows = [["id", "said", "snr", "speaker"], ["u1", "null", 1.5], [], ["u2", "turn it up", 20]]
        for number, row in enumerate([*rows, ["u3", None, 3.25]], 2):
            sheet.write_row(number, 1, row)
        sheet.write(3, 4, 7)
        sheet.merge_range(5, 4, 6, 4, 8)
    source = read_source(tmp_path / "t.xlsx")
    assert_clean(source)
    assert source.text("speaker").to_pylist() == ["7", "8", "8"]
    assert source.place(1).endswith("row 6")
    assert "'About'" in source.notes[1]


def test_a_glob_stacks_files_and_remembers_where_each_row_and_clip_is(tmp_path):
    root = tmp_path / "set [1]"
    for part, content in {"a": "id,audio\n1,x.wav\n", "b": "Title\nAudio;ID\ny.wav;2\n"}.items():
        (root / part).mkdir(parents=True)
        (root / part / "t.csv").write_text(content)
    source = read_source(root / "*" / "t.csv")
    assert source.text("id").to_pylist() == ["1", "2"]
    assert source.place(1).endswith("b/t.csv, line 3")
    assert source.audio("audio")["path"].to_pylist() == [str(root / "a/x.wav"), str(root / "b/y.wav")]


def test_a_shard_that_lacks_a_wanted_column_is_refused(tmp_path):
    (tmp_path / "1.csv").write_text("id,text\n1,a\n")
    (tmp_path / "2.csv").write_text("id,words\n2,b\n")
    with pytest.raises(InputError, match=r"'text' is missing from .*2\.csv"):
        read_source(tmp_path / "*.csv", wanted=["id", "text"])
    with pytest.raises(InputError, match="No file matches"):
        read_source(tmp_path / "*.tsv")
    with pytest.raises(InputError, match=r"does not exist\. Did you mean '1\.csv'"):
        read_source(tmp_path / "1.cvs")


@pytest.mark.parametrize("encoding", ["utf-16", "cp1252", "UTF8"])
def test_a_stated_encoding_and_delimiter(read, encoding):
    source = read("id~text\nu1~café, s'il; vous\n".encode(encoding), encoding=encoding, delimiter="~")
    assert source.text("text").to_pylist() == ["café, s'il; vous"]
    source = read('{"id": "é"}\n\n{"id": "b"}\n'.encode(encoding), "t.jsonl", encoding=encoding)
    assert source.text("id").to_pylist() == ["é", "b"]
    assert source.place(1).endswith("line 3")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"encoding": "ansi 2"}, "not an encoding"),
        ({"delimiter": "||"}, "one character"),
        ({"table": "a"}, "Remove its `table`"),
    ],
)
def test_an_option_that_cannot_apply_is_refused(read, options, message):
    with pytest.raises(InputError, match=message):
        read(CLEAN, **options)


def test_table_names_a_workbooks_sheet(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "t.xlsx") as book:
        for name in ("Old", "New"):
            book.add_worksheet(name).write_column(0, 0, ["id", name])
    assert read_source(tmp_path / "t.xlsx", table="new").text("id").to_pylist() == ["New"]
    with pytest.raises(InputError, match="Name it with `table`"):
        read_source(tmp_path / "t.xlsx")


def test_a_lone_column_beside_pandas_unnamed_index_keeps_its_header(read):
    assert read(",pred\n0,go on\n1,stop\n").text("pred").to_pylist() == ["go on", "stop"]


def test_a_first_row_of_data_is_not_lost_as_the_header(read):
    with pytest.raises(InputError, match="not with a header"):
        read("clip_9.wav,go on\nclip_10.wav,stop\n")
