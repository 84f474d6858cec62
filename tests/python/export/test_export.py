import csv
import io
import json
import shutil
import zipfile

import duckdb
import pandas as pd
import pytest
from click.testing import CliRunner
from python_calamine import CalamineWorkbook

from factories import query
from misheard.cli.commands.export import export as export_command
from misheard.export import workbook
from misheard.export import writing as export
from misheard.export.provenance import MANIFEST
from misheard.export.writing import export_marts
from misheard.project import PROJECT
from misheard_ingest.errors import InputError

FORMULAS = [
    "=1+1",
    "+1+1",
    "-1+1",
    "@SUM(1)",
    "\t=1+1",
    "  =1+1",
    "\n=1+1",
    "＝1+1",
    "a;=1+1",
    'a;"=1+1',
    "a\n=1+1",
]
HARMLESS = [
    "plain",
    "-5",
    "007",
    "1e5",
    "{=1+1}",
    "a=b",
    "http://localhost/",
    "<r>&</r>",
    'é, "日本"',
    "TRUE",
]


def with_speakers(small_db, folder, speakers):
    """A copy in which the first utterances have these speakers."""
    db = shutil.copy(small_db, folder / "copy.duckdb")
    with duckdb.connect(db) as connection:
        connection.executemany(
            "update raw.utterances set speaker = ? where utterance_id = ?",
            [(speaker, f"u{number}") for number, speaker in enumerate(speakers)],
        )
    return db


def ordered(table):
    return table.sort_values(list(table.columns), ignore_index=True)


def names_in(folder):
    return {path.name for path in folder.iterdir()} - {MANIFEST}


def cells(path):
    return CalamineWorkbook.from_path(path).get_sheet_by_index(0, load_merged_cells=False).to_python()


def test_parquet_holds_every_mart_exactly(small_db, tmp_path):
    files = export_marts(small_db, tmp_path / "new" / "it's")
    models = (PROJECT / "models" / "marts").rglob("*.sql")
    marts = {path.stem for path in models if "parameters=" not in path.read_text(encoding="utf-8")}
    assert names_in(tmp_path / "new" / "it's") == {f"{m}.parquet" for m in marts}
    with duckdb.connect(small_db, read_only=True) as connection:
        for file in files:
            both = f"""
                (from {file.mart} except all from read_parquet($1))
                union all (from read_parquet($1) except all from {file.mart})
            """
            assert connection.execute(both, [str(file.path)]).fetchall() == [], file.mart
            assert connection.execute(f"select count(*) from {file.mart}").fetchall() == [(file.n_rows,)]


@pytest.mark.parametrize("format", ["csv", "xlsx"])
def test_numbers_stay_numbers(small_db, tmp_path, format):
    [file] = export_marts(small_db, tmp_path, format, ["subgroup_performance"])
    if format == "csv":
        read = pd.read_csv(file.path)
    else:
        header, *rows = cells(file.path)
        read = pd.DataFrame(rows, columns=header)
    assert (read.divergence < 0).any()
    expected = query(small_db, "from subgroup_performance")
    pd.testing.assert_frame_equal(ordered(read), ordered(expected), check_dtype=False, rtol=1e-12)


def test_every_mart_fits_a_workbook_with_its_types(small_db, tmp_path):
    files = export_marts(small_db, tmp_path, "xlsx")
    assert all(len(cells(file.path)) == file.n_rows + 1 for file in files)
    info = dict(zip(*cells(tmp_path / "study_info.xlsx"), strict=True))
    assert pd.Timestamp(info["ingested_at"]) == query(small_db, "from study_info").ingested_at[0]
    assert dict(zip(*cells(tmp_path / "metrics.xlsx"), strict=True))["higher_is_better"] is True


def test_text_in_a_workbook_is_unchanged_and_never_a_formula(small_db, tmp_path):
    texts = [*FORMULAS, *HARMLESS, "<r></r></is></c><c><f>1+1</f></c><c><is><r></r>"]
    [file] = export_marts(with_speakers(small_db, tmp_path, texts), tmp_path / "out", "xlsx", ["utterances"])
    speakers = {row[0]: row[1] for row in cells(file.path)}
    assert [speakers[f"u{number}"] for number in range(len(texts))] == texts
    sheet = zipfile.ZipFile(file.path).read("xl/worksheets/sheet1.xml")
    assert b"<f>" not in sheet and b"<f " not in sheet and b"<hyperlink" not in sheet


def test_text_in_csv_is_never_a_formula_whatever_the_separator(small_db, tmp_path):
    texts = FORMULAS + HARMLESS
    [file] = export_marts(with_speakers(small_db, tmp_path, texts), tmp_path / "out", "csv", ["utterances"])
    content = file.path.read_bytes().decode()
    speakers = {row[0]: row[1] for row in csv.reader(io.StringIO(content, newline=""))}
    written = [speakers[f"u{number}"] for number in range(len(texts))]
    assert written[len(FORMULAS) :] == HARMLESS
    for text, cell in zip(FORMULAS, written, strict=False):
        assert "'" in cell and cell.replace("'", "") == text
    for separator in ",;\t":
        starts = {
            cell.lstrip(' "')[:2]
            for row in csv.reader(io.StringIO(content, newline=""), delimiter=separator)
            for cell in row
        }
        assert {start for start in starts if start.startswith(tuple("=+-@＝"))} <= {"-5"}


