"""What half of AfriSpeech's speakers show, the other half show too."""

import numpy as np
import pandas as pd
import yaml

from factories import query
from misheard.build.pipeline import build


def test_findings_from_half_the_speakers_hold_in_the_other_half(real_data, tmp_path):
    folder = real_data / "afrispeech"
    study = yaml.safe_load((folder / "study.yml").read_text(encoding="utf-8"))
    for model in study["models"].values():
        model["path"] = str(folder / model["path"])
    table = pd.read_csv(folder / "utterances.csv.gz", dtype=str, keep_default_na=False)
    speakers = np.random.default_rng(0).permutation(np.sort(table.user_ids.unique()))
    is_first = table.user_ids.isin(speakers[::2])
    first, second = tmp_path / "first.duckdb", tmp_path / "second.duckdb"
    for db, half in ((first, table[is_first]), (second, table[~is_first])):
        half.to_csv(tmp_path / "utterances.csv.gz", index=False)
        (tmp_path / "study.yml").write_text(yaml.safe_dump(study), encoding="utf-8")
        build(tmp_path / "study.yml", db)
    found = query(first, "from findings where is_significant")
    again = [
        query(second, "select sum(shapley) from explain_subgroup(?, ?)", row.model, row.subgroup).iloc[0, 0]
        for row in found.itertuples()
    ]
    assert len(found) >= 20
    assert (again / found.divergence >= 0.5).mean() >= 0.9
