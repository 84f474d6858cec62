"""The whole job: ingest, dbt, publish."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from misheard.build.dbt_process import DbtProcess
from misheard_ingest.errors import InputError
from misheard_ingest.runtime.progress import progress

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

    from misheard_ingest.study.settings import Study

BeforeIngest = Callable[["DuckDBPyConnection"], None]


def build(
    study: "Study | Path",
    db: Path,
    *,
    scheduler: str | None = None,
    verbose: bool = False,
    before_ingest: BeforeIngest | None = None,
) -> None:
    """Build the warehouse `db`. On any failure, what was there stays."""
    # dbt starts first, and so this module imports the rest only once it has.
    with DbtProcess(verbose) as dbt, _ingested(study, db, scheduler, before_ingest) as side:
        dbt.build(side.parent)


def ingest(study: "Study | Path", db: Path, *, scheduler: str | None = None) -> None:
    """Write the raw tables alone, for a `dbt build` to follow."""
    with _ingested(study, db, scheduler, None):
        pass


@contextmanager
def _ingested(
    study: "Study | Path", db: Path, scheduler: str | None, before_ingest: BeforeIngest | None
) -> Iterator[Path]:
    import duckdb
    import pyarrow as pa

    from misheard.build.publish import side_copy
    from misheard_ingest.study.loading import load_study

    study = load_study(study) if isinstance(study, Path) else study
    try:
        with side_copy(db) as side:
            _write_side_copy(study, db, side, scheduler, before_ingest)
            pa.default_memory_pool().release_unused()  # dbt needs the room now
            yield side
    except (OSError, duckdb.IOException, duckdb.FatalException, duckdb.TransactionException) as error:
        reason = error.strerror if isinstance(error, OSError) else str(error).splitlines()[0]
        raise InputError(f"{db} could not be written, and was left as it was: {reason}.") from None


def _write_side_copy(
    study: "Study", db: Path, side: Path, scheduler: str | None, before_ingest: BeforeIngest | None
) -> None:
    from misheard.queries.connection import connect
    from misheard_ingest.corpus.assembly import read_corpus
    from misheard_ingest.raw.tables import create_estimator_tables
    from misheard_ingest.raw.writing import needs_estimates, write_raw_tables
    from misheard_ingest.runtime.cache import Cache, default_folder
    from misheard_ingest.workers import Workers

    with (
        Cache(default_folder()) as cache,
        Workers(scheduler) as workers,
        connect(side, read_only=False) as connection,
        progress("Reading the study's files"),
    ):
        corpus = read_corpus(study, cache, workers)
        create_estimator_tables(connection)
        if before_ingest:
            before_ingest(connection)
        if needs_estimates(study, corpus):
            from misheard.estimation import write_estimates

            write_estimates(connection, study, corpus, db, cache, workers)
        write_raw_tables(connection, study, corpus, cache, workers)
        connection.execute("checkpoint")
