"""From files to a proposed study, one guess after another."""

from collections.abc import Sequence
from pathlib import Path

from misheard_ingest.errors import InputError, some
from misheard_ingest.init import joins, metadata, roles
from misheard_ingest.init.attributes import add_attributes
from misheard_ingest.init.checks import add_checks
from misheard_ingest.init.files import read_inputs
from misheard_ingest.init.id_columns import check_named_id
from misheard_ingest.init.long_tables import with_one_row_an_utterance
from misheard_ingest.init.models import add_models
from misheard_ingest.init.proposal import Input, Proposal
from misheard_ingest.init.references import add_references
from misheard_ingest.init.trial import try_out


def propose(paths: Sequence[Path]) -> Proposal:
    files = read_inputs(paths)
    found = joins.join_files([with_one_row_an_utterance(file) for file in files.inputs])
    proposal = Proposal(found.utterances, {"id": (found.utterances.key,)}, left_out=files.clutter)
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

    add_checks(proposal, found)
    try_out(proposal)
    return proposal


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
