"""Studies taken as far as the raw tables in memory, which takes milliseconds, or through the command."""

import csv
import io
import json

import duckdb
import pytest
from click.testing import CliRunner

from misheard.cli.main import main
from misheard_ingest.corpus.assembly import read_corpus
from misheard_ingest.errors import InputError
from misheard_ingest.raw.tables import create_estimator_tables
from misheard_ingest.raw.writing import write_raw_tables
from misheard_ingest.runtime.cache import Cache, default_folder
from misheard_ingest.study.loading import load_study
from misheard_ingest.workers import Workers


class Raw:
    def __init__(self, study):
        self.connection = duckdb.connect(config={"threads": 1})
        create_estimator_tables(self.connection)
        with Cache(default_folder()) as cache, Workers() as workers:
            write_raw_tables(self.connection, study, read_corpus(study, cache, workers), cache, workers)

    def rows(self, sql):
        return self.connection.execute(sql).fetchall()

    def column(self, sql):
        return [value for (value,) in self.rows(sql)]

    @property
    def notes(self):
        return "\n".join(self.column("select note from raw.notes order by note_id"))

    @property
    def word_errors(self):
        """Each model's errors and reference words."""
        totals = "sum(substitutions + deletions + insertions), sum(reference_words)"
        return dict(
            self.rows(f"select model, ({totals}) from raw.transcripts natural join raw.models group by 1")
        )


def saved(folder, study, files):
    """Write a study's text and its files, given as text or bytes by name."""
    for name, content in {"study.yml": study, **files}.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder / "study.yml"


def ingested(folder, study, files):
    return Raw(load_study(saved(folder, study, files)))


def refusal(folder, study, files):
    """The message, with the folder taken out of its paths."""
    with pytest.raises(InputError) as caught:
        ingested(folder, study, files)
    return str(caught.value).replace(f"{folder}/", "")


def command(*arguments, **options):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False, **options)


def run(study, *options, db=None):
    """The warehouse that `misheard run` builds."""
    db = db or study.with_suffix(".duckdb")
    result = command("run", study, "--db", db, *options)
    assert result.exit_code == 0, result.output
    return db


def as_csv(*rows):
    csv.writer(stream := io.StringIO()).writerows(rows)
    return stream.getvalue()


def as_jsonl(records):
    return "".join(json.dumps(record) + "\n" for record in records)
