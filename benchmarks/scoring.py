"""Normalising and scoring against jiwer with Whisper's: `python -m benchmarks.scoring [PAIRS]`.

Every measurement runs in a new process, so no cache is warm. Misheard also gives character errors, which
jiwer is asked for only in the rows marked so.
The large sets are generated from real transcripts; see `generated_pairs`.
"""

import csv
import gzip
import json
import multiprocessing
import os
import random
import sys
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import jiwer
import pyarrow as pa
from transformers.models.whisper.english_normalizer import EnglishTextNormalizer
from whisper_normalizer.basic import BasicTextNormalizer
from whisper_normalizer.english import EnglishSpellingNormalizer

from benchmarks.real_data import REAL_DATA
from misheard_ingest.scoring import score
from misheard_ingest.workers import Workers

Texts = list[str]
Corpus = tuple[Texts, dict[str, Texts]]
Tool = Callable[[Corpus, str], int]

UNITS = ["one", "two", "three", "four", "five", "six", "seven", "eight", "nine"]
TENS = ["twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety"]
SYLLABLES = [start + end for start in "bcdfghjklmnprstvwz" for end in ("a", "en", "ir", "o", "ul", "ey")]
ASIDES = [
    ("um,", ""),
    ("[noise]", ""),
    ("I'm gonna", "I am going to"),
    ("'cause", "because"),
    ("Dr.", "doctor"),
]


def artie(folder: Path = REAL_DATA) -> Corpus:
    def read(path: Path, column: str) -> dict[str, str]:
        with path.open(encoding="utf-8", newline="") as file:
            rows = csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE)
            return {Path(row["path"]).stem: row[column] or "" for row in rows}

    references = read(folder / "artie/artie-bias-corpus.tsv", "sentence")
    models = {path.stem: read(path, "prediction") for path in sorted(folder.glob("artie/[adg][meo]*.tsv"))}
    return list(references.values()), {
        name: [texts[id] for id in references] for name, texts in models.items()
    }


def speech(folder: Path = REAL_DATA) -> Corpus:
    def read(name: str, column: str) -> dict[str, str]:
        with (folder / f"speech/{name}.csv").open(encoding="utf-8", newline="") as file:
            return {row["id"]: row[column] for row in csv.DictReader(file)}

    references = read("utterances", "reference")
    models = {name: read(name, "hypothesis") for name in ("wav2vec2-base-960h", "whisper-tiny")}
    return list(references.values()), {
        name: [texts[id] for id in references] for name, texts in models.items()
    }


def afrispeech(folder: Path = REAL_DATA) -> Corpus:
    def read(path: Path, column: str) -> dict[str, str]:
        with gzip.open(path, "rt", encoding="utf-8", newline="") as file:
            return {row["idx"]: row[column] for row in csv.DictReader(file)}

    references = read(folder / "afrispeech/utterances.csv.gz", "reference")
    paths = sorted(folder.glob("afrispeech/[atw]*.csv.gz"))
    models = {path.name.removesuffix(".csv.gz"): read(path, "prediction") for path in paths}
    return list(references.values()), {
        name: [texts[id] for id in references] for name, texts in models.items()
    }


def edacc(folder: Path = REAL_DATA) -> Corpus:
    return _json_lines(folder / "edacc", "utt_id", "ref_raw", "hyp_raw")


def checkpoints(folder: Path = REAL_DATA) -> Corpus:
    return _json_lines(folder / "checkpoints", "path", "ref", "hyp")


def _json_lines(folder: Path, id: str, reference: str, hypothesis: str) -> Corpus:
    models = {}
    for path in sorted(folder.glob("*.jsonl.gz")):
        with gzip.open(path, "rt", encoding="utf-8") as file:
            records = sorted(map(json.loads, file), key=lambda record: record[id])
        models[path.name.removesuffix(".jsonl.gz")] = [record[hypothesis] for record in records]
    return [record[reference] for record in records], models


def generated_pairs(count: int, number_share: float = 0.25) -> Corpus:
    """Distinct pairs: a real sentence and a real system's transcript of it, with words put into both.

    Each gets a made-up name from a long-tailed vocabulary, so that new words keep coming as they do in a
    large corpus. Some get a number, spelled in one text and in digits in the other, or an aside.
    """
    references, models = artie()
    real = [pair for texts in models.values() for pair in zip(references, texts, strict=True)]
    chance = random.Random(0)
    pairs: dict[str, str] = {}
    while len(pairs) < count:
        name = "".join(random.Random(int(300_000 ** chance.random())).choices(SYLLABLES, k=3)).title()
        extras = [(name + chance.choice(["", "", "", ",", "'s"]), name)]
        if chance.random() < number_share:
            extras.append(_number(chance))
        if chance.random() < 0.15:
            extras.append(chance.choice(ASIDES))
        reference, hypothesis = (text.split() for text in chance.choice(real))
        for said, written in extras:
            place = chance.randrange(len(reference) + 1)
            reference.insert(place, said)
            hypothesis.insert(place, written)
        pairs[" ".join(reference)] = " ".join(filter(None, hypothesis))
    return list(pairs), {"generated": list(pairs.values())}


