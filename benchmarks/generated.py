"""Generated tables of any size, shaped like a speech test set's metadata."""

from pathlib import Path

import numpy as np
import pandas as pd
import yaml

TERCILES = ["low", "medium", "high"]


def table(
    n_rows: int, n_attributes: int, n_models: int = 4, n_speakers: int | None = None, seed: int = 0
) -> pd.DataFrame:
    """Every third attribute is a skewed category of 2 to 12 values, and the rest are correlated terciles."""
    random = np.random.default_rng(seed)
    shared = random.standard_normal(n_rows, dtype=np.float32)
    columns: dict[str, object] = {"id": np.arange(n_rows)}
    codes = []
    for number in range(n_attributes):
        if number % 3 == 0:
            weights = 1 / np.arange(1, (2, 12, 5, 8, 3, 10)[number // 3 % 6] + 1)
            codes.append(random.choice(len(weights), n_rows, p=weights / weights.sum()).astype(np.int8))
            labels = [f"v{value}" for value in range(len(weights))]
        else:
            measure = 0.6 * shared + 0.8 * random.standard_normal(n_rows, dtype=np.float32)
            codes.append(np.digitize(measure, np.quantile(measure, [1 / 3, 2 / 3])).astype(np.int8))
            labels = TERCILES
        columns[f"a{number}"] = pd.Categorical.from_codes(codes[-1], labels)
    logit = -2.2 + 0.8 * ((codes[0] == 1) & (codes[1] == 2))
    if n_speakers:
        columns["speaker"] = speakers = random.integers(n_speakers, size=n_rows)
        logit += random.normal(0, 0.6, n_speakers)[speakers]
    for number in range(n_models):
        error_rate = 1 / (1 + np.exp(0.05 * number - logit))
        columns[f"model{number}"] = (random.random(n_rows) > error_rate).astype(np.int8)
    return pd.DataFrame(columns)


def attributes_of(table: pd.DataFrame) -> list[str]:
    return [name for name in table.columns if name.startswith("a")]


def models_of(table: pd.DataFrame) -> list[str]:
    return [name for name in table.columns if name.startswith("model")]


def write_study(folder: Path, table: pd.DataFrame, min_support: float, **settings: object) -> Path:
    """Save the table as Parquet, with a study of it."""
    folder.mkdir(parents=True, exist_ok=True)
    table.to_parquet(folder / "utterances.parquet")
    speaker = {"speaker": "speaker"} if "speaker" in table else {}
    study = {
        "utterances": {"path": "utterances.parquet", "id": "id", **speaker},
        "models": {name: {"correct": name} for name in models_of(table)},
        "attributes": attributes_of(table),
        "min_support": min_support,
        **settings,
    }
    (folder / "study.yml").write_text(yaml.safe_dump(study, sort_keys=False), encoding="utf-8")
    return folder / "study.yml"
