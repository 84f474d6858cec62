"""How often adjusted gaps blame the wrong attribute, and what pooling gains: `python -m benchmarks.gaps`.

Prints the figures of docs/gaps.md, and exits with 1 if a target is missed.
"""

import sys
import tempfile
import zlib
from dataclasses import dataclass
from itertools import product
from pathlib import Path

import duckdb
import numpy as np
import pandas as pd
from scipy.special import expit
from threadpoolctl import threadpool_limits

from benchmarks.real_data import REAL_DATA
from misheard.build.pipeline import build
from misheard_analysis.statistics.conditions import Conditions
from misheard_analysis.statistics.ranges import Numeric
from misheard_analysis.statistics.regression.estimates import ItemEstimates, Regression
from misheard_analysis.statistics.sample import Sample, Utterances
from misheard_analysis.statistics.series import Series

MIN_COVERAGE = 0.93
MIN_POOLING_GAIN = 1.7
AGREEMENT = 0.85
SMALL_ACCENT = 10  # speakers


def fitted(
    columns: list[np.ndarray],
    speakers: np.ndarray,
    errors: np.ndarray,
    words: np.ndarray,
    *,
    kind: str = "wer",
    numbers: dict[int, np.ndarray] | None = None,
    units: dict[str, np.ndarray] | None = None,
) -> ItemEstimates:
    """Items come column after column, each in sorted order. `numbers` has what some columns were cut from."""
    numbers, units = numbers or {}, units or {}
    items = [np.unique(column, return_inverse=True)[1] for column in columns]
    conditions = Conditions([position for position, each in enumerate(items) for _ in range(each.max() + 1)])
    rows = np.arange(len(speakers), dtype=np.uint32)
    given = Utterances([*items, *numbers.values()], conditions, [errors, words], speakers, rows, units)
    numerics = [Numeric(0, len(items) + place, position, {}) for place, position in enumerate(numbers)]
    [(_, found)] = Regression(Sample.arrange(given, 1), numerics).estimates([Series(1, 1, kind, -1, 0, 1)])
    return found


@dataclass(frozen=True)
class MixUp:
    """One attribute adds 0.8 logits. Another mostly agrees with it and adds nothing, nor do three more."""

    n_speakers: int
    of: str  # whose the two attributes are
    metric: str
    n_prompts: int = 0  # that everyone draws from, each with a difficulty of its own

    def __str__(self) -> str:
        prompts = f", {self.n_prompts} prompts" if self.n_prompts else ""
        return f"{self.metric}, attributes of {self.of}, {self.n_speakers} speakers{prompts}"

    def run(self, seed: int, n: int = 4000) -> dict[str, float]:
        random = np.random.default_rng([zlib.crc32(str(self).encode()), seed])
        talkativeness = random.lognormal(0, 0.5, self.n_speakers)
        speakers = random.choice(self.n_speakers, n, p=talkativeness / talkativeness.sum())
        units = {"prompt": random.integers(self.n_prompts, size=n)} if self.n_prompts else {}
        owners = {"speakers": speakers, "prompts": units.get("prompt"), "utterances": np.arange(n)}[self.of]
        harmful = (random.random(n) < 0.5)[owners]
        idle = harmful ^ (random.random(n) > AGREEMENT)[owners]
        others = [random.integers(2, size=n)[speakers], *random.integers(3, size=(2, n))]

        def chances(skills: np.ndarray, is_harmed: np.ndarray | bool) -> np.ndarray:
            return np.asarray(expit(-2.2 + 0.6 * skills + 0.8 * is_harmed))

        skills = random.normal(size=self.n_speakers)[speakers]
        if units:
            skills = (skills + random.normal(size=self.n_prompts)[units["prompt"]]) / np.sqrt(2)
        chance = chances(skills, harmful)
        if self.metric == "WER":  # errors come in clumps
            words = 1 + random.poisson(random.gamma(3, 2.5, n))
            errors = random.binomial(words, random.beta(2 * chance, 2 * (1 - chance)))
        else:
            words, errors = np.ones(n, int), (random.random(n) < chance).astype(int)
        found = fitted([idle, harmful, *others], speakers, errors, words, units=units)

        skills, densities = np.polynomial.hermite_e.hermegauss(20)
        truth = np.average(chances(skills, True) - chances(skills, False), weights=densities) / 2
        return {
            # A run without an interval counts as a miss.
            "idle holds 0": found.ci_low[1] <= 0 <= found.ci_high[1],
            "harmful holds its gap": found.ci_low[3] <= truth <= found.ci_high[3],
            "harmful excludes 0": found.ci_low[3] > 0,
            "gap kept": found.adjusted_divergence[3] / truth,
            "idle's plain gap": (errors[idle].sum() / words[idle].sum() - errors.sum() / words.sum()) / truth,
            "idle's adjusted gap": found.adjusted_divergence[1] / truth,
        }

    def rates(self, n_runs: int) -> pd.Series:
        return pd.DataFrame(map(self.run, range(n_runs))).mean()


