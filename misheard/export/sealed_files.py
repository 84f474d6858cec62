"""Saves a report or a chart: whole or not at all, and never over someone's work."""

import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from misheard.export.provenance import has_unbroken_seal, sealed
from misheard_ingest.errors import InputError


def check_place(out: Path) -> None:
    """An empty file may be replaced too: it holds nothing to lose."""
    with _writing_to(out):
        if out.is_dir():
            raise InputError(f"{out} is a folder. Name a file in it.")
        if out.exists() and not (out.is_file() and (out.stat().st_size == 0 or has_unbroken_seal(out))):
            raise InputError(
                f"{out} was left as it is: it was not written by this Misheard, or was changed since. "
                "Delete it, or name another file."
            )
        if not out.resolve().parent.is_dir():
            raise InputError(f"There is no folder {out.parent}. Create it, or name another place.")


def save(out: Path, content: bytes) -> None:
    """The content has a `BLANK_SEAL` near its end."""
    check_place(out)
    target = out.resolve()  # a link stays a link
    side = target.with_name(f".misheard-{secrets.token_hex(6)}.part")
    with _writing_to(out):
        file = side.open("xb")
        try:
            with file:
                if target.is_file():
                    shutil.copymode(target, side)
                file.write(sealed(content))
            side.replace(target)
        finally:
            side.unlink(missing_ok=True)


@contextmanager
def _writing_to(out: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        reason = error.strerror or error
        raise InputError(f"{out} cannot be written: {reason}. Name another place.") from None
