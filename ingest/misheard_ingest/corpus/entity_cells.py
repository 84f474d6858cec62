"""One utterance's typed slots or tagged entities, in the shapes that tools write them."""

import re
from collections.abc import Iterator, Mapping
from functools import cache
from typing import Any, NamedTuple

from misheard_ingest.columns.names import key
from misheard_ingest.corpus.lists import parsed
from misheard_ingest.gaps import GAPS

# The likeliest first. `entity` and `name` hold the class in some tools and the words in others.
_CLASS_KEYS = ("slot", "slot_name", "slot_type", "entity_type", "entity_group", "type", "class", "label",
               "tag", "category", "entity", "key", "name")  # fmt: skip
_TEXT_KEYS = ("filler", "raw_value", "text", "value", "slot_value", "entity_text", "word", "surface",
              "mention", "entity", "name")  # fmt: skip
_START_KEYS = ("start", "start_char", "begin", "begin_offset", "start_offset")
_END_KEYS = ("end", "end_char", "exclusive_end", "end_offset")
_FIELDS = {*_CLASS_KEYS, *_TEXT_KEYS, *_START_KEYS, *_END_KEYS, "span", "score", "confidence"}
_IN_BRACKETS = re.compile(r"\[\s*(\w[^\[\]:\"']*?)\s*:\s*([^\[\]]*?)\s*\]")  # wake me at [time : nine]
_PAIR = re.compile(r"\s*([^=]+?)\s*=(.*)|\s*([^\W\d][\w.-]*)\s*:(.*)", re.S)
_NEXT_PAIR = re.compile(r"[;|,](?=\s*[^\W\d][\w.-]*\s*[=:])")
_BIO_TAG = re.compile(r"O|[BIESLU]-\S+")
_key = cache(key)


class Entity(NamedTuple):
    """`start` and `end` count the characters of the reference, where the file gives them."""

    name: str
    text: str | None
    start: int | None = None
    end: int | None = None


class ShapeError(ValueError):
    pass


def entities_in(cell: Any, reference: str | None) -> list[Entity]:
    if isinstance(cell, str):
        return _written(cell.strip(), reference)
    if isinstance(cell, Mapping):
        # `type`, `name` and `text` may be slots too, beside others.
        is_fields = _FIELDS.issuperset(_key(str(name)) for name in cell)
        return list(_of_mapping(cell, reference) if is_fields else _of_slots(cell))
    if cell is None:
        return []
    if not isinstance(cell, list | tuple):
        raise ShapeError
    if cell and all(isinstance(tag, str) and _BIO_TAG.fullmatch(tag) for tag in cell):
        return _of_tags(list(cell), reference)
    return [entity for entry in cell for entity in _of_entry(entry, reference)]


def _written(text: str, reference: str | None) -> list[Entity]:
    if not text or text.lower() in GAPS:
        return []
    if text[0] in "[{(":
        try:
            value = parsed(text)
        except ValueError, SyntaxError, TypeError, RecursionError, MemoryError:
            pass
        else:
            return entities_in(value, reference)
    if marked := _IN_BRACKETS.findall(text):
        return [Entity(*each) for each in marked]
    if text[0] in "[{":
        raise ShapeError
    if all(map(_BIO_TAG.fullmatch, text.split())):
        return _of_tags(text.split(), reference)
    if reference and text.casefold().split() == reference.casefold().split():
        return []  # an annotated sentence in which nothing is marked
    return [_of_pair(part) for part in _NEXT_PAIR.split(text.rstrip(";"))]


def _of_pair(text: str) -> Entity:
    if not (found := _PAIR.fullmatch(text)):
        raise ShapeError
    name, value = (part for part in found.groups() if part is not None)
    return Entity(name, value.strip())


def _of_entry(entry: Any, reference: str | None) -> list[Entity]:
    if isinstance(entry, str) and entry.startswith(("[", "{")):  # JSON of mixed types is held as text
        try:
            entry = parsed(entry)
        except ValueError, SyntaxError, TypeError, RecursionError, MemoryError:
            raise ShapeError from None
    match entry:
        case str():
            return [_of_pair(entry)]
        case [int(start), int(end), str(name)] | [str(name), int(start), int(end)]:
            return [_spanning(name, None, start, end, reference)]
        case [str(name), value]:
            return list(_filled(name, value))
        case {}:
            return list(_of_mapping(entry, reference))
    raise ShapeError


def _of_mapping(mapping: Mapping[Any, Any], reference: str | None) -> Iterator[Entity]:
    """One entity's fields, lists of several entities' fields, or a value for each slot."""
    fields = {_key(str(name)): value for name, value in mapping.items()}
    class_key = next((name for name in _CLASS_KEYS if name in fields), None)
    text_keys = [name for name in _TEXT_KEYS if name in fields and name != class_key]
    start, end = (next((fields[n] for n in names if n in fields), None) for names in (_START_KEYS, _END_KEYS))
    has_span = isinstance(start, int) and isinstance(end, int)
    if class_key and isinstance(fields[class_key], list) and (text_keys or isinstance(start, list)):
        lists = {name: values for name, values in fields.items() if isinstance(values, list)}
        for values in zip(*lists.values(), strict=False):
            yield from _of_mapping(dict(zip(lists, values, strict=True)), reference)
    elif class_key and fields[class_key] is not None and (text_keys or has_span):
        text = next((_text(fields[name]) for name in text_keys if fields[name] is not None), None)
        if has_span:
            yield _spanning(str(fields[class_key]), text, start, end, reference)
        elif text:
            yield Entity(str(fields[class_key]), text)
    elif class_key and fields.keys() & {"span", *_START_KEYS} and not isinstance(start, str):
        raise ShapeError  # tokens or times, which do not say what the words are
    else:
        yield from _of_slots(mapping)


def _of_slots(values: Mapping[Any, Any]) -> Iterator[Entity]:
    return (entity for name, value in values.items() for entity in _filled(str(name), value))


def _filled(name: str, value: Any) -> Iterator[Entity]:
    texts = map(_text, value if isinstance(value, list) else [value])
    return (Entity(name, text) for text in texts if text)


def _text(value: Any) -> str | None:
    if isinstance(value, Mapping):
        value = next((value[name] for name in _TEXT_KEYS if name in value), value)
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return None if value is None or value != value else str(value).strip()


def _spanning(name: str, text: str | None, start: Any, end: Any, reference: str | None) -> Entity:
    return Entity(name, text or (reference or "")[start:end].strip() or None, start, end)


def _of_tags(tags: list[str], reference: str | None) -> list[Entity]:
    """`O B-time I-time`: a tag for each word of the reference."""
    words = list(re.finditer(r"\S+", reference or ""))
    if len(words) != len(tags):
        raise ShapeError
    spans: list[tuple[str, int, int]] = []
    for word, tag, previous in zip(words, tags, ["O", *tags], strict=False):
        if tag[0] in "IEL" and previous[0] in "BI" and previous[2:] == tag[2:]:
            spans[-1] = (tag[2:], spans[-1][1], word.end())
        elif tag != "O":
            spans.append((tag[2:], *word.span()))
    return [_spanning(name, None, start, end, reference) for name, start, end in spans]
