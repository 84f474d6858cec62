"""For the dbt tests: generated studies, awkward but valid, and the edits that each test must catch."""

import numpy as np
import pandas as pd

from benchmarks.words import World
from factories import classified, write_study

TAMPERINGS = {
    "sums_hold_together": [
        "delete from staging.stg_utterances where utterance_index = 0",
        "update items set n_utterances = n_utterances + 1 where not is_frequent",
        "update subgroup_performance set numerator = numerator + 1 where n_items = 0",
        "update subgroup_performance set denominator = 0 where n_items = 0 and metric = 'mean(lag)'",
        "delete from subgroups where subgroup = 'noise=noisy'",
    ],
    "items_partition_the_utterances": [
        "delete from utterance_items where utterance_id = 'u1' and attribute = 'noise'",
        "update utterance_items set attribute_value = 'noisy' where attribute = 'noise'",
        "update items set lower_edge = lower_edge + 0.01 where attribute_value = 'high'",
    ],
    "scores_add_up_to_the_totals": [
        "update utterance_scores set numerator = 2 where utterance_id = 'u1' and metric = 'accuracy'",
        "delete from model_performance where model = 'new'",
        "delete from speaker_performance where speaker = 's1'",
    ],
    "alignments_match_the_error_counts": ["update utterance_transcripts set substitutions = 0"],
    "error_kinds_add_up_to_the_errors": ["delete from error_kinds where kind = 'empty'"],
    "subgroups_are_frequent_and_scored": [
        "update study_info set min_count = 100",
        "delete from subgroup_items where attribute = 'noise'",
        "delete from subgroup_performance where model = 'new' and n_items = 2",
        "update subgroup_performance set metric_value = 'nan' where metric_value is null",
    ],
    "subgroups_match_a_recount": [
        "update subgroup_performance set numerator = numerator + 1 where n_items = 3 and metric = 'accuracy'",
        "update subgroup_performance set n_utterances = n_utterances - 1 where n_items = 2",
    ],
    "findings_match_the_miner": [
        "update findings set divergence = divergence + 1e-6",
        "update gain_findings set n_utterances = n_utterances + 1",
    ],
    "shapley_values_add_up_to_the_divergence": [
        "update subgroup_shapley set shapley = shapley + 1e-6 where attribute = 'noise'",
        "update subgroup_shapley set shapley = null",
    ],
    "shapley_values_add_up_to_the_gain": [
        "update gain_shapley set overall_gain = 0",
        "delete from gain_shapley where attribute = 'gender'",
    ],
    "gains_are_antisymmetric": [
        "update model_gain set ci_low = ci_low - 0.01",
        "update model_gain set n_fixed = n_broken",
        "delete from gain_findings where model_from = 'old'",
        "update gain_coverage set improvement = abs(improvement)",
        "update subgroup_gain set gain = abs(gain)",
        "update speaker_gain set value_from = value_to",
        "update gain_global_shapley set shapley = abs(shapley)",
        "update gain_summary set share_better = 1",
    ],
    "intervals_hold_their_estimate": [
        "update model_performance set value_high = value_low",
        "update findings set ci_low = ci_high",
        "update coverage set ci_low = null",
        "update model_gain set ci_high = 'infinity'",
        "update gain_findings set gain = -gain",
        "update gain_coverage set ci_low = ci_high, ci_high = ci_low",
    ],
}


def awkward_classifiers(folder):
    """Zero denominators, a mean with gaps and both signs, unknown speakers, and a copy of `new`."""
    table = classified()
    random = np.random.default_rng(1)
    table["intent"] = np.where(table.channel == "call", random.choice(["go", "stop", "help"], 600), "go")
    table["old"] = np.where(table.old, table.intent.replace("help", "go"), "other")  # never says "help"
    table["new"] = np.where(table.new, table.intent, "other")
    table["lag"] = np.where(table.duration > 3, random.normal(0, 1e6, 600), np.nan)
    table.loc[::50, ["speaker", "duration"]] = None
    table.loc[0, "intent"] = None
    return write_study(
        folder,
        table,
        utterances={"path": "utterances.csv", "id": "id", "speaker": "speaker", "label": "intent"},
        models={
            "old": {"predicted_label": "old"},
            "new": {"predicted_label": "new"},
            "new's copy": {"predicted_label": "new"},
        },
        metrics=["accuracy", {"precision": "help"}, {"mean": "lag", "higher_is_better": False}],
        watch=["noise=noisy"],
    )


def bare_recogniser(folder):
    """One model, no attributes, no speakers, an empty reference and an empty hypothesis."""
    table = pd.DataFrame(
        {
            "id": ["a", "b", "c", "d"],
            "text": ["turn the lights off", "[noise]", "call home", "play some jazz"],
            "heard": ["turn lights of", "thank you", "", "play some jazz now"],
            "seconds": [1.5, 0.4, 1.0, 1.2],
        }
    )
    return write_study(
        folder,
        table,
        utterances={"path": "utterances.csv", "id": "id", "reference": "text", "duration": "seconds"},
        models={"old": {"hypothesis": "heard"}},
        metrics=["wer", "cer"],
        attributes=[],
    )


def dictation(folder, **settings):
    """`old` writes out full stops, and all models are right where the references of one site are wrong."""
    references, (old, new, third), speakers = World().texts(0, n_models=3)
    table = pd.DataFrame({"text": references, "old": old, "new": new, "third": third, "speaker": speakers})
    table.loc[::2, "old"] += " full stop"
    table.loc[1:19:2, ["text", "old", "new", "third"]] = ["<laugh>", "Thank you.", "", ""]
    table.loc[21, "old"] = "no " * 300
    table["site"] = ["a"] * 1000 + ["b"] * 200
    table["mic"] = ["headset"] * 900 + ["phone"] * 300
    for model in ("old", "new", "third"):
        table.loc[1000:, model] = [f"{text} k{n}" for n, text in enumerate(table.text[1000:])]
    table.loc[1000:, "text"] += " zzzzzz"
    return write_study(
        folder,
        table.rename_axis("id").reset_index(),
        utterances={"path": "utterances.csv", "id": "id", "speaker": "speaker", "reference": "text"},
        models={name: {"hypothesis": name} for name in ("old", "new", "third")},
        metrics=["wer"],
        normalizer="basic",
        **{"attributes": ["site"]} | settings,
    )


def dictation_releases(folder):
    """The same as a series, with a list of terms and an attribute that is mixed up with the site."""
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "terms.txt").write_text("zzzzzz\n", encoding="utf-8")
    return dictation(folder, attributes=["site", "mic"], terms="terms.txt", releases=["old", "new", "third"])
