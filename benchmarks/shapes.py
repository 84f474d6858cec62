"""Times `misheard run` on generated studies that are long, wide or awkward.

python -m benchmarks.shapes [--seed N] [SHAPE...]
"""

import argparse
import re
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from benchmarks import generated
from benchmarks.measuring import MISHEARD, measure, print_row


def many_values(seed: int) -> pd.DataFrame:
    table = generated.table(1_000_000, 11, seed=seed)
    return table.assign(
        a11=pd.Categorical(np.random.default_rng(seed).zipf(1.3, len(table)) % 5000).map("v{}".format)
    )


def near_duplicates(seed: int) -> pd.DataFrame:
    """Six of twelve attributes have a twin that differs in 2% of the rows."""
    table, random = generated.table(100_000, 12, seed=seed), np.random.default_rng(seed)
    twins = {
        f"{name}_twin": table[name].where(random.random(len(table)) > 0.02, table[name].iloc[0])
        for name in generated.attributes_of(table)[:6]
    }
    return table.assign(**twins)


def rare_flags(seed: int) -> pd.DataFrame:
    table, random = generated.table(500_000, 2, n_speakers=5000, seed=seed), np.random.default_rng(seed)
    return table.assign(
        **{f"a{n}": np.where(random.random(len(table)) < 0.06, "yes", "no") for n in range(2, 16)}
    )


# How to make the table, and the support.
SHAPES: dict[str, tuple[Callable[..., pd.DataFrame], float]] = {
    "1m-12": (partial(generated.table, 1_000_000, 12, n_speakers=5000), 0.01),
    "1m-12-no-speakers": (partial(generated.table, 1_000_000, 12), 0.01),
    "10m-12": (partial(generated.table, 10_000_000, 12, n_speakers=5000), 0.01),
    "100k-12-20-models": (partial(generated.table, 100_000, 12, n_models=20, n_speakers=500), 0.01),
    "million-subgroups": (partial(generated.table, 100_000, 12, n_speakers=500), 0.0006),
    "100k-30": (partial(generated.table, 100_000, 30, n_speakers=500), 0.05),
    "100k-60-length-3": (partial(generated.table, 100_000, 60, n_speakers=500), 0.03),
    "5000-values": (many_values, 0.01),
    "near-duplicates": (near_duplicates, 0.03),
    "rare-flags": (rare_flags, 0.2),
    "refused-100k-25": (partial(generated.table, 100_000, 25), 0.0001),
}
MAX_LENGTHS = {"100k-60-length-3": 3}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("shapes", nargs="*", metavar="SHAPE", help=", ".join(SHAPES))
    parser.add_argument("--seed", type=int, default=int(time.time()), help="default: a fresh one")
    options = parser.parse_args()
    print(f"Seed {options.seed}.\n")
    print_row("shape", "support", "subgroups", "seconds", "GB", is_header=True)
    for name in options.shapes or SHAPES:
        make, support = SHAPES[name]
        with TemporaryDirectory() as folder:
            study = generated.write_study(
                Path(folder), make(seed=options.seed), support, max_length=MAX_LENGTHS.get(name)
            )
            db = study.with_suffix(".duckdb")
            run = measure(MISHEARD, "run", study, "--db", db, status=2 if name.startswith("refused") else 0)
        [n_subgroups] = re.findall(r"(?:subgroups: |has )((?:about )?[\d,]+) (?:with|subgroups)", run.output)
        print_row(name, support, n_subgroups, f"{run.seconds:.1f}", f"{run.gigabytes:.1f}")


if __name__ == "__main__":
    main()
