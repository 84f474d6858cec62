"""The whole job: ingest, dbt, publish."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from misheard.build.dbt_process import DbtProcess
from misheard_ingest.runtime.start_up import spare_arrow_pandas

if TYPE_CHECKING:
    from misheard_analysis.estimator.jobs.estimating import EstimatorUpdate
    from misheard_ingest.notes import Note
    from misheard_ingest.study.settings import Study


def build(
    study: Study | Path,
    db: Path,
    *,
    scheduler: str | None = None,
    verbose: bool = False,
    update: EstimatorUpdate | None = None,
    is_own_process: bool = False,
) -> list[Note]:
    """Build the warehouse `db`, and return the caveats on `update`. On any failure, what was there stays."""
    # dbt starts first, and so this module imports the rest only once it has.
    with DbtProcess(verbose) as dbt:
        if is_own_process:
            spare_arrow_pandas()
        with _ingested(study, db, scheduler, update) as (side, caveats):
            dbt.build(side.parent)
    return caveats


def ingest(study: Study | Path, db: Path, *, scheduler: str | None = None) -> None:
    """Write the raw tables alone, for a `dbt build` to follow."""
    with _ingested(study, db, scheduler, None):
        pass


@contextmanager
def _ingested(
    study: Study | Path, db: Path, scheduler: str | None, update: EstimatorUpdate | None
) -> Iterator[tuple[Path, list[Note]]]:
    import pyarrow as pa

    from misheard.build.ownership import mark_raw_tables
    from misheard.build.publish import connect_to_side, side_copy, writing_errors
    from misheard.build.replacement import say_if_different
    from misheard.build.upgrade import forget_outdated_copies, upgrade_estimator_tables
    from misheard_analysis.ingestion import ingest_study
    from misheard_ingest.study.loading import load_study

    study = load_study(study) if isinstance(study, Path) else study
    with writing_errors(db), side_copy(db) as (side, earlier):
        with connect_to_side(side) as connection:
            if earlier:
                upgrade_estimator_tables(connection)
            caveats = ingest_study(connection, study, db, scheduler=scheduler, update=update)
            mark_raw_tables(connection)
            if earlier:
                say_if_different(earlier, connection, db)
            connection.execute("checkpoint")
        pa.default_memory_pool().release_unused()  # dbt needs the room now
        yield side, caveats
    forget_outdated_copies()
