"""A cache whose hits cost one dictionary look-up."""

from collections.abc import Callable

_MAX_ENTRIES = 300_000
_MAX_KEY_LENGTH = 60  # longer texts seldom recur


class Memo[Result](dict[str, Result]):
    """`memo[text]` is `function(text)`, in bounded memory."""

    def __init__(self, function: Callable[[str], Result]) -> None:
        self._function = function

    def __missing__(self, text: str) -> Result:
        result = self._function(text)
        if len(text) <= _MAX_KEY_LENGTH:
            if len(self) >= _MAX_ENTRIES:
                self.clear()
            self[text] = result
        return result
