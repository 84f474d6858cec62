"""Saves a trained network as safetensors and JSON. Nothing in either can run code."""

import json
import os
from pathlib import Path
from typing import TYPE_CHECKING, Any

import xxhash
from filelock import FileLock

from misheard_ingest.errors import InputError

if TYPE_CHECKING:  # `describe` must not need torch
    from torch import Tensor

Tensors = dict[str, "Tensor"]

FORMAT_VERSION = 3
DEFAULT = "default"
PAPER_FAMILIES = {"both": "paper", "text": "paper-text", "signal": "paper-signal"}  # by their inputs


def path_of(folder: Path, family: str) -> Path:
    return folder / f"{family}.json"


def save(path: Path, description: dict[str, Any], tensors: Tensors) -> None:
    """Write `NAME.json` and the weights that it names. Replacing the JSON is the one step that counts."""
    import safetensors.torch

    data = safetensors.torch.save({name: tensor.cpu().contiguous() for name, tensor in tensors.items()})
    digest = xxhash.xxh3_64_hexdigest(data)
    text = json.dumps({"format_version": FORMAT_VERSION, "weights": digest, **description}, indent=1)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(path.parent / ".lock"):
            _write_whole(_weights_path(path, digest), data)
            _write_whole(path, text.encode())
            for old in path.parent.glob(_weights_path(path, "[0-9a-f]" * len(digest)).name):
                if old != _weights_path(path, digest):
                    old.unlink()
    except OSError as error:
        raise InputError(
            f"The estimator cannot be saved in {path.parent}: {error.strerror}. "
            "Set estimator.path to a writable folder with free space."
        ) from None


def check_replaceable(path: Path) -> None:
    """Refuse, before any training, a folder that cannot be written or a file that is not ours to replace."""
    if path.exists():
        describe(path)
    folder = next(parent for parent in path.absolute().parents if parent.exists())
    if not folder.is_dir() or not os.access(folder, os.W_OK):
        raise InputError(
            f"The estimator cannot be saved in {path.parent}. Set estimator.path to a writable folder."
        )


def describe(path: Path) -> dict[str, Any]:
    try:
        description: dict[str, Any] = json.loads(path.read_bytes())
        is_newer = description["format_version"] > FORMAT_VERSION
    except OSError, ValueError, KeyError, TypeError:
        raise damaged(path) from None
    if is_newer:
        raise InputError(
            f"{path} was saved by a newer Misheard (format {description['format_version']}; this one reads "
            f"{FORMAT_VERSION}). Upgrade Misheard, or train into another estimator.path."
        )
    if description["format_version"] == 1 and description.get("normalizer") == "english":
        description["normalizer"] = "whisper"  # format 1's name for those rules
    return description


def load(path: Path) -> tuple[dict[str, Any], Tensors]:
    import safetensors.torch

    description = describe(path)
    try:
        data = _weights_path(path, description["weights"]).read_bytes()
    except OSError, KeyError, ValueError:
        raise damaged(path) from None
    if xxhash.xxh3_64_hexdigest(data) != description["weights"]:
        raise damaged(path)
    return description, safetensors.torch.load(data)


def under(prefix: str, tensors: Tensors) -> Tensors:
    return {name.removeprefix(prefix): tensor for name, tensor in tensors.items() if name.startswith(prefix)}


def damaged(path: Path) -> InputError:
    return InputError(
        f"The estimator {path} or its weights are unreadable or damaged. "
        "Restore both, or delete it and train again."
    )


def _weights_path(path: Path, digest: str) -> Path:
    return path.with_suffix(f".{digest}.safetensors")


def _write_whole(path: Path, data: bytes) -> None:
    partial = path.with_name(f".{path.name}.partial")
    try:
        with partial.open("wb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
