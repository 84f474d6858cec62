"""With findings from half of AfriSpeech's speakers, how much harder is a selected tenth of the other half?"""

import warnings
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
import pyarrow as pa
import yaml

import misheard
from benchmarks.real_data import REAL_DATA
from misheard_ingest import scoring
from misheard_ingest.workers import Workers

SPLITS = 3


def ratios(data: Path, folder: Path, seed: int) -> dict[str, float]:
    """By model, the selected WER over that of the whole other half, which a random tenth has on average."""
    study = yaml.safe_load((data / "study.yml").read_text(encoding="utf-8"))
    table = pd.read_csv(data / "utterances.csv.gz", dtype=str, keep_default_na=False)
    speakers = np.random.default_rng(seed).permutation(table["user_ids"].unique())
    is_tested = table["user_ids"].isin(speakers[::2])
    table[is_tested].to_csv(folder / "half.csv", index=False)
    study["utterances"]["path"] = str(folder / "half.csv")
    for model in study["models"].values():
        model["path"] = str(data / model["path"])
    warehouse = misheard.run(study, db=folder / "half.duckdb")
    pool, found = table[~is_tested].reset_index(drop=True), {}
    for name, model in study["models"].items():
        outputs = pd.read_csv(model["path"], dtype=str, keep_default_na=False).set_index("idx")["prediction"]
        references, hypotheses = (
            pa.chunked_array([list(each)]) for each in (pool["reference"], outputs[pool["idx"]])
        )
        with Workers() as workers, warnings.catch_warnings(action="ignore"):
            counts = scoring.score(references, [hypotheses], "english", workers).models[0].to_pandas()
            rows = warehouse.select(pool, name, budget=len(pool) // 10).index
        errors, words = (
            counts[["substitutions", "deletions", "insertions"]].sum(axis=1),
            counts["reference_words"],
        )
        found[name] = errors[rows].sum() / words[rows].sum() / (errors.sum() / words.sum())
    return found


def main() -> None:
    found = []
    for seed in range(SPLITS):
        with TemporaryDirectory() as folder:
            found.append(ratios(REAL_DATA / "afrispeech", Path(folder), seed))
    print(pd.DataFrame(found).T.round(2))


if __name__ == "__main__":
    main()
