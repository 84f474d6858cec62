"""How the cost of a run grows with the number of releases, on generated data."""

from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pyarrow as pa
import yaml
from pyarrow import csv

from benchmarks.measuring import misheard, timed

N_UTTERANCES, N_SPEAKERS, N_WORDS = 20_000, 1_000, 10
_WORDS = "the a and to of in is it that was you for on with they we call home light music open play turn door"


def write_series(folder: Path, n_releases: int, *, transcribed: bool, growing: bool) -> Path:
    """One accent is weak in the first half of the releases. A growing test set doubles, in steps."""
    random = np.random.default_rng(0)
    speakers = np.arange(N_UTTERANCES) * N_SPEAKERS // N_UTTERANCES
    ids = [f"u{row}" for row in range(N_UTTERANCES)]
    said = random.choice(_WORDS.split(), (N_UTTERANCES, N_WORDS))
    columns = {
        "accent": speakers % 8,
        "gender": speakers // 8 % 2,
        "device": speakers // 16 % 4,
        "noise": random.integers(3, size=N_UTTERANCES),
    }
    table = {name: [f"{name[0]}{value}" for value in values] for name, values in columns.items()}
    table |= {"id": ids, "speaker": [f"s{number}" for number in speakers], "text": list(map(" ".join, said))}
    csv.write_csv(pa.table(table | {"seconds": random.uniform(1, 20, N_UTTERANCES)}), folder / "set.csv")
    models = {}
    for release, share in enumerate(np.linspace(0.5 if growing else 1, 1, n_releases)):
        rates = (
            0.12
            + 0.1 * (columns["accent"] == 0) * (release < n_releases / 2)
            + 0.05 * (columns["noise"] == 0)
        )
        is_wrong = random.random(said.shape) < rates[:, None]
        output = list(map(" ".join, np.where(is_wrong, "wrong", said))) if transcribed else ~is_wrong[:, 0]
        rows = pa.table({"id": ids, "output": output})[: int(share * N_UTTERANCES)]
        csv.write_csv(rows, folder / f"v{release}.csv")
        models[f"v{release}"] = {
            "path": f"v{release}.csv",
            "hypothesis" if transcribed else "correct": "output",
        }
    study = {
        "utterances": {"path": "set.csv", "speaker": "speaker"}
        | ({"reference": "text"} if transcribed else {}),
        "models": models,
        "releases": list(models),
        "attributes": [*columns, "seconds"],
        "watch": ["accent=a1", "gender=g0, device=d2"],
    }
    (folder / "study.yml").write_text(yaml.safe_dump(study), encoding="utf-8")
    return folder / "study.yml"


def main() -> None:
    print("output       test set  CPU seconds for 25 and 50 releases")
    for transcribed in (False, True):
        for growing in (False, True):
            seconds = []
            for n_releases in (25, 50):
                with TemporaryDirectory() as folder:
                    study = write_series(Path(folder), n_releases, transcribed=transcribed, growing=growing)
                    _, cpu = timed(partial(misheard, "run", study, "--db", study.with_suffix(".duckdb")))
                    seconds.append(f"{cpu:5.1f}")
            output = "transcripts" if transcribed else "0/1"
            print(f"{output:12} {'growing' if growing else 'fixed':9}", *seconds, flush=True)


if __name__ == "__main__":
    main()
