"""Columns as text, numbers or flags, however people and spreadsheets spell them."""

import re
from collections.abc import Callable
from unicodedata import normalize

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from misheard_ingest.debris import without_debris
from misheard_ingest.errors import some
from misheard_ingest.gaps import GAPS

TRUE = ("1", "true", "t", "yes", "y", "wahr", "vrai", "verdadero", "vero")
FALSE = ("0", "false", "f", "no", "n", "falsch", "faux", "falso")

_WITH_POINT = r"^[+-]?((\d+|[1-9]\d{0,2}(,\d{3})+)(\.\d*)?|\.\d+)(e[+-]?\d+)?$"
_WITH_COMMA = r"^[+-]?((\d+|[1-9]\d{0,2}(\.\d{3})+)(,\d+)?|,\d+)(e[+-]?\d+)?$"
_SAMPLE_ROWS = 1000
_LARGEST = 1e100  # sums of squares must stay finite
# A column with this many distinct numbers and so few words is a measurement with slips, not a category.
_MANY_NUMBERS = 12
_STRAY_SHARE = 0.05


class CellError(Exception):
    """What is wrong with a cell (or a column, when `row` is None), worded to follow the column's name."""

    def __init__(self, row: int | None, problem: str) -> None:
        super().__init__(problem)
        self.row = row


def text(column: pa.ChunkedArray) -> pa.ChunkedArray:
    if pa.types.is_dictionary(column.type):
        column = column.cast(column.type.value_type)
    if pa.types.is_floating(column.type):
        column = _float_text(column)
    if pa.types.is_timestamp(column.type):
        column = pc.replace_substring_regex(column.cast(pa.string()), r" 00:00:00(\.0+)?$|\.0+$", "")
    try:
        column = column.cast(pa.string())
    except pa.ArrowInvalid, pa.ArrowNotImplementedError:
        raise CellError(None, f"holds {column.type}, not one value a row. Name another column.") from None
    lengths = pc.binary_length(column)
    if pc.min(lengths).as_py() == 0:
        return _blank(column, pc.equal(lengths, 0))
    return column


def trimmed(column: pa.ChunkedArray) -> pa.ChunkedArray:
    return text(pc.utf8_trim_whitespace(without_debris(text(column))))


