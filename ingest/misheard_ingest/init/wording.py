"""A proposal in words: the commented study file, and the summary for the terminal."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import yaml

from misheard_ingest.init.attributes import MIN_SUPPORT
from misheard_ingest.init.plan import Input, Proposal
from misheard_ingest.notes import counted

SMALL_MODEL = "openai/whisper-tiny"
_ROLES = {
    "id": "names each utterance once",
    "speaker": "the unit that is treated as independent",
    "reference": "what was really said",
    "audio": "gives the acoustic attributes",
    "start": "seconds",
    "end": "seconds",
    "duration": "seconds",
    "split": "train, dev or test, for the WER estimator",
}


def study_text(proposal: Proposal, folder: Path) -> str:
    """The study file, for saving in `folder`."""
    return "".join(f"{_printable(line)}\n" for line in _study_lines(proposal, folder))


def _study_lines(proposal: Proposal, folder: Path) -> Iterator[str]:
    def path(file: Input) -> str:
        return _scalar(
            Path(os.path.relpath(file.path.parent.resolve() / file.path.name, folder.resolve())).as_posix()
        )

    yield "# Proposed by `misheard init`. Correct any wrong guess, then give this file to `misheard run`."
    yield from (f"# Check: {check}" for check in proposal.checks)
    yield from ("", "utterances:", f"  path: {path(proposal.utterances)}  # {_kind(proposal.utterances)}")
    yield from (f"  {role}: {_scalar(column)}  # {_ROLES[role]}" for role, column in proposal.roles.items())
    if proposal.labels:
        yield f"  label: {_columns(proposal.labels)}  # the true class"
    if proposal.metadata:
        yield from ("", "metadata:  # more columns, joined by utterance id or by speaker")
        yield from (
            f"  - {{path: {path(each.file)}, {each.by}: {_scalar(each.key)}}}" for each in proposal.metadata
        )

    yield from ("", "models:  # rename them freely")
    for name, guess in proposal.models.items():
        where = f"path: {path(guess.linked.file)}, id: {_scalar(guess.linked.key)}"
        yield f"  {_scalar(name)}: {{{where}, {guess.kind}: {_columns(guess.columns)}}}"
    if not proposal.models:
        yield f"  whisper-tiny: {{hub: {SMALL_MODEL}}}  # any Hugging Face model, or a local folder"
    if proposal.has_gaps:
        yield "# missing_predictions: drop  # leave out what any model lacks; `wrong` counts it as errors"
    if proposal.normalizer:
        yield from ("", f"normalizer: {proposal.normalizer}  # english, basic (any script) or none")

    yield ""
    yield "# Subgroups are made of these. Numbers are cut into three bins."
    yield "attributes:" if proposal.attributes else "attributes: []"
    yield from (f"  - {_scalar(name)}  # {holds}" for name, holds in proposal.attributes.items())
    yield from ("", f"min_support: {MIN_SUPPORT}  # the smallest subgroup, as a share of the utterances")
    for title, reasons in (("Columns", proposal.columns_left_out), ("Files", proposal.files_left_out)):
        if reasons:
            yield from ("", f"# {title} left out:", *(f"#   {line}" for line in _by_reason(reasons)))


def summary(proposal: Proposal) -> str:
    sections: dict[str, Sequence[str]] = {
        "Utterances": [
            f"{proposal.utterances.source.name} ({_kind(proposal.utterances)})",
            ", ".join(f"{role}: {column}" for role, column in proposal.roles.items()),
            *([f"label: {', '.join(proposal.labels)}"] if proposal.labels else []),
            *proposal.utterances.source.notes,
        ],
        "Metadata": [f"{each.file.source.name}, joined by {each.by}" for each in proposal.metadata],
        "Models": [
            f"{name}: {guess.kind} in {', '.join(guess.columns)}, "
            f"for {counted(int((guess.linked.rows >= 0).sum()), 'utterance')}"
            for name, guess in proposal.models.items()
        ],
        "Normalizer": [proposal.normalizer] if proposal.normalizer else [],
        "Attributes": [", ".join(proposal.attributes) or "none: add a metadata file to find subgroups"],
        "Left out": [*_by_reason(proposal.columns_left_out), *_by_reason(proposal.files_left_out)],
        "Check": proposal.checks,
    }
    return "\n".join(
        f"{'' if index else title:<12}{_printable(line)}"
        for title, lines in sections.items()
        for index, line in enumerate(lines)
    )


def _kind(file: Input) -> str:
    rows = counted(file.source.table.num_rows, "row")
    return rows if file.source.layout == "table" else f"{file.source.layout}, {rows}"


def _by_reason(reasons: Mapping[str, str]) -> list[str]:
    names = defaultdict(list)
    for name, reason in reasons.items():
        names[reason].append(name)
    return [
        f"{', '.join(group[:12])}{f' and {len(group) - 12:,} more' if len(group) > 12 else ''}: {reason}"
        for reason, group in names.items()
    ]


def _columns(names: Sequence[str]) -> str:
    return _scalar(names[0]) if len(names) == 1 else f"[{', '.join(map(_scalar, names))}]"


def _scalar(text: str) -> str:
    """Bare where every YAML reader gives the same text back, and else quoted."""
    if re.fullmatch(r"[./]*[A-Za-z_][\w./-]*( [\w./-]+)*", text, re.ASCII) and yaml.safe_load(text) == text:
        return text
    quoted: str = yaml.dump(text, default_style='"', allow_unicode=text.isprintable(), width=2**31 - 1)
    return quoted.rstrip("\n")


def _printable(line: str) -> str:
    """A line break in a user's text must not end a comment, nor a control code reach the terminal."""
    return "".join(character if character.isprintable() else " " for character in line)
