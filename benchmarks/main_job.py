"""Times `misheard run`, and its miner alone, beside DivExplorer and pyfim.

python -m benchmarks.main_job [--seed N] [--peer-limit SECONDS] [WORKLOAD...]
"""

import argparse
import json
import math
import os
import re
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import duckdb
import fim
import numpy as np
import yaml

from benchmarks import divexplorer_job, generated
from benchmarks.measuring import MISHEARD, measure, print_row
from benchmarks.real_data import REAL_DATA
from misheard.project import PROJECT
from misheard_analysis import udfs
from misheard_analysis.mining.subgroup_sums import subgroup_sums_table
from misheard_analysis.statistics.reading import read_study

REPEATS = 3
# Generated rows and attributes, or None for FSC; and the support.
WORKLOADS = {
    "fsc-0.03": (None, 0.03),
    "fsc-0.005": (None, 0.005),
    "100k-12": ((100_000, 12), 0.01),
    "1m-12": ((1_000_000, 12), 0.01),
    "40k-18": ((40_000, 18), 0.02),
    "100k-20": ((100_000, 20), 0.03),
    "100k-30": ((100_000, 30), 0.05),
}


def fsc_study(folder: Path, min_support: float) -> Path:
    study = yaml.safe_load((REAL_DATA / "fsc" / "study.yml").read_bytes()) | {"min_support": min_support}
    for part in (study["utterances"], *study["models"].values()):
        part["path"] = str(REAL_DATA / "fsc" / part["path"])
    (folder / "study.yml").write_text(yaml.safe_dump(study), encoding="utf-8")
    return folder / "study.yml"


def timed(work: Callable[[], int]) -> tuple[float, int]:
    """The median seconds, and the number of subgroups."""
    seconds = []
    for _ in range(REPEATS):
        started = time.perf_counter()
        n_subgroups = work()
        seconds.append(time.perf_counter() - started)
    return median(seconds), n_subgroups


def our_mining(db: Path) -> tuple[float, int]:
    """The miner's dbt model, from ready items, as pyfim has them, to a table of subgroups and their sizes."""
    folders = ["--project-dir", PROJECT, "--profiles-dir", PROJECT / "profiles"]
    folders += ["--target-path", db.parent / "target", "--log-path", db.parent / "logs"]
    compiled = subprocess.check_output(
        [
            MISHEARD.with_name("dbt"),
            "compile",
            "-q",
            "-s",
            "int_frequent_itemsets",
            "--output",
            "json",
            *folders,
        ],
        env=os.environ | {"MISHEARD_DB": str(db)},
        text=True,
    )
    miner = re.sub(r'\S*"?int_utterance_items"?', "ready_items", json.loads(compiled)["compiled"])
    sql = f"create or replace temporary table mined as {miner}"
    with duckdb.connect(db, read_only=True) as connection:
        connection.execute("set enable_progress_bar = false")
        connection.execute("create temporary table ready_items as from intermediate.int_utterance_items")
        udfs.register(connection)
        return timed(lambda: connection.execute(sql).fetchall()[0][0])


def our_summing(db: Path) -> float:
    """The model after the miner, which reads each model's outcomes and sums them in each subgroup."""
    models = {name: f"intermediate.int_{name}" for name in ("series", "scores", "items", "utterance_items")}
    models |= {name: f"raw.{name}" for name in ("utterances", "utterance_attributes")}
    with duckdb.connect(db, read_only=True) as connection:
        relations = {name: connection.table(model) for name, model in models.items()}
        mined = connection.table("intermediate.int_frequent_itemsets")
        return timed(lambda: len(subgroup_sums_table(read_study(**relations), subgroups=mined)))[0]


def pyfim_mining(study_file: Path) -> tuple[float, int]:
    """FP-growth on ready lists of integers. It counts, and sums no outcome."""
    table, study = divexplorer_job.read(study_file)
    codes = [table[name].factorize()[0] * 100 + number for number, name in enumerate(study["attributes"])]
    rows, min_count = np.stack(codes, axis=1).tolist(), math.ceil(study["min_support"] * len(table))
    return timed(lambda: 1 + len(fim.fpgrowth(rows, supp=-min_count, zmin=1, report="a")))


def compare(name: str, folder: Path, seed: int, peer_limit: float) -> None:
    shape, support = WORKLOADS[name]
    if shape:
        study = generated.write_study(folder, generated.table(*shape, n_speakers=5000, seed=seed), support)
    else:
        study = fsc_study(folder, support)
    runs = [measure(MISHEARD, "run", study, "--db", folder / f"run{n}.duckdb") for n in range(REPEATS)]
    whole = median(run.seconds for run in runs)
    mining, n_subgroups = our_mining(folder / "run0.duckdb")
    with_sums = mining + our_summing(folder / "run0.duckdb")
    counting, n_counted = pyfim_mining(study)
    if n_counted != n_subgroups:
        raise SystemExit(f"{name}: pyfim finds {n_counted:,} subgroups, and Misheard {n_subgroups:,}")
    peer = measure(sys.executable, "-m", "benchmarks.divexplorer_job", study, limit=peer_limit)
    peer_mining = re.search(r"^[\d.]+$", peer.output, re.MULTILINE)

    def against(ours: float, theirs: float, is_finished: bool = True) -> str:
        return f"{'' if is_finished else 'over '}{theirs:.3g} s, {theirs / ours:.3g}×"

    print_row(
        name,
        f"{n_subgroups:,}",
        f"{whole:.1f} s, {max(run.gigabytes for run in runs):.1f} GB",
        against(whole, peer.seconds, peer.is_finished),
        f"{mining:.2f} s",
        against(mining, counting),
        f"{with_sums:.2f} s",
        against(with_sums, float(peer_mining[0]) if peer_mining else peer.seconds, bool(peer_mining)),
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("workloads", nargs="*", metavar="WORKLOAD", help=", ".join(WORKLOADS))
    parser.add_argument("--seed", type=int, default=int(time.time()), help="default: a fresh one")
    parser.add_argument(
        "--peer-limit", type=float, default=240, help="stop DivExplorer after so many seconds"
    )
    options = parser.parse_args()
    print(f"Seed {options.seed}, {os.cpu_count()} cores.\n")
    timings = ["whole job", "DivExplorer", "mining", "pyfim", "with sums", "DivExplorer"]
    print_row("workload", "subgroups", *timings, is_header=True)
    for name in options.workloads or WORKLOADS:
        if not WORKLOADS[name][0] and not REAL_DATA.is_dir():
            print(f"Skipped {name}: the real data is absent. Set MISHEARD_DATA to its folder.")
            continue
        with TemporaryDirectory() as folder:
            compare(name, Path(folder), options.seed, options.peer_limit)


if __name__ == "__main__":
    main()
