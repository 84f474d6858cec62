"""The study's models: what each file offers, and which task the study is about."""

from collections import Counter
from collections.abc import Sequence

from misheard_ingest.columns.attributes import is_row_index
from misheard_ingest.columns.column import Column
from misheard_ingest.columns.outputs import is_output
from misheard_ingest.init import slots, transcribers
from misheard_ingest.init.classifiers import classifiers
from misheard_ingest.init.model_names import model_names
from misheard_ingest.init.proposal import Joined, ModelGuess, Proposal
from misheard_ingest.init.summary import by_reason


def add_models(proposal: Proposal, others: Sequence[Joined]) -> None:
    utterances, reference = proposal.utterances, proposal.column("reference")
    slots.add_true_entities(proposal)
    fillers = [guess for joined in (utterances, *others) for guess in slots.slot_fillers(proposal, joined)]
    of_slots = [*proposal.roles.get("entities", ()), *(guess.columns[0] for guess in fillers)]
    taken = {name for role, names in proposal.roles.items() if role != "language" for name in names}
    own = [
        column for name, column in utterances.columns.items() if name not in taken and not is_row_index(name)
    ]
    own = [column for column in own if not slots.is_part_of(column.name, of_slots)]
    truths = [c for c in own if not (is_output(c.name) or utterances.file.varies_by_model(c.name))]
    guesses = _offered(utterances, own, reference, truths)
    for joined in others:
        columns = [c for name, c in joined.columns.items() if name != joined.key and not is_row_index(name)]
        columns = [column for column in columns if not slots.is_part_of(column.name, of_slots)]
        found = _offered(joined, columns, reference, truths)
        if reference and all(guess.doubt and guess.kind == "hypothesis" for guess in found):
            found = transcribers.lone_transcriber(joined, columns, reference) or found
        guesses += found
    if reference and not (guesses or fillers):
        guesses = transcribers.unnamed_transcribers(utterances, own, reference, is_last_resort=True)

    chosen = _of_one_task(guesses)
    models = slots.with_slots(chosen, fillers)
    long_ones = [guess for guess in models if guess.joined.file.long_form]
    wide_ones = [guess for guess in models if guess not in long_ones]
    proposal.predictions = next(iter(long_ones), None)
    if wide_ones:
        proposal.models = dict(zip(model_names(wide_ones, utterances), wide_ones, strict=True))
    if labels := next((guess.labels for guess in chosen if guess.labels), None):
        proposal.roles["label"] = labels
    doubts = {guess.columns[0]: guess.doubt for guess in proposal.guesses if guess.doubt}
    proposal.checks += by_reason(doubts)
    if others_tasks := dict.fromkeys(
        guess.columns[0] for guess in guesses if guess not in chosen and not guess.doubt
    ):
        proposal.checks.append(
            f"{', '.join(others_tasks)}: output for another task, which needs a study of its own."
        )


def _offered(
    joined: Joined, columns: Sequence[Column], reference: Column | None, truths: Sequence[Column]
) -> list[ModelGuess]:
    guesses = classifiers(joined, columns, truths)
    rest = [column for column in columns if not any(column.name in guess.columns for guess in guesses)]
    guesses += transcribers.named_transcribers(joined, rest, reference)
    if reference:
        rest = [column for column in rest if not is_output(column.name)]
        found = transcribers.unnamed_transcribers(joined, rest, reference, is_last_resort=False)
        named = [joined.columns[guess.columns[0]] for guess in guesses]
        guesses += [
            guess for guess in found if not any(map(joined.columns[guess.columns[0]].has_the_words_of, named))
        ]
    # Beside transcripts, a 0/1 column only says whether they match.
    has_text = any(guess.kind == "hypothesis" for guess in guesses)
    return [guess for guess in guesses if guess.kind != "correct" or not has_text]


def _of_one_task(guesses: Sequence[ModelGuess]) -> list[ModelGuess]:
    """Transcription if as many files allow it, and else classification by the commonest labels."""
    texts = [guess for guess in guesses if guess.kind == "hypothesis"]
    classes = [guess for guess in guesses if guess.kind != "hypothesis"]
    if any(not guess.doubt for guess in classes) and all(guess.doubt for guess in texts):
        texts = []
    if len({guess.joined for guess in texts}) >= len({guess.joined for guess in classes}):
        return texts
    labels = Counter(guess.labels for guess in classes if guess.labels).most_common(1)
    return [guess for guess in classes if not guess.labels or guess.labels == labels[0][0]]
