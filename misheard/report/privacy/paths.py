"""Shortens absolute paths, which give away a user's name and folders."""

import re
from collections.abc import Iterable

HIDDEN = "…"
_ROOT = r"(?:file:/*|~?/|[A-Za-z]:[\\/]|\\\\)"
_FOLDERS_OF_WHOLE_TEXT = re.compile(rf"^{_ROOT}(?:[^\\/]*[^\\/\s][\\/](?=\S))+")
_FOLDERS_IN_TEXT = re.compile(rf"""(?<![^\s=(\['"]){_ROOT}(?:[^\\/\s]+[\\/](?=\S))+""")


def without_folders(text: str) -> str:
    if "/" not in text and "\\" not in text:
        return text
    return _FOLDERS_IN_TEXT.sub(f"{HIDDEN}/", _FOLDERS_OF_WHOLE_TEXT.sub(f"{HIDDEN}/", text))


def folder_swaps(models: list[str], paths: Iterable[str]) -> dict[str, str]:
    """For paths whose ends a pattern could not find in a sentence: models' names, and any with a space."""
    folders = {found[0] for path in paths if (found := _FOLDERS_OF_WHOLE_TEXT.match(path))}
    swaps = {folder: f"{HIDDEN}/" for folder in folders if " " in folder}
    return swaps | {name: _FOLDERS_OF_WHOLE_TEXT.sub(f"{HIDDEN}/", name) for name in models}
