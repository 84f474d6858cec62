"""An amount of money is one word, whether it is written "$5.50" or "five dollars and fifty cents"."""

import functools

from misheard_ingest.scoring.text.english.spoken_numbers import read_number
from misheard_ingest.scoring.text.english.vocabulary import SIGNS
from misheard_ingest.scoring.words import Word, also

CURRENCIES = "$€£¥₹₦"
# "Pounds" may be a weight, so only the sign makes them money.
_SIGN_OF = {
    name: sign
    for sign in CURRENCIES
    for name in (sign, *SIGNS[sign])
    if name not in ("pound", "pounds", "yuan")
}
CODES = {"usd": "$", "eur": "€", "gbp": "£", "inr": "₹", "rs": "₹"}  # written before an amount


@functools.lru_cache(maxsize=20_000)
def money(sign: str, amount: str) -> list[str]:
    whole, _, part = amount.partition(".")
    coins = "pence" if sign == "£" else "cents"
    if len(part) == 2 and whole == "0" and part != "00":
        return [
            Word.of(str(int(part)), [], str(int(part))),
            also(coins, "p" if sign == "£" else "cent"),
        ]
    if not part.strip("0"):
        amount, part = whole, ""
    readings = [sign + amount, *(amount + name for name in SIGNS[sign])]
    if amount == "1":
        readings += [f"a{name}" for name in SIGNS[sign]]
    if len(part) == 2:
        names = [*SIGNS[sign], *(f"a{name}" for name in SIGNS[sign] if whole == "1")]
        readings.append(f"{whole} {part}")
        readings += [
            f"{'' if name[0] == 'a' else whole}{name}{change}"
            for name in names
            for change in (part, f"{int(part)}{coins}", f"and{int(part)}{coins}")
        ]
    return [Word.of(sign + amount, readings[1:], readings[0])]


def named_money(words: list[str], amount: str, at: int) -> tuple[list[str], int] | None:
    """The money whose amount ends before `words[at]`, if that names a currency, and where it ends."""
    name = words[at] if at < len(words) else ""
    sign = _SIGN_OF.get(name)
    if sign is None or not amount.replace(".", "").isdigit():
        return None
    if name not in (sign, SIGNS[sign][0]) and amount != "1":
        return None  # "a fifty dollar bill"
    end = at + 1
    start = end + (words[end : end + 1] == ["and"])
    change = read_number(words, start) if start < len(words) and amount.isdigit() else None
    is_change = change and change.text.isdigit() and len(change.text) <= 2 and change.end < len(words)
    if change and is_change and words[change.end] in ("cents", "cent"):
        amount, end = f"{amount}.{change.text:0>2}", change.end + 1
    return money(sign, amount), end
