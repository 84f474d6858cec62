"""A quick look into a folder, which may turn out to be a whole disk."""

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path

from misheard_ingest.readers.files import visible

DEEPEST = 4  # LibriSpeech/SUBSET/SPEAKER/CHAPTER/ and one more
_FOLDERS_A_LEVEL = 50
_ENTRIES_A_FOLDER = 1000


def sampled_levels(folder: Path) -> Iterator[list[Path]]:
    """The folder's own files, then some of the files at each depth below it."""
    entries = list(folder.iterdir())
    for _ in range(DEEPEST + 1):
        entries = visible(entries)
        subfolders = dict.fromkeys(filter(os.path.isdir, entries))
        yield [entry for entry in entries if entry not in subfolders]
        entries = [entry for each in spread(list(subfolders), _FOLDERS_A_LEVEL) for entry in _some_of(each)]


def spread[Entry](entries: Sequence[Entry], count: int) -> Sequence[Entry]:
    """About `count` entries, evenly spaced."""
    return entries[:: max(1, len(entries) // count)]


def _some_of(folder: Path) -> list[Path]:
    with suppress(OSError), os.scandir(folder) as entries:
        return [Path(entry) for entry in islice(entries, _ENTRIES_A_FOLDER)]
    return []
