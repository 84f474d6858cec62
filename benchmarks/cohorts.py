"""Whether cohorts find real groups in speech/ when all its metadata is hidden.

    python -m benchmarks.cohorts [--voice-model openai/whisper-tiny]

The first run listens to 4.7 hours of audio; later ones use the cache.
"""

import argparse
import sys
import tempfile
from pathlib import Path

import duckdb
import pandas as pd
import yaml

import misheard
from benchmarks.acoustics import print_table
from benchmarks.real_data import REAL_DATA

SPEECH = REAL_DATA / "speech"
MODELS = {"wav2vec2": "wav2vec2-base-960h.csv", "whisper": "whisper-tiny.csv"}
PRECISION = 0.8
GROUPS = """
    select model, subgroup, true from findings where is_significant and regexp_matches(subgroup, '(voice|conditions)=')
    union all
    select '', 'voice=' || attribute_value, false from items where attribute = 'voice'
"""


def hidden_groups(table):
    """Only those of under half the clips: any large group would be picked out by chance."""
    return {
        f"{column}={value}": set(rows.id)
        for column in ("age_group", "gender", "source")
        for value, rows in table.groupby(column)
        if len(rows) < len(table) / 2
    }


def build(folder, table, roles, voice_model):
    table.assign(audio=[SPEECH / path for path in table.audio])[roles].to_csv(folder / "t.csv", index=False)
    study = {
        "utterances": {"path": "t.csv", **{role: role for role in roles}},
        "models": {name: {"path": str(SPEECH / file), "hypothesis": "hypothesis"} for name, file in MODELS.items()},
        "voice_model": voice_model,
    }
    (folder / "study.yml").write_text(yaml.safe_dump(study))
    misheard.run(folder / "study.yml", db=folder / "study.duckdb").close()
    return folder / "study.duckdb"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--voice-model")
    voice_model = parser.parse_args().voice_model
    table = pd.read_csv(SPEECH / "utterances.csv")
    hidden, rows, missed = hidden_groups(table), [], []
    for speakers, role in {"named": ["speaker"], "hidden": []}.items():
        best = 0
        with tempfile.TemporaryDirectory() as folder:
            db = build(Path(folder), table, ["id", "reference", "audio", *role], voice_model)
            with duckdb.connect(db, read_only=True) as connection:
                for model, group, is_confirmed in connection.sql(GROUPS).fetchall():
                    members = connection.execute("select utterance_id from subgroup_utterances(?)", [group])
                    ids = {name for (name,) in members.fetchall()}
                    share, name = max((len(ids & each) / len(ids), name) for name, each in hidden.items())
                    best = max(best, share * is_confirmed)
                    rows.append([speakers, model, group, f"{len(ids):,}", name, f"{share:.0%}"])
        if best < PRECISION:
            missed.append(speakers)
    print_table(["speakers", "confirmed for", "group", "clips", "mostly", "precision"], *rows)
    sys.exit(f"No confirmed cohort is a real group with speakers {' or '.join(missed)}." if missed else 0)


if __name__ == "__main__":
    main()
