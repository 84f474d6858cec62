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
# A confirmed item that another finding explains is named on that finding's row.
GROUPS = """
    with confirmed as (
        select model, subgroup, 'its own row' as shown from findings where is_significant
        union all
        select model, attribute || '=' || attribute_value, 'named on a row' from coverage
        where is_significant and divergence > 0
    ),
    cohorts as (select attribute || '=' || attribute_value as subgroup from items where attribute = 'voice')
    select subgroup, min(shown), string_agg(distinct model, ', ' order by model)
    from confirmed full join cohorts using (subgroup)
    where regexp_matches(subgroup, '(voice|conditions)=') group by all order by all
"""


def hidden_groups(table):
    """Each is under half of the clips, so that none is picked out by chance."""
    is_child = table.age_group == "child"
    groups = {
        "children": is_child,
        "men": ~is_child & (table.gender == "male"),
        "women": ~is_child & (table.gender == "female"),
        "an4": table.source == "an4",
    }
    return {name: set(table.id[is_member]) for name, is_member in groups.items()}


def build(folder, table, roles, voice_model):
    table.assign(audio=[SPEECH / path for path in table.audio])[roles].to_csv(folder / "t.csv", index=False)
    study = {
        "utterances": {"path": "t.csv", **{role: role for role in roles}},
        "models": {
            name: {"path": str(SPEECH / file), "hypothesis": "hypothesis"} for name, file in MODELS.items()
        },
        "voice_model": voice_model,
    }
    (folder / "study.yml").write_text(yaml.safe_dump(study))
    misheard.run(folder / "study.yml", db=folder / "study.duckdb")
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
                for group, shown, models in connection.sql(GROUPS).fetchall():
                    members = connection.execute("select utterance_id from subgroup_utterances(?)", [group])
                    ids = {name for (name,) in members.fetchall()}
                    share, name = max((len(ids & each) / len(ids), name) for name, each in hidden.items())
                    best = max(best, share * bool(shown))
                    rows.append(
                        [speakers, group, f"{len(ids):,}", f"{share:.0%} {name}", models or "", shown or ""]
                    )
        if best < PRECISION:
            missed.append(speakers)
    print_table(["speakers", "group", "clips", "precision", "confirmed for", "shown as"], *rows)
    sys.exit(f"No confirmed cohort is a real group with speakers {' or '.join(missed)}." if missed else 0)


if __name__ == "__main__":
    main()
