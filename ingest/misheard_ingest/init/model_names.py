"""Short, distinct names for the models, from their files' and their columns' names."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import takewhile

from misheard_ingest.columns import vocabulary
from misheard_ingest.columns.names import has_word
from misheard_ingest.init.proposal import Joined, ModelGuess


def model_names(guesses: Sequence[ModelGuess], utterances: Joined) -> list[str]:
    files = list(dict.fromkeys(guess.joined for guess in guesses))
    stems = dict(zip(files, _file_names(files), strict=True))
    counts = Counter(guess.joined for guess in guesses)
    names: list[str] = []
    for guess in guesses:
        name = stems[guess.joined]
        if counts[guess.joined] > 1:
            tag = guess.tag if any(map(str.isalpha, guess.tag)) and len(guess.tag) > 1 else guess.columns[0]
            name = tag if len(files) == 1 else f"{name}-{tag}"
        elif guess.joined is utterances and len(files) == 1 and len(guess.tag) > 1:
            name = guess.tag
        choices = (name if number == 1 else f"{name}-{number}" for number in range(1, len(names) + 2))
        names.append(next(choice for choice in choices if choice not in names))
    return names


def _shared_length(lists: Sequence[Sequence[str]]) -> int:
    return len(list(takewhile(lambda items: len(set(items)) == 1, zip(*lists, strict=False))))


def _file_names(files: Sequence[Joined]) -> list[str]:
    paths = [joined.file.path.resolve() for joined in files]
    names = [joined.file.title for joined in files]
    names = [re.sub(r"[-_.]?(\[0-9\])?\*", "", name) for name in names]
    for depth in range(3):  # exp/base/hyp.txt and exp/large/hyp.txt differ only in a folder
        folders = [path.parents[min(depth, len(path.parents) - 1)].name for path in paths]
        if len(set(names)) < len(names) and len(set(folders)) == len(folders):
            names = folders
    names = ["" if name == "text" else name for name in names]  # Kaldi's name for every transcript
    names = [name or path.parent.name or "model" for name, path in zip(names, paths, strict=True)]
    pieces = [re.split(r"(?<=[_ ])|(?=[_ ])", name) for name in names]
    start = _shared_length(pieces)
    end = _shared_length([each[start:][::-1] for each in pieces])
    short = ["".join(each[start : len(each) - end]) for each in pieces]
    # whisper_tiny says more than tiny.
    if has_word(" ".join(pieces[0][:start]), vocabulary.MODEL_WORDS - {"model", "system"}):
        return names
    return short if all(len(name) > 2 and name[0].isalpha() for name in short) else names
