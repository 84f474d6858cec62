"""Generated series of releases, whose errors are known."""

import numpy as np
import pandas as pd
import yaml


def people(n=3000, n_speakers=300, seed=0):
    """Each speaker's utterances are together, so that a longer head of the table has new speakers."""
    random = np.random.default_rng(seed)
    speakers = np.arange(n) * n_speakers // n
    return pd.DataFrame(
        {
            "id": [f"u{row}" for row in range(n)],
            "speaker": [f"s{number}" for number in speakers],
            "accent": np.array(["north", "south", "east", "west", "isles"])[speakers % 5],
            "gender": np.array(["female", "male"])[speakers // 5 % 2],
            "noise": random.choice(["quiet", "street", "car"], n),
            "seconds": random.uniform(1, 20, n).round(2),
        }
    )


def write_series(folder, table, error_rates, seed=0, **settings):
    """`error_rates` has, by release, the chance of an error on each utterance: NaN where it has no output."""
    random, models = np.random.default_rng(seed), {}
    table.to_csv(folder / "utterances.csv", index=False)
    for name, rates in error_rates.items():
        rates = np.broadcast_to(rates, len(table))
        outcomes = pd.DataFrame({"id": table["id"], "ok": (random.random(len(table)) >= rates).astype(int)})
        outcomes[~np.isnan(rates)].to_csv(folder / f"{name}.csv", index=False)
        models[name] = {"path": f"{name}.csv", "correct": "ok"}
    study = {
        "utterances": {"path": "utterances.csv", "id": "id", "speaker": "speaker"},
        "models": models,
        "releases": list(models),
        "attributes": ["accent", "gender", "noise", "seconds"],
    }
    (folder / "study.yml").write_text(yaml.safe_dump(study | settings, sort_keys=False))
    return folder / "study.yml"


def head(rates, n, total):
    """These rates on the first `n` utterances only."""
    return np.where(np.arange(total) < n, rates, np.nan)
