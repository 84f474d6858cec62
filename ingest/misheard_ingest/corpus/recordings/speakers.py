"""Who is who across recordings: `Speaker 1` of one call is not `Speaker 1` of the next."""

import re
from collections import defaultdict

import pyarrow as pa

_ROLE = (
    r"speaker|spkr?|sp|s|channel|ch|unknown|unidentified|other|uu|agent|customer|caller|callee|client|operator"
    r"|interviewe[re]|subject|moderator|host|guest|chair|narrator|user|assistant|bot|participant|respondent"
    r"|doctor|clinician|nurse|patient|teacher|student|analyst|audience|adult|child|chi|inv|par|mot|man|woman"
    r"|male|female|left|right|rep|sprecher|locuteur|hablante"
)
_GENERIC = re.compile(rf"(?:(?:{_ROLE})[ _-]?)?(?:(\d+)(?:\.0)?|[a-z])?", re.IGNORECASE)


def across_recordings(recordings: pa.ChunkedArray, speakers: pa.ChunkedArray | None) -> pa.ChunkedArray:
    """A name stays as it is. A role, a letter or a count gets its recording's name, as does no label."""
    labels = [None] * len(recordings) if speakers is None else speakers.to_pylist()
    pairs = list(zip(recordings.to_pylist(), labels, strict=True))
    generic = {label: found for label in set(labels) if label and (found := _GENERIC.fullmatch(label))}
    numbers = defaultdict(list)
    for recording, label in set(pairs):
        if label in generic and generic[label][1]:
            numbers[recording].append(int(generic[label][1]))
    # Numbers that start afresh in most recordings only count the voices there.
    if 2 * sum(min(each) <= 1 for each in numbers.values()) <= len(numbers):
        generic = {label: found for label, found in generic.items() if not found[1]}
    names = [
        recording if label is None else f"{recording}/{label}" if label in generic else label
        for recording, label in pairs
    ]
    return pa.chunked_array([names], pa.string())