def categories(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """Values that look alike are one value: macOS stores accents apart, and web pages use no-break spaces."""
    if pa.types.is_integer(column.type):
        return text(column)
    return _respelled(trimmed(column), lambda cell: normalize("NFC", cell).replace("\xa0", " "))


def coded_categories(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """`categories` as a dictionary: each spelling is tidied and held once, however many rows have it."""
    # Either way, all chunks then share one dictionary.
    is_coded = pa.types.is_dictionary(column.type)
    column = column.unify_dictionaries() if is_coded else text(column).dictionary_encode()
    if not (chunks := column.chunks):
        return column
    tidy = categories(pa.chunked_array([chunks[0].dictionary])).combine_chunks().dictionary_encode()
    if len(tidy.dictionary) <= np.iinfo(np.int8).max:
        tidy = tidy.cast(pa.dictionary(pa.int8(), pa.string()))
    return pa.chunked_array([tidy.take(chunk.indices) for chunk in chunks])


def flags(column: pa.ChunkedArray) -> pa.ChunkedArray:
    if pa.types.is_boolean(column.type):
        return column
    if pa.types.is_integer(column.type) and set(pc.min_max(column).as_py().values()) <= {0, 1}:
        return column.cast(pa.bool_())
    cells = text(column)
    spellings = pc.unique(cells).drop_null()
    meanings = []
    for spelling in spellings.to_pylist():
        word = spelling.strip().lower()
        if word[1:2] in (".", ",") and not word[2:].strip("0"):
            word = word[0]
        if word and word not in TRUE + FALSE:
            raise CellError(
                pc.index(cells, spelling).as_py(),
                f"holds {some([spelling])}. It must hold 0 or 1, true or false, or yes or no.",
            )
        meanings.append(word in TRUE if word else None)
    return pa.array(meanings, pa.bool_()).take(pc.index_in(cells, spellings))


def numbers(column: pa.ChunkedArray) -> pa.ChunkedArray:
    values = _plain_numbers(column)
    if values is None:
        values = _spelled_numbers(column)
    sizes = pc.abs(values)
    if pc.sum(sizes, min_count=0).as_py() <= _LARGEST:  # so none is NaN either
        return values
    is_huge = pc.greater(sizes, _LARGEST)
    _refuse(column, is_huge, "which is not a finite number of usable size. Correct it or empty the cell.")
    return _blank(values, pc.is_nan(values))


def is_numeric(column: pa.ChunkedArray) -> bool:
    if _is_number_type(column.type):
        is_exact = not pa.types.is_integer(column.type) or (pc.max(column).as_py() or 0) <= 2**53
        if is_exact:
            return bool(column.null_count < len(column))
    try:
        sample = _tidy(text(_spread(column))).drop_null()
    except CellError:
        return False
    share = pc.mean(_is_number(sample)).as_py() if len(sample) >= _SAMPLE_ROWS // 2 else None
    if share is not None and share < 0.5:
        return False
    cells = text(column)
    if share == 1 and len(pc.unique(sample)) >= _MANY_NUMBERS:
        return not _has_codes(cells)
    counts = pc.value_counts(cells)
    distinct = _tidy(counts.field("values"))
    is_number = _is_number(distinct)
    number_rows = pc.sum(counts.field("counts").filter(is_number), min_count=0).as_py()
    stray_rows = pc.sum(counts.field("counts").filter(pc.invert(is_number)), min_count=0).as_py()
    if not number_rows or _has_codes(distinct):
        return False
    has_many = pc.sum(is_number).as_py() >= _MANY_NUMBERS
    if has_many:
        return bool(stray_rows <= max(1, _STRAY_SHARE * number_rows))
    return not stray_rows and not _are_names(distinct.drop_null().to_pylist())


def stray_words(distinct: pa.Array) -> list[str]:
    """The few values that keep a column of many numbers from being one."""
    is_number = _is_number(_tidy(pa.chunked_array([distinct])))
    words = distinct.filter(pc.invert(is_number).combine_chunks())
    n_numbers = pc.sum(is_number, min_count=0).as_py()
    return words.to_pylist() if n_numbers >= max(_MANY_NUMBERS, 4 * len(words)) else []


def _are_names(spellings: list[str]) -> bool:
    """Versions 1.1 and 1.10, the prefix +44, or a long id: as numbers, they would lose what they say."""
    return any(
        re.fullmatch(r"\+\d+|\d{16,}", cell)
        or (re.fullmatch(r"\d+\.[1-9]", cell) and f"{cell}0" in spellings)
        for cell in spellings
    )


def _spread(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """Evenly spaced rows. `take` on the whole column would first copy it into one chunk."""
    step = max(1, len(column) // _SAMPLE_ROWS)
    return pa.chunked_array([chunk[::step] for chunk in column.chunks], column.type)


def _respelled(cells: pa.ChunkedArray, respell: Callable[[str], str]) -> pa.ChunkedArray:
    """Apply a function that leaves ASCII alone, once for each distinct value."""
    is_ascii = pc.string_is_ascii(cells)
    if pc.all(is_ascii, min_count=0).as_py():
        return cells
    distinct = pc.unique(cells.filter(pc.invert(is_ascii)))
    respelled = pa.array([respell(cell) for cell in distinct.to_pylist()], pa.string())
    return pc.coalesce(respelled.take(pc.index_in(cells, distinct)), cells)


def _float_text(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """Whole numbers in full, never as 1e+15: they may be ids."""
    wide = column.cast(pa.float64())
    is_whole = pc.and_(pc.equal(wide, pc.floor(wide)), pc.less(pc.abs(wide), 2.0**63))
    whole = _blank(wide, pc.invert(is_whole)).cast(pa.int64()).cast(pa.string())
    return _blank(pc.coalesce(whole, column.cast(pa.string())), pc.is_nan(wide))


def _is_number_type(kind: pa.DataType) -> bool:
    return bool(pa.types.is_integer(kind) or pa.types.is_floating(kind) or pa.types.is_decimal(kind))


def _plain_numbers(column: pa.ChunkedArray) -> pa.ChunkedArray | None:
    """The quick way, which serves clean files."""
    if pa.types.is_float32(column.type):
        column = column.cast(pa.string())  # widened, its 0.2 would lie above an edge of 0.2
    elif not (_is_number_type(column.type) or pa.types.is_boolean(column.type)):
        column = text(column)
    try:
        column[:_SAMPLE_ROWS].cast(pa.float64(), safe=False)  # a failing cast is slow, so try a few first
        return column.cast(pa.float64(), safe=False)
    except pa.ArrowInvalid:
        return None


def _spelled_numbers(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """Numbers with gaps, decimal commas or grouped thousands."""
    cells = _tidy(text(column))
    fits_point = pc.match_substring_regex(cells, _WITH_POINT)
    fits_comma = pc.match_substring_regex(cells, _WITH_COMMA)
    _refuse(
        column,
        pc.invert(pc.or_(fits_point, fits_comma)),
        "which is not a number. Correct it or empty the cell.",
    )

    # 1,234 and 1.234 fit both conventions: the column's other cells must settle them.
    only_point, only_comma = pc.and_not(fits_point, fits_comma), pc.and_not(fits_comma, fits_point)
    fits_both = pc.and_(fits_point, fits_comma)
    has_comma, has_point = pc.match_substring(cells, ","), pc.match_substring(cells, ".")
    uses_point, uses_comma = _any(only_point), _any(only_comma)
    doubt = "which may be a decimal or thousands. Use decimal points, and no marks between thousands."
    if not (uses_comma != uses_point and (uses_comma or _any(pc.and_(only_point, has_comma)))):
        _refuse(column, pc.and_(fits_both, has_comma), doubt)
    if uses_comma and (uses_point or not _any(pc.and_(only_comma, has_point))):
        _refuse(column, pc.and_(fits_both, has_point), doubt)

    plain = pc.replace_substring(cells, ",", "")
    if uses_comma:
        swapped = pc.replace_substring(pc.replace_substring(cells, ".", ""), ",", ".")
        plain = pc.if_else(fits_comma, swapped, plain)
    return plain.cast(pa.float64())


def _tidy(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    """Lower case, gaps as nulls, a plain minus sign, and no spaces or apostrophes between thousands."""
    cells = pc.utf8_lower(pc.utf8_trim_whitespace(_respelled(cells, lambda cell: normalize("NFKC", cell))))
    cells = _blank(cells, pc.is_in(cells, pa.array(["", *GAPS])))
    cells = pc.replace_substring(cells, "−", "-")
    return pc.replace_substring_regex(cells, r"[ '’](\d{3})", r"\1")


def _is_number(tidy: pa.ChunkedArray) -> pa.ChunkedArray:
    return pc.match_substring_regex(tidy, f"{_WITH_POINT}|{_WITH_COMMA}|^[+-]?inf(inity)?$")


def _has_codes(cells: pa.ChunkedArray) -> bool:
    """Whether some cell is zero-padded, like 007."""
    may_be = pc.and_(pc.greater_equal(cells, "00"), pc.less(cells, "0:"))  # far cheaper than the pattern
    return _any(pc.match_substring_regex(cells.filter(may_be), r"^0\d+$"))


def _any(mask: pa.ChunkedArray) -> bool:
    return bool(pc.any(mask).as_py())


def _blank(column: pa.ChunkedArray, where: pa.ChunkedArray) -> pa.ChunkedArray:
    return pc.if_else(where, pa.nulls(1, column.type)[0], column)


def _refuse(column: pa.ChunkedArray, is_bad: pa.ChunkedArray, problem: str) -> None:
    if _any(is_bad):
        row = pc.index(is_bad, True).as_py()
        raise CellError(row, f"holds {some([column[row].as_py()])}, {problem}")
