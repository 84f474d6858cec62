"""Tells the files that Misheard wrote, and that nobody has changed since, from all others.

A report or chart carries its own digest, as a seal. CSV has no room for one, so exports are listed, with
their digests, in a hidden file of their folder.
"""

import hashlib
import json
import re
from pathlib import Path

MANIFEST = ".misheard-export.json"
BLANK_SEAL = f"misheard-sha256:{'0' * 64}"
_SEAL = re.compile(rb"misheard-sha256:[0-9a-f]{64}")
_SEAL_WITHIN = 200  # bytes from a file's end


def sealed(content: bytes) -> bytes:
    """Fills in the `BLANK_SEAL` that the content has near its end."""
    start, blank, end = content.rpartition(BLANK_SEAL.encode())
    return start + blank[:-64] + hashlib.sha256(content).hexdigest().encode() + end


def has_unbroken_seal(path: Path) -> bool:
    with path.open("rb") as file:
        file.seek(max(0, path.stat().st_size - _SEAL_WITHIN))
        seal = _SEAL.search(file.read())
    if seal is None:
        return False
    content = path.read_bytes()
    return sealed(content.replace(seal[0], BLANK_SEAL.encode())) == content


class Manifest:
    """The exports in one folder."""

    def __init__(self, folder: Path) -> None:
        try:
            self._digests = dict(json.loads((folder / MANIFEST).read_bytes()))
        except FileNotFoundError, TypeError, ValueError:  # a damaged list proves nothing
            self._digests = {}

    def vouches_for(self, path: Path) -> bool:
        return path.name in self._digests and path.is_file() and self._digests[path.name] == _digest(path)

    def save_with(self, files: list[Path], folder: Path) -> Path:
        digests = self._digests | {path.name: _digest(path) for path in files}
        (folder / MANIFEST).write_text(json.dumps(digests, indent=1), encoding="utf-8")
        return folder / MANIFEST


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
