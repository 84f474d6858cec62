"""The Check lines: what the user must confirm, and data that the study does not use."""

import re
from collections import defaultdict
from collections.abc import Iterator

from misheard_ingest.columns import vocabulary
from misheard_ingest.columns.names import has_word, key, named
from misheard_ingest.columns.outputs import is_output
from misheard_ingest.init import joins, ranking
from misheard_ingest.init.proposal import Input, Proposal
from misheard_ingest.init.references import is_by_a_person
from misheard_ingest.init.summary import listed
from misheard_ingest.readers import ROW_NUMBER

_RANKED = re.compile(r"(hyp|hypo|hypothesis|pred|prediction|n_?best|output|result)_?\d+")


def add_checks(proposal: Proposal, found: joins.Joins) -> None:
    proposal.checks += [
        *_unused_files(proposal, found),
        *_doubtful_truth(proposal),
        *_doubtful_joins(proposal),
        *_doubtful_models(proposal),
        *_doubtful_rows(proposal),
    ]


def _unused_files(proposal: Proposal, found: joins.Joins) -> Iterator[str]:
    used = {each.file for each in (*proposal.metadata, *(guess.joined for guess in proposal.guesses))}
    reasons: dict[str, list[Input]] = defaultdict(list)
    for file in found.strangers:
        if (
            file.columns.keys() == proposal.utterances.columns.keys()
            and file.path.is_file()
            and not file.table
        ):
            reasons["other utterances. A pattern in `path`, such as *.csv, reads files as one"].append(file)
        else:
            reasons[f"no id or speaker in common with {proposal.utterances.file.source.name}"].append(file)
    for file in (joined.file for joined in found.others):
        if file.long_form:
            reasons["a study takes one table of several models"].append(file)
        elif ranking.is_named_as_truth(file) or any(map(is_by_a_person, file.columns)):
            reasons[
                "taken for another reference. To score against both, make it a column of the test set"
            ].append(file)
        else:
            reasons["no attribute or model's output was found there"].append(file)
    for reason, files in reasons.items():
        if names := [file.source.name for file in files if file not in used]:
            yield f"Not used: {listed(names)} ({reason})."


def _doubtful_truth(proposal: Proposal) -> Iterator[str]:
    utterances, reference = proposal.utterances, proposal.column("reference")
    likeness = ranking.likeness_to_test_set(utterances.file)
    if any(
        guess.joined is not utterances
        and not any(map(is_output, guess.columns))
        and not ranking.is_named_as_output(guess.joined.file)
        and (
            ranking.likeness_to_test_set(guess.joined.file) >= likeness - 1
            or guess.joined in proposal.metadata
        )
        for guess in proposal.guesses
    ):
        yield f"{utterances.file.source.name} was taken for the truth: swap it if it is a model's."
    if reference is None or not any(guess.kind == "hypothesis" for guess in proposal.guesses):
        return
    rivals = [
        name
        for name, column in utterances.columns.items()
        if name in proposal.left_out
        and not is_output(name)
        and not has_word(name, vocabulary.COPY_WORDS)
        and column.resembles(reference)
        and not column.has_the_words_of(reference)
    ]
    if rivals:
        yield f"{reference.name} was taken for what was really said, and not {listed(rivals)}."


def _doubtful_joins(proposal: Proposal) -> Iterator[str]:
    utterances = proposal.utterances
    outputs = [guess.joined for guess in proposal.guesses if guess.joined is not utterances]
    others = list(dict.fromkeys([*outputs, *(each for each in proposal.metadata if each.by == "id")]))
    if by_order := [each.file.source.name for each in others if joins.is_by_order(utterances, each)]:
        yield f"Matched by the order of the rows, for want of a shared id: {listed(by_order)}."
    elif utterances.key == ROW_NUMBER and not others:
        yield "No id column was found, so utterances are known by their row number."


def _doubtful_models(proposal: Proposal) -> Iterator[str]:
    reference = proposal.column("reference")
    texts = [guess for guess in proposal.guesses if guess.kind == "hypothesis"]
    if not proposal.guesses:
        yield "No model's output was found, so the study downloads a small model and runs it on the audio."
    elif texts and not reference:
        yield "No reference was found. Name its column, or add a trained `estimator` to predict the WER."
    for guess in texts if reference else ():
        pair = (proposal.utterances, guess.joined)
        if guess.joined is not proposal.utterances and joins.texts_agree(*pair) is False:
            yield (
                f"The transcripts in {guess.joined.file.source.name} look unrelated to the references. "
                f"Does its {guess.joined.key} name the same utterances?"
            )
    for joined in dict.fromkeys(guess.joined for guess in proposal.guesses):
        columns = [guess.columns[0] for guess in texts if guess.joined is joined]
        if len(ranked := [name for name in columns if _RANKED.fullmatch(key(name))]) > 1:
            yield f"{listed(ranked)} were taken for models. If they are one's n-best list, keep the first."
        yield from _doubtful_model_column(joined.file)


def _doubtful_model_column(file: Input) -> Iterator[str]:
    several = [name for name in named(file.columns, vocabulary.MODEL) if len(file.columns[name].counts) > 1]
    several = [
        name for name in several if not file.columns[name].is_prose and not file.columns[name].is_flags
    ]
    if file.long_form and not named([file.long_form.model_column], vocabulary.MODEL):
        yield f"{file.long_form.model_column} was taken to name the models: each id comes once with each."
    elif several and not file.long_form:
        yield f"{file.source.name} is scored as one model, though its {several[0]} has several values."


def _doubtful_rows(proposal: Proposal) -> Iterator[str]:
    if "speaker" not in proposal.roles:
        yield "No speaker column was found. Name one if you can, or findings will look surer than they are."
    split = proposal.column("split")
    if split and any("train" in value.lower() for value in split.counts):
        yield f"{split.name} marks some rows as training data. Every row is analysed, those too."
