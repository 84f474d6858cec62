"""Says yes or no, for each reference, to each attribute of its content."""

import functools
from operator import attrgetter

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from misheard_ingest.content.chunks import Chunk, read_chunk
from misheard_ingest.content.names import CONTENT_ATTRIBUTES
from misheard_ingest.content.rarity import rarity
from misheard_ingest.scoring.languages.codes import UNKNOWN, language_code
from misheard_ingest.scoring.languages.detection import language_of, usual_in
from misheard_ingest.scoring.text.markup import MARKUP_SIGNS, speech_of

Numbers = NDArray[np.intp]

_ROWS_AT_ONCE = 20_000
_SAMPLE_ROWS = 300
_ONE_LANGUAGE_SHARE = 0.97
_FILLER_TAG = r"(?i)[%\[<({](hes|filler|filled|(u+[hm]+|erm?)\b)"  # %HESITATION, [um]


def content_flags(
    references: pa.ChunkedArray, languages: pa.ChunkedArray | None = None, language: str | None = None
) -> dict[str, pa.ChunkedArray]:
    """Columns of `yes` and `no`. `rare_words` is null where the language has no list of words.

    A row's language is its value in `languages`, or else `language`, or else is judged from the references.
    """
    written = references.cast(pa.large_string()).fill_null("").combine_chunks()
    texts = _spoken(written)
    codes = _languages(texts, languages, language).dictionary_encode()
    flags = {name: np.zeros(len(texts), bool) for name in CONTENT_ATTRIBUTES}
    has_no_list = np.zeros(len(texts), bool)
    for number, code in enumerate(codes.dictionary.to_pylist()):
        rows = np.flatnonzero(codes.indices.to_numpy() == number)
        has_no_list[rows] = rarity(code) is None
        read = functools.cache(functools.partial(read_chunk, language=code))
        for part in np.array_split(rows, -(-len(rows) // _ROWS_AT_ONCE)):
            chunks = pc.utf8_split_whitespace(texts.take(part))
            distinct = chunks.flatten().dictionary_encode()
            found = _rows_with(
                list(map(read, distinct.dictionary.to_pylist())),
                distinct.indices.to_numpy(),
                part[pc.list_parent_indices(chunks).to_numpy()],
            )
            for name, holders in found.items():
                flags[name][holders] = True
    flags["fillers"] |= pc.match_substring_regex(written, _FILLER_TAG).to_numpy(zero_copy_only=False)
    masks = {"rare_words": has_no_list}
    return {
        name: pa.chunked_array([pc.if_else(pa.array(values, mask=masks.get(name)), "yes", "no")])
        for name, values in flags.items()
    }


def _rows_with(chunks: list[Chunk], order: Numbers, rows: Numbers) -> dict[str, Numbers]:
    """`order` is the references' chunks end to end, as places in `chunks`, and `rows` has each one's row."""

    def each(field: str) -> NDArray[np.bool_]:
        return np.fromiter(map(attrgetter(field), chunks), bool)[order]

    def numbered(field: str) -> Numbers:
        """Equal texts get equal numbers, and the empty one 0."""
        texts = pa.array(["", *map(attrgetter(field), chunks)])
        return np.asarray(texts.dictionary_encode().indices)[1:][order]

    is_filler, scripts = each("is_filler"), numbered("script")
    said = ~is_filler  # "the uh the" repeats a word
    repeating = _repeating(numbered("letters")[said], each("ends_sentence")[said], rows[said])
    scripts, script_rows = scripts[scripts > 0], rows[scripts > 0]
    changes = (scripts[1:] != scripts[:-1]) & (script_rows[1:] == script_rows[:-1])
    return {
        "rare_words": rows[each("is_rare")],
        "numbers": rows[each("is_number")],
        "fillers": rows[is_filler],
        "repetitions": np.concatenate([rows[each("is_stumble")], *repeating]),
        "mixed_script": np.concatenate([rows[each("changes_script")], script_rows[1:][changes]]),
    }


def _repeating(words: Numbers, ends_sentence: NDArray[np.bool_], rows: Numbers) -> list[Numbers]:
    """The rows in which one word, and two words, are said twice running within a sentence."""
    goes_on = (rows[1:] == rows[:-1]) & ~ends_sentence[:-1] & (words[:-1] > 0)
    one = goes_on & (words[1:] == words[:-1])
    echoes = goes_on[:-1] & goes_on[1:] & (words[2:] == words[:-2])
    return [rows[1:][one], rows[3:][echoes[:-1] & echoes[1:]]]


def _spoken(written: pa.Array) -> pa.Array:
    has_markup = pc.match_substring_regex(written, MARKUP_SIGNS)
    speech = pa.array(map(speech_of, written.filter(has_markup).to_pylist()), written.type)
    texts = pc.replace_with_mask(written, has_markup, speech)
    return pc.replace_substring_regex(texts, r"(\d) mm\b", r"\1mm")  # a length, not a filler


def _languages(texts: pa.Array, languages: pa.ChunkedArray | None, language: str | None) -> pa.Array:
    written = pa.nulls(len(texts)) if languages is None else languages.combine_chunks()
    written = written.cast(pa.string()).fill_null("").dictionary_encode()
    codes = [language_code(each) or language_code(language) for each in written.dictionary.to_pylist()]
    stated = pa.array(codes, pa.string()).take(written.indices)
    is_unstated = stated.is_null()
    return pc.replace_with_mask(stated, is_unstated, _judged(texts.filter(is_unstated)))


def _judged(texts: pa.Array) -> pa.Array:
    """Judging is slow, so each text is judged only where a sample shows several languages."""
    distinct = pc.unique(texts).sort()
    sample = [text[:1_000] for text in distinct[:: len(distinct) // _SAMPLE_ROWS + 1].to_pylist() if text]
    usual = usual_in(sample)
    alike = sum(language_of(text, usual) in (usual.language, UNKNOWN) for text in sample)
    if alike >= _ONE_LANGUAGE_SHARE * len(sample):
        return pa.repeat(usual.language, len(texts))
    codes = [language_of(text, usual) for text in distinct.to_pylist()]
    return pa.array(codes).take(pc.index_in(texts, distinct))
