import os

import pytest
from filelock import FileLock
from hypothesis import settings

from benchmarks.real_data import REAL_DATA
from factories import write_study
from misheard.build.pipeline import build
from misheard.project import DEMO_STUDY

if "PYTEST_XDIST_WORKER" in os.environ:  # or torch's threads spin while they wait for a core
    os.environ.setdefault("OMP_NUM_THREADS", "1")

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=50)
settings.load_profile("seeded")


def require(available, reason):
    """Skip where something is absent, except in CI, where nothing may skip."""
    if not available:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


@pytest.fixture(scope="session")
def real_data():
    require(REAL_DATA.is_dir(), "the real data is absent: set MISHEARD_DATA to its folder")
    return REAL_DATA


@pytest.fixture(scope="session")
def shared_folder(tmp_path_factory):
    """One folder for all of pytest-xdist's workers."""
    own = tmp_path_factory.getbasetemp()
    return own.parent if "PYTEST_XDIST_WORKER" in os.environ else own


@pytest.fixture(scope="session", autouse=True)
def own_cache(shared_folder):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("MISHEARD_CACHE", str(shared_folder / "cache"))
        yield


@pytest.fixture(scope="session")
def shared_db(shared_folder, own_cache):
    """Builds a warehouse once for the whole run. `study` is called with a folder. Tests must only read it."""

    def build_once(name, study):
        db = shared_folder / f"{name}_study.duckdb"
        with FileLock(db.with_suffix(".building")):
            if not db.exists():
                build(study(shared_folder / name), db)
        return db

    return build_once


@pytest.fixture(scope="session")
def fsc_db(shared_db, real_data):
    return shared_db("fsc", lambda folder: real_data / "fsc" / "study.yml")


@pytest.fixture(scope="session")
def artie_db(shared_db, real_data):
    return shared_db("artie", lambda folder: real_data / "artie" / "study.yml")


@pytest.fixture(scope="session")
def demo_db(shared_db):
    return shared_db("demo", lambda folder: DEMO_STUDY)


@pytest.fixture(scope="session")
def small_db(shared_db):
    """The warehouse of `factories.classified()`."""
    return shared_db("small", write_study)
