"""Values that differ only by case or spacing, as one value."""

from collections.abc import Callable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

Fold = Callable[[pa.Array], pa.Array]


def without_case_or_spacing(values: pa.Array) -> pa.Array:
    """A space between digits stays: `1 23` is not `12 3`. And 7.0 is 7, after a trip through pandas."""
    if not pc.all(pc.string_is_ascii(values)).as_py():
        values = pc.utf8_upper(pc.utf8_normalize(values, "NFKC"))  # by way of capitals, for the two sigmas
        values = pc.replace_substring_regex(pc.replace_substring(values, "ẞ", "SS"), r"\p{Cf}", "")
    values = pc.replace_substring_regex(values, r"^(\d+)\.0$", r"\1")
    return pc.replace_substring_regex(pc.utf8_lower(values), r"(\d\s)\s*(\d)|\s+", r"\1\2")


def in_one_spelling(
    values: pa.ChunkedArray, fold: Fold = without_case_or_spacing
) -> tuple[pa.ChunkedArray, dict[str, str]]:
    """The values, each in the commonest spelling of those that fold alike; and what was respelled as what."""
    if values.null_count == len(values):
        return values, {}
    is_coded = pa.types.is_dictionary(values.type)
    spellings = values.chunk(0).dictionary if is_coded else pc.unique(values).drop_null()
    folded = fold(spellings).dictionary_encode()
    if len(folded.dictionary) == len(spellings):
        return values, {}
    positions = pc.index_in(values.cast(pa.string()), spellings)
    counts = np.bincount(positions.drop_null().to_numpy(), minlength=len(spellings))
    groups = folded.indices.to_numpy()
    commonest_first = np.argsort(-counts, kind="stable")
    _, leaders = np.unique(groups[commonest_first], return_index=True)
    chosen = spellings.take(commonest_first[leaders][groups])
    pairs = zip(spellings.to_pylist(), chosen.to_pylist(), strict=True)
    return chosen.take(positions), {old: new for old, new in pairs if old != new}
