"""Reads a language as people write it: de, de-DE, German, Deutsch, deu, cmn_hans_cn."""

import functools
import re

UNKNOWN = "und"

# Varieties that are written by the rules of another language.
_WRITTEN_AS = {
    "no": "nb",
    "arz": "ar",
    "ary": "ar",
    "apc": "ar",
    "ajp": "ar",
    "afb": "ar",
    "wuu": "zh",
    "sh": "hr",
}
_OTHER_NAMES = {
    "mandarin": "zh",
    "farsi": "fa",
    "tagalog": "fil",
    "castilian": "es",
    "flemish": "nl",
    "jp": "ja",
    "cn": "zh",
}
_NO_LANGUAGE = frozenset({UNKNOWN, "mul", "mis", "zxx", "unk", "nan", "mix", "n", "xx"})


@functools.lru_cache(maxsize=10_000)
def language_code(written: str | None) -> str | None:
    """The shortest ISO 639 code, or None for what names no language."""
    parts = re.findall(r"[^\W\d_]+", (written or "").casefold())
    if not parts or parts[0] in _NO_LANGUAGE:
        return None
    if parts[0] in ("en", "eng", "english"):
        return "en"
    from babel import Locale
    from babel.core import get_global

    names = Locale("en").languages
    code = _OTHER_NAMES.get(parts[0]) or get_global("language_aliases").get(parts[0], parts[0]).split("_")[0]
    if code not in names and code not in _WRITTEN_AS:
        named = (_by_name().get(name) for name in (" ".join(parts), *parts))
        code = next(
            filter(None, named), code if len(code) == 3 and len(parts[0]) == 3 and code.isascii() else ""
        )
    return _WRITTEN_AS.get(code, code) or None


@functools.cache
def _by_name() -> dict[str, str]:
    """Codes by their language's name in English, and in itself."""
    from babel import Locale
    from babel.localedata import exists

    english: dict[str, str] = {str(code): name for code, name in Locale("en").languages.items()}
    own = {
        Locale(code).languages.get(code, code): code for code in english if len(code) == 2 and exists(code)
    }
    names = own | {name: code.split("_")[0] for code, name in english.items()}
    return {name.casefold(): code for name, code in names.items()} | _OTHER_NAMES
