"""Opening a user's file, gzipped or not."""

import codecs
import gzip
import io
import os
import re
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import IO, cast

from misheard_ingest.debris import DEBRIS
from misheard_ingest.errors import InputError

_encoding = ContextVar("encoding", default="utf-8")


@contextmanager
def encoded_as(encoding: str | None) -> Iterator[None]:
    """Meanwhile, every text file is read in this encoding: a layout's files all share one."""
    try:
        "".encode(encoding or "utf-8")  # unlike a look-up, this refuses codecs that are not for text
    except LookupError, ValueError:
        raise InputError(
            f"{encoding!r} is not an encoding. Name one such as utf-8, utf-16, cp1252 or gb18030."
        ) from None
    token = _encoding.set(codecs.lookup(encoding or "utf-8").name)
    try:
        yield
    finally:
        _encoding.reset(token)


def encoding_in_use() -> str:
    return _encoding.get()


def plain_name(path: Path) -> Path:
    """The file's name without `.gz`."""
    return Path(path.stem if path.suffix.lower() == ".gz" else path.name)


def shown(path: Path) -> str:
    """The path as messages give it: from the current folder where it lies below that."""
    absolute = Path(os.path.normpath(path.absolute()))
    here = Path.cwd()
    return str(absolute.relative_to(here) if here in absolute.parents else absolute)


def existing(folder: Path, *names: str) -> Path | None:
    """The first of these files that the folder has."""
    paths = (folder / f"{name}{ending}" for name in names for ending in ("", ".gz"))
    return next((path for path in paths if path.is_file()), None)


@contextmanager
def open_bytes(path: Path) -> Iterator[IO[bytes]]:
    try:
        with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as stream:
            yield cast("IO[bytes]", stream)
    except (OSError, EOFError, zlib.error) as error:
        reason = getattr(error, "strerror", None) or error
        raise InputError(
            f"{shown(path)} cannot be read: {reason}. Check that it is whole and readable."
        ) from None


@contextmanager
def open_text(path: Path, errors: str = "strict") -> Iterator[IO[str]]:
    encoding = encoding_in_use()
    try:
        with open_bytes(path) as stream:
            yield io.TextIOWrapper(stream, "utf-8-sig" if encoding == "utf-8" else encoding, errors, "")
    except UnicodeDecodeError as error:
        around = error.object[max(0, error.start - 20) : error.end + 20].decode(errors="replace")
        raise wrong_encoding(path, around) from None
    except UnicodeError:  # UTF-16 without its byte-order mark
        raise wrong_encoding(path, "its start") from None


def wrong_encoding(path: Path, near: str) -> InputError:
    return InputError(
        f"{shown(path)} is not {encoding_in_use().upper()} text, near {near.replace(chr(0), '')[:40]!r}. "
        "Save it as UTF-8, or give its `encoding` in the study, such as cp1252 or utf-16."
    )


def numbered_lines(path: Path, comment: str | None = None) -> Iterator[tuple[int, str]]:
    """The lines that hold something, stripped, with their numbers."""
    with open_text(path) as stream:
        for number, line in enumerate(stream, 1):
            if "\x1b" in line:
                line = re.sub(DEBRIS, "", line)
            stripped = line.strip().lstrip("\ufeff")  # joined files keep their byte-order marks
            if stripped and not (comment and stripped.startswith(comment)):
                yield number, stripped


def first_line(path: Path) -> str:
    return next((line for _, line in numbered_lines(path)), "")


def at_lines(name: str, numbers: Sequence[int], unit: str = "line") -> Callable[[int], str]:
    return lambda row: f"{name}, {unit} {numbers[row]}"


def visible(paths: Iterable[Path]) -> list[Path]:
    """In order, without hidden files or Excel's lock files."""
    return sorted(path for path in paths if not path.name.startswith((".", "~$")))


def looks_like_id(word: str) -> bool:
    return re.fullmatch(r"\S*(\d|_|\w[./]\w)\S*", word) is not None
