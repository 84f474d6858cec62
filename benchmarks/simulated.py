"""Simulated test sets whose true effects are known, and the product's statistics on them, without dbt."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache, cached_property
from itertools import pairwise

import duckdb
import jinja2
import numpy as np
import pandas as pd
import pyarrow as pa
from scipy.special import expit, logit

from misheard.project import PROJECT
from misheard_analysis.statistics.analysis import analyse, every_contrast
from misheard_analysis.statistics.conditions import Conditions
from misheard_analysis.statistics.ranges import Numeric
from misheard_analysis.statistics.sample import Sample, Utterances
from misheard_analysis.statistics.search import Search
from misheard_analysis.statistics.series import Measures, Series
from misheard_analysis.statistics.tables import as_table

# Each attribute's values, by their probability.
OF_SPEAKERS = {"gender": [1 / 2] * 2, "age": [1 / 3] * 3, "accent": [0.55, 0.25, 0.15, 0.05]}
OF_UTTERANCES = {
    "noise": [1 / 2] * 2,
    "duration": [1 / 3] * 3,
    "rate": [1 / 3] * 3,
    "silence": [1 / 3] * 3,
    "intent": [0.35, 0.25, 0.2, 0.12, 0.08],
}
NUMERIC = ("duration", "rate", "silence")
SPEAKER_SD, MODEL_SPEAKER_SD = 0.6, 0.3  # in logits: in all, and the part that two models do not share
MIN_SUPPORT = 0.03

Terms = tuple[np.ndarray, np.ndarray]


@dataclass
class Corpus:
    """Who said each utterance, and its attributes' values, which count from 0.

    `numbers` has the measurements behind binned attributes, and `units` each utterance's prompt or recording.
    """

    speakers: np.ndarray
    values: dict[str, np.ndarray]
    min_support: float = MIN_SUPPORT
    numbers: dict[str, np.ndarray] = field(default_factory=dict)
    units: dict[str, np.ndarray] = field(default_factory=dict)

    @classmethod
    def draw(
        cls, random: np.random.Generator, n: int, n_speakers: int | None, unequal: bool = False
    ) -> Corpus:
        speakers = np.arange(n)
        if n_speakers:
            weights = 1 / np.arange(1, n_speakers + 1) if unequal else np.ones(n_speakers)
            speakers = random.choice(n_speakers, n, p=weights / weights.sum())
        values = {name: random.choice(len(p), n, p=p)[speakers] for name, p in OF_SPEAKERS.items()}
        return cls(
            speakers, values | {name: random.choice(len(p), n, p=p) for name, p in OF_UTTERANCES.items()}
        )

    def with_numbers(self, random: np.random.Generator, names: tuple[str, ...] = NUMERIC) -> Corpus:
        """These attributes become terciles of a skewed measurement."""
        numbers = {name: random.gamma(3, 4, len(self)).round(2) for name in names}
        bins = {
            name: np.searchsorted(np.quantile(each, [1 / 3, 2 / 3]), each) for name, each in numbers.items()
        }
        return Corpus(self.speakers, self.values | bins, self.min_support, numbers, self.units)

    def members(self, finding: tuple) -> np.ndarray:
        """Whether each utterance is in the group that a row of `statistics` describes."""
        inside = np.ones(len(self), bool)
        for name, value in (self.items[item - 1] for item in finding.item_ids):
            inside &= self.values[name] == value
        for edge in finding.edges:
            inside &= (self.numbers[list(self.numbers)[edge["attribute_id"]]] > edge["edge"]) == (
                edge["operator"] == ">"
            )
        return inside

    def __len__(self) -> int:
        return len(self.speakers)

    def by_speaker(self, random: np.random.Generator, sd: float) -> np.ndarray:
        return random.normal(0, sd, self.speakers.max() + 1)[self.speakers]

    @cached_property
    def items(self) -> list[tuple[str, int]]:
        """Item `i` is at position `i - 1`."""
        return [(name, value) for name, column in self.values.items() for value in np.unique(column).tolist()]

    @cached_property
    def min_count(self) -> int:
        return int(np.ceil(self.min_support * len(self)))

    @cached_property
    def subgroups(self) -> dict[tuple[int, ...], np.ndarray]:
        """Every frequent subgroup's item ids and rows, shortest first."""
        masks = np.array([self.values[name] == value for name, value in self.items]).reshape(-1, len(self))
        found, waiting = {(): np.arange(len(self))}, [()]
        for subgroup in waiting:
            rows, last = found[subgroup], max(subgroup, default=0)
            inside = masks[last:].take(rows, axis=1)
            for later in np.flatnonzero(inside.sum(axis=1) >= self.min_count).tolist():
                waiting.append((*subgroup, last + later + 1))
                found[waiting[-1]] = rows[inside[later]]
        return found

    @cached_property
    def item_columns(self) -> list[np.ndarray]:
        first = {name: position + 1 for position, (name, _) in reversed(list(enumerate(self.items)))}
        codes = {name: np.unique(column, return_inverse=True)[1] for name, column in self.values.items()}
        return [(first[name] + column).astype(np.uint16) for name, column in codes.items()]

    @cached_property
    def padded_subgroups(self) -> np.ndarray:
        longest = max(1, *map(len, self.subgroups))
        return np.array([items + (0,) * (longest - len(items)) for items in self.subgroups], np.int32)


