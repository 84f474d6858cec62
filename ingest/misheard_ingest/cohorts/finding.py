"""The attributes `voice` and `conditions`, from the clips' prints and acoustic measures."""

from collections.abc import Mapping

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from misheard_ingest.audio.features import SOUND_PRINT
from misheard_ingest.audio.sound_print import N_BANDS, as_rows
from misheard_ingest.cohorts.describing import TRAITS, Measures, descriptions, told_apart
from misheard_ingest.cohorts.grouping import Codes, Rows, clusters, pooled, voice_space
from misheard_ingest.cohorts.names import VOICE_PRINT

Columns = Mapping[str, pa.ChunkedArray]

_MOST_VOICES, _MOST_CONDITIONS = 8, 5
_CLIPS_A_COHORT, _SPEAKERS_A_COHORT = 20, 5  # on average, at the least
_OF_THE_VOICE = ("median_pitch_hz", "speaking_rate_trimmed")
_OF_THE_RECORDING = ("snr_db", "bandwidth_hz", "loudness_db")
_LEAST = 0.5  # words a second: a clip without words is no slower than that
_BACKGROUND_BANDS, _BACKGROUND_STEP_DB = 4, 12


def voices(measured: Columns, speakers: pa.ChunkedArray | None) -> pa.ChunkedArray:
    """A cohort's description for each clip that has a print. A known speaker is wholly in one cohort."""
    prints = measured[SOUND_PRINT]
    if VOICE_PRINT in measured:
        prints = pc.binary_join_element_wise(prints, measured[VOICE_PRINT], pa.scalar(b"", prints.type))
    speakers = pa.chunked_array([pa.nulls(len(prints), pa.string())]) if speakers is None else speakers
    if not len(order := _by_content(prints, speakers)):
        return _labels(len(prints), order, [])
    known = speakers.take(order).combine_chunks().dictionary_encode().indices.fill_null(-1).to_numpy()
    owners = np.where(known < 0, known.max() + 1 + np.arange(len(order)), known)
    most = min(_MOST_VOICES, len(order) // _CLIPS_A_COHORT, len(np.unique(owners)) // _SPEAKERS_A_COHORT)
    measures = _measures(measured, order)
    # A print says little of pace. Twice the pace or pitch counts about as much as another timbre.
    doublings = [np.log2(_filled(measures[name]).clip(_LEAST)) for name in _OF_THE_VOICE if name in measures]
    timbre = voice_space(as_rows(prints.take(order).to_pylist()))
    cohorts = clusters(pooled(np.column_stack([timbre, *doublings]), owners), most)
    names = told_apart(descriptions(cohorts, measures), cohorts)
    return _labels(len(prints), order, [names[cohort] for cohort in cohorts.tolist()])


def conditions(measured: Columns) -> pa.ChunkedArray:
    """Like `voices`, by the recording's noise, bandwidth and level. Cohorts that read alike are one."""
    prints = measured[SOUND_PRINT]
    if not len(order := _by_content(prints)):
        return _labels(len(prints), order, [])
    measures = {name: each for name, each in _measures(measured, order).items() if name in _OF_THE_RECORDING}
    background = as_rows(prints.take(order).to_pylist())[:, :N_BANDS]
    colour = background.reshape(len(order), _BACKGROUND_BANDS, -1).mean(axis=2)
    # In steps that can be heard, so that a measure which hardly varies hardly counts.
    columns = [(colour - colour.mean(axis=1, keepdims=True)) / _BACKGROUND_STEP_DB]
    columns += [_filled(values) / TRAITS[name].step for name, values in measures.items()]
    cohorts = clusters(np.column_stack(columns), min(_MOST_CONDITIONS, len(order) // _CLIPS_A_COHORT))
    names = descriptions(cohorts, measures)
    return _labels(len(prints), order, [names[cohort] for cohort in cohorts.tolist()])


def _by_content(*keys: pa.ChunkedArray) -> Codes:
    """The rows that have the first key, in an order that does not depend on the study's."""
    table = pa.table({str(number): key for number, key in enumerate(keys)})
    order = pc.sort_indices(table, [(name, "ascending") for name in table.column_names])
    return np.asarray(order, np.intp)[: len(table) - keys[0].null_count]


def _measures(measured: Columns, order: Codes) -> Measures:
    return {name: measured[name].to_numpy()[order] for name in TRAITS if name in measured}


def _filled(values: Rows) -> Rows:
    """With the median where a clip could not be measured."""
    is_known = ~np.isnan(values)
    return np.where(is_known, values, np.median(values[is_known]) if is_known.any() else 0)


def _labels(n: int, order: Codes, names: list[str]) -> pa.ChunkedArray:
    labels = np.full(n, None)
    labels[order] = names
    return pa.chunked_array([labels], pa.string())
