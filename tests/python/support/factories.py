"""Generated studies, and ways to build and read them."""

import subprocess

import duckdb
import numpy as np
import pandas as pd
import yaml

from benchmarks.measuring import MISHEARD
from misheard.build.pipeline import build


def classified(n=600, speakers=40, seed=0):
    """Two classifiers' 0/1 outcomes. `old` is weak on noisy calls, and `new` is not."""
    random = np.random.default_rng(seed)
    speaker = random.integers(speakers, size=n)
    table = pd.DataFrame(
        {
            "id": [f"u{number}" for number in range(n)],
            "speaker": [f"s{number}" for number in speaker],
            "gender": np.array(["female", "male"])[speaker % 2],
            "channel": random.choice(["call", "studio"], n),
            "noise": random.choice(["noisy", "quiet"], n),
            "duration": random.gamma(4, 1, n).round(2),
        }
    )
    is_weak = (table.channel == "call") & (table.noise == "noisy")
    table["old"] = (random.random(n) > np.where(is_weak, 0.5, 0.08)).astype(int)
    table["new"] = (random.random(n) > 0.08).astype(int)
    return table


def write_study(folder, table=None, **settings):
    """Save a table and a study of it. The settings replace those that suit `classified()`."""
    folder.mkdir(parents=True, exist_ok=True)
    (classified() if table is None else table).to_csv(folder / "utterances.csv", index=False)
    study = {
        "utterances": {"path": "utterances.csv", "id": "id", "speaker": "speaker"},
        "models": {"old": {"correct": "old"}, "new": {"correct": "new"}},
        "attributes": ["gender", "channel", "noise", "duration"],
        "min_support": 0.05,
    }
    (folder / "study.yml").write_text(yaml.safe_dump(study | settings, sort_keys=False), encoding="utf-8")
    return folder / "study.yml"


def built(folder, table=None, **settings):
    """The warehouse of `write_study`."""
    build(write_study(folder, table, **settings), folder / "study.duckdb")
    return folder / "study.duckdb"


def query(db, sql, *parameters):
    """A DataFrame, through a plain read-only client."""
    with duckdb.connect(db, read_only=True) as connection:
        return connection.execute(sql, parameters).df()


def misheard(*arguments, **options):
    """Run the installed command."""
    return subprocess.run([MISHEARD, *map(str, arguments)], capture_output=True, encoding="utf-8", **options)


def items_by_subgroup(db):
    """Each subgroup_id's set of (attribute, value) items."""
    items = {subgroup_id: frozenset() for subgroup_id in query(db, "from subgroups").subgroup_id}
    for subgroup_id, *item in query(db, "from subgroup_items").itertuples(index=False):
        items[subgroup_id] |= {tuple(item)}
    return items
