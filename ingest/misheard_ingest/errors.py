"""The errors that reach the user, and helpers for wording them."""

import difflib
from collections.abc import Iterable


class InputError(Exception):
    """Bad input. The message names the file, the place and the fix."""


class ChoiceNeededError(InputError):
    """The data can be read in two ways, and a `key` of the study must say which."""

    def __init__(self, key: str, situation: str, advice: str) -> None:
        super().__init__(key, situation, advice)
        self.key = key
        self.situation = situation

    def __str__(self) -> str:
        return " ".join(self.args[1:])


class BuildError(Exception):
    """A dbt model or test failed, through no fault of the input."""


def some(values: Iterable[object], limit: int = 3) -> str:
    """The first few values, quoted, and how many more there are."""
    texts = [str(value) for value in values]
    shown = ", ".join(repr(text if len(text) <= 100 else text[:97] + "...") for text in texts[:limit])
    return shown if len(texts) <= limit else f"{shown} and {len(texts) - limit:,} more"


def suggest(wrong: str, choices: Iterable[str]) -> str:
    """A sentence that offers the nearest choice, or lists the choices when none is near."""
    by_folded = {choice.casefold(): choice for choice in choices}
    parts = [part.strip() for part in wrong.split(",")]
    if len(parts) > 1 and all(part.casefold() in by_folded for part in parts):
        return f"Write a list in brackets: [{', '.join(parts)}]."
    nearest = difflib.get_close_matches(wrong.casefold(), by_folded, n=1)
    if nearest:
        return f"Did you mean {by_folded[nearest[0]]!r}?"
    return f"Choose from {some(by_folded.values(), 20)}."
