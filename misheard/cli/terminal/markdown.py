"""Lines and tables as Markdown, for a pull request. Users' text is never markup, a link or a mention."""

import re
from collections.abc import Collection, Sequence

_MARKUP = re.compile(r"[\\`*|\[\]~$&]|(?<!\w)_+|_+(?!\w)|<(?![=\d -])|^[#>+=-](?!\d)|(?<=www)\.|:(?=//)")
_MENTION = re.compile(r"[@#](?=\w)")


def line(words: str, *, is_bold: bool, is_item: bool) -> str:
    if not words:
        return ""
    if is_item:
        return f"- {_escaped(words)}"
    return f"**{_escaped(words)}**\n" if is_bold else f"{_escaped(words)}\n"


def table(headers: Sequence[str], rows: Sequence[Sequence[str]], left: Collection[int]) -> str:
    rule = ["---" if position in left else "--:" for position in range(len(headers))]
    heading, *body = ([_escaped(cell) for cell in row] for row in (headers, *rows))
    return "".join(f"| {' | '.join(cells)} |\n" for cells in (heading, rule, *body))


def _escaped(words: str) -> str:
    plain = _MARKUP.sub(lambda found: "".join(f"\\{sign}" for sign in found[0]), " ".join(words.split()))
    return _MENTION.sub(r"\g<0>&#8203;", plain)
