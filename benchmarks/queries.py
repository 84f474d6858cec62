"""Times a filtered query on every mart and stored macro, with 100,000 subgroups and four models.

    python -m benchmarks.queries [--db FILE] [--utterances N]

With --db, the warehouse is kept there, and is built only if the file is absent.
"""

import argparse
import sys
import time
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import duckdb
import numpy as np
import yaml

from benchmarks import generated
from misheard.build.pipeline import build

TARGET_MS = 200
N_ATTRIBUTES = 12
MIN_SUPPORT = 0.004
WORDS_AN_UTTERANCE = 10
REPEATS = 3

# A mart is filtered by those of these columns that it has.
SELECTORS = {
    "model": "model0",
    "model_from": "model0",
    "model_to": "model1",
    "metric": "wer",
}
# Then by the first of these, for one query, and by none of them, for a ranking.
KEYS = ("subgroup_id", "utterance_id", "speaker", "attribute")
MEASURES = ("divergence", "gain", "shapley", "metric_value", "wer", "n_utterances")


def write_study(folder: Path, n_utterances: int) -> Path:
    """An ASR study, so that the transcript marts have rows: a wrong outcome becomes many wrong words."""
    table = generated.table(n_utterances, N_ATTRIBUTES, n_speakers=500)
    random = np.random.default_rng(0)
    vocabulary = np.array([f"w{number}" for number in range(5000)], dtype=object)
    words = vocabulary[random.zipf(1.2, (n_utterances, WORDS_AN_UTTERANCE)) % len(vocabulary)]
    table["reference"] = [" ".join(row) for row in words]
    for model in generated.models_of(table):
        error_rates = np.where(table[model].to_numpy()[:, None], 0.06, 0.5)
        mistakes = random.choice(vocabulary, words.shape) + random.choice(
            ["", " uh"], words.shape, p=[0.9, 0.1]
        )
        mistakes[random.random(words.shape) < 0.2] = ""
        heard = np.where(random.random(words.shape) < error_rates, mistakes, words)
        table[model] = [" ".join(row) for row in heard]
    path = generated.write_study(folder, table, MIN_SUPPORT)
    study = yaml.safe_load(path.read_text(encoding="utf-8"))
    study["utterances"]["reference"] = "reference"
    study["models"] = {model: {"hypothesis": model} for model in study["models"]}
    path.write_text(yaml.safe_dump(study | {"normalizer": "none"}, sort_keys=False), encoding="utf-8")
    return path


def queries(connection: duckdb.DuckDBPyConnection) -> dict[str, str]:
    [(subgroup,)] = connection.sql(
        "select min(subgroup_id) from subgroups where n_items = 4 and support > 0.01"
    ).fetchall()
    keys = dict(zip(KEYS, (subgroup, "77", "7", "a3"), strict=True))
    found = {}
    for mart, columns in connection.sql("""
        select table_name, list(column_name) from duckdb_columns()
        where schema_name = 'main' and not internal group by all order by all
    """).fetchall():
        filters = [f"{name} = '{value}'" for name, value in SELECTORS.items() if name in columns]
        key = [f"{name} = '{keys[name]}'" for name in KEYS if name in columns][:1]
        found[f"{mart}: look-up"] = f"from {mart} where {' and '.join([*filters, *key, 'true'])}"
        if filters and (measure := next((name for name in MEASURES if name in columns), None)):
            found[f"{mart}: top 20"] = (
                f"from {mart} where {' and '.join(filters)} order by {measure} desc limit 20"
            )
    for call in (
        "worst_subgroups('model0')",
        f"explain_subgroup('model0', '{subgroup}')",
        f"subgroup_utterances('{subgroup}')",
        f"subgroup_confusions('model0', '{subgroup}')",
        "release_check('model0', 'model1')",
    ):
        found[f"{call.partition('(')[0]}()"] = f"from {call}"
    return found


def measure(connection: duckdb.DuckDBPyConnection, query: str) -> tuple[int, float, float]:
    """Rows, and the median milliseconds on the clock and of CPU over all threads."""
    walls, cpus = [], []
    for _ in range(REPEATS):
        wall, cpu = time.perf_counter(), time.process_time()
        rows = connection.execute(query).fetchall()
        walls.append(time.perf_counter() - wall)
        cpus.append(time.process_time() - cpu)
    return len(rows), 1000 * median(walls), 1000 * median(cpus)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--db", type=Path)
    parser.add_argument("--utterances", type=int, default=100_000)
    arguments = parser.parse_args()
    with TemporaryDirectory() as folder:
        db = arguments.db or Path(folder, "queries.duckdb")
        if not db.exists():
            build(write_study(Path(folder), arguments.utterances), db)
        with duckdb.connect(db, read_only=True) as connection:
            [(n_utterances, n_subgroups)] = connection.sql(
                "select n_utterances, n_subgroups from study_info"
            ).fetchall()
            print(f"{n_subgroups:,} subgroups, {n_utterances:,} generated utterances, four models\n")
            print(f"{'query':36} {'rows':>6} {'ms':>6} {'CPU ms':>7}")
            missed = []
            for name, query in queries(connection).items():
                n_rows, wall, cpu = measure(connection, query)
                print(f"{name:36} {n_rows:6,} {wall:6.0f} {cpu:7.0f}")
                if cpu >= TARGET_MS:
                    missed.append(name)
    if missed:
        sys.exit(f"\nOver {TARGET_MS} ms of CPU: {', '.join(missed)}")
    print(f"\nEvery query took under {TARGET_MS} ms of CPU.")


if __name__ == "__main__":
    main()
