"""Notices when a run is about to replace the warehouse of a different study."""

import sys
from pathlib import Path
from typing import NamedTuple

from duckdb import DuckDBPyConnection

_CONTENT = "hash(utterance_id, reference, labels)"
_STUDY = "select study_file, (select count(*) from raw.utterances) from raw.study"


class EarlierStudy(NamedTuple):
    file: str
    n_utterances: int
    sample: list[int]


def earlier_study(connection: DuckDBPyConnection) -> EarlierStudy:
    [(file, n_utterances)] = connection.execute(_STUDY).fetchall()
    [(sample,)] = connection.execute(f"select min({_CONTENT}, 100) from raw.utterances").fetchall()
    return EarlierStudy(file, n_utterances, sample or [])


def say_if_different(earlier: EarlierStudy, connection: DuckDBPyConnection, db: Path) -> None:
    """By its file, and by its utterances, as many studies are called study.yml."""
    [(file, _)] = connection.execute(_STUDY).fetchall()
    shared = f"from raw.utterances where {_CONTENT} in (select unnest(?::ubigint[])) limit 1"
    if not (_is_same_file(earlier.file, file) and connection.execute(shared, [earlier.sample]).fetchall()):
        print(
            f"Replacing a different study in {db}: {earlier.file}, of {earlier.n_utterances:,} utterances. "
            "To keep both, give each its own --db.",
            file=sys.stderr,
        )


def _is_same_file(earlier: str, now: str) -> bool:
    """The earlier path may have been typed in another folder."""
    first, second = Path(earlier), Path(now)
    return first.samefile(second) if first.exists() and second.exists() else first.name == second.name
