"""Which columns hold a model's output, of what kind, and what to call each model."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import takewhile
from statistics import fmean

from rapidfuzz import fuzz

from misheard_ingest.init import vocabulary
from misheard_ingest.init.linking import is_outcome, is_output, is_row_index
from misheard_ingest.init.plan import Linked, ModelGuess
from misheard_ingest.init.vocabulary import has_word, named, without_words
from misheard_ingest.readers.cells import FALSE, TRUE
from misheard_ingest.readers.files import plain_name

Sample = Sequence[str | None]
_ROLE_WORDS = vocabulary.PREDICTION_WORDS | vocabulary.CORRECT_WORDS | vocabulary.FILLER_WORDS
_NOT_OUTPUT_WORDS = vocabulary.OUTCOME_WORDS - _ROLE_WORDS
_LIKE_THE_REFERENCE = 60  # percent of characters in common; unrelated sentences share about 35


def is_prose(sample: Sample) -> bool:
    """Sentences, not class names. Scripts without spaces count by their length."""
    texts = [text for text in sample if text]
    if not texts:
        return False
    return fmean(len(text.split()) for text in texts) >= 2.5 or (len(set(texts)) > 0.5 * len(texts) > 10)


def guess_models(utterances: Linked, others: Sequence[Linked], roles: Mapping[str, str]) -> list[ModelGuess]:
    """The models of one task: transcription if the files allow it, else classification."""
    taken = {column for role, column in roles.items() if role != "reference"}
    own = {name: utterances.sample(name) for name in utterances.file.columns if name not in taken}
    reference = own.pop(roles["reference"], None) if "reference" in roles else None
    truths = {name: sample for name, sample in own.items() if not is_output(name) and not is_row_index(name)}
    guesses = []
    for linked in (utterances, *others):
        is_own = linked is utterances
        columns = list(own) if is_own else [name for name in linked.file.columns if name != linked.key]
        found = [
            guess for name in columns if (guess := _guess(linked, name, reference, truths, is_own=is_own))
        ]
        if not (is_own or found) and reference:
            found = _plain_transcript(linked, reference)
        if any(guess.columns == guess.labels for guess in found):  # a slot that the model always gets right
            perfect = [name for name in columns if name in truths and has_word(name, vocabulary.LABEL_WORDS)]
            found += [ModelGuess(linked, "predicted_label", (name,), (name,)) for name in perfect]
        guesses += _one_output_a_model(_with_slots_joined(found))

    transcribers = [guess for guess in guesses if guess.kind == "hypothesis"]
    classifiers = [guess for guess in guesses if guess.kind != "hypothesis"]
    if len({guess.linked for guess in transcribers}) >= len({guess.linked for guess in classifiers}):
        return transcribers
    labels = Counter(guess.labels for guess in classifiers if guess.labels).most_common(1)
    return [guess for guess in classifiers if not guess.labels or guess.labels == labels[0][0]]


def _guess(
    linked: Linked, column: str, reference: Sample | None, truths: Mapping[str, Sample], *, is_own: bool
) -> ModelGuess | None:
    source = linked.file.source
    tag = without_words(column, _ROLE_WORDS)
    if column == source.roles.get("hypothesis"):
        return ModelGuess(linked, "hypothesis", (column,))
    if has_word(column, _NOT_OUTPUT_WORDS | vocabulary.TRUTH_WORDS) or is_row_index(column):
        return None
    sample = linked.sample(column)
    is_prediction = has_word(column, vocabulary.PREDICTION_WORDS)
    is_models = has_word(column, vocabulary.MODEL_WORDS) and len(set(sample)) > 1
    if is_outcome(column) and _is_flags(sample):
        return ModelGuess(linked, "correct", (column,), tag=tag)
    # A model's file may call its predictions what the test set calls the truth.
    is_namesake = (
        not is_own and has_word(column, vocabulary.LABEL_WORDS) and _differs(sample, truths.get(column))
    )
    if (is_prediction or is_models or is_namesake) and (label := _true_column(column, sample, truths)):
        tag = without_words(tag, vocabulary.words(label))
        return ModelGuess(linked, "predicted_label", (column,), (label,), tag)
    if (is_prediction or is_models) and _is_flags(sample):
        return ModelGuess(linked, "correct", (column,), tag=tag)
    if is_prediction and not source.is_numeric(column) and any(sample) and (reference or is_prose(sample)):
        if has_word(column, {"hyp", "hypothesis"}) or is_prose(sample) or _likeness(sample, reference) >= 30:
            return ModelGuess(linked, "hypothesis", (column,), tag=tag)
    elif _is_unnamed_transcript(column, sample, reference):
        return ModelGuess(linked, "hypothesis", (column,), tag=tag)
    return None


def _is_unnamed_transcript(column: str, sample: Sample, reference: Sample | None) -> bool:
    if has_word(column, vocabulary.REFERENCE_VARIANT_WORDS) or not _differs(sample, reference):
        return False
    return _likeness(sample, reference) >= _LIKE_THE_REFERENCE and is_prose(sample)


def _plain_transcript(linked: Linked, reference: Sample) -> list[ModelGuess]:
    """A file of ids and one text column is a model's, however well or badly the model did."""
    columns = [name for name in linked.file.columns if name != linked.key]
    texts = [
        name
        for name in named(columns, vocabulary.REFERENCE)
        if not named([name], vocabulary.CERTAIN_REFERENCE)
    ]
    if texts and (len(columns) == 1 or _differs(linked.sample(texts[0]), reference)):
        return [ModelGuess(linked, "hypothesis", (texts[0],))]
    return []


