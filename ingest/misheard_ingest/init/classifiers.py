"""Which columns hold a model's predicted labels, or say whether it was right."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from statistics import fmean

from misheard_ingest.columns import vocabulary
from misheard_ingest.columns.column import Column
from misheard_ingest.columns.names import has_word, without_words, words
from misheard_ingest.columns.outputs import is_outcome
from misheard_ingest.init.proposal import Joined, ModelGuess

_ROLE_WORDS = vocabulary.PREDICTION_WORDS | vocabulary.CORRECT_WORDS | vocabulary.FILLER_WORDS
_NOT_OUTPUT_WORDS = (
    vocabulary.FIGURE_WORDS | vocabulary.VAGUE_FIGURE_WORDS | vocabulary.TRUTH_WORDS
) - _ROLE_WORDS
_PREDICTED = {"pred", "preds", "predicted", "prediction", "predictions", "hyp", "guess", "detected"}
_LABEL_WORDS = vocabulary.LABEL_WORDS | vocabulary.TRUTH_WORDS


def classifiers(joined: Joined, columns: Sequence[Column], truths: Sequence[Column]) -> list[ModelGuess]:
    """`truths` are the test set's columns that may hold the true classes."""
    columns = [column for column in columns if not _is_figure_or_truth(column)]
    guesses = [guess for column in columns if (guess := _guess(joined, column, truths))]
    if any(guess.columns == guess.labels for guess in guesses):  # a slot that the model always gets right
        slots = [truth.name for truth in truths if has_word(truth.name, vocabulary.LABEL_WORDS)]
        guesses += [
            ModelGuess(joined, "predicted_label", (name,), (name,))
            for name in slots
            if name in joined.columns
        ]
    if any(guess.kind == "correct" and not guess.doubt for guess in guesses):
        guesses = [guess for guess in guesses if not (guess.labels and guess.doubt)]
    # A 0/1 column beside the prediction that it was worked out from adds nothing.
    return _with_slots_joined([guess for guess in guesses if guess.labels]) or guesses


def _is_figure_or_truth(column: Column) -> bool:
    """`ser_pred` is an emotion recogniser's label, where `pred_prob` is a figure."""
    is_named_class = has_word(column.name, _PREDICTED) and not column.is_numeric
    return has_word(column.name, _NOT_OUTPUT_WORDS) and not is_named_class


def _guess(joined: Joined, column: Column, truths: Sequence[Column]) -> ModelGuess | None:
    name = column.name
    tag = without_words(name, _ROLE_WORDS)
    if is_outcome(name) and column.is_flags:
        return ModelGuess(joined, "correct", (name,), tag=tag)
    is_named = has_word(name, vocabulary.PREDICTION_WORDS) or (
        has_word(name, vocabulary.MODEL_WORDS) and column.n_values > 1
    )
    if has_word(name, vocabulary.ATTRIBUTE_WORDS - vocabulary.LABEL_WORDS):  # output_device, phone_model
        is_named = has_word(name, _PREDICTED)
    # A model's file may call its predictions what the test set calls the truth.
    is_namesake = has_word(name, vocabulary.LABEL_WORDS) and any(
        truth.name == name
        and truth is not column
        and (len(joined.columns) == 2 or any(a != b for a, b in column.pairs(truth)))
        for truth in truths
    )
    if not (is_named or is_namesake):
        is_other = has_word(
            name, vocabulary.LABEL_WORDS | vocabulary.HUMAN_WORDS | vocabulary.ATTRIBUTE_WORDS
        )
        truths = [truth for truth in truths if not is_other and _shadows(column, truth)]
    label = _true_column(column, [truth for truth in truths if truth is not column])
    if label:
        doubt = None if is_named or is_namesake else f"taken for a model's guess at {label.name}."
        tag = without_words(tag, words(label.name))
        return ModelGuess(joined, "predicted_label", (name,), (label.name,), tag, doubt)
    if is_named and column.is_flags and not has_word(name, vocabulary.ATTRIBUTE_WORDS):
        doubt = "holds only 0 and 1, read as 1 = the model was right."
        return ModelGuess(joined, "correct", (name,), tag=tag, doubt=doubt)
    return None


def _true_column(column: Column, truths: Sequence[Column]) -> Column | None:
    """The test set's column whose classes this one predicts."""
    fits = {}
    for truth in truths:
        is_named_in = set(words(truth.name)) <= set(words(column.name))
        is_label = is_named_in or has_word(truth.name, _LABEL_WORDS)
        # Any 0/1 column shares its values with a 0/1 outcome, so there the name must speak too.
        if (
            has_word(truth.name, vocabulary.MODEL_WORDS)
            or (truth.is_prose and not has_word(truth.name, vocabulary.LABEL_WORDS))
            or (column.is_flags and not is_label)
        ):
            continue
        pairs = _class_pairs(column, truth)
        classes = {true for _, true in pairs}
        if pairs and fmean(guess in classes for guess, _ in pairs) >= 0.5:
            fits[truth] = (is_named_in, is_label, fmean(guess == true for guess, true in pairs))
    return max(fits, key=lambda truth: fits[truth], default=None)


def _shadows(column: Column, label: Column) -> bool:
    """Whether a column under any name agrees with the true class far more often than chance would."""
    if not has_word(label.name, _LABEL_WORDS) or not 1 < len(label.counts) >= len(column.counts) / 2:
        return False
    chance = max(label.counts.values()) / label.counts.total()
    agreement = fmean([guess == true for guess, true in _class_pairs(column, label)] or [0])
    return agreement >= (1 + 2 * chance) / 3


def _class_pairs(column: Column, truth: Column) -> list[tuple[str, str]]:
    """With 1.0 spelled 1."""

    def spelled(cell: str) -> str:
        try:
            return repr(float(cell))
        except ValueError:
            return cell

    pairs = column.pairs(truth)
    return [(spelled(a), spelled(b)) for a, b in pairs] if column.is_numeric and truth.is_numeric else pairs


def _with_slots_joined(guesses: Sequence[ModelGuess]) -> list[ModelGuess]:
    """`pred_action` and `pred_object` are one model; `base_intent` and `large_intent` are two."""
    slots = defaultdict(list)
    for guess in guesses:
        slots[guess.tag].append(guess)
    models = []
    for group in slots.values():
        by_label = {guess.labels[0]: guess.columns[0] for guess in reversed(group)}
        labels = tuple(sorted(by_label))
        models.append(replace(group[0], labels=labels, columns=tuple(by_label[label] for label in labels)))
    return models