def error_chances(
    random: np.random.Generator, corpus: Corpus, rate: float, shifts: list[np.ndarray | float]
) -> list[np.ndarray]:
    """Each model's chance of an error on each utterance: about `rate`, before its shift in logits."""
    shared = logit(rate) * np.sqrt(1 + 0.35 * SPEAKER_SD**2)
    shared += corpus.by_speaker(random, np.sqrt(SPEAKER_SD**2 - MODEL_SPEAKER_SD**2))
    return [expit(shared + corpus.by_speaker(random, MODEL_SPEAKER_SD) + shift) for shift in shifts]


def wrong_or_right(random: np.random.Generator, chances: list[np.ndarray]) -> list[Terms]:
    """Half of the utterances are as hard for one model as for the other."""
    n = len(chances[0])
    shared, is_shared = random.random(n), random.random(n) < 0.5
    return [(np.where(is_shared, shared, random.random(n)) < chance, np.ones(n)) for chance in chances]


def word_errors(random: np.random.Generator, chances: list[np.ndarray]) -> list[Terms]:
    """Errors come in clumps, and one output in 200 runs away, with 10 to 300 insertions."""
    n = len(chances[0])
    words = 1 + random.poisson(random.gamma(3, 2.5, n))

    def errors(chance: np.ndarray) -> np.ndarray:
        runaways = (random.random(n) < 0.005) * np.minimum(10 * (1 + random.pareto(1.5, n)), 300).astype(int)
        return random.binomial(words, random.beta(2 * chance, 2 * (1 - chance))) + runaways

    return [(errors(chance), words) for chance in chances]


def corrected_estimates(random: np.random.Generator, chances: list[np.ndarray]) -> list[Terms]:
    """A biased estimate of `word_errors`, corrected by the references of a random fifth."""
    weights = (random.random(len(chances[0])) < 0.2) / 0.2
    corrected = []
    for errors, words in word_errors(random, chances):
        guessed_errors = 0.7 * errors * random.lognormal(0, 0.4, len(words)) + 0.5
        guessed_words = words * random.lognormal(0, 0.15, len(words))
        pairs = ((guessed_errors, errors), (guessed_words, words))
        numerators, denominators = (guess + weights * (truth - guess) for guess, truth in pairs)
        corrected.append((numerators, denominators))
    return corrected


