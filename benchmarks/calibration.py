"""How often the findings, intervals and release check are wrong: `python -m benchmarks.calibration`.

Every run draws new speakers and outcomes from a fixed seed, and calls the product's own code.
Prints the tables of docs/findings.md, and exits with 1 if a target is missed.
"""

import argparse
import sys
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from benchmarks import gaps, hazards, simulated
from benchmarks.simulated import Corpus, Terms

MAX_FALSE_ALARMS = 0.07
PLANTED_LOGITS = 1.2
TOLERANCE = 0.01
OUTCOMES = {
    "sentence_error_rate": simulated.wrong_or_right,
    "wer": simulated.word_errors,
    "estimated_wer": simulated.corrected_estimates,
}


@dataclass(frozen=True)
class Case:
    speakers: int | None
    rate: float = 0.1
    kind: str = "sentence_error_rate"
    unequal: bool = False

    def __str__(self) -> str:
        who = f"{self.speakers}{' unequal' * self.unequal} speakers" if self.speakers else "no speaker column"
        what = {"wer": "heavy-tailed WER", "estimated_wer": "corrected estimate of WER"}
        return f"{who}, {what.get(self.kind, f'{self.rate:.0%} error')}"

    def runs(self, n_runs: int, purpose: str, reuse: int = 1) -> Iterator[tuple[np.random.Generator, Corpus]]:
        """`reuse` runs share their metadata, which saves mining it. They never share speakers' skill."""
        for run in range(n_runs):
            random = np.random.default_rng([zlib.crc32(f"{purpose} {self}".encode()), run])
            if run % reuse == 0:
                corpus = Corpus.draw(random, int(random.integers(3000, 5001)), self.speakers, self.unequal)
            yield random, corpus

    def outcomes(
        self, random: np.random.Generator, corpus: Corpus, *shifts: np.ndarray | float
    ) -> list[Terms]:
        return OUTCOMES[self.kind](random, simulated.error_chances(random, corpus, self.rate, list(shifts)))


SPEAKERS = [Case(10), Case(40), Case(200), Case(200, unequal=True), Case(None)]
NULL_CASES = [
    *(replace(case, rate=rate) for case in SPEAKERS for rate in (0.02, 0.1, 0.7)),
    *(replace(case, rate=0.15, kind="wer") for case in SPEAKERS),
    Case(200, 0.15, "estimated_wer"),
]
COVERAGE_CASES = [*SPEAKERS, Case(10, 0.02), Case(40, 0.15, "wer"), Case(None, 0.15, "wer"), NULL_CASES[-1]]
Plant = Callable[[np.random.Generator, Corpus], tuple[Corpus, np.ndarray]]


def false_alarms(case: Case, n_runs: int, *, hide_speakers: bool = False) -> pd.Series:
    """Metadata has no effect, and the two models are equally good."""
    results = []
    for random, corpus in case.runs(n_runs, "null", reuse=5):
        terms = case.outcomes(random, corpus, 0, 0)
        seen = replace(corpus, speakers=np.arange(len(corpus))) if hide_speakers else corpus
        rows = simulated.statistics(seen, terms, case.kind)
        results.append({"t > 2": _largest_t(corpus, *terms[0]) > 2} | _alarms(rows))
    return pd.DataFrame(results).mean()


def false_alarms_with(hazard: str, n_runs: int) -> pd.Series:
    """The same, beside something that real test sets have."""
    results = []
    for random, corpus in Case(hazards.HAZARDS[hazard][0]).runs(n_runs, hazard, reuse=5):
        rows = simulated.statistics(*hazards.HAZARDS[hazard][1](random, corpus))
        results.append(_alarms(rows))
    return pd.DataFrame(results).mean()


def _alarms(rows: pd.DataFrame) -> dict[str, bool]:
    """Of the last model's divergences, and of the gains."""
    alarms = rows[rows.is_significant & (rows.role != "overall")]
    divergences = alarms[alarms.baseline_id.isna() & (alarms.series_id == rows.series_id.max())]
    return {
        "finding": (divergences.effect > 0).any(),
        "or strength": len(divergences) > 0,
        "gain": alarms.baseline_id.notna().any(),
    }


