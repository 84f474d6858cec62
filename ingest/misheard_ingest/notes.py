"""The data summary: what was read, matched, missing and left out."""

from dataclasses import dataclass
from typing import Literal

Topic = Literal[
    "read",
    "covers",
    "matched",
    "left out",
    "empty",
    "missing",
    "speakers",
    "scoring",
    "audio",
    "attribute",
    "estimate",
    "out of depth",
]


@dataclass(frozen=True)
class Note:
    """One line of the summary. A caveat is a line that should temper a conclusion."""

    topic: Topic
    subject: str
    n: int | None
    note: str
    is_caveat: bool = False


def counted(n: int, noun: str) -> str:
    return f"{n:,} {noun}" if n == 1 else f"{n:,} {noun}s"
