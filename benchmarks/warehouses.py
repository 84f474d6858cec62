"""The warehouses that `commands`, `queries` and `report` read. Each is built once, into a folder."""

import argparse
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from benchmarks import generated
from benchmarks.measuring import misheard
from benchmarks.real_data import REAL_DATA
from misheard.queries.marts import Marts

_WORDS, _VOCABULARY, _READINGS = 10, 5000, 4


def outcomes(n_rows: int, n_models: int, min_support: float, folder: Path) -> Path:
    return generated.write_study(folder, generated.table(n_rows, 12, n_models, n_rows // 200), min_support)


def transcripts(n_rows: int, min_support: float, folder: Path) -> Path:
    """Three releases, of sentences that several speakers read. A wrong outcome becomes many wrong words."""
    table, random = generated.table(n_rows, 11, 3, n_rows // 200), np.random.default_rng(0)
    vocabulary = pa.array([f"w{number}" for number in range(_VOCABULARY)] + ["", "uh w0"])

    def sentences(words: np.ndarray) -> pa.Array:
        return pc.binary_join_element_wise(*map(vocabulary.take, words.T), " ").to_pandas()

    said = random.zipf(1.2, (n_rows // _READINGS, _WORDS)) % _VOCABULARY
    said = said[random.integers(len(said), size=n_rows)]
    table["reference"], table["a11"] = sentences(said), random.gamma(4, 1, n_rows).round(2)
    models = generated.models_of(table)
    for model in models:
        is_wrong = random.random(said.shape) < np.where(table[model].to_numpy()[:, None], 0.06, 0.5)
        # A third of the mistakes are the last two entries: a deletion, and a substitution with an insertion.
        mistakes = random.integers(_VOCABULARY * 3 // 2, size=said.shape)
        mistakes = np.where(mistakes < _VOCABULARY, mistakes, _VOCABULARY + mistakes % 2)
        table[model] = sentences(np.where(is_wrong, mistakes, said))
    return generated.write_study(
        folder,
        table,
        min_support,
        utterances={"path": "utterances.parquet", "id": "id", "speaker": "speaker", "reference": "reference"},
        models={model: {"hypothesis": model} for model in models},
        releases=models,
        watch=["a3=v2", "a0=v1, a1=high"],
        normalizer="none",
    )


GENERATED: dict[str, Callable[[Path], Path]] = {
    "million": partial(outcomes, 1_000_000, 4, 0.01),
    "twenty-models": partial(outcomes, 50_000, 20, 0.03),
    "100k-transcripts": partial(transcripts, 100_000, 0.004),
    "million-transcripts": partial(transcripts, 1_000_000, 0.01),
}


def write_pool(folder: Path) -> None:
    """The study's table again, as if from other speakers."""
    table = pd.read_parquet(folder / "utterances.parquet")
    table[["id", "speaker"]] += len(table)
    table.to_parquet(folder / "pool.parquet")


def subjects(db: Path) -> dict[str, str]:
    """What to ask about: two models, a metric, two mined groups, and one that is too small to be mined."""
    with Marts(db) as marts:
        mined = marts.rows("from subgroups where n_items = 2 order by n_utterances desc, subgroup limit 10")
        rarest = marts.rows("""
            select attribute || '=' || arg_min(attribute_value, (n_utterances, attribute_value)) as item
            from items where is_frequent group by attribute order by min(n_utterances), attribute limit 3
        """)
        return {
            "old": marts.models[0],
            "new": marts.models[1],
            "metric": marts.metric().name,
            "group": mined[-1]["subgroup"],
            "other": mined[0]["subgroup"],
            "unmined": ", ".join(row["item"] for row in rarest),
        }


@contextmanager
def chosen_warehouses(description: str | None, *defaults: str) -> Iterator[list[Path]]:
    """Those that the command line names."""
    parser = argparse.ArgumentParser(description=description)
    names = f"{', '.join(GENERATED)}, or a folder of the real data"
    parser.add_argument("studies", nargs="*", default=defaults, metavar="STUDY", help=names)
    parser.add_argument(
        "--keep", type=Path, metavar="FOLDER", help="keep the warehouses here, and use them again"
    )
    options = parser.parse_args()
    with TemporaryDirectory() as scratch:
        yield [db for name in options.studies if (db := warehouse(name, options.keep or Path(scratch)))]


def warehouse(name: str, folder: Path) -> Path | None:
    """None where the real data is absent."""
    db, study = folder.resolve() / f"{name}.duckdb", REAL_DATA / name / "study.yml"
    if not db.exists():
        if name in GENERATED:
            study = GENERATED[name](db.with_suffix(""))
            write_pool(study.parent)
        elif not study.exists():
            print(f"{name} is left out: there is no {study}.")
            return None
        db.parent.mkdir(parents=True, exist_ok=True)
        misheard("run", study, "--db", db)
    return db
