"""Reads the proposed study as a run would, so that whatever would stop one is a Check line now."""

from pathlib import Path
from typing import Any

import yaml

from misheard_ingest.corpus.assembly import Corpus, read_corpus
from misheard_ingest.corpus.derived_attributes import TURN_ATTRIBUTES
from misheard_ingest.errors import ChoiceNeededError, InputError
from misheard_ingest.init.proposal import Proposal
from misheard_ingest.init.study_file import CHOICES, study_text
from misheard_ingest.init.summary import by_reason
from misheard_ingest.runtime.cache import Cache, default_folder
from misheard_ingest.study.loading import parse_study
from misheard_ingest.workers import Workers


def try_out(proposal: Proposal) -> None:
    if not proposal.guesses:
        return  # reading it would run the model
    settings = yaml.safe_load(study_text(proposal, Path()))
    with Cache(default_folder()) as cache, Workers() as workers:
        try:
            corpus = _read(proposal, settings, cache, workers)
        except InputError as error:
            proposal.checks.insert(0, f"It will not run yet. {error}")
            return
    notes = corpus.notes
    for name in corpus.timeline.telling_attributes():
        proposal.attributes.setdefault(name, TURN_ATTRIBUTES[name].meaning)
    if "missing_predictions" not in proposal.open_choices:  # which says as much
        mismatches = {note.subject: note.note for note in notes if note.is_caveat and note.topic == "matched"}
        proposal.checks += [f"{line}." for line in by_reason(mismatches)]


def _read(proposal: Proposal, settings: dict[str, Any], cache: Cache, workers: Workers) -> Corpus:
    try:
        return read_corpus(parse_study(settings, Path(), "the study"), cache, workers)
    except ChoiceNeededError as choice:
        answers = CHOICES[choice.key]
        question = f"{choice.situation} Set `{choice.key}` in the study: {' or '.join(answers)}?"
        proposal.checks.insert(len(proposal.open_choices), question)
        proposal.open_choices.append(choice.key)
        # Any answer shows what else would stop the run.
        return _read(proposal, settings | {choice.key: next(iter(answers))}, cache, workers)