def searched(corpus: Corpus, measures: Measures) -> Search:
    names, numerics = list(corpus.values), []
    for number, (name, values) in enumerate(corpus.numbers.items()):
        item_ids = [position for position, item in enumerate(corpus.items, 1) if item[0] == name]
        tops = [values[corpus.values[name] == value].max() for value in range(len(item_ids) - 1)]
        bins = dict(zip(item_ids, pairwise([-np.inf, *tops, np.inf]), strict=True))
        numerics.append(Numeric(number, len(names) + number, names.index(name), bins))
    utterances = Utterances(
        [*corpus.item_columns, *corpus.numbers.values()],
        Conditions([names.index(name) for name, _ in corpus.items]),
        measures.columns,
        corpus.speakers,
        np.arange(len(corpus), dtype=np.uint32),
        corpus.units,
    )
    sample = Sample.arrange(utterances, len(corpus.subgroups))
    return Search(sample, corpus.padded_subgroups, numerics, corpus.min_count)


def statistics(
    corpus: Corpus, terms: list[Terms], kind: str, watched: Mapping[int, np.ndarray] = {}
) -> pd.DataFrame:
    """`int_statistics` for series 1, 2, ... of one metric, in which lower is better."""
    return _statistics(corpus, terms, kind, watched).to_pandas()


def _statistics(corpus: Corpus, terms: list[Terms], kind: str, watched: Mapping[int, np.ndarray]) -> pa.Table:
    measures = Measures()
    columns = [[measures.position(column.astype(float)) for column in pair] for pair in terms]
    all_series = [Series(number, 1, kind, -1, *pair) for number, pair in enumerate(columns, 1)]
    return as_table(analyse(searched(corpus, measures), every_contrast(all_series), watched))


def release_check(
    corpus: Corpus, terms: list[Terms], kind: str, tolerance: float, require: str = "all"
) -> pd.DataFrame:
    """The stored function's rows for a change from the first model to the second, by the models' own SQL."""
    connection = _warehouse()
    indexes = {items: index for index, items in enumerate(corpus.subgroups)}
    labels = [f"{name}={value}" for name, value in corpus.items]
    subgroups = {
        "subgroup_index": indexes.values(),
        "subgroup": [", ".join(labels[item - 1] for item in items) or "(all)" for items in indexes],
    }
    item_ids = range(1, len(labels) + 1)
    items = {"item_id": item_ids, "item": labels, "is_frequent": [(item,) in indexes for item in item_ids]}
    unused = {"attribute_id": 0, "attribute": "", "attribute_value": ""}
    connection.register("int_statistics", _statistics(corpus, terms, kind, {}))
    connection.register("int_subgroups", pd.DataFrame(subgroups).assign(subgroup_id=""))
    connection.register("int_items", pd.DataFrame(items).astype({"item": "string"}).assign(**unused))
    connection.execute(f"create or replace table int_effects as {_model('int_effects')}")
    parameters = "old_model, new_model, tolerance, require"
    connection.execute(f"create macro if not exists gate({parameters}) as table {_model('release_check')}")
    return connection.execute("from gate('1', '2', ?, ?)", [tolerance, require]).df()


@cache
def _warehouse() -> duckdb.DuckDBPyConnection:
    return duckdb.connect(config={"threads": 1}).execute("""
        create table stg_study as select true as has_speakers, 0 as min_support;
        create table stg_attributes (attribute_id integer, attribute text);
        create table stg_transcripts (model_id integer, utterance_index integer, is_runaway boolean);
        create table stg_utterances (
            utterance_index integer, utterance_id text, recording text, prompt text, reference text
        );
        create table int_watched (watch_id integer, subgroup_id text, subgroup text, own_tolerance double);
        create table int_series as
        select i as series_id, i as model_id, i::varchar as model, 'm' as metric, -1 as better_sign,
            1 as n_utterances
        from range(1, 3) as numbers (i)
    """)


@cache
def _model(name: str) -> str:
    files = [*(PROJECT / "macros" / "labels").glob("*.sql"), *(PROJECT / "models").rglob(f"{name}.sql")]
    template = jinja2.Template("".join(file.read_text(encoding="utf-8") for file in files))
    return template.render(ref=str, config=lambda **_: "", chosen_metric=lambda _: "'m'")
