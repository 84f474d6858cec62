"""From the paths on the command line to sources: folders opened, shards joined, clutter set aside."""

import glob
import os
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import pyarrow as pa

from misheard_ingest.columns import vocabulary
from misheard_ingest.columns.names import has_word, key, words
from misheard_ingest.errors import InputError
from misheard_ingest.init.id_columns import id_candidates
from misheard_ingest.init.proposal import Input
from misheard_ingest.init.ranking import likeness_to_test_set
from misheard_ingest.readers import (
    ctm,
    database,
    files_matching,
    hugging_face,
    kaldi,
    librispeech,
    read_source,
    spreadsheet,
)
from misheard_ingest.readers.files import existing, plain_name, shown, visible
from misheard_ingest.readers.ids import AUDIO_EXTENSIONS, are_distinct
from misheard_ingest.readers.source import Source
from misheard_ingest.readers.timed import files as timed
from misheard_ingest.readers.timed.documents import SUFFIXES

_DEEPEST = 3
_TABLES = {".csv", ".tsv", ".jsonl", ".ndjson", ".parquet", ".trn", ".stm", ".ctm", *spreadsheet.SUFFIXES}
_PERHAPS_DATA = {"", ".json", ".txt", ".hyp", ".ref", ".tra", *SUFFIXES}
_DATABASES = {".duckdb", ".ddb", ".db"}
_CLUTTER_SUFFIXES = {".yml", ".yaml", ".md", ".py", ".sh", ".wal", ".html", ".pdf", ".png", ".log", ".lock"}
_WAREHOUSE_TABLES = {"raw.utterances", "raw.models", "raw.notes"}
_CLUTTER_NAME = re.compile(
    r"(licen[cs]e|readme|copying|notice|changelog|makefile|books\.txt|chapters\.txt)", re.I
)
_DECODER_FILES = ("token", "token_int", "score")  # ESPnet writes them beside `text`
_TERM_WORDS = {"terms", "keyterms", "keywords", "keyphrases", "hotwords", "glossary", "jargon", "terminology"}
_REV_COMPANIONS = (".wer_tag.json", ".wer_tags.json", ".norm.json")
_MOST_SYSTEMS = 20
_AUDIO_FOLDERS = ("audio", "clips", "wav", "wavs", "flac")


@dataclass
class Files:
    inputs: list[Input] = field(default_factory=list)
    clutter: dict[str, str] = field(default_factory=dict)
    """Files that hold no data, each with the reason."""
    unreadable: list[str] = field(default_factory=list)
    """What is wrong with each file that may have held data."""
    terms: Path | None = None


def read_inputs(paths: Sequence[Path]) -> Files:
    """A broken table is an error, and so is having nothing else."""
    named = [Path(os.path.normpath(match.absolute())) for path in paths for match in files_matching(path)]
    files = Files()
    for path in dict.fromkeys(_entries(named, 0, files.clutter)):
        try:
            if not files.terms and _is_term_list(path):
                files.terms = path
            elif path.is_file() and database.is_database(path):
                _read_database(path, files)
            elif (
                _suffix(path) in spreadsheet.SUFFIXES
                and path.is_file()
                and len(sheets := spreadsheet.sheet_names(path)) > 1
            ):
                _read_tables(path, sheets, files)
            else:
                files.inputs.append(Input(path, read_source(path)))
        except InputError as error:
            if _suffix(path) in _TABLES:
                raise
            files.unreadable.append(str(error))
    if not files.inputs:
        raise InputError(
            next(iter(files.unreadable), None)
            or "None of these is a file of utterances or predictions. "
            "Name the test set and each model's output, such as: misheard init test.csv whisper.csv"
        )
    files.inputs = _with_ctm_segmented(_with_shards_joined(files.inputs))
    return files


def _is_term_list(path: Path) -> bool:
    return path.is_file() and _suffix(path) == ".txt" and has_word(path.stem, _TERM_WORDS)


def _read_database(path: Path, files: Files) -> None:
    tables = database.table_names(path)
    if set(tables) >= _WAREHOUSE_TABLES:
        files.clutter[shown(path)] = "a warehouse that Misheard built"
        return
    if not tables:
        raise InputError(f"{shown(path)} is a DuckDB file with no tables.")
    _read_tables(path, tables, files)


def _read_tables(path: Path, tables: Sequence[str], files: Files) -> None:
    for table in tables:
        try:
            files.inputs.append(Input(path, _named(read_source(path, table=table), path, table), table))
        except InputError as error:
            files.unreadable.append(str(error))


def _named(source: Source, path: Path, table: str) -> Source:
    return replace(source, name=f"{table.removeprefix('main.')} of {shown(path)}")


def _with_ctm_segmented(inputs: list[Input]) -> list[Input]:
    """A ctm has utterance ids only once it is read against the segments."""
    timed = [file for file in inputs if file.source.spans is not None]
    if not timed:
        return inputs
    segments = max(timed, key=likeness_to_test_set).source
    return [
        replace(file, source=read_source(file.path, segments=segments))
        if file.source.layout == ctm.LAYOUT
        else file
        for file in inputs
    ]


