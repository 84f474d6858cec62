"""Which of the test set's columns say what was really said."""

import re
from collections.abc import Sequence

from misheard_ingest.columns import vocabulary
from misheard_ingest.columns.column import Column
from misheard_ingest.columns.names import has_word, key, named, words
from misheard_ingest.columns.outputs import is_about_a_model, is_output
from misheard_ingest.init.proposal import Joined, Proposal

_TRUTH_WORDS = vocabulary.TRUTH_WORDS | vocabulary.HUMAN_WORDS
_SURELY_TEXT = vocabulary.TEXT_WORDS | {"reference", "references", "ref", "refs", "wrd", "word"}
_NUMBERING = re.compile(
    r"(?<![_v\d])\d+$|_(\d+|[a-e])$|(^|_)(alt|alternative|alternate|first|second|third)(?=_|$)"
)


def add_references(proposal: Proposal, others: Sequence[Joined]) -> None:
    utterances = proposal.utterances
    if fixed := utterances.file.source.roles.get("reference"):
        proposal.roles["reference"] = (fixed,)
        return
    texts = [
        column
        for name, column in utterances.columns.items()
        if column.counts
        and not (column.is_flags or _is_classes(column) or utterances.file.varies_by_model(name))
    ]
    candidates = sorted((column for column in texts if _is_named_reference(column)), key=_rank)
    if not candidates:
        _add_unnamed_reference(proposal, texts, others)
        return
    first, *rest = candidates
    siblings = [column for column in rest if _series(column) == _series(first) and column.resembles(first)]
    outputs = [name for each in (utterances, *others) for name in each.columns if is_output(name)]
    if not (is_by_a_person(first.name) or outputs or others):
        siblings = []  # text_1 and text_2, and nothing else: one of them has to be a model's
    siblings += _in_further_files(first, utterances, others)
    proposal.roles["reference"] = tuple(dict.fromkeys(column.name for column in (first, *siblings)))
    if siblings:
        names = " and ".join(proposal.roles["reference"])
        proposal.checks.append(f"{names} are each a reference: the closest to a model's words counts.")


def _in_further_files(first: Column, utterances: Joined, others: Sequence[Joined]) -> list[Column]:
    return [
        column
        for joined in others
        if not any(map(is_output, joined.columns))
        for name, column in joined.columns.items()
        if is_by_a_person(name) and _series(column) != key(name) and not utterances.file.source.find(name)
        if column.resembles(first) and not column.has_the_words_of(first)
    ]


def is_by_a_person(name: str) -> bool:
    """`gold`, `expected_output` or `corrected_asr`, but not `whisper_corrected`."""
    return has_word(name, _TRUTH_WORDS) and not has_word(
        name, vocabulary.MODEL_WORDS | {"hyp", "pred", "llm"}
    )


def _is_classes(column: Column) -> bool:
    """`ask about the weather` can be an intent."""
    is_label = has_word(column.name, {"label", "intent", "class"}) and not has_word(
        column.name, vocabulary.TEXT_WORDS
    )
    return is_label and column.distinct_share < 0.1


def _is_named_reference(column: Column) -> bool:
    """Names such as `target` and `label` serve for transcripts and classes alike: the cells decide."""
    name = column.name
    if has_word(name, vocabulary.ID_WORDS | vocabulary.FIGURE_WORDS | vocabulary.ATTRIBUTE_WORDS):
        return False
    if not is_by_a_person(name) and (is_output(name) or is_about_a_model(name)):
        return False
    if named([name], vocabulary.REFERENCE) and has_word(name, _SURELY_TEXT):
        return True
    is_hinted = has_word(name, _TRUTH_WORDS | vocabulary.TEXT_WORDS) or named([name], vocabulary.REFERENCE)
    is_plainly_text = has_word(name, _SURELY_TEXT) and set(words(name)) <= _SURELY_TEXT | _TRUTH_WORDS | {
        "raw"
    }
    return bool(is_hinted) and (column.is_prose or is_plainly_text)


def _rank(column: Column) -> tuple[int, ...]:
    name, known = column.name, vocabulary.REFERENCE
    return (
        not column.is_prose,
        has_word(name, vocabulary.OTHER_TEXT_WORDS - {"raw", "original", "orig"}),
        sum("[" in text and ":" in text for text in column.counts) > len(column.counts) / 2,  # marked slots
        not is_by_a_person(name),
        column.counts.total() < 0.5 * len(column.cells),
        has_word(name, vocabulary.COPY_WORDS),
        not has_word(name, {"corrected", "verified", "reviewed", "edited", "proofread"}),
        known.index(key(name)) if key(name) in known else len(known),
    )


def _series(column: Column) -> str:
    """The name without what numbers it: `ref`, `ref2`, `ref_b` and `alt_ref` are one series."""
    return _NUMBERING.sub("", key(column.name)).strip("_")


def _add_unnamed_reference(proposal: Proposal, texts: Sequence[Column], others: Sequence[Joined]) -> None:
    """The first text that is no output, and that another text follows."""
    texts = [column for column in texts if column.is_prose]
    theirs = [column for joined in others for column in joined.columns.values() if column.is_prose]
    for column in texts:
        is_other = is_output(column.name) or has_word(
            column.name, vocabulary.ATTRIBUTE_WORDS | vocabulary.MODEL_WORDS
        )
        if not is_other and any(other.follows(column) for other in (*texts, *theirs) if other is not column):
            proposal.roles["reference"] = (column.name,)
            proposal.checks.append(f"Is {column.name} what was really said? No name says so: it was a guess.")
            return
