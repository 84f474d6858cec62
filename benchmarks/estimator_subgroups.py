"""Subgroups from estimates against those from references: `python -m benchmarks.estimator_subgroups FOLDER`.

FOLDER holds a default estimator that was trained on the real speech study. Only its test split is used here.
"""

import argparse
import tempfile
from itertools import combinations
from pathlib import Path

import duckdb
import numpy as np
import pandas as pd
import yaml
from scipy import stats

from benchmarks import simulated
from benchmarks.real_data import REAL_DATA
from misheard.build.pipeline import build

SPEECH = REAL_DATA / "speech"
# Those of the study that need no reference.
ATTRIBUTES = [
    "source",
    "gender",
    "age_group",
    "accent",
    "total_duration",
    "total_silence",
    "trimmed_duration",
]
REFERENCED_SHARES = (0.1, 0.2)
DEFAULT_DRAWS = 100


def warehouse(folder: Path, estimator: Path, *, with_references: bool) -> duckdb.DuckDBPyConnection:
    folder.mkdir()
    test = pd.read_csv(SPEECH / "utterances.csv", dtype=str, keep_default_na=False).query("split == 'test'")
    test.assign(audio=[SPEECH / path for path in test.audio]).to_csv(folder / "utterances.csv", index=False)
    study = yaml.safe_load((SPEECH / "study.yml").read_text(encoding="utf-8"))
    for model in study["models"].values():
        model["path"] = str(SPEECH / model["path"])
    if not with_references:
        del study["utterances"]["reference"]
    study |= {"attributes": ATTRIBUTES, "estimator": {"path": str(estimator.resolve())}}
    study["metrics"] = ["wer", "estimated_wer"] if with_references else ["estimated_wer"]
    (folder / "study.yml").write_text(yaml.safe_dump(study), encoding="utf-8")
    build(folder / "study.yml", folder / "test.duckdb")
    return duckdb.connect(folder / "test.duckdb", read_only=True)


def agreement(known: duckdb.DuckDBPyConnection, bare: duckdb.DuckDBPyConnection) -> None:
    true = known.sql("from subgroup_performance where metric = 'wer' and support < 1").df()
    both = true.merge(bare.sql("from subgroup_performance").df(), on=["model", "subgroup_id"])
    findings = bare.sql("from findings where is_significant").df().merge(true, on=["model", "subgroup_id"])
    print("| model | subgroups | Pearson | Kendall | mean miss | same sign | findings with the true sign |")
    print("|---|---|---|---|---|---|---|")
    for model, rows in both.groupby("model"):
        one, other, found = rows.divergence_x, rows.divergence_y, findings[findings.model == model]
        print(
            f"| {model} | {len(rows):,} | {stats.pearsonr(one, other).statistic:.2f} "
            f"| {stats.kendalltau(one, other).statistic:.2f} | {100 * (one - other).abs().mean():.1f} "
            f"| {(one * other > 0).mean():.0%} "
            f"| {(found.divergence_x * found.divergence_y > 0).sum()} of {len(found)} |"
        )


def intervals(groups: pd.DataFrame, speakers: np.ndarray, terms: np.ndarray, kind: str) -> pd.DataFrame:
    """The product's divergence and 95% interval for each value of each column of `groups`."""
    corpus = simulated.Corpus(speakers, {name: column.to_numpy() for name, column in groups.items()}, 1)
    rows = simulated.statistics(corpus, [(terms[0], terms[1])], kind).query("role == 'item'")
    return rows.set_axis(pd.MultiIndex.from_tuples([corpus.items[int(item) - 1] for item in rows.item_id]))