def _number(chance: random.Random) -> tuple[str, str]:
    a, b, c = chance.randint(1, 9), chance.randint(2, 9), chance.randint(1, 9)
    first, rest = UNITS[a - 1], f"{TENS[b - 2]}-{UNITS[c - 1]}"
    forms = [
        (f"{first} hundred and {rest} dollars", f"${a}{b}{c}"),
        (f"{rest} point {first} percent", f"{b}{c}.{a}%"),
        (f"nineteen {rest}", f"19{b}{c}"),
        (f"{first} and a half", f"{a}.5"),
        (f"{chance.randrange(1_000, 99_999):,}", f"{rest} thousand"),
    ]
    return chance.choice(forms)


def long_pair(words: int) -> Corpus:
    references, models = generated_pairs(words // 10)
    return [" ".join(references)], {"generated": [" ".join(models["generated"])]}


def with_jiwer(corpus: Corpus, normalizer: str, characters: bool = False) -> int:
    english = EnglishTextNormalizer(EnglishSpellingNormalizer().mapping)  # OpenAI's rules, as published
    normalize = {"basic": BasicTextNormalizer(preserve_marks=True), "none": str}.get(normalizer, english)
    references = [normalize(text) for text in corpus[0]]
    errors = 0
    for texts in corpus[1].values():
        hypotheses = [normalize(text) for text in texts]
        counts = jiwer.process_words(references, hypotheses)
        if characters:
            jiwer.process_characters(references, hypotheses)
        errors += counts.substitutions + counts.deletions + counts.insertions
    return errors


def with_misheard(corpus: Corpus, normalizer: str) -> int:
    references, *hypotheses = (pa.chunked_array([texts]) for texts in (corpus[0], *corpus[1].values()))
    with Workers() as workers:
        models = score(references, hypotheses, normalizer, workers).models
    kinds = ("substitutions", "deletions", "insertions")
    return sum(int(model[kind].to_numpy().sum()) for model in models for kind in kinds)


def _measure(tool: Tool, corpus: Corpus, normalizer: str) -> tuple[float, float, int]:
    """CPU seconds on one core, megabytes added to the peak, and word errors."""
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    pa.array([""]).to_numpy(zero_copy_only=False)  # pyarrow finishes importing on first use
    peak, start = _peak_megabytes(), time.process_time()
    errors = tool(corpus, normalizer)
    return time.process_time() - start, _peak_megabytes() - peak, errors


def _peak_megabytes() -> float:
    status = Path("/proc/self/status").read_text()  # unlike getrusage, it forgets the parent's peak
    return int(status.split("VmHWM:")[1].split()[0]) / 1024


def measure(tool: Tool, corpus: Corpus, normalizer: str) -> tuple[float, float, int]:
    with ProcessPoolExecutor(1, mp_context=multiprocessing.get_context("spawn")) as pool:
        return pool.submit(_measure, tool, corpus, normalizer).result()


def compare(label: str, corpus: Corpus, *normalizers: str, peer: Tool = with_jiwer) -> None:
    normalizers = normalizers or ("english", "whisper")
    peer_seconds, peer_megabytes, peer_errors = measure(peer, corpus, normalizers[0])
    for normalizer in normalizers:
        seconds, megabytes, errors = measure(with_misheard, corpus, normalizer)
        if normalizer in ("whisper", "none") and errors != peer_errors:  # the others differ by design
            raise SystemExit(f"{label}: {errors} errors against jiwer's {peer_errors}")
        print(
            f"| {label} | {normalizer} | {peer_seconds:.2f} | {seconds:.2f} "
            f"| {peer_seconds / seconds:.1f}× | {peer_megabytes:.0f} | {megabytes:.0f} |",
            flush=True,
        )


def main(count: int = 100_000) -> None:
    print("| input | normaliser | jiwer, s | Misheard, s | speed-up | jiwer, MB | Misheard, MB |")
    print("|---|---|---|---|---|---|---|")
    compare("Artie, 9 systems", artie())
    compare("AfriSpeech, 8 systems", afrispeech())
    compare("EdAcc, 3 systems", edacc())
    compare(f"{count:,} generated pairs", generated_pairs(count))
    compare(f"{count // 5:,} generated pairs, each with a number", generated_pairs(count // 5, 1.0))
    for words in (10_000, 70_000):
        corpus = long_pair(words)
        label = f"one transcript of {len(corpus[0][0].split()):,} words"
        compare(label, corpus)
        compare(f"{label}, jiwer with CER", corpus, "english", peer=partial(with_jiwer, characters=True))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:2]))
