"""From files to a proposed study, one guess after another."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from misheard_ingest.errors import InputError, some
from misheard_ingest.init import joins, metadata, roles
from misheard_ingest.init.attributes import add_attributes
from misheard_ingest.init.checks import add_checks
from misheard_ingest.init.files import Files, read_inputs
from misheard_ingest.init.id_columns import check_named_id
from misheard_ingest.init.long_tables import with_one_row_an_utterance
from misheard_ingest.init.models import add_models
from misheard_ingest.init.proposal import Input, Proposal
from misheard_ingest.init.recording_views import by_recording
from misheard_ingest.init.recordings import with_turns
from misheard_ingest.init.references import add_references
from misheard_ingest.init.slots import add_entity_metric
from misheard_ingest.init.trial import try_out


def propose(paths: Sequence[Path]) -> Proposal:
    files = read_inputs(paths)
    views = by_recording(files.inputs)
    proposal = _of_recordings(files, views) or _checked(*_guessed(files, files.inputs))
    proposal.terms = files.terms
    try_out(proposal)
    return proposal


def _of_recordings(files: Files, views: dict[Input, Input]) -> Proposal | None:
    """None unless some file is in words, segments or turns, and the others are about its recordings."""
    if not any(view.source.pieces for view in views):
        return None
    try:
        proposal, found = _guessed(files, list(views))
    except InputError:
        if list(views) == files.inputs:
            raise
        return None
    guesses = proposal.guesses
    if not guesses or any(g.kind != "hypothesis" or g.joined is found.utterances for g in guesses):
        return None
    in_turns = with_turns(proposal, views, found.strangers)
    add_checks(replace(proposal, roles=proposal.roles | in_turns.roles, metadata=in_turns.metadata), found)
    return in_turns


def _checked(proposal: Proposal, found: joins.Joins) -> Proposal:
    add_checks(proposal, found)
    add_entity_metric(proposal)
    return proposal


def _guessed(files: Files, inputs: Sequence[Input]) -> tuple[Proposal, joins.Joins]:
    found = joins.join_files([with_one_row_an_utterance(file) for file in inputs])
    proposal = Proposal(found.utterances, {"id": (found.utterances.key,)}, left_out=dict(files.clutter))
    proposal.checks += [f"Not used: {problem}" for problem in files.unreadable]

    add_references(proposal, found.others)
    roles.add_roles(proposal)
    add_models(proposal, found.others)
    metadata.add_metadata_by_id(proposal, found.others)
    roles.add_speaker(proposal)
    metadata.add_metadata_by_speaker(proposal, found.strangers)
    _require_something_to_score(proposal, found.strangers)
    add_attributes(proposal)
    metadata.keep_useful_metadata(proposal)
    return proposal, found


def _require_something_to_score(proposal: Proposal, strangers: Sequence[Input]) -> None:
    strangers = [file for file in strangers if file not in [joined.file for joined in proposal.metadata]]
    for file in filter(metadata.looks_like_output, strangers):
        check_named_id(file)
    for file in () if proposal.guesses else strangers:
        is_another_split = file.columns.keys() == proposal.utterances.columns.keys() and len(file.columns) > 2
        if metadata.looks_like_output(file) or (len(strangers) == 1 and not is_another_split):
            joins.explain_no_join(proposal.utterances, file)

    source = proposal.utterances.file.source
    columns = f"Its columns are {some(source.table.column_names, 20)}."
    kinds = {guess.kind for guess in proposal.guesses}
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
