"""Turns what a notebook has (a file, a dict, DataFrames, NumPy values) into a checked study."""

import os
from collections.abc import Mapping, Set
from pathlib import Path
from typing import Any

import pandas as pd

from misheard_ingest.errors import InputError, suggest
from misheard_ingest.readers.frames import INDEX, column_names
from misheard_ingest.readers.source import fold
from misheard_ingest.study.loading import load_study, parse_study
from misheard_ingest.study.settings import Study
from misheard_ingest.study.sources import Utterances

type StudyLike = str | os.PathLike[str] | Mapping[str, Any] | pd.DataFrame
Section = dict[str, Any]

_UTTERANCE_KEYS = Utterances.model_fields.keys() - {"path", "data"}


def as_study(given: StudyLike, overrides: Mapping[str, Any]) -> Study:
    known = [*Study.model_fields, *sorted(_UTTERANCE_KEYS)]
    for key in overrides:
        if key not in known:
            raise InputError(f"run() has no setting {key!r}. {suggest(key, known)}")
    settings, name = _settings(given)
    overrides = _plain(overrides)
    settings |= {key: value for key, value in overrides.items() if key not in _UTTERANCE_KEYS}
    for key in ("utterances", "predictions"):
        if isinstance(settings.get(key), pd.DataFrame):
            settings[key] = {"data": settings[key]}
    if isinstance(settings.get("utterances"), dict):
        settings["utterances"] |= {key: value for key, value in overrides.items() if key in _UTTERANCE_KEYS}
    _name_frames(settings)
    return parse_study(settings, Path(), name)


def _settings(given: object) -> tuple[dict[str, Any], str]:
    """A study's keys, in containers of our own, and its name in messages."""
    if isinstance(given, pd.DataFrame):
        return {"utterances": given}, "the study"
    if isinstance(given, Mapping):
        return _plain(given), "the study"
    if not isinstance(given, str | os.PathLike):
        raise InputError(f"A study is a file, a dict or a pandas DataFrame, not {type(given).__name__}.")
    study = load_study(Path(given).expanduser())
    settings = {key: getattr(study, key) for key in study.model_fields_set}
    return settings | {"utterances": study.utterances.model_dump(exclude_unset=True)}, study.name


def _plain(value: Any) -> Any:
    """Lets `df.columns[2:]` be the attributes, and `np.quantile(...)` a list of edges."""
    if isinstance(value, Mapping):
        return {_plain(key): _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple | Set):
        return [_plain(item) for item in value]
    return value.tolist() if hasattr(value, "tolist") and not isinstance(value, pd.DataFrame) else value


def _name_frames(settings: dict[str, Any]) -> None:
    """Give each DataFrame a name for messages, and choose the ids that were not given."""
    frames: dict[Path, pd.DataFrame] = {}
    holders = []
    for title, section in _sections(settings).items():
        if "data" in section and (not isinstance(section["data"], pd.DataFrame) or "path" in section):
            raise InputError(f"{title}: give either `data`, a pandas DataFrame, or `path`, a file.")
        if isinstance(frame := section.pop("data", section.get("path")), pd.DataFrame):
            own_name = Path(f"the DataFrame of {title}")
            section["path"] = next((name for name in frames if frames[name] is frame), own_name)
            section["data"] = frames[section["path"]] = frame
            holders.append(section)
    utterances = settings.get("utterances")
    if isinstance(utterances, dict):
        for section in holders:
            if section.get("id") is None and (section is utterances or section.get("speaker") is None):
                _choose_id(section, section["data"], utterances, _is_joined(settings))


def _sections(settings: dict[str, Any]) -> dict[str, Section]:
    """Those that may name a table. Whatever has the wrong shape is left for `parse_study` to explain."""
    models, metadata = settings.get("models"), settings.get("metadata")
    found = {key: settings.get(key) for key in ("utterances", "predictions")}
    if isinstance(models, dict):
        found |= {f"model {str(name)!r}": model for name, model in models.items()}
    if isinstance(metadata, list):
        found |= {f"metadata {number}": each for number, each in enumerate(metadata, 1)}
    else:
        found["metadata"] = metadata
    for title, section in found.items():
        if isinstance(section, pd.DataFrame):
            raise InputError(f'{title}: put the DataFrame in a dict with its columns: {{"data": df, ...}}.')
    return {title: section for title, section in found.items() if isinstance(section, dict)}


def _is_joined(settings: dict[str, Any]) -> bool:
    """Whether another table is matched to the utterances by id."""
    own = settings["utterances"].get("path")
    others = [section for title, section in _sections(settings).items() if title != "utterances"]
    return settings.get("predictions") is not None or any(
        section.get("path", own) != own and section.get("speaker") is None for section in others
    )


def _choose_id(section: Section, frame: pd.DataFrame, utterances: Section, is_joined: bool) -> None:
    """The column named as the utterances' id is, or `id`, or else the index."""
    names = {fold(name) for name in column_names(frame) if name != INDEX}
    shared = str(utterances["id"]) if utterances.get("id") is not None else "id"
    is_numbering = frame.index.names == [None] and frame.index.dtype.kind in "iu"
    if section is not utterances and section["path"] == utterances.get("path"):
        section["id"] = shared
    elif found := next((name for name in (shared, "id") if fold(name) in names), None):
        section["id"] = found
    elif not is_numbering:
        is_named = frame.index.name is not None and frame.index.name not in frame.columns
        section["id"] = str(frame.index.name) if is_named else INDEX
    elif not is_joined:
        section["id"] = INDEX if frame.index.is_unique else "row_number"
    else:
        # Two tables numbered from 0 would join without complaint, whatever their order.
        raise InputError(
            f"{section['path']} needs `id`: its index only numbers the rows. Name the id column, "
            f"or give id={INDEX!r} if the same number means the same utterance in every table."
        )