def _entries(paths: Sequence[Path], depth: int, left_out: dict[str, str]) -> Iterator[Path]:
    """Paths that `read_source` takes, in the order given."""
    siblings = defaultdict(list)
    for path in paths:
        siblings[path.parent, _suffix(path)].append(path)
    clips: dict[tuple[Path, str], Path] = {}
    for (folder, suffix), files in siblings.items():
        beside = [path for path in paths if path.parent == folder] if len(files) <= _MOST_SYSTEMS else []
        if not _are_systems(beside) and _are_clips(files):
            whole = folder if timed.transcript_files(folder) else folder / f"*{suffix}"
            clips |= {(folder, plain_name(path).stem): whole for path in files}
    for path in paths:
        name, suffix = plain_name(path).name, _suffix(path)
        if path.is_dir():
            yield from _folder_entries(path, depth, left_out)
        elif suffix[1:] in AUDIO_EXTENSIONS or name.endswith(_REV_COMPANIONS):
            continue
        elif (
            clip := (path.parent, plain_name(path).stem)
        ) in clips:  # Whisper writes several formats of each
            yield clips[clip]
        elif _is_lhotse_companion(path):
            continue
        elif _is_in_kaldi_folder(path):
            yield path.parent
        elif name in _DECODER_FILES and existing(path.parent, "text"):
            left_out[shown(path)] = "a decoder's working file"
        elif (
            _CLUTTER_NAME.match(name)
            or suffix in _CLUTTER_SUFFIXES
            or (depth and suffix not in _TABLES | _PERHAPS_DATA | _DATABASES)
        ):
            left_out[shown(path)] = "not a data file"
        elif re.search(r"-\d+-of-\d+", name):
            yield path.with_name(re.sub(r"-\d+-of-\d+.*?(?=\.\w)", "-*", glob.escape(path.name), count=1))
        else:
            yield path


def _folder_entries(folder: Path, depth: int, left_out: dict[str, str]) -> Iterator[Path]:
    if depth and folder.name in _AUDIO_FOLDERS and not existing(folder, "metadata.csv", "metadata.jsonl"):
        return
    children = visible(folder.iterdir())
    subfolders = {child for child in children if child.is_dir()}
    if _is_one_dataset(folder, subfolders):
        yield folder
        children = [
            child for child in children if child.is_file() and _suffix(child) in _TABLES - {".parquet"}
        ]
    elif kaldi.is_data_folder(folder) or depth >= _DEEPEST:
        left_out |= {
            shown(each): "a folder that was not opened. Name it to have it read" for each in subfolders
        }
        children = [child for child in children if child not in subfolders]
    yield from _entries(children, depth + 1, left_out)


def _is_one_dataset(folder: Path, subfolders: set[Path]) -> bool:
    """Whether the subfolders are the splits, speakers or chapters of one thing."""

    def fill_subfolders(files: Sequence[Path]) -> bool:
        return bool(files) and subfolders <= {folder / file.relative_to(folder).parts[0] for file in files}

    splits = hugging_face.split_files(folder)
    if (
        len(splits) > 1
        and "" not in splits
        and fill_subfolders([f for files in splits.values() for f in files])
    ):
        return True
    if fill_subfolders(librispeech.transcript_files(folder)):
        return True
    if len(subfolders) < 2 or any(map(kaldi.is_data_folder, subfolders)):
        return False
    files = timed.transcript_files(folder)
    return fill_subfolders(files) and len({file.name for file in files}) == len(files)


def _are_systems(paths: Sequence[Path]) -> bool:
    """Whether a folder's files are named after who made them, as `google.json` and `ref.srt` are."""
    stems = {plain_name(path).stem for path in paths}
    makers = (
        vocabulary.MODEL_WORDS | vocabulary.TRUTH_WORDS | vocabulary.HUMAN_WORDS | vocabulary.PREDICTION_WORDS
    )
    named = [frozenset(filter(str.isalpha, words(stem))) for stem in stems if has_word(stem, makers)]
    is_few = 0 < len(stems) <= _MOST_SYSTEMS and 2 * len(named) >= len(stems)
    return is_few and len(set(named)) == len(named)


def _are_clips(files: Sequence[Path]) -> bool:
    files = [file for file in files if not (_CLUTTER_NAME.match(file.name) or _is_term_list(file))]
    if any(key(plain_name(file).stem) in vocabulary.TRUTH_WORDS for file in files):
        return False
    try:
        return bool(files) and timed.are_transcripts(files)
    except InputError:
        return False


def _is_lhotse_companion(path: Path) -> bool:
    """The recordings are read with their supervisions."""
    return (
        "recordings" in path.name
        and path.with_name(path.name.replace("recordings", "supervisions")).is_file()
    )


def _is_in_kaldi_folder(path: Path) -> bool:
    name = plain_name(path).name
    is_member = kaldi.is_kaldi_name(name) or name == "segments" or name.endswith(".scp")
    return (
        is_member and kaldi.is_data_folder(path.parent) and bool(existing(path.parent, "wav.scp", "utt2spk"))
    )


def _with_shards_joined(inputs: list[Input]) -> list[Input]:
    """Files whose names differ in a number are shards if they share no id, and else different models."""
    groups = defaultdict(list)
    for file in inputs:
        pattern = file.path.with_name(re.sub(r"\d+", "[0-9]*", glob.escape(file.path.name)))
        groups[pattern if file.path.is_file() and not file.table else file.path].append(file)
    joined = []
    for pattern, files in groups.items():
        if len(files) > 1 and len(files_matching(pattern)) == len(files) and _are_shards(files):
            joined.append(Input(pattern, read_source(pattern)))
        else:
            joined += files
    return joined


def _are_shards(files: Sequence[Input]) -> bool:
    columns = id_candidates(files[0])
    if not columns or any(list(file.columns) != list(files[0].columns) for file in files):
        return False
    ids = [chunk for file in files for chunk in file.source.categories(columns[0]).chunks]
    return are_distinct(pa.chunked_array(ids, pa.string()))


def _suffix(path: Path) -> str:
    return plain_name(path).suffix.lower()