def _is_flags(sample: Sample) -> bool:
    values = {re.sub(r"[.,]0+$", "", value.lower()) for value in sample if value}
    return bool(values) and values <= {*TRUE, *FALSE}


def _pairs(sample: Sample, other: Sample | None) -> list[tuple[str, str]]:
    return [(a.casefold(), b.casefold()) for a, b in zip(sample, other or (), strict=False) if a and b]


def _differs(sample: Sample, other: Sample | None) -> bool:
    return any(a != b for a, b in _pairs(sample, other))


def _likeness(sample: Sample, other: Sample | None) -> float:
    return fmean([fuzz.ratio(a[:500], b[:500]) for a, b in _pairs(sample, other)[:200]] or [0])


def _true_column(column: str, sample: Sample, truths: Mapping[str, Sample]) -> str | None:
    """The utterances' column whose classes this one predicts."""
    fits = {}
    for name, truth in truths.items():
        pairs = _pairs(sample, truth)
        classes = {true for _, true in pairs}
        is_named_in = set(vocabulary.words(name)) <= set(vocabulary.words(column))
        is_label = is_named_in or has_word(name, vocabulary.LABEL_WORDS | vocabulary.TRUTH_WORDS)
        # Any 0/1 column shares its values with a 0/1 outcome, so there the name must speak too.
        if has_word(name, vocabulary.MODEL_WORDS) or is_prose(truth) or (_is_flags(sample) and not is_label):
            continue
        if pairs and fmean(guess in classes for guess, _ in pairs) >= 0.5:
            fits[name] = (is_named_in, is_label, fmean(guess == true for guess, true in pairs))
    return max(fits, key=lambda name: fits[name], default=None)


def _with_slots_joined(guesses: Sequence[ModelGuess]) -> list[ModelGuess]:
    """`pred_action` and `pred_object` are one model; `base_intent` and `large_intent` are two."""
    slots = defaultdict(list)
    for guess in guesses:
        if guess.labels:
            slots[guess.tag].append(guess)
    joined = [guess for guess in guesses if not guess.labels]
    for group in slots.values():
        by_label = {guess.labels[0]: guess.columns[0] for guess in reversed(group)}
        labels = tuple(sorted(by_label))
        joined.append(replace(group[0], labels=labels, columns=tuple(by_label[label] for label in labels)))
    return joined


def _one_output_a_model(guesses: Sequence[ModelGuess]) -> list[ModelGuess]:
    """A 0/1 column beside the prediction that it was worked out from adds nothing."""
    if any(guess.labels for guess in guesses):
        guesses = [guess for guess in guesses if guess.kind != "correct"]
    tags = {guess.tag for guess in guesses}
    return [guess for guess in guesses if not _is_normalised_twin(guess.tag, tags)]


def _is_normalised_twin(tag: str, tags: set[str]) -> bool:
    plain = without_words(tag, {"norm", "normalized", "normalised", "clean", "cleaned"})
    return plain != tag and plain in tags


def model_names(guesses: Sequence[ModelGuess], utterances: Linked) -> list[str]:
    """Short, distinct names from the files' and the columns' names."""
    files = list(dict.fromkeys(guess.linked for guess in guesses))
    stems = dict(zip(files, _file_names(files), strict=True))
    counts = Counter(guess.linked for guess in guesses)
    names: list[str] = []
    for guess in guesses:
        name = stems[guess.linked]
        if counts[guess.linked] > 1:
            tag = guess.tag if any(map(str.isalpha, guess.tag)) and len(guess.tag) > 1 else guess.columns[0]
            name = tag if len(files) == 1 else f"{name}-{tag}"
        elif guess.linked is utterances and len(files) == 1 and len(guess.tag) > 1:
            name = guess.tag
        choices = (name if number == 1 else f"{name}-{number}" for number in range(1, len(names) + 2))
        names.append(next(choice for choice in choices if choice not in names))
    return names


def _shared_length(lists: Sequence[Sequence[str]]) -> int:
    return len(list(takewhile(lambda items: len(set(items)) == 1, zip(*lists, strict=False))))


def _file_names(files: Sequence[Linked]) -> list[str]:
    paths = [linked.file.path.resolve() for linked in files]
    names = [path.name if path.is_dir() else plain_name(path).stem for path in paths]
    names = [re.sub(r"[-_.]?(\[0-9\])?\*", "", name) for name in names]
    for depth in range(3):  # exp/base/hyp.txt and exp/large/hyp.txt differ only in a folder
        folders = [path.parents[min(depth, len(path.parents) - 1)].name for path in paths]
        if len(set(names)) < len(names) and len(set(folders)) == len(folders):
            names = folders
    names = [name or path.parent.name or "model" for name, path in zip(names, paths, strict=True)]
    pieces = [re.split(r"(?<=[_ ])|(?=[_ ])", name) for name in names]
    start = _shared_length(pieces)
    end = _shared_length([each[start:][::-1] for each in pieces])
    short = ["".join(each[start : len(each) - end]) for each in pieces]
    if has_word(" ".join(pieces[0][:start]), vocabulary.MODEL_WORDS):  # whisper_tiny says more than tiny
        return names
    return short if all(len(name) > 2 and name[0].isalpha() for name in short) else names