def _largest_t(corpus: Corpus, numerators: np.ndarray, denominators: np.ndarray) -> float:
    """The paper's figure, as `t_value` has it."""
    top, bottom = numerators.astype(float), denominators.astype(float)
    terms = np.column_stack([top, bottom, top * top, top * bottom, bottom * bottom])
    errors, n, squares, products, weights = np.transpose(
        [np.ones(len(rows)) @ terms.take(rows, axis=0) for rows in corpus.subgroups.values()]
    )
    if numerators.dtype == bool:
        means = (errors + 1) / (n + 2)
        variances = means * (1 - means) / (n + 3)
    else:
        means = errors / n
        variances = (squares - 2 * means * products + means**2 * weights) / n**2
    return float(np.max(np.abs(means - means[0]) / np.sqrt(variances + variances[0])))


def _both_lowest(first: str, second: str) -> Plant:
    return lambda random, corpus: (corpus, (corpus.values[first] == 0) & (corpus.values[second] == 0))


def _ten_people(random: np.random.Generator, corpus: Corpus) -> tuple[Corpus, np.ndarray]:
    planted = corpus.speakers < 10
    return Corpus(corpus.speakers, corpus.values | {"gender": planted * 1}), planted


def _cliff(random: np.random.Generator, corpus: Corpus, share: float = 0.06) -> tuple[Corpus, np.ndarray]:
    measured = corpus.with_numbers(random)
    return measured, measured.numbers["duration"] > np.quantile(measured.numbers["duration"], 1 - share)


def _cliff_in_noise(random: np.random.Generator, corpus: Corpus) -> tuple[Corpus, np.ndarray]:
    measured, is_long = _cliff(random, corpus, 0.12)
    return measured, is_long & (measured.values["noise"] == 0)


PLANTS: dict[str, Plant] = {
    "noise and duration": _both_lowest("noise", "duration"),
    "gender and duration": _both_lowest("gender", "duration"),
    "gender and age": _both_lowest("gender", "age"),
    "ten people": _ten_people,
    "the longest 6%": _cliff,
    "the longest 12%, in noise": _cliff_in_noise,
}


def power(case: Case, plant: str, n_runs: int) -> pd.Series:
    """One group is worse."""
    results = []
    for random, drawn in case.runs(n_runs, f"planted {plant}"):
        corpus, planted = PLANTS[plant](random, drawn)
        rows = simulated.statistics(
            corpus, case.outcomes(random, corpus, PLANTED_LOGITS * planted), case.kind
        )
        findings = rows[rows.role == "finding"].sort_values(["is_significant", "potential"], ascending=False)
        shared = np.array([planted[corpus.members(row)].sum() for row in findings.itertuples()])
        overlaps = shared > np.minimum(findings.n_utterances, planted.sum()) / 2
        jaccard = (shared / (findings.n_utterances + planted.sum() - shared)).where(findings.is_significant)
        results.append(
            {
                "significant": (overlaps & findings.is_significant).any(),
                "listed": overlaps.any(),
                "first": (jaccard[:1] >= 0.7).any(),
                "exactly first": ((shared == planted.sum()) & (shared == findings.n_utterances))[:1].any(),
                "findings": findings.is_significant.sum(),
            }
        )
    table = pd.DataFrame(results)
    return pd.Series({**table.mean(), "findings": table.findings.median()})


def coverage(case: Case, n_runs: int) -> pd.Series:
    """One model is worse in noise, and the other for one gender. The truth is from 2,000,000 speakers."""

    def outcomes(random: np.random.Generator, corpus: Corpus, of: Case) -> list[Terms]:
        return of.outcomes(random, corpus, 0.5 * corpus.values["noise"], 0.8 * corpus.values["gender"])

    random = np.random.default_rng(0)
    everyone = Corpus.draw(random, 2_000_000, None)
    terms = outcomes(random, everyone, replace(case, kind=case.kind.removeprefix("estimated_")))
    overall = np.array([errors.sum() / words.sum() for errors, words in terms])
    rates = {
        name: np.array([np.bincount(column, errors) / np.bincount(column, words) for errors, words in terms])
        for name, column in everyone.values.items()
    }
    results = []
    for random, corpus in case.runs(n_runs, "coverage"):
        rows = simulated.statistics(corpus, outcomes(random, corpus, case), case.kind)
        for row in rows[
            rows.role.isin(["overall", "item"]) & ((rows.series_id == 1) | (rows.baseline_id == 1))
        ].itertuples():
            is_gain = row.baseline_id == 1
            if row.role == "overall":
                column = "overall gain" if is_gain else "overall value"
                truth = overall[1] - overall[0] if is_gain else overall[0]
            else:
                name, value = corpus.items[int(row.item_id) - 1]
                of = "speaker" if name in simulated.OF_SPEAKERS else "utterance"
                column = f"{'gain' if is_gain else 'divergence'}, {of} items"
                old, new = rates[name][:, value]
                truth = new - old if is_gain else old - overall[0]
            if not np.isnan(row.ci_low):
                results.append((column, row.ci_low <= truth <= row.ci_high))
    return pd.DataFrame(results).groupby(0, sort=False)[1].mean()


