"""From files to a proposed study."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pyarrow as pa

from misheard_ingest.errors import InputError, some
from misheard_ingest.init import linking, vocabulary
from misheard_ingest.init.attributes import choose_attributes
from misheard_ingest.init.gather import gather
from misheard_ingest.init.models import guess_models, is_prose, model_names
from misheard_ingest.init.plan import Input, Linked, Proposal
from misheard_ingest.init.vocabulary import has_word, named
from misheard_ingest.notes import counted
from misheard_ingest.readers import ROW_NUMBER, ctm, read_source
from misheard_ingest.scoring import choose_normalizer


def propose(paths: Sequence[Path]) -> Proposal:
    files_left_out: dict[str, str] = {}
    inputs = _with_ctm_segmented(gather(paths, files_left_out))
    utterances, others, strangers = linking.link_files(inputs)
    proposal = Proposal(utterances.file, _roles(utterances), files_left_out=files_left_out)

    guesses = guess_models(utterances, others, proposal.roles)
    proposal.models = dict(zip(model_names(guesses, utterances), guesses, strict=True)) if guesses else {}
    proposal.labels = next((guess.labels for guess in guesses if guess.labels), ())
    _add_metadata(proposal, utterances, others, strangers)
    _check_scorable(proposal)
    if "reference" in proposal.roles and all(guess.kind == "hypothesis" for guess in guesses):
        proposal.normalizer = choose_normalizer(
            utterances.file.source.text(proposal.roles["reference"]), None
        )

    outputs = [column for guess in guesses for column in guess.columns if guess.linked is utterances]
    choose_attributes(proposal, [utterances, *proposal.metadata], [*proposal.roles.values(), *outputs])
    _drop_idle_metadata(proposal)
    _add_checks(proposal, utterances)
    return proposal


def _with_ctm_segmented(inputs: list[Input]) -> list[Input]:
    """A ctm has utterance ids only once it is read against the segments."""
    timed = [file for file in inputs if file.source.spans is not None]
    if not timed:
        return inputs
    segments = max(timed, key=linking.likeness_to_test_set).source
    return [
        replace(file, source=read_source(file.path, segments=segments))
        if file.source.layout == ctm.LAYOUT
        else file
        for file in inputs
    ]


def _roles(utterances: Linked) -> dict[str, str]:
    source = utterances.file.source
    columns = [name for name in utterances.file.columns if not pa.types.is_list(source.column(name).type)]
    guessed = {
        "speaker": [name for name in named(columns, vocabulary.SPEAKER) if any(utterances.sample(name))],
        "reference": _references(utterances, columns),
        "audio": [name for name in named(columns, vocabulary.AUDIO) if source.has_audio(name)],
        **{
            role: list(filter(source.is_numeric, named(columns, names)))
            for role, names in vocabulary.SECONDS.items()
        },
        "split": [
            name
            for name in named(columns, vocabulary.SPLIT)
            if {value.lower() for value in utterances.sample(name) if value} <= vocabulary.SPLIT_VALUES
        ],
    }
    if not (guessed["start"] and guessed["end"]):
        guessed["start"] = guessed["end"] = []
    roles = {"id": utterances.key}
    for role, candidates in guessed.items():
        if column := source.roles.get(role) or next(iter(candidates), None):
            roles[role] = column
    return roles


def _references(utterances: Linked, columns: Sequence[str]) -> list[str]:
    """Names such as `target` and `label` serve for transcripts and classes alike: the cells decide."""
    columns = [name for name in columns if name != utterances.key and not linking.is_output(name)]
    hinted = [
        name for name in columns if has_word(name, vocabulary.TRUTH_WORDS | {"transcript", "transcription"})
    ]
    return [
        name
        for name in (*named(columns, vocabulary.REFERENCE), *hinted)
        if not has_word(name, vocabulary.MODEL_WORDS | {"id"})
        and (has_word(name, {"reference", "ref", "sentence", "transcript", "transcription", "text"})
             or is_prose(utterances.sample(name)))
    ]  # fmt: skip


def _add_metadata(
    proposal: Proposal, utterances: Linked, others: list[Linked], strangers: list[Input]
) -> None:
    model_files = {guess.linked for guess in proposal.models.values()}
    own_columns = utterances.file.columns
    for linked in others:
        # Most of what a model's file adds is about the model.
        new = [name for name in linked.file.columns if not utterances.file.source.find(name)]
        people = [name for name in new if has_word(name, vocabulary.PEOPLE_WORDS - {"language", "lang"})]
        if linked not in model_files or people:
            proposal.metadata.append(linked)
    speakers = (
        utterances.file.source.categories(proposal.roles["speaker"]) if "speaker" in proposal.roles else None
    )
    for linked in proposal.metadata:
        if speakers is None and (columns := named(linked.file.columns, vocabulary.SPEAKER)):
            proposal.roles["speaker"] = columns[0]
            speakers = linked.file.source.categories(columns[0]).take(
                pa.array(linked.rows, mask=linked.rows < 0)
            )
    for file in strangers:
        by_speaker = None if speakers is None else linking.link_by_speaker(speakers, file)
        is_other_split = file.columns == own_columns and linking.likeness_to_test_set(file) >= (
            linking.likeness_to_test_set(utterances.file) - 1
        )
        looks_like_output = "hypothesis" in file.source.roles or any(map(linking.is_output, file.columns))
        if by_speaker and not (is_other_split or looks_like_output):
            proposal.metadata.append(by_speaker)
            continue
        if looks_like_output:
            linking.check_named_id(file)
        if not proposal.models and (looks_like_output or len(strangers) == 1) and not is_other_split:
            linking.explain_no_link(utterances, file)
        proposal.files_left_out[file.source.name] = (
            f"shares no id or speaker with {utterances.file.source.name}"
        )


def _drop_idle_metadata(proposal: Proposal) -> None:
    needed = {*proposal.attributes, *proposal.roles.values()} - set(proposal.utterances.columns)
    model_files = {guess.linked for guess in proposal.models.values()}
    for linked in list(proposal.metadata):
        if brings := needed & (set(linked.file.columns) - {linked.key}):
            needed -= brings
            continue
        proposal.metadata.remove(linked)
        if linked not in model_files:
            proposal.files_left_out[linked.file.source.name] = (
                "adds no attribute, and no output like the models'"
            )


def _check_scorable(proposal: Proposal) -> None:
    source = proposal.utterances.source
    columns = f"Its columns are {some(source.table.column_names, 20)}."
    kinds = {guess.kind for guess in proposal.models.values()}
    if not kinds and not {"audio", "reference"} <= proposal.roles.keys():
        raise InputError(
            f"Found no model's output in or beside {source.name}. {columns} Add each model's file to the "
            "command, with a column named `hypothesis` (text), `prediction` (labels) or `correct` (0/1)."
        )
    if "hypothesis" in kinds and not {"reference", "audio"} & proposal.roles.keys():
        raise InputError(
            f"Found transcripts but no reference to score them against in {source.name}. {columns} "
            "Add the test set's file to the command, with its column named `reference`."
        )


def _add_checks(proposal: Proposal, utterances: Linked) -> None:
    checks, roles, source = proposal.checks, proposal.roles, proposal.utterances.source
    guesses = proposal.models.values()
    likeness = linking.likeness_to_test_set(proposal.utterances)
    if any(
        guess.linked is not utterances
        and guess.columns[0] in (roles.get("reference"), *proposal.labels)
        and linking.likeness_to_test_set(guess.linked.file) >= likeness - 1
        for guess in guesses
    ):
        checks.append(
            f"The files look alike. {source.name} was taken for the truth: swap it if it is a model's."
        )
    outcomes = {guess.columns[0] for guess in guesses if guess.kind == "correct"}
    if unnamed := sorted(name for name in outcomes if not has_word(name, vocabulary.CORRECT_WORDS)):
        checks.append(f"{some(unnamed)} holds only 0 and 1, and was read as 1 = the model was right.")
    if not guesses:
        checks.append(
            "No model's output was found, so the study downloads a small model and runs it on the audio."
        )
    elif proposal.normalizer is None and any(guess.kind == "hypothesis" for guess in guesses):
        checks.append(
            "No reference was found. Name its column, or add a trained `estimator` to predict the WER."
        )
    if "speaker" not in roles:
        checks.append(
            "No speaker column was found. Name one if you can: without it, findings look surer than they are."
        )
    if utterances.key == ROW_NUMBER:
        checks.append("No id column was found, so utterances are known by their row number.")
    if "split" in roles and any(
        "train" in (value or "").lower() for value in utterances.sample(roles["split"])
    ):
        checks.append(
            f"{roles['split']!r} marks some rows as training data. Every row is analysed, those too."
        )
    covered = [guess.linked.rows >= 0 for guess in guesses]
    if covered and (n_partly := int((np.any(covered, axis=0) & ~np.all(covered, axis=0)).sum())):
        proposal.has_gaps = True
        checks.append(
            f"Only some models cover {counted(n_partly, 'utterance')}: set `missing_predictions` first."
        )
