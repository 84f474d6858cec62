"""The files that a study reads, which nothing may replace."""

import glob
import json
from collections.abc import Iterator
from pathlib import Path

from misheard.queries.marts import Marts
from misheard_ingest.errors import InputError


def refuse_inputs(marts: Marts, outputs: list[Path]) -> None:
    """Under whatever name or link they are reached."""
    existing = [path for path in outputs if path.is_file()]
    inputs = set(_input_files(marts)) if existing else set()
    for path in existing:
        if path.samefile(marts.db):
            raise InputError(f"{path} is the warehouse itself. Name another place.")
        if any(path.samefile(source) for source in inputs):
            raise InputError(f"{path} is an input of the study, and was left as it is. Name another place.")


def _input_files(marts: Marts) -> Iterator[Path]:
    settings = json.loads(marts.info["settings"] or "{}")
    for text in _texts([marts.info["study_file"], settings]):
        if Path(text).is_absolute():
            # A source is a file, a folder of files or a pattern.
            for pattern in (glob.escape(text), f"{glob.escape(text)}/*", text):
                yield from filter(Path.is_file, map(Path, glob.glob(pattern, recursive=True)))  # noqa: PTH207


def _texts(settings: object) -> Iterator[str]:
    if isinstance(settings, str):
        yield settings
    elif isinstance(settings, dict | list):
        for value in settings.values() if isinstance(settings, dict) else settings:
            yield from _texts(value)
