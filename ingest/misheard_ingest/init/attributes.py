"""The study's attributes: the files' own columns, and those that Misheard can work out."""

from collections.abc import Iterator
from statistics import fmean

import pyarrow as pa

from misheard_ingest.cohorts.names import COHORT_ATTRIBUTES
from misheard_ingest.columns import vocabulary
from misheard_ingest.columns.attributes import (
    FROM_A_MODEL,
    MOST_ATTRIBUTES,
    choose_attributes,
    is_measurement,
)
from misheard_ingest.columns.column import Column
from misheard_ingest.columns.names import has_word, key, named
from misheard_ingest.content.names import CONTENT_ATTRIBUTES
from misheard_ingest.corpus import added_attributes
from misheard_ingest.init.metadata import is_about_people
from misheard_ingest.init.proposal import Joined, Proposal
from misheard_ingest.init.slots import is_part_of
from misheard_ingest.readers.source import fold
from misheard_ingest.study.settings import Study

_ALSO_ATTRIBUTES = ("language",)


def add_attributes(proposal: Proposal) -> None:
    outputs = [
        c for guess in proposal.guesses for name in guess.outputs if (c := guess.joined.columns.get(name))
    ]
    slots = [
        *proposal.roles.get("entities", ()),
        *(name for each in proposal.guesses for name in each.outputs),
    ]
    with_roles = [column for role in proposal.roles if (column := proposal.column(role))]
    in_use = [*(c for c in with_roles if c not in map(proposal.column, (*_ALSO_ATTRIBUTES, "id"))), *outputs]
    seen = {
        fold(name) for role, names in proposal.roles.items() if role not in _ALSO_ATTRIBUTES for name in names
    }
    seen |= {fold(column.name) for column in outputs}
    candidates = []
    for joined in dict.fromkeys(
        [proposal.utterances, *proposal.metadata, *(g.joined for g in proposal.guesses)]
    ):
        model_column = joined.file.long_form.model_column if joined.file.long_form else None
        for name, column in joined.columns.items():
            if name in (joined.key, model_column, joined.file.source.roles.get("id")) or fold(name) in seen:
                continue
            if is_part_of(name, slots):
                continue
            if joined.file.source.layout != "table" and not column.counts and column.n_values == 1:
                continue  # a column of the format, which the user never saw
            seen.add(fold(name))
            if _comes_from_a_model(proposal, joined, column):
                proposal.left_out[name] = "an id" if named([name], vocabulary.ID) else FROM_A_MODEL
            elif _counts_words(column, proposal.column("reference")):
                proposal.left_out[name] = "n_words says the same"
            else:
                candidates.append(column)

    derived = {name: holds for name, holds in _derived(proposal) if fold(name) not in seen}
    choice = choose_attributes(candidates, in_use, MOST_ATTRIBUTES - len(derived))
    proposal.attributes = {column.name: _describe(column) for column in choice.kept} | derived
    added = _added(proposal, len(choice.kept))
    proposal.attributes |= {name: holds for name, holds in added if fold(name) not in seen}
    proposal.left_out |= choice.left_out


def _comes_from_a_model(proposal: Proposal, joined: Joined, column: Column) -> bool:
    """Whether it is named after one, or each model has its own values in it."""
    tags = [key(guess.tag) for guess in proposal.guesses if len(guess.tag) > 1]
    tags += [key(name) for name in proposal.models if len(name) > 1 and joined in proposal.metadata]
    is_known = has_word(column.name, vocabulary.TRAIT_WORDS)
    if not is_known and any(f"_{tag}_" in f"_{key(column.name)}_" for tag in tags):
        return True
    files = {guess.joined for guess in proposal.guesses}
    if joined not in files:
        return False
    namesakes = [file.columns[column.name] for file in files - {joined} if column.name in file.columns]
    if joined.file.varies_by_model(column.name) or any(_differ(column, other) for other in namesakes):
        return True
    if joined is proposal.utterances:
        # Where every model's file repeats the test set, what only one of them has is its own.
        copies = [
            file
            for file in files - {joined}
            if 2 * len(file.columns.keys() & joined.columns) > len(joined.columns)
        ]
        return any(column.name not in file.columns for file in copies) and not is_about_people(column)
    return joined not in proposal.metadata or not (namesakes or is_about_people(column))


def _counts_words(column: Column, reference: Column | None) -> bool:
    if reference is None or fold(column.name) == fold("n_words") or not is_measurement(column):
        return False
    return fmean([count == str(len(text.split())) for count, text in column.pairs(reference)] or [0]) > 0.8


def _differ(column: Column, other: Column) -> bool:
    return fmean([a != b for a, b in column.pairs(other)] or [0]) > 0.02


def _derived(proposal: Proposal) -> Iterator[tuple[str, str]]:
    roles, end = proposal.roles, proposal.column("end")
    has_duration = "audio" in roles or "duration" in roles or ("start" in roles and end and all(end.cells))
    if "reference" in roles:
        yield "n_words", "counted in the reference"
    if has_duration:
        yield "total_duration", "seconds"
    if has_duration and "reference" in roles:
        yield "speaking_rate", "words a second"
    if "audio" in roles:
        yield "total_silence", "seconds, measured in the audio"


def _added(proposal: Proposal, n_columns: int) -> Iterator[tuple[str, str]]:
    """What a study that listed nothing would get, judged from the sampled references."""
    reference, language = proposal.column("reference"), proposal.column("language")
    names = added_attributes.candidates(
        n_columns,
        len(proposal.utterances.rows),
        has_text=bool(reference),
        has_audio="audio" in proposal.roles,
    )
    if reference and not CONTENT_ATTRIBUTES.keys().isdisjoint(names):
        from misheard_ingest.content.flags import content_flags

        languages = pa.chunked_array([language.cells], pa.string()) if language else None
        for name, values in content_flags(
            pa.chunked_array([reference.cells], pa.string()), languages
        ).items():
            if added_attributes.splits(values, float(Study.model_fields["min_support"].default)):
                yield name, f"whether the reference has {CONTENT_ATTRIBUTES[name]}"
    yield from ((name, f"cohorts of {of}") for name, of in COHORT_ATTRIBUTES.items() if name in names)


def _describe(column: Column) -> str:
    if is_measurement(column):
        return "numbers"
    commonest = ", ".join(value[:30] for value, _ in column.counts.most_common(3))
    return commonest + (", ..." if len(column.counts) > 3 else "")
