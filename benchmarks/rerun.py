"""Times a first run of ten models, beside a run that adds the tenth to a warehouse of nine.

python -m benchmarks.rerun [UTTERANCES]
"""

import os
import shutil
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from benchmarks import generated
from benchmarks.measuring import MISHEARD, measure, print_row

N_MODELS = 10


def write_studies(folder: Path, n_rows: int, kind: str) -> list[Path]:
    """Generated studies of nine models and of ten, in folders of their own, so that they share no scores."""
    table = generated.table(n_rows, 6, N_MODELS, n_speakers=n_rows // 50)
    names, settings = generated.models_of(table), {}
    if kind == "transcripts":
        table = table.assign(**transcripts(n_rows, names))
        ids = {"id": "id", "speaker": "speaker", "reference": "text"}
        settings["utterances"] = {"path": "utterances.parquet", **ids}
    column = "hypothesis" if kind == "transcripts" else "correct"
    return [
        generated.write_study(
            folder / str(n), table, 0.03, models={name: {column: name} for name in names[:n]}, **settings
        )
        for n in (N_MODELS - 1, N_MODELS)
    ]


def transcripts(n_rows: int, models: list[str]) -> dict[str, pd.Series]:
    """Sentences of 15 made-up words, of which each model gets about a tenth wrong."""
    random = np.random.default_rng(0)
    syllables = [start + end for start in "bdfgklmnprst" for end in ("a", "en", "ir", "o", "ul")]
    words = np.array(["the", "and", "of", "to", *(a + b for a in syllables for b in syllables)], object)
    said = random.zipf(1.3, (n_rows, 15)) % len(words)
    heard = {
        model: np.where(random.random(said.shape) < 0.1, random.permuted(said, axis=0), said)
        for model in models
    }
    return {name: pd.Series(map(" ".join, words[codes])) for name, codes in {"text": said, **heard}.items()}


def main() -> None:
    n_rows = int(sys.argv[1]) if sys.argv[1:] else 100_000
    print(f"{n_rows:,} generated utterances, {os.cpu_count()} cores.\n")
    print_row("study", "first run of ten models", "adding the tenth", "ratio", is_header=True)
    for kind in ("transcripts", "outcomes"):
        with TemporaryDirectory() as name:
            folder = Path(name)
            nine, ten = write_studies(folder, n_rows, kind)
            os.environ["MISHEARD_CACHE"] = str(folder / "cache")
            measure(MISHEARD, "run", nine, "--db", folder / "grown.duckdb")
            first = measure(MISHEARD, "run", ten, "--db", folder / "new.duckdb").seconds
            again = measure(MISHEARD, "run", shutil.copy(ten, nine), "--db", folder / "grown.duckdb").seconds
        print_row(kind, f"{first:.1f} s", f"{again:.1f} s", f"{again / first:.2f}")


if __name__ == "__main__":
    main()
