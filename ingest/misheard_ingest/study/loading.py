"""Reads a study from YAML, and words what is wrong with one."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import yaml
from pydantic import ValidationError

from misheard_ingest.errors import InputError
from misheard_ingest.study.section import UnknownKeyError
from misheard_ingest.study.settings import Study

Keys = tuple[str | int, ...]
MAX_VALUES = 100_000  # aliases can make a short file endless


def load_study(path: Path) -> Study:
    try:
        root = yaml.compose(path.read_text(encoding="utf-8-sig"), yaml.SafeLoader)
        lines: dict[Keys, int] = {}
        settings = _plain(root, (), lines, path) if isinstance(root, yaml.MappingNode) else None
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}. `misheard init FILES` writes a study file.") from None
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text. Save the study file as UTF-8.") from None
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        raise InputError(
            f"{path}{line}: not valid YAML ({error.problem}). "
            "Indent with spaces (not tabs or no-break spaces), and quote names that hold punctuation."
        ) from None
    except yaml.YAMLError, RecursionError:
        settings = None
    if settings is None:
        raise InputError(f"{path} is not a study file. `misheard init {path}` writes one for a data file.")
    return parse_study(settings, path.parent, str(path), lines)


def parse_study(
    settings: Mapping[str, Any], folder: Path, name: str = "the study", lines: Mapping[Keys, int] = {}
) -> Study:
    """Validate a study given as a mapping. Its relative paths start at `folder`.

    A source that is in memory is `{"path": NAME, "data": TABLE}`, with an Arrow table or a DataFrame.
    """
    try:
        return Study.model_validate(dict(settings), context={"folder": folder, "name": name})
    except ValidationError as invalid:
        error = invalid.errors()[0]
    keys = error["loc"]
    cause = error.get("ctx", {}).get("error")
    if error["type"] == "missing":
        keys, problem = keys[:-1], f"the key {keys[-1]!r} is missing. Add it."
    elif keys[:1] == ("bins",) and not cause:
        keys, problem = keys[:2], "give a number of bins, such as 4, or a list of edges, such as [1.5, 3]."
    elif error["type"] in ("model_type", "dict_type"):
        example = "NAME: {path: FILE}" if keys == ("models",) else "path: FILE"
        problem = f"expected `key: value` pairs here, such as `{example}`."
    elif error["type"] in ("string_type", "path_type"):
        problem = "expected a name here. Quote one that holds a colon or brackets."
    else:
        problem = str(cause) if cause else f"{error['msg'].replace('Input should', 'this should')}."
    culprit = (*keys, cause.key) if isinstance(cause, UnknownKeyError) else keys
    line = next((lines[culprit[:n]] for n in range(len(culprit), 0, -1) if culprit[:n] in lines), None)
    place = f"{name}, line {line}" if line else name
    where = ".".join(key for key in keys if isinstance(key, str))
    raise InputError(": ".join(part for part in (place, where, problem) if part))


def _plain(node: yaml.Node, keys: Keys, lines: dict[Keys, int], path: Path) -> Any:
    """Every scalar stays text, so that a column named `no` or a model named `1.10` keeps its name."""
    lines.setdefault(keys, node.start_mark.line + 1)
    if len(lines) > MAX_VALUES:
        raise InputError(f"{path} holds more than {MAX_VALUES:,} values, too many for a study file.")
    if isinstance(node, yaml.ScalarNode):
        return None if node.tag.endswith(":null") else _text(node, path)
    if isinstance(node, yaml.SequenceNode):
        return [_plain(child, (*keys, index), lines, path) for index, child in enumerate(node.value)]
    merged: dict[str, Any] = {}
    own: dict[str, Any] = {}
    for key, child in node.value:
        place = f"{path}, line {key.start_mark.line + 1}"
        if not isinstance(key, yaml.ScalarNode):
            raise InputError(f"{place}: a name that holds braces or brackets needs quotes.")
        if _text(key, path) in own:
            raise InputError(f"{place}: {key.value!r} is given twice. Remove or rename one.")
        lines[(*keys, key.value)] = key.start_mark.line + 1
        value = _plain(child, (*keys, key.value), lines, path)
        if key.tag.endswith(":merge") and isinstance(value, dict):
            merged |= value
        else:
            own[key.value] = value
    return merged | own


def _text(node: yaml.ScalarNode, path: Path) -> str:
    if re.search("[\0\ud800-\udfff]", node.value):
        raise InputError(
            f"{path}, line {node.start_mark.line + 1}: a backslash here makes a character that no name can "
            "hold. Use single quotes."
        )
    return str(node.value)