def settled(n_runs: int) -> pd.Series:
    """One gender is worse, and a lead among 20 speakers. A new study has as many more as it asks for."""

    def weighed(random: np.random.Generator, n_speakers: int) -> pd.Series:
        corpus = Corpus.draw(random, 50 * n_speakers, n_speakers)
        terms = Case(n_speakers).outcomes(random, corpus, 0.9 * (corpus.values["gender"] == 0))
        return simulated.statistics(corpus, terms, "sentence_error_rate").query("item_id == 1").iloc[0]

    results = []
    for run in range(n_runs):
        random = np.random.default_rng(run)
        if (lead := weighed(random, 20)).is_lead:
            n_speakers = round(20 * (1 + lead.further_speakers / lead.n_speakers))
            results.append(weighed(random, n_speakers).is_significant)
    return pd.Series({"significant": np.mean(results)})


# The second model's true harm on each utterance.
HARMS: dict[str, Callable[[Corpus], np.ndarray | float]] = {
    "1.1 in noise, else −5": lambda corpus: np.where(corpus.values["noise"], 0.011, -0.05),
    "1.1 for one gender, else −5": lambda corpus: np.where(corpus.values["gender"], 0.011, -0.05),
    "1.1 for one accent, else −5": lambda corpus: np.where(corpus.values["accent"] == 2, 0.011, -0.05),
    "1.1 everywhere": lambda corpus: 0.011,
    "5 everywhere": lambda corpus: 0.05,
    "−5 everywhere": lambda corpus: -0.05,
}
GATE_CASES = [Case(10), Case(40), Case(200), Case(None)]


def verdicts(case: Case, harm: str, n_runs: int) -> pd.Series:
    """The second model breaks some utterances and fixes others, at rates that differ between speakers."""
    results = []
    for random, corpus in case.runs(n_runs, f"gate {harm}", reuse=5):
        change, draw, ones = HARMS[harm](corpus), random.random(len(corpus)), np.ones(len(corpus))
        breaks, fixes = (
            (0.005 + np.maximum(sign * change, 0)) * np.exp(corpus.by_speaker(random, 0.5) - 0.5**2 / 2)
            for sign in (1, -1)
        )
        both_wrong = (draw > 0.45) & (draw < 0.5)
        terms = [(both_wrong | (draw > 1 - fixes), ones), (both_wrong | (draw < breaks), ones)]
        results.append(simulated.release_check(corpus, terms, case.kind, TOLERANCE).overall_verdict[0])
    return pd.Series({verdict: results.count(verdict) / n_runs for verdict in ("pass", "fail")})


def equal_models(n_runs: int) -> pd.Series:
    """WER on 1,712 utterances by 969 speakers, at a tolerance of 2 points.

    The size, the error rate and the width of the overall interval are those of the Artie Bias Corpus.
    """
    results = []
    for run in range(n_runs):
        random = np.random.default_rng(run)
        corpus = Corpus.draw(random, 1712, 969)
        words = 1 + random.poisson(7.6, len(corpus))
        chances = simulated.error_chances(random, corpus, 0.24, [0, 0])
        terms = [(random.binomial(words, random.beta(12 * each, 12 * (1 - each))), words) for each in chances]
        results.append(simulated.release_check(corpus, terms, "wer", 0.02, "watched").overall_verdict[0])
    return pd.Series({verdict: results.count(verdict) / n_runs for verdict in ("pass", "fail")})


def skewed_harm(n_runs: int) -> pd.Series:
    """Runaways make the new model 1.1 points worse, and only the whole set is required to pass at 1."""
    results = []
    for random, corpus in Case(200).runs(n_runs, "skewed harm", reuse=50):
        _, (old, (errors, words)), kind = hazards.skewed_utterances(random, corpus)
        terms = [old, (errors + random.poisson(0.011 * words), words)]
        checked = simulated.release_check(Corpus(corpus.speakers, {}), terms, kind, TOLERANCE, "watched")
        results.append(checked.overall_verdict[0])
    return pd.Series({verdict: results.count(verdict) / n_runs for verdict in ("pass", "fail")})


