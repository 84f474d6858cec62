"""False word findings, their power, wrong references caught, and the cost: `python -m benchmarks.words`.

Prints the figures of docs/errors.md, and exits with 1 if a target is missed.
"""

import os
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import duckdb
import numpy as np
import pandas as pd
import pyarrow as pa
import yaml
from rapidfuzz import process
from rapidfuzz.distance import Levenshtein
from scipy.special import expit

from benchmarks.measuring import MISHEARD, measure
from benchmarks.real_data import REAL_DATA
from misheard.queries import answers, causes
from misheard.queries.marts import Marts
from misheard_analysis.words.causes import causes_table
from misheard_analysis.words.reading import Transcripts
from misheard_analysis.words.suspects import suspects_table
from misheard_analysis.words.tables import analyses_table
from misheard_ingest.scoring.scorer import score
from misheard_ingest.workers import Workers

N_RUNS = 300
MAX_FALSE_RUNS = 0.07
MIN_CAUGHT = 0.7
CHANGED_SHARE = 0.05
MAX_ADDED_TIME = 0.2


def staged(
    references: list[str],
    hypotheses: list[list[str]],
    speakers: list[str] | None = None,
    normalizer: str = "none",
) -> dict[str, duckdb.DuckDBPyRelation]:
    """Scores the texts, and gives what the dbt model would pass."""
    columns = [pa.chunked_array([texts], pa.string()) for texts in (references, *hypotheses)]
    with Workers() as workers:
        scores = score(columns[0], columns[1:], normalizer, workers)
    indexes, nothing = np.arange(len(references), dtype=np.int32), pa.nulls(len(references), pa.string())
    utterances = {
        "utterance_index": indexes,
        "speaker": pa.array(speakers, pa.string()) if speakers else nothing,
        "prompt": nothing,
        "recording": nothing,
        "reference": columns[0],
        "normalized_reference": scores.references["normalized_reference"],
    }
    transcripts = [
        pa.table(
            {"model_id": np.full(len(indexes), model_id), "utterance_index": indexes, "hypothesis": texts}
            | dict(zip(table.column_names, table.columns, strict=True))
        )
        for model_id, (texts, table) in enumerate(zip(columns[1:], scores.models, strict=True))
    ]
    return {
        "transcripts": duckdb.from_arrow(pa.concat_tables(transcripts)),
        "utterances": duckdb.from_arrow(pa.table(utterances)),
    }


@dataclass(frozen=True)
class World:
    """Generated speech in which no word is special, unless one is planted.

    Speakers and utterances differ in difficulty, rare words are harder, and errors come in runs. Hard
    utterances have words of their own, each speaker has a pet word that fails and another that is invented,
    and each sentence has a spot at which most of its readers fail.
    """

    n_utterances: int = 1200
    n_speakers: int = 60
    n_sentences: int = 1200
    n_words: int = 1500
    writes_common_words: bool = True
    planted_share: float = 0

    def texts(self, seed: int, n_models: int = 2) -> tuple[list[str], list[list[str]], list[str]]:
        random = np.random.default_rng(seed)
        frequency = 1 / np.arange(2, self.n_words + 2)
        frequency /= frequency.sum()
        shape = (self.n_utterances, 16)
        sentences = random.choice(self.n_words, (self.n_sentences, shape[1]), p=frequency)
        is_hard = random.random(self.n_sentences) < 0.15
        sentences[is_hard, 1] = random.integers(200, 205, is_hard.sum())
        read = np.arange(self.n_utterances) % self.n_sentences
        lengths = random.integers(4, shape[1] + 1, self.n_sentences)[read]
        speakers = random.integers(self.n_speakers, size=self.n_utterances)
        said = sentences[read]
        logit = -2.6 + random.normal(0, 0.6, self.n_speakers)[speakers] + 2 * is_hard[read]
        logit = (logit + random.normal(0, 0.7, self.n_utterances))[:, None] + 0.15 * np.log(said + 1)
        logit[np.arange(len(read)), random.integers(shape[1], size=self.n_sentences)[read]] += 4
        pets = random.integers(300, self.n_words, (2, self.n_speakers))[:, speakers]
        has_pet, has_habit = random.random((2, self.n_utterances)) < 0.3
        if self.n_sentences == self.n_utterances:
            said[has_pet, 2], logit[has_pet, 2] = pets[0, has_pet], 3
        has_hard_word, has_invention = random.random((2, self.n_utterances)) < self.planted_share
        said[has_hard_word, 3], logit[has_hard_word, 3] = self.n_words, 1.5
        hypotheses = []
        for _ in range(n_models):
            is_wrong = random.random(shape) < expit(logit)
            is_wrong[:, 1:] |= is_wrong[:, :-1] & (random.random(shape)[:, 1:] < 0.2)
            others = random.choice(self.n_words, shape, p=frequency if self.writes_common_words else None)
            heard = np.where(is_wrong, np.where(random.random(shape) < 0.3, -1, others), said)
            ends = np.where(has_invention, " good bye", np.where(has_habit, np.char.mod(" w%d", pets[1]), ""))
            hypotheses.append([text + end for text, end in zip(_texts(heard, lengths), ends, strict=True)])
        return _texts(said, lengths), hypotheses, [f"s{each}" for each in speakers]

    def confirmed(self, seed: int) -> set[tuple[str, str]]:
        study = Transcripts(**staged(*self.texts(seed)))
        table = causes_table(study).select(["kind", "phrase", "is_significant"])
        return {(row["kind"], row["phrase"]) for row in table.to_pylist() if row["is_significant"]}


def _texts(words: np.ndarray, lengths: np.ndarray) -> list[str]:
    return [
        " ".join(f"w{w}" for w in row[:n] if w >= 0) for row, n in zip(words.tolist(), lengths, strict=True)
    ]


