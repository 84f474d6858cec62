"""Reads a study into the `raw` and `estimator` tables, which are all that dbt starts from."""

from pathlib import Path

from duckdb import DuckDBPyConnection

from misheard_analysis.estimator.jobs.estimating import EstimatorUpdate, write_estimates, write_update
from misheard_analysis.estimator.jobs.job import open_job
from misheard_analysis.estimator.storage import DEFAULT
from misheard_ingest.notes import Note
from misheard_ingest.raw.tables import create_estimator_tables
from misheard_ingest.raw.writing import needs_estimates, write_raw_tables
from misheard_ingest.runtime.progress import progress
from misheard_ingest.study.settings import Study


def ingest_study(
    connection: DuckDBPyConnection,
    study: Study,
    db: Path,
    *,
    scheduler: str | None = None,
    update: EstimatorUpdate | None = None,
) -> list[Note]:
    """Returns the caveats on `update`. `db` is not opened: by default, the estimator lies beside it."""
    with progress("Reading the study's files"), open_job(study, db, scheduler) as job:
        create_estimator_tables(connection)
        caveats = write_update(connection, job, update) if update else []
        if needs_estimates(study, job.corpus):
            job.corpus.notes.extend(write_estimates(connection, job, DEFAULT))
        write_raw_tables(connection, study, job.corpus, job.cache, job.workers)
    return caveats
