"""Which columns hold the true slots or tagged entities, and which a model's predicted ones."""

import json
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import pyarrow as pa

from misheard_ingest.columns import vocabulary
from misheard_ingest.columns.names import has_word, without_words
from misheard_ingest.columns.outputs import is_output
from misheard_ingest.corpus import joins
from misheard_ingest.corpus.entities import as_entities, read_entities
from misheard_ingest.corpus.entity_cells import Entity
from misheard_ingest.errors import InputError
from misheard_ingest.init.proposal import Joined, ModelGuess, Proposal

_WORDS = {"entities", "entity", "slots", "slot", "ner", "annot", "annotation"}
_ROLE_WORDS = _WORDS | vocabulary.PREDICTION_WORDS | vocabulary.FILLER_WORDS


def add_true_entities(proposal: Proposal) -> None:
    utterances = proposal.utterances
    file = utterances.file
    names = (
        [file.source.roles["entities"]] if "entities" in file.source.roles else _columns(proposal, utterances)
    )
    names = [name for name in names if not (is_output(name) or file.varies_by_model(name))]
    if names:
        proposal.roles["entities"] = (max(names, key=lambda name: has_word(name, vocabulary.TRUTH_WORDS)),)


def slot_fillers(proposal: Proposal, joined: Joined) -> list[ModelGuess]:
    """A guess for each column of predicted slots in one file."""
    if not (truth := proposal.roles.get("entities")):
        return []
    names = [name for name in _columns(proposal, joined) if not has_word(name, vocabulary.TRUTH_WORDS)]
    if joined is proposal.utterances:
        names = [name for name in names if name not in truth and not has_word(name, {"annot", "annotation"})]
    return [
        ModelGuess(joined, "predicted_entities", (name,), tag=without_words(name, _ROLE_WORDS))
        for name in list(filter(is_output, names)) or names
    ]


def with_slots(guesses: Sequence[ModelGuess], fillers: Sequence[ModelGuess]) -> list[ModelGuess]:
    """Each model with its own slots. Where no model has other output, the slots alone are the models."""

    def own(guess: ModelGuess) -> ModelGuess:
        beside = [each for each in fillers if each.joined is guess.joined]
        is_alone = len(beside) == 1 == sum(each.joined is guess.joined for each in guesses)
        column = next((each.columns[0] for each in beside if is_alone or each.tag == guess.tag), None)
        return replace(guess, entities=column)

    return list(map(own, guesses) if guesses else fillers)


def add_entity_metric(proposal: Proposal) -> None:
    """For recognisers: the WER on people's names, or else on the commonest class that is tagged."""
    reference, guesses = proposal.column("reference"), proposal.guesses
    are_recognisers = all(guess.kind == "hypothesis" and not guess.entities for guess in guesses)
    if not (reference and are_recognisers and "entities" in proposal.roles):
        return
    rows = _sampled(proposal, proposal.utterances, proposal.roles["entities"][0])
    counts = Counter(
        entity.name
        for entities, text in zip(rows, reference.folded, strict=False)
        for entity in entities
        if str(entity.text).casefold() in (text or "")
    )
    if counts:
        name = max(counts, key=lambda name: (has_word(name, {"person", "per"}), counts[name]))
        proposal.metrics.append(f"{{entity_wer: {json.dumps(name, ensure_ascii=False)}}}")


def is_part_of(name: str, columns: Sequence[str]) -> bool:
    return name in columns or name.partition(".")[0] in columns


def _columns(proposal: Proposal, joined: Joined) -> list[str]:
    """An object's keys are columns of their own, such as `slots.date`."""
    names = list(dict.fromkeys(name.partition(".")[0] for name in joined.columns))
    names = [name for name in names if name not in proposal.roles.get("reference", ())]
    return [name for name in names if has_word(name, _WORDS) and any(_sampled(proposal, joined, name))]


def _sampled(proposal: Proposal, joined: Joined, name: str) -> list[list[Entity]]:
    """No rows where the column holds something else."""
    reference, sample = proposal.column("reference"), next(iter(joined.columns.values())).rows
    texts = pa.chunked_array([reference.cells], pa.string()) if reference else None
    try:
        return as_entities(read_entities(joins.Joined(joined.file.source, sample), name, texts))
    except InputError:
        return []
