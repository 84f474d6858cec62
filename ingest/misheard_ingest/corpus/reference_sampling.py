"""Decides whether the utterances that have references may stand for those that have none."""

import duckdb
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from misheard_ingest.corpus.assembly import Corpus
from misheard_ingest.corpus.attributes import Attribute
from misheard_ingest.notes import Note, counted
from misheard_ingest.study.settings import Study

Codes = NDArray[np.intp]

FEWEST_REFERENCES = 30  # with fewer, the correction adds more noise than its intervals can show
CHANCE_LIMIT = 4  # in standard errors: with a hundred groups, a random draw passes 99 times in 100

_ESTIMATES = """
    select
        utterance_id,
        avg(estimated_wer) as estimated_wer,
        avg((interval_high - interval_low) * expected_words) as uncertain_errors
    from estimator.estimates where estimator = 'default' group by all
"""


def referenced_share(
    study: Study,
    corpus: Corpus,
    attributes: list[Attribute],
    connection: duckdb.DuckDBPyConnection,
    notes: list[Note],
) -> float | None:
    """The share that has references, where it is a random part that can correct the estimates."""
    if not corpus.has("reference"):
        return None
    is_referenced = corpus.utterances["reference"].is_valid().to_numpy()
    n, share = int(is_referenced.sum()), float(is_referenced.mean())
    if share in (0, 1):
        return None
    declared = study.estimator.references_are_random if study.estimator else None
    objection = None
    if declared is False:
        objection = "the study says that they are not a random part"
    elif n < FEWEST_REFERENCES:
        objection = f"that takes at least {FEWEST_REFERENCES}"
    elif declared is None:
        columns = {each.name: each.values for each in attributes} | _estimates(corpus, connection)
        objection = _imbalance(is_referenced, _speakers(corpus), columns)
    if objection:
        text = f"{counted(n, 'reference')} used in place of estimates, not to correct the rest: {objection}"
    else:
        text = f"{counted(n, 'reference')}, taken as a random part, correct the estimates"
    notes.append(Note("estimate", "references", n, text, bool(objection)))
    return None if objection else share


def imbalances(is_referenced: NDArray[np.bool_], speakers: Codes, groups: Codes) -> NDArray[np.float64]:
    """How many standard errors each group's count of references lies from a random draw's.

    The draw may take single utterances, whole speakers or a mixture.
    """
    n, share = len(groups), is_referenced.mean()
    surplus, spoken = is_referenced - share, np.bincount(speakers).astype(float)
    pairs = (spoken * (spoken - 1)).sum() * share * (1 - share)
    agreement = np.square(np.bincount(speakers, surplus)).sum() - np.square(surplus).sum()
    correlation = np.clip(agreement / pairs, 0, 1) if pairs else 0

    cells, counts = np.unique(groups * len(spoken) + speakers, return_counts=True)
    group, speaker = np.divmod(cells, len(spoken))
    support = np.bincount(groups) / n
    by_utterance = n * support * (1 - support)
    by_speaker = np.bincount(group, counts * (counts - 2 * support[group] * spoken[speaker]))
    by_speaker += support**2 * (spoken @ spoken)
    design_effect = 1 - correlation + correlation * by_speaker / np.maximum(by_utterance, 1e-9)

    # The G-test of each group's 2 × 2 table, which unlike chi-squared holds for small groups too.
    inside, sizes = np.bincount(groups, is_referenced), np.bincount(groups)
    outside = is_referenced.sum() - inside
    observed = np.array([inside, sizes - inside, outside, n - sizes - outside])
    expected = np.array([size * part for size in (sizes, n - sizes) for part in (share, 1 - share)])
    deviance = 2 * (observed * np.log(np.maximum(observed, 1e-9) / np.maximum(expected, 1e-9))).sum(0)
    scores: NDArray[np.float64] = np.sqrt(np.maximum(deviance, 0) / np.maximum(design_effect, 1))
    return scores


def _imbalance(
    is_referenced: NDArray[np.bool_], speakers: Codes, columns: dict[str, pa.ChunkedArray]
) -> str | None:
    for name, values in columns.items():
        groups, labels = _grouped(values)
        scores = imbalances(is_referenced, speakers, groups)
        if scores[worst := int(scores.argmax())] > CHANCE_LIMIT:
            return (
                f"they do not look random, since they cover {is_referenced[groups == worst].mean():.0%} of "
                f"{name}={labels[worst]} and {is_referenced[groups != worst].mean():.0%} of the rest"
            )
    return None


def _grouped(values: pa.ChunkedArray) -> tuple[Codes, list[str]]:
    """Categories as they are, and numbers in thirds."""
    if pa.types.is_floating(values.type) and values.null_count < len(values):
        numbers = values.to_numpy()
        thirds = np.searchsorted(np.nanquantile(numbers, [1 / 3, 2 / 3]), numbers)
        return np.where(np.isnan(numbers), 3, thirds), ["low", "medium", "high", "(missing)"]
    encoded = values.cast(pa.string()).fill_null("(missing)").combine_chunks().dictionary_encode()
    return encoded.indices.to_numpy().astype(np.intp), encoded.dictionary.to_pylist()


def _speakers(corpus: Corpus) -> Codes:
    """Each utterance without a speaker stands alone."""
    own = np.arange(corpus.utterances.num_rows)
    if not corpus.has("speaker"):
        return own
    speakers = corpus.utterances["speaker"]
    return np.where(speakers.is_valid().to_numpy(), _grouped(speakers)[0], len(own) + own)


def _estimates(corpus: Corpus, connection: duckdb.DuckDBPyConnection) -> dict[str, pa.ChunkedArray]:
    """People choose what to transcribe by these, as `transcribe_next` does."""
    table = connection.sql(_ESTIMATES).to_arrow_table()
    ids = corpus.utterances["utterance_id"].cast(pa.string())
    rows = pc.index_in(ids, table["utterance_id"].cast(pa.string()).combine_chunks())
    return {name: table[name].take(rows) for name in table.column_names[1:]}