def _show(title: str, rows: dict[str, pd.Series]) -> pd.DataFrame:
    table = pd.DataFrame(rows).T
    lines = [[title, *table.columns], ["---"] * (len(table.columns) + 1)]
    for label, row in table.iterrows():
        lines.append([label, *(f"{v:g}" if name == "findings" else f"{v:.1%}" for name, v in row.items())])
    print(*(f"| {' | '.join(line)} |" for line in lines), sep="\n", end="\n\n", flush=True)
    return table


def _alarms_table(n_runs: int) -> list[str]:
    """Each of these prints a table, and gives the cases that miss a target."""
    alarms = _show("no true effect", {str(case): false_alarms(case, n_runs) for case in NULL_CASES})
    unnamed = false_alarms(Case(40), n_runs, hide_speakers=True)
    _show("misuse", {"40 speakers, not named in the study": unnamed})
    hard = _show("no true effect, with", {name: false_alarms_with(name, n_runs) for name in hazards.HAZARDS})
    alarms = pd.concat([alarms, hard])
    return list(alarms.index[alarms.drop(columns="t > 2").max(axis=1) > MAX_FALSE_ALARMS])


LEAST_POWER = {
    ("noise and duration", 40): {"significant": 0.98},
    ("noise and duration", 200): {"significant": 0.98, "exactly first": 0.8},
    ("gender and duration", 40): {"significant": 0.95},
    ("gender and duration", 200): {"significant": 0.98, "exactly first": 0.8},
    ("gender and age", 40): {"significant": 0.85},
    ("gender and age", 200): {"significant": 0.98, "exactly first": 0.8},
    ("ten people", 40): {"significant": 0.8},
    ("the longest 6%", 200): {"first": 0.9},
    ("the longest 12%, in noise", 200): {"significant": 0.9},
}


def _power_table(n_runs: int) -> list[str]:
    found = {f"{plant}, {n} speakers": power(Case(n), plant, n_runs) for plant, n in LEAST_POWER}
    table = _show("planted in", found)
    missed = [
        label
        for label, least in zip(found, LEAST_POWER.values(), strict=True)
        if (table.loc[label, list(least)] < list(least.values())).any()
    ]
    _show("lead", {"with its further speakers": settled(n_runs)})
    return missed


def _intervals_table(n_runs: int) -> list[str]:
    _show("95% intervals that hold the truth", {str(case): coverage(case, n_runs) for case in COVERAGE_CASES})
    return []


def _gate_table(n_runs: int) -> list[str]:
    runs = {harm: n_runs if ", else" in harm else max(1, n_runs // 6) for harm in HARMS}
    found = {
        harm: pd.concat(
            {f"{case.speakers or 'no'} speakers": verdicts(case, harm, runs[harm]) for case in GATE_CASES}
        )
        for harm in HARMS
    }
    passes, _ = (
        _show(f"{verdict}, by true harm", {harm: rates.xs(verdict, level=1) for harm, rates in found.items()})
        for verdict in ("pass", "fail")
    )
    equal, skewed = equal_models(n_runs), skewed_harm(n_runs)
    _show("--require watched", {"equal models": equal, "skewed harm": skewed})
    missed = [harm for harm in HARMS if harm.startswith("1.1") and passes.loc[harm].max() > 0.05]
    return (
        missed + ["equal models"] * bool(equal["pass"] < 0.8) + ["skewed harm"] * bool(skewed["pass"] > 0.05)
    )


TABLES = {
    "alarms": _alarms_table,
    "power": _power_table,
    "intervals": _intervals_table,
    "gate": _gate_table,
    "gaps": gaps.gaps_tables,
}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("tables", nargs="*", metavar="TABLE", help=f"{', '.join(TABLES)}; default: all")
    parser.add_argument("--runs", type=int, default=300, help="for each case")
    options = parser.parse_args()
    if unknown := set(options.tables) - set(TABLES):
        parser.error(f"no table is called {unknown.pop()}")
    with threadpool_limits(1, "blas"):
        missed = [case for name in options.tables or TABLES for case in TABLES[name](options.runs)]
    print("Targets missed:", "; ".join(missed) or "none")
    return 1 if missed else 0


if __name__ == "__main__":
    sys.exit(main())
