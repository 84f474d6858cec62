"""Which columns hold a model's transcripts, and not a second reference or a tidied copy."""

from collections.abc import Sequence

from misheard_ingest.columns import vocabulary
from misheard_ingest.columns.column import Column
from misheard_ingest.columns.names import has_word, named, without_words, words
from misheard_ingest.columns.outputs import is_output
from misheard_ingest.init import ranking
from misheard_ingest.init.metadata import is_about_people
from misheard_ingest.init.proposal import Joined, ModelGuess
from misheard_ingest.init.references import is_by_a_person

_ROLE_WORDS = vocabulary.PREDICTION_WORDS | vocabulary.FILLER_WORDS | vocabulary.TEXT_WORDS
_NOT_TEXT_WORDS = vocabulary.FIGURE_WORDS | {"id", "path", "error", "errors", "diff", "alignment", "aligned"}
_VERSION_WORDS = vocabulary.COPY_WORDS | vocabulary.OTHER_TEXT_WORDS


def named_transcribers(
    joined: Joined, columns: Sequence[Column], reference: Column | None
) -> list[ModelGuess]:
    """Those that their name, their file's layout or a long table's rows give away."""
    if (fixed := joined.file.source.roles.get("hypothesis")) in [column.name for column in columns]:
        columns = [
            column for column in columns if column.name == fixed or _is_named_output(column, reference)
        ]
    else:
        columns = [
            column
            for column in _texts(columns)
            if _is_named_output(column, reference)
            or (joined.file.varies_by_model(column.name) and reference and column.follows(reference))
        ]
    return _without_versions([_guess(joined, column) for column in columns])


def unnamed_transcribers(
    joined: Joined, columns: Sequence[Column], reference: Column, *, is_last_resort: bool
) -> list[ModelGuess]:
    """Texts that follow the reference, with other words here and there.

    A plain `transcript` may as well be an earlier reference, so it counts only where there is no other model.
    """
    guesses = []
    for column in _texts(columns):
        name = column.name
        is_version = has_word(
            name, _VERSION_WORDS - ({"original", "orig", "raw"} if is_last_resort else set())
        )
        is_plain = named([name], vocabulary.REFERENCE) or _is_only_numbered(name)
        if is_version or has_word(name, {"english", "en"}) or (is_plain and not is_last_resort):
            continue
        if column.is_prose and column.follows(reference) and not column.has_the_words_of(reference):
            doubt = f"taken for a model's output, and {reference.name} for what was really said."
            guesses.append(_guess(joined, column, doubt))
    return _without_versions(guesses)


def lone_transcriber(joined: Joined, columns: Sequence[Column], reference: Column) -> list[ModelGuess]:
    """A further file with a text for each utterance is a model's, however well or badly the model did."""
    if ranking.is_named_as_truth(joined.file) and not ranking.is_named_as_output(joined.file):
        return []
    is_metadata = any(map(is_about_people, columns))
    guesses = []
    for column in _texts(columns):
        is_called_text = has_word(column.name, vocabulary.TEXT_WORDS) or named(
            [column.name], vocabulary.REFERENCE
        )
        if has_word(column.name, vocabulary.OTHER_TEXT_WORDS - {"raw"}) or column.name == "label":
            continue
        if column.has_the_words_of(reference) and is_metadata:
            continue
        is_only_output = len(columns) == 1 and is_output(column.name) and not column.is_numeric
        if is_called_text or is_only_output or column.follows(reference):
            guesses.append(_guess(joined, column))
    # The file may repeat the reference beside its own transcript.
    differing = [each for each in guesses if not joined.columns[each.columns[0]].has_the_words_of(reference)]
    return _without_versions(differing or guesses[:1])


def _is_only_numbered(name: str) -> bool:
    """`transcript2` or `text_b`, which names no model."""
    rest = [word for word in words(name) if not has_word(word, vocabulary.TEXT_WORDS)]
    return len(rest) < len(words(name)) and all(
        len(word) == 1 or word in ("second", "other", "old") for word in rest
    )


def _texts(columns: Sequence[Column]) -> list[Column]:
    return [
        column
        for column in columns
        if not (
            is_by_a_person(column.name) or has_word(column.name, _NOT_TEXT_WORDS | vocabulary.TRAIT_WORDS)
        )
        and not column.is_flags
        and (column.counts or has_word(column.name, {"hyp", "hypothesis"}))
    ]


def _is_named_output(column: Column, reference: Column | None) -> bool:
    name = column.name
    if not has_word(name, vocabulary.PREDICTION_WORDS | vocabulary.MODEL_WORDS):
        return False
    if reference and column.follows(reference):
        return True
    if column.is_numeric or has_word(name, vocabulary.ATTRIBUTE_WORDS) or named([name], vocabulary.MODEL):
        return False
    # A very poor model's words follow nothing.
    is_plain = has_word(name, {"hyp", "hypothesis"}) and not without_words(name, _ROLE_WORDS)
    return is_plain or (
        column.is_prose and (column.distinct_share > 0.2 or not without_words(name, _ROLE_WORDS))
    )


def _guess(joined: Joined, column: Column, doubt: str | None = None) -> ModelGuess:
    return ModelGuess(
        joined, "hypothesis", (column.name,), tag=without_words(column.name, _ROLE_WORDS), doubt=doubt
    )


def _without_versions(guesses: Sequence[ModelGuess]) -> list[ModelGuess]:
    """One column a model: not `hyp_normalized`, nor the n-best list that `hyp` heads."""

    def column(guess: ModelGuess) -> Column:
        return guess.joined.columns[guess.columns[0]]

    def is_version(guess: ModelGuess, of: ModelGuess) -> bool:
        model, theirs = (without_words(each.tag, _VERSION_WORDS) for each in (guess, of))
        is_marked = model != guess.tag or column(guess).is_nested
        if is_marked and model == theirs:
            return True
        return (is_marked or not (model or theirs)) and column(guess).has_the_words_of(column(of))

    kept: list[ModelGuess] = []
    for guess in sorted(
        guesses,
        key=lambda each: (has_word(each.tag, _VERSION_WORDS - {"original", "orig"}), column(each).is_nested),
    ):
        if not any(is_version(guess, other) for other in kept):
            kept.append(guess)
    return [guess for guess in guesses if guess in kept]
