"""Reading and joining generated tables, beside pandas and pyarrow: `python -m benchmarks.reading [ROWS]`."""

import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv
import pyarrow.json

from misheard_ingest.readers import read_source
from misheard_ingest.readers.ids import match_ids, unique_ids
from misheard_ingest.readers.source import Source


def cpu_seconds(job: Callable[[], object]) -> float:
    """The better of two runs."""
    times = []
    for _ in range(2):
        start = time.process_time()
        job()
        times.append(time.process_time() - start)
    return min(times)


def generated_table(n_rows: int) -> pd.DataFrame:
    random = np.random.default_rng(0)
    return pd.DataFrame(
        {
            "id": [f"clip_{number}" for number in random.permutation(n_rows)],
            "correct": random.integers(0, 2, n_rows),
        }
        | {f"group{column}": random.choice(["north", "south", "east"], n_rows) for column in range(4)}
        | {f"measure{column}": random.normal(size=n_rows).round(3) for column in range(8)}
    )


def read_typed(path: Path) -> None:
    source = read_source(path)
    for name in source.table.column_names:
        source.numbers(name) if source.is_numeric(name) else source.categories(name)


def join(ids: pd.Series, other_ids: pd.Series) -> None:
    left, right = Source("a", pa.table({"id": ids})), Source("b", pa.table({"id": other_ids}))
    match_ids(unique_ids(left, "id"), left, unique_ids(right, "id"), right)


def main() -> None:
    n_rows = int(sys.argv[1]) if len(sys.argv) > 1 else 1_000_000
    frame = generated_table(n_rows)
    ids, shuffled = frame[["id"]], frame[["id"]].sample(frac=1, random_state=0, ignore_index=True)
    print(f"| {n_rows:,} rows x 14 | Misheard, CPU s | peer | peer, CPU s | peer / Misheard |")
    print("|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        csv, lines = Path(folder, "t.csv"), Path(folder, "t.jsonl")
        frame.to_csv(csv, index=False)
        frame.to_json(lines, orient="records", lines=True)
        cases = [
            ("CSV as text", lambda: read_source(csv), "pyarrow", lambda: pyarrow.csv.read_csv(csv)),
            ("CSV, every column typed", lambda: read_typed(csv), "pandas", lambda: pd.read_csv(csv)),
            ("JSON lines", lambda: read_source(lines), "pyarrow", lambda: pyarrow.json.read_json(lines)),
            (
                "check and join shuffled ids",
                lambda: join(ids["id"], shuffled["id"]),
                "pandas",
                lambda: ids.merge(shuffled, how="left", validate="1:1"),
            ),
        ]
        for name, job, peer, peer_job in cases:
            ours, theirs = cpu_seconds(job), cpu_seconds(peer_job)
            print(f"| {name} | {ours:.2f} | {peer} | {theirs:.2f} | {theirs / ours:.1f} |")


if __name__ == "__main__":
    main()
