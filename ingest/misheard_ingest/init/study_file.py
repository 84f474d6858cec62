"""A proposal as a commented study file."""

import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

import yaml

from misheard_ingest.init.proposal import Input, ModelGuess, Proposal
from misheard_ingest.init.summary import by_reason, printable, size
from misheard_ingest.study.settings import Study

SMALL_MODEL = "openai/whisper-tiny"
CHOICES = {
    "missing_predictions": {
        "wrong": "an utterance with no output counts as wholly wrong",
        "drop": "it is left out, for every model",
    },
    "blank_references": {
        "silent": "nothing was said, so any word is an error",
        "untranscribed": "nobody has transcribed it, so it is not scored",
    },
}
_ROLES = {
    "id": "names each utterance once",
    "speaker": "the unit that is treated as independent",
    "reference": "what was really said",
    "label": "the true class",
    "entities": "the true slots, or tagged names",
    "audio": "gives the acoustic attributes",
    "start": "seconds",
    "end": "seconds",
    "channel": "of the recording",
    "duration": "seconds",
    "split": "train, dev or test, for the WER estimator",
    "recording": "what the utterance was cut from",
    "prompt": "the sentence that was read",
    "language": "chooses the rules for scoring",
}


def study_text(proposal: Proposal, folder: Path) -> str:
    """The study file, for saving in `folder`."""
    blocks = (
        _heading(proposal),
        *map(_choice, proposal.open_choices),
        _utterances(proposal, folder),
        _metadata(proposal, folder),
        _models(proposal, folder),
        _predictions(proposal, folder),
        proposal.scoring,
        _metrics(proposal, folder),
        _search(proposal),
        _left_out(proposal),
    )
    texts = ("".join(f"{printable(line)}\n" for line in block) for block in blocks)
    return "\n".join(filter(None, texts))


def _heading(proposal: Proposal) -> Iterator[str]:
    yield "# Proposed by `misheard init`. Correct any wrong guess, then give this file to `misheard run`."
    yield from (f"# Check: {check}" for check in proposal.checks)


def _choice(key: str) -> Iterator[str]:
    yield "# Choose one of these, by removing its first #."
    yield from (f"# {key}: {value}  # {meaning}" for value, meaning in CHOICES[key].items())


def _utterances(proposal: Proposal, folder: Path) -> Iterator[str]:
    file = proposal.utterances.file
    path, *table = _place(file, folder)
    yield from ("utterances:", f"  {path}  # {size(file)}", *(f"  {each}" for each in table))
    yield from (f"  {role}: {_columns(names)}  # {_ROLES[role]}" for role, names in proposal.ordered_roles)


def _metadata(proposal: Proposal, folder: Path) -> Iterator[str]:
    if proposal.metadata:
        yield "metadata:  # more columns, joined by utterance id, speaker or recording"
    for each in proposal.metadata:
        yield f"  - {{{', '.join(_place(each.file, folder))}, {each.by}: {_scalar(each.key)}}}"


def _models(proposal: Proposal, folder: Path) -> Iterator[str]:
    if proposal.models or not proposal.predictions:
        yield "models:  # rename them freely"
    for name, guess in proposal.models.items():
        yield f"  {_scalar(name)}: {{{_output(guess, folder)}}}"
    if not proposal.guesses:
        yield f"  whisper-tiny: {{hub: {SMALL_MODEL}}}  # any Hugging Face model, or a local folder"


def _predictions(proposal: Proposal, folder: Path) -> Iterator[str]:
    if (guess := proposal.predictions) and (long_form := guess.joined.file.long_form):
        yield "# A row for each model and utterance."
        yield f"predictions: {{{_output(guess, folder)}, model: {_scalar(long_form.model_column)}}}"


def _metrics(proposal: Proposal, folder: Path) -> Iterator[str]:
    if proposal.terms:
        yield f"terms: {_path(proposal.terms, folder)}  # one word or phrase a line"
    if proposal.metrics:
        metrics = ["wer", *proposal.metrics, *(["term_error_rate"] if proposal.terms else [])]
        yield f"metrics: [{', '.join(metrics)}]"


def _search(proposal: Proposal) -> Iterator[str]:
    yield "# Subgroups are made of these. Numbers are cut into bins."
    yield "attributes:" if proposal.attributes else "attributes: []"
    yield from (f"  - {_scalar(name)}  # {holds}" for name, holds in proposal.attributes.items())
    min_support = Study.model_fields["min_support"].default
    yield f"min_support: {min_support}  # the smallest subgroup, as a share of the utterances"


def _left_out(proposal: Proposal) -> Iterator[str]:
    if proposal.left_out:
        yield from ("# Left out:", *(f"#   {line}" for line in by_reason(proposal.left_out)))


def _output(guess: ModelGuess, folder: Path) -> str:
    keys = (f"{guess.joined.by}: {_scalar(guess.joined.key)}", f"{guess.kind}: {_columns(guess.columns)}")
    slots = [f"predicted_entities: {_scalar(guess.entities)}"] if guess.entities else []
    return ", ".join([*_place(guess.joined.file, folder), *keys, *slots])


def _place(file: Input, folder: Path) -> list[str]:
    return [f"path: {_path(file.path, folder)}", *([f"table: {_scalar(file.table)}"] if file.table else [])]


def _path(path: Path, folder: Path) -> str:
    return _scalar(Path(os.path.relpath(path.parent.resolve() / path.name, folder.resolve())).as_posix())


def _columns(names: Sequence[str]) -> str:
    return _scalar(names[0]) if len(names) == 1 else f"[{', '.join(map(_scalar, names))}]"


def _scalar(text: str) -> str:
    """Bare where every YAML reader gives the same text back, and else quoted."""
    if re.fullmatch(r"[./]*[A-Za-z_][\w./-]*( [\w./-]+)*", text, re.ASCII) and yaml.safe_load(text) == text:
        return text
    quoted: str = yaml.dump(text, default_style='"', allow_unicode=text.isprintable(), width=2**31 - 1)
    return quoted.rstrip("\n")