def correction(rows: pd.DataFrame, items: pd.DataFrame, share: float, n_draws: int) -> None:
    """Each draw resamples the speakers, as a new test set would, and then hides references at random."""
    items = items.loc[rows.utterance_id].reset_index(drop=True)
    sets = [*combinations(ATTRIBUTES, 1), *combinations(ATTRIBUTES, 2)]
    groups = pd.DataFrame({" ".join(names): items.groupby(list(names)).ngroup() for names in sets})
    speakers = pd.factorize(rows.speaker)[0]
    actual = rows[["word_errors", "reference_words"]].to_numpy(float).T
    expected = rows[["expected_errors", "expected_words"]].to_numpy().T
    biased = expected * [np.where(items.age_group == "child", 0.5, 1), np.ones(len(rows))]
    truth = intervals(groups, speakers, actual, "wer")
    truth = truth.effect[truth.n_utterances >= 0.03 * len(rows)]

    random, results = np.random.default_rng(0), []
    for _ in range(n_draws):
        drawn = [
            np.flatnonzero(speakers == each) for each in random.choice(speakers.max() + 1, speakers.max() + 1)
        ]
        chosen, voices = np.concatenate(drawn), np.repeat(np.arange(len(drawn)), list(map(len, drawn)))
        is_known = random.random(len(chosen)) < share
        own, weights = groups.iloc[chosen], is_known / is_known.mean()
        found = {"references": intervals(own[is_known], voices[is_known], actual[:, chosen[is_known]], "wer")}
        for name, estimates in (("trained", expected[:, chosen]), ("biased", biased[:, chosen])):
            corrected = estimates + weights * (actual[:, chosen] - estimates)  # as in int_estimated_scores
            found[f"{name} alone"] = intervals(own, voices, estimates, "estimated_wer")
            found[f"{name} corrected"] = intervals(own, voices, corrected, "estimated_wer")
        widths = {name: each.ci_high - each.ci_low for name, each in found.items()}
        for name, each in found.items():
            each = each.reindex(truth.index).dropna(subset="ci_low")
            holds = truth[each.index].between(each.ci_low, each.ci_high)
            ratios = (widths[name] / widths["references"]).reindex(each.index)
            results.append({"method": name, "coverage": holds.mean(), "width": ratios.median()})
    means = pd.DataFrame(results).groupby("method", sort=False).mean()
    cells = [f"{row.coverage:.1%}, {row.width:.2f}" for row in means.itertuples()]
    print(f"| {rows.model.iloc[0]} | {share:.0%} | {len(truth)} | {' | '.join(cells)} |", flush=True)


def transcription_order(rows: pd.DataFrame, queue: pd.DataFrame) -> None:
    rows = rows.merge(queue[["utterance_id", "priority", "random_order"]])
    rows["miss"] = (rows.word_errors - rows.expected_errors).abs()
    print("| order | words transcribed | estimates' absolute error removed |\n|---|---|---|")
    for order in ("priority", "random_order"):
        first = rows[rows[order] <= len(queue) / 10]
        words, miss = (first[name].sum() / rows[name].sum() for name in ("reference_words", "miss"))
        print(f"| first tenth by {order} | {words:.0%} | {miss:.0%} |")


def main(estimator: Path, n_draws: int = DEFAULT_DRAWS) -> None:
    with (
        tempfile.TemporaryDirectory() as folder,
        warehouse(Path(folder, "known"), estimator, with_references=True) as known,
        warehouse(Path(folder, "bare"), estimator, with_references=False) as bare,
    ):
        print("Divergences with no references, against the true ones. Misses are in points.\n")
        agreement(known, bare)
        rows = known.sql(
            "from wer_estimates join (select utterance_id, speaker from utterances) using (utterance_id)"
        )
        rows = rows.order("model, utterance_id").df()
        items = known.sql("from utterance_items").df()
        items = items.pivot(index="utterance_id", columns="attribute", values="attribute_value")
        print(
            f"\nCoverage of 95% intervals, and median width over that from references alone; {n_draws} draws."
        )
        print("The biased estimator halves children's errors.\n")
        print("| model | references | subgroups | references alone | estimates alone | corrected ", end="")
        print("| biased, alone | biased, corrected |\n" + "|---" * 8 + "|")
        for _, own in rows.groupby("model"):
            for share in REFERENCED_SHARES:
                correction(own, items, share, n_draws)
        print()
        transcription_order(rows, bare.sql("from transcribe_next").df())


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("estimator", type=Path, metavar="FOLDER")
    parser.add_argument("--draws", type=int, default=DEFAULT_DRAWS, dest="n_draws")
    main(**vars(parser.parse_args()))