def test_a_mart_past_the_row_limit_is_written_whole_as_csv(small_db, tmp_path, monkeypatch):
    arguments = [
        "--db",
        small_db,
        "--out",
        tmp_path,
        "--format",
        "xlsx",
        "--mart",
        "utterances",
        "--mart",
        "models",
    ]
    monkeypatch.setattr(workbook, "MAX_ROWS", 600)
    assert CliRunner().invoke(export_command, list(map(str, arguments))).exit_code == 0
    assert len(cells(tmp_path / "utterances.xlsx")) == 601

    monkeypatch.setattr(workbook, "MAX_ROWS", 599)
    printed = CliRunner().invoke(export_command, list(map(str, arguments))).output
    assert "utterances (600 rows) is in utterances.csv: an Excel sheet holds at most 599 rows." in printed
    assert names_in(tmp_path) == {"utterances.csv", "models.xlsx"}
    assert len(pd.read_csv(tmp_path / "utterances.csv")) == 600


def test_text_past_the_cell_limit_is_not_cut(small_db, tmp_path):
    db = with_speakers(small_db, tmp_path, ["x" * 32_768])
    [file] = export_marts(db, tmp_path / "out", "xlsx", ["utterances"])
    assert "32,767 characters" in file.note
    assert pd.read_csv(file.path).speaker.str.len().max() == 32_768


@pytest.mark.parametrize("format", ["parquet", "csv", "xlsx"])
def test_only_an_unchanged_export_is_replaced(small_db, tmp_path, format):
    own, table = tmp_path / f"utterances.{format}", query(small_db, "from utterances limit 3")
    options = {"sheet_name": "utterances"} if format == "xlsx" else {}
    # The user's file has the very same columns. The second time, it is their edit of an export.
    for _ in range(2):
        getattr(table, {"xlsx": "to_excel"}.get(format, f"to_{format}"))(own, index=False, **options)
        before = own.read_bytes()
        with pytest.raises(InputError, match=r"was left as it is.*--force"):
            export_marts(small_db, tmp_path, format, ["models", "utterances"])
        assert names_in(tmp_path) == {own.name} and own.read_bytes() == before

        export_marts(small_db, tmp_path, format, ["utterances"], force=True)
        assert export_marts(small_db, tmp_path, format, ["utterances"])[0].n_rows == 600


@pytest.mark.parametrize("source", ["out/utterances.csv", "out", "out/utter*.csv", "link.csv"])
def test_the_studys_input_is_kept_even_by_force_and_even_if_an_export_wrote_it(small_db, tmp_path, source):
    [file] = export_marts(small_db, tmp_path / "out", "csv", ["utterances"])
    (tmp_path / "link.csv").symlink_to(file.path)
    db = with_speakers(small_db, tmp_path, ["changed"])
    with duckdb.connect(db) as connection:
        settings = {"models": {"m": {"path": str(tmp_path / source)}}}
        connection.execute("update raw.study set settings = ?", [json.dumps(settings)])
    with pytest.raises(InputError, match="is an input of the study"):
        export_marts(db, tmp_path / "out", "csv", ["utterances"], force=True)
    assert "changed" not in file.path.read_text()
    export_marts(db, tmp_path / "out", "csv", ["models"])


@pytest.mark.parametrize("failure", [OSError(28, "No space left on device"), KeyboardInterrupt()])
def test_a_failure_leaves_what_was_there(small_db, tmp_path, monkeypatch, failure):
    [earlier] = export_marts(small_db, tmp_path, "csv", ["models"])
    written_at = earlier.path.stat().st_mtime_ns
    write = export._write

    def fail_on_second(connection, mart, path):
        n_rows = write(connection, mart, path)
        if mart == "items":
            raise failure
        return n_rows

    monkeypatch.setattr(export, "_write", fail_on_second)
    for out in (tmp_path, tmp_path / "new" / "folder"):
        with pytest.raises(InputError if isinstance(failure, OSError) else KeyboardInterrupt):
            export_marts(small_db, out, "csv", ["models", "items"])
    assert names_in(tmp_path) == {earlier.path.name}
    assert earlier.path.stat().st_mtime_ns == written_at


def test_bad_input_is_named(small_db, tmp_path):
    with pytest.raises(InputError, match=r"no mart 'finding'\. Did you mean 'findings'"):
        export_marts(small_db, tmp_path / "out", names=["finding"])
    with pytest.raises(InputError, match="Did you mean 'xlsx'"):
        export_marts(small_db, tmp_path / "out", "xls")
    (tmp_path / "file").touch()
    with pytest.raises(InputError, match="Nothing was exported"):
        export_marts(small_db, tmp_path / "file" / "out")
    assert [path.name for path in tmp_path.iterdir()] == ["file"]
