"""How much a file looks like the test set, and not like a model's output."""

import re

from misheard_ingest.columns import vocabulary
from misheard_ingest.columns.column import Column
from misheard_ingest.columns.names import has_word, key, named
from misheard_ingest.columns.outputs import is_about_a_model, is_output
from misheard_ingest.columns.speakers import ids_of
from misheard_ingest.init.proposal import Input
from misheard_ingest.readers.source import Source

_CORPUS_LAYOUTS = ("Kaldi data", "LibriSpeech", "Common Voice", "Fluent", "Hugging Face", "Lhotse",
                   "sclite stm", "SpeechBrain", "FLEURS", "SLURP")  # fmt: skip
_RECOGNISERS = ("AWS Transcribe", "Google", "Azure", "Deepgram", "AssemblyAI")
_TRUTH_WORDS = vocabulary.TRUTH_WORDS | vocabulary.HUMAN_WORDS
_LATER_IN_SERIES = re.compile(r"(?<![v\d])[2-9]$|_b$|(^|_)(alt|alternative|second|other)(_|$)")
_TEST_SET_WORDS = {
    "text",
    "test",
    "utterances",
    "corpus",
    "manifest",
    "metadata",
    "labels",
    "data",
    "dataset",
}


def likeness_to_test_set(file: Input) -> int:
    columns, roles = file.columns, file.source.roles
    has_truth = any(map(_may_be_truth, columns.values()))
    has_output = any(map(is_output, columns))
    signs = [
        (8, has_truth or has_output),
        (-12, "hypothesis" in roles and "reference" not in roles),
        (5, file.source.layout.startswith(_CORPUS_LAYOUTS)),
        (4, any(_names_first_truth(name) and not is_about_a_model(name) for name in columns)),
        (4, _names_first_truth(_name(file))),
        (-4, is_named_as_output(file)),
        (-6, file.source.layout in _RECOGNISERS),
        (
            2,
            file.source.pieces is not None
            and "speaker" in file.source.pieces.roles
            and _is_segments(file.source.pieces),
        ),
        (-5, has_output and not has_truth),
        (-3, file.long_form is not None),
        (2, bool(ids_of(list(columns.values()), (*vocabulary.SPEAKER, *vocabulary.PERSON)))),
        (2, any(has_word(name, vocabulary.ATTRIBUTE_WORDS - {"language", "lang"}) for name in columns)),
        (1, has_word(_name(file), _TEST_SET_WORDS)),
        (-1, has_output or any(map(is_about_a_model, columns))),
        (1, any(column.is_prose for column in columns.values())),
        (-1, len(columns) <= 2),
    ]
    return sum(weight for weight, is_there in signs if is_there)


def _is_segments(pieces: Source) -> bool:
    return any(" " in text for text in pieces.table["text"][:100].to_pylist())


def _may_be_truth(column: Column) -> bool:
    name = column.name
    if is_output(name):
        return False
    is_speech = column.mean_words >= 3 and column.distinct_share > 0.5 and not has_word(name, {"name"})
    words = vocabulary.LABEL_WORDS | vocabulary.TEXT_WORDS | _TRUTH_WORDS
    return has_word(name, words) or bool(named([name], vocabulary.REFERENCE)) or is_speech


def _names_first_truth(name: str) -> bool:
    return has_word(name, _TRUTH_WORDS) and not _LATER_IN_SERIES.search(key(name))


def is_named_as_truth(file: Input) -> bool:
    return has_word(_name(file), _TRUTH_WORDS)


def is_named_as_output(file: Input) -> bool:
    return has_word(_name(file), vocabulary.PREDICTION_WORDS | vocabulary.MODEL_WORDS)


def _name(file: Input) -> str:
    """Kaldi calls every transcript `text`, and a pattern has little name of its own."""
    if file.title == "text" or not file.path.is_file():
        return f"{file.path.absolute().parent.name} {file.title}"
    return file.title
