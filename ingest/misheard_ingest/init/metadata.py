"""The files that bring more columns, by utterance or by speaker."""

from collections.abc import Sequence

from misheard_ingest.columns import vocabulary
from misheard_ingest.columns.column import Column
from misheard_ingest.columns.names import has_word
from misheard_ingest.columns.outputs import is_output
from misheard_ingest.columns.speakers import ids_of
from misheard_ingest.init.joins import join_by_speaker
from misheard_ingest.init.proposal import Input, Joined, Proposal


def add_metadata_by_id(proposal: Proposal, others: Sequence[Joined]) -> None:
    """Most of what a model's file adds is about the model, so it must have something about people."""
    model_files = {guess.joined for guess in proposal.guesses}
    proposal.metadata += [
        joined
        for joined in others
        if not joined.file.long_form
        and (joined not in model_files or any(map(is_about_people, joined.columns.values())))
    ]


def add_metadata_by_speaker(proposal: Proposal, strangers: Sequence[Input]) -> None:
    speaker = proposal.column("speaker")
    if speaker is None:
        return
    holder = next(each for each in (proposal.utterances, *proposal.metadata) if speaker.name in each.columns)
    # People numbered from 1 share some ids with utterances numbered from 1.
    partial = {
        each.file: each
        for each in proposal.metadata
        if each is not holder and each.n_matched < len(each.rows)
    }
    for file in (*strangers, *partial):
        if file.columns.keys() == proposal.utterances.columns.keys() or looks_like_output(file):
            continue
        speakers, by_id = holder.categories(speaker.name), partial.get(file)
        joined = join_by_speaker(speakers, file)
        is_as_few = len(file.source.table) <= 2 * len(speakers.unique())
        if joined and not by_id:
            proposal.metadata.append(joined)
        elif joined and by_id and is_as_few and joined.n_matched > by_id.n_matched:
            proposal.metadata[proposal.metadata.index(by_id)] = joined


def keep_useful_metadata(proposal: Proposal) -> None:
    needed = {*proposal.attributes, *(name for names in proposal.roles.values() for name in names)}
    needed -= set(proposal.utterances.columns)
    for joined in list(proposal.metadata):
        if brings := needed & (set(joined.columns) - {joined.key}):
            needed -= brings
        else:
            proposal.metadata.remove(joined)


def is_about_people(column: Column) -> bool:
    """A recogniser also reports a language, and a quality."""
    is_known = has_word(column.name, vocabulary.ATTRIBUTE_WORDS - {"language", "lang", "locale", "quality"})
    return is_known or bool(ids_of([column], (*vocabulary.SPEAKER, *vocabulary.PERSON)))


def looks_like_output(file: Input) -> bool:
    return "hypothesis" in file.source.roles or any(map(is_output, file.columns))