MIX_UPS = [MixUp(*case) for case in product((40, 200), ("speakers", "utterances"), ("error rate", "WER"))]
MIX_UPS += [MixUp(100, of, "WER", n_prompts) for of in ("prompts", "speakers") for n_prompts in (30, 250)]


def pooling_gains(db: Path, n_splits: int) -> pd.DataFrame:
    """The raw rate's squared error over the pooled one's, on the unseen speakers of small accents."""
    with duckdb.connect(db, read_only=True) as connection:
        items = connection.sql("from utterance_items").df()
        scores = connection.sql("from utterance_scores where metric = 'wer'").df()
        speakers = connection.sql("select speaker from utterances order by utterance_id").df().speaker
    items = items.pivot(index="utterance_id", columns="attribute", values="attribute_value")
    scores = scores.pivot(index="utterance_id", columns="model", values=["numerator", "denominator"])
    speakers, accents = np.unique(speakers, return_inverse=True)[1], items.pop("accent").to_numpy()
    sizes = pd.Series(speakers).groupby(accents).nunique()
    models = scores.numerator.columns
    squared_errors = np.zeros((2, len(models), 2))
    for seed in range(n_splits):
        is_seen = (np.random.default_rng([1, seed]).permutation(speakers.max() + 1) % 2 == 0)[speakers]
        seen, unseen = (scores[half].groupby(accents[half]).sum() for half in (is_seen, ~is_seen))
        small = sizes.index[sizes < SMALL_ACCENT].intersection(seen.index).intersection(unseen.index)
        columns = [accents[is_seen], *items[is_seen].to_numpy().T]
        for position, model in enumerate(models):
            errors, words = (scores[term][model].to_numpy()[is_seen] for term in ("numerator", "denominator"))
            found = fitted(columns, speakers[is_seen], errors, words)
            raw, truth = (half.numerator[model] / half.denominator[model] for half in (seen, unseen))
            pooled = pd.Series(found.shrunk_value[: len(seen)], seen.index)
            weights = np.column_stack([np.ones(len(small)), unseen.denominator[model][small]])
            squared_errors[:, position] += [(guess - truth)[small] ** 2 @ weights for guess in (raw, pooled)]
    return pd.DataFrame(squared_errors[0] / squared_errors[1], models, ["by accent", "by word"])


def gaps_tables(n_runs: int) -> list[str]:
    """Prints the tables, and gives the cases that miss a target."""
    rates = pd.DataFrame({str(case): case.rates(n_runs) for case in MIX_UPS}).T
    print(rates.to_string(float_format="{:.1%}".format), end="\n\n", flush=True)
    is_met = (rates["idle holds 0"] >= MIN_COVERAGE) & rates["gap kept"].between(0.9, 1.1)
    missed = list(rates.index[~is_met])
    study = REAL_DATA / "afrispeech" / "study.yml"
    if not study.exists():
        print("Pooling is not measured: set MISHEARD_DATA to the real data's folder.")
        return missed
    with tempfile.TemporaryDirectory() as folder:
        build(study, db := Path(folder) / "afrispeech.duckdb")
        gains = pooling_gains(db, max(1, n_runs // 3))
    gains.loc["mean"] = gains.mean()
    print("Raw squared error over pooled, on AfriSpeech's small accents", gains.round(2), "", sep="\n")
    return missed + ["pooling on AfriSpeech"] * bool(gains["by accent"]["mean"] < MIN_POOLING_GAIN)


if __name__ == "__main__":
    with threadpool_limits(1, "blas"):
        missed_cases = gaps_tables(300)
    print("Targets missed:", "; ".join(missed_cases) or "none")
    sys.exit(bool(missed_cases))
