"""`misheard.run`: a study in, a warehouse out."""

import shutil
import weakref
from pathlib import Path
from tempfile import mkdtemp
from typing import Any

from misheard.api.studies import StudyLike, as_study
from misheard.api.warehouse import PathLike, Warehouse
from misheard.build.pipeline import build
from misheard.project import DEFAULT_DB


def run(
    study: StudyLike, /, db: PathLike | None = None, *, scheduler: str | None = None, **settings: Any
) -> Warehouse:
    """Build a warehouse, as `misheard run` does.

    `study` is a study file, a dict with a study file's keys, or a DataFrame of utterances. `settings` add
    or replace keys: the study's (`models`, `attributes`, `min_support`) or its utterances' (`id`,
    `speaker`, `reference`). Where a study file has `path`, `data` can hold a DataFrame.

    `db` is the file to write. Without it, the warehouse is temporary, and is deleted with the object that is
    returned. `scheduler` is the address of a Dask cluster to share the work on audio and transcripts.

        run("study.yml", "fsc.duckdb", min_support=0.01)
        run(df, speaker="speaker", models={"base": {"correct": "is_right"}}, attributes=["gender", "age"])
    """
    checked = as_study(study, settings)
    if db is not None:
        build(checked, Path(db).expanduser(), scheduler=scheduler)
        return Warehouse(db)
    folder = Path(mkdtemp(prefix="misheard-"))
    try:
        build(checked, folder / DEFAULT_DB, scheduler=scheduler)
        warehouse = Warehouse(folder / DEFAULT_DB)
    except BaseException:
        shutil.rmtree(folder)
        raise
    weakref.finalize(warehouse, shutil.rmtree, folder, ignore_errors=True)
    return warehouse
