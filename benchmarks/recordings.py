"""Whole recordings, from Earnings-21: `python -m benchmarks.recordings`.

One call is scored against jiwer with Whisper's normaliser, and then ten times its length, each in a new
process. The forty hours are the eleven calls four times over, and the seven systems are the four, some twice.
"""

import resource
from itertools import chain, cycle
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks import scoring
from benchmarks.measuring import MISHEARD, measure, print_row
from benchmarks.real_data import REAL_DATA
from misheard_ingest.corpus.turn_rows import as_turns
from misheard_ingest.readers import read_source
from misheard_ingest.scoring import MAX_CHARACTERS
from misheard_ingest.scoring.batch import Settings
from misheard_ingest.scoring.languages.detection import Usual
from misheard_ingest.scoring.recordings.scorer import Recording, score_recording
from misheard_ingest.scoring.recordings.speech import Heard
from misheard_ingest.turns import Turn

CALLS = REAL_DATA / "earnings21"
REFERENCES = CALLS / "transcripts/nlp_references"
ONE_CALL = "4384964"
COPIES, SYSTEMS = 4, 7
TURN_BREAK = "\n"


def joined_calls(pattern: str) -> scoring.Corpus:
    """The calls as one recording, with a line for each of the reference's turns."""
    turns = as_turns(read_source(REFERENCES / pattern), {})
    heard = read_source(CALLS / "output/google" / pattern).text("text").to_pylist()
    return [TURN_BREAK.join(turns.text("text").to_pylist() if turns else ())], {"google": [" ".join(heard)]}


def in_turns(corpus: scoring.Corpus, normalizer: str) -> int:
    turns = [Turn([text]) for text in corpus[0][0].split(TURN_BREAK)]
    outputs = [Heard(texts[0], np.zeros(1, np.int64)) for texts in corpus[1].values()]
    settings = Settings(normalizer, Usual(), False, {})
    scored = score_recording(Recording(list(range(len(turns))), turns, "en", outputs, settings))
    kinds = ("substitutions", "deletions", "insertions")
    return sum(int(model[kind].to_numpy().sum()) for model in scored.models for kind in kinds)


def one_recording() -> None:
    print_row("words", "tool", "CPU, s", "against jiwer", "added memory, MB", is_header=True)
    tools = {"jiwer": scoring.with_jiwer, "in turns": in_turns, "as one row": scoring.with_misheard}
    for pattern in (f"{ONE_CALL}.nlp", "*.nlp"):
        corpus = joined_calls(pattern)
        results = {
            name: scoring.measure(tool, corpus, "english")
            for name, tool in tools.items()
            if len(corpus[0][0]) <= MAX_CHARACTERS or name != "as one row"
        }
        for name, (seconds, megabytes, _) in results.items():
            speed = f"{results['jiwer'][0] / seconds:.1f}×"
            print_row(f"{len(corpus[0][0].split()):,}", name, f"{seconds:.2f}", speed, f"{megabytes:.0f}")


def write_forty_hours(folder: Path) -> None:
    systems = zip(range(SYSTEMS), cycle(sorted((CALLS / "output").iterdir())))
    copied = {"references": REFERENCES, "wer_tags": REFERENCES.with_name("wer_tags")}
    for name, source in (copied | {f"{path.name}{number}": path for number, path in systems}).items():
        (folder / name).mkdir()
        for file in source.iterdir():
            for copy in range(COPIES):
                (folder / name / f"{copy}{file.name}").symlink_to(file)
    header, *rows = (CALLS / "calls.csv").read_text().splitlines()
    lines = chain([header], (f"{copy}{row}" for copy in range(COPIES) for row in rows))
    (folder / "calls.csv").write_text("\n".join(lines))
    models = sorted(path.name for path in folder.iterdir() if path.name[-1].isdigit())
    (folder / "study.yml").write_text(
        "utterances: {path: references}\nmetadata: {path: calls.csv, recording: file_id}\n"
        "attributes: [sector, sample_rate, n_words, position_in_recording]\nmodels:\n"
        + "".join(f"  {name}: {{path: {name}, recording: id}}\n" for name in models)
    )


def forty_hours() -> None:
    with TemporaryDirectory() as name:
        write_forty_hours(folder := Path(name))
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        run = measure(MISHEARD, "run", folder / "study.yml", "--db", folder / "calls.duckdb")
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
    cpu = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    print_row("job", "wall, s", "CPU, s", "memory, GB", is_header=True)
    print_row("41 hours, 7 systems", f"{run.seconds:.1f}", f"{cpu:.1f}", f"{run.gigabytes:.2f}")


def main() -> None:
    one_recording()
    print()
    forty_hours()


if __name__ == "__main__":
    main()