WORLDS = {
    "free speech": World(),
    "40 sentences read 30 times": World(n_sentences=40),
    "12 speakers, any wrong word as likely": World(n_speakers=12, writes_common_words=False),
}


def artie() -> tuple[list[str], list[list[str]]]:
    """The normalised references, and each system's transcripts."""

    def column(name: str, text: str) -> pd.Series:
        table = pd.read_csv(REAL_DATA / "artie" / name, sep="\t", quoting=3, keep_default_na=False)
        return table.set_index(table["path"].str.replace(r"^.*/|\.\w+$", "", regex=True))[text]

    references = column("artie-bias-corpus.tsv", "sentence")
    files = sorted(path.name for path in (REAL_DATA / "artie").glob("[adg]*-[0e]*.tsv"))
    hypotheses = [column(name, "prediction")[references.index].tolist() for name in files]
    scored = staged(references.tolist(), hypotheses, normalizer="english")
    texts = scored["transcripts"].df().groupby("model_id")["normalized_hypothesis"].agg(list).tolist()
    return scored["utterances"].df()["normalized_reference"].tolist(), texts


def caught(references: list[str], hypotheses: list[list[str]], replacement: str, seed: int) -> list[float]:
    """Of the changed references, the shares in the top tenth, marked as suspect, and rightly corrected."""
    random = np.random.default_rng(seed)
    said = " ".join(references).split()
    distinct = sorted(set(said))
    changed = random.choice(len(references), round(CHANGED_SHARE * len(references)), replace=False)
    texts = list(references)
    for row in changed:
        words = texts[row].split()
        old = words[at := random.integers(len(words))]
        alike = process.extract(old, distinct, scorer=Levenshtein.normalized_similarity, limit=4)
        choices = {"any word": distinct, "a common word": said, "a like word": [each[0] for each in alike]}
        while words[at] == old:
            words[at] = choices[replacement][random.integers(len(choices[replacement]))]
        texts[row] = " ".join(words)
    found = suspects_table(Transcripts(**staged(texts, hypotheses))).to_pandas()
    in_top = found["suspicion"].rank(ascending=False, method="max") <= len(found) / 10
    is_restored = found["suggestion"] == pd.Series(references)
    return [float(each[changed].mean()) for each in (in_top, found["is_suspect"], is_restored)]


def write_study(folder: Path, n_utterances: int) -> Path:
    world = World(n_utterances, n_utterances // 50, n_utterances, 20_000, planted_share=0.03)
    references, hypotheses, speakers = world.texts(0, n_models=3)
    outputs = {f"model{number}": texts for number, texts in enumerate(hypotheses)}
    table = pd.DataFrame({"speaker": speakers, "reference": references, **outputs})
    table.rename_axis("id").reset_index().to_parquet(folder / "utterances.parquet")
    study = {
        "utterances": {
            "path": "utterances.parquet",
            "id": "id",
            "speaker": "speaker",
            "reference": "reference",
        },
        "models": {name: {"hypothesis": name} for name in outputs},
        "normalizer": "basic",
    }
    (folder / "study.yml").write_text(yaml.safe_dump(study), encoding="utf-8")
    return folder / "study.yml"


def added_time(study: Path, db: Path) -> float:
    """The CPU time of the Python model and the summary's queries, over that of the rest of a run."""
    before = os.times()
    measure(MISHEARD, "run", study, "--db", db)
    after = os.times()
    whole = after.children_user + after.children_system - before.children_user - before.children_system
    with Marts(db) as marts:
        raw = {name: marts.connection.table(f"raw.{name}") for name in ("transcripts", "utterances")}
        found = answers.weaknesses(marts, marts.models, marts.metric())
        started = time.process_time()
        analyses_table(**raw)
        causes.about_suspects(marts, found)
        causes.of_models(marts, marts.models)
        own = time.process_time() - started
    return own / (whole - own)


def main() -> int:
    is_met = True
    for name, world in WORLDS.items():
        n_false = sum(bool(world.confirmed(seed)) for seed in range(N_RUNS // len(WORLDS)))
        print(f"{name}: a false finding in {n_false} of {N_RUNS // len(WORLDS)} runs")
        is_met &= n_false <= MAX_FALSE_RUNS * N_RUNS / len(WORLDS)
    for share in (0.015, 0.03):
        world = World(planted_share=share)
        runs = [world.confirmed(seed) for seed in range(20)]
        for planted in (("missed", f"w{world.n_words}"), ("invented", "good bye")):
            n_found = sum(planted in run for run in runs)
            print(f"{planted[0]} in {share:.1%} of utterances: found in {n_found} of {len(runs)} runs")
    texts = artie()
    for replacement in ("any word", "a common word", "a like word"):
        shares = np.array([caught(*texts, replacement, seed) for seed in range(10)])
        top, marked, restored = shares.mean(axis=0)
        print(
            f"{replacement}: {top:.0%} in the top tenth (least {shares[:, 0].min():.0%}), "
            f"{marked:.0%} marked, {restored:.0%} restored"
        )
        is_met &= top >= MIN_CAUGHT
    with tempfile.TemporaryDirectory() as folder:
        studies = {name: REAL_DATA / name / "study.yml" for name in ("edacc", "afrispeech")}
        for name, study in (studies | {"100,000 generated": write_study(Path(folder), 100_000)}).items():
            added = added_time(study, Path(folder) / "timed.duckdb")
            print(f"{name}: adds {added:.0%} to a run's CPU time")
            is_met &= added <= MAX_ADDED_TIME
    return int(not is_met)


if __name__ == "__main__":
    sys.exit(main())
