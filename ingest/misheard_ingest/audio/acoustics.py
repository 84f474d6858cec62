"""The acoustic attributes of clips, as a table."""

from collections.abc import Collection, Sequence
from itertools import islice

import pyarrow as pa

from misheard_ingest.audio import features
from misheard_ingest.audio.cached import cached_parts
from misheard_ingest.audio.clips import Clip
from misheard_ingest.runtime.cache import Cache
from misheard_ingest.workers import Workers

ACOUSTIC_ATTRIBUTES = {
    "total_duration": "Length of the clip, in seconds.",
    "total_silence": "Seconds in stretches of 150 ms or more that are 16 dB or more under the clip's level.",
    "trimmed_duration": "Length without leading and trailing silence, in seconds.",
    "n_pauses": "Number of silences of 150 ms or more between the first sound and the last.",
    "pause_duration": "Total length of the pauses, in seconds.",
    "snr_db": "Estimated ratio of speech to steady background noise, in dB from -10 to 80.",
    "loudness_db": "RMS level of the whole clip, in dB relative to full scale.",
    "clipping_share": "Fraction of samples at full scale or on a flattened peak.",
    "bandwidth_hz": "Highest frequency at which the mean spectrum is within 50 dB of its peak, in Hz.",
    "median_pitch_hz": "Median fundamental frequency of the voiced parts, in Hz from 60 to 600.",
    "sample_rate": "Sample rate of the file, in Hz.",
    "channels": "Number of channels in the file.",
}

_COUNTS = ("n_pauses", "sample_rate", "channels")
_ROWS_PER_CHUNK = 2048
_LARGEST_BATCH = 128
_FEWEST_BATCHES = 64


def measure(clips: Sequence[Clip], wanted: Collection[str], cache: Cache, workers: Workers) -> pa.Table:
    """A row a clip: `audio_error` and every attribute, null where undefined.

    `snr_db`, `bandwidth_hz` and `median_pitch_hz` are null unless `wanted`, which may also ask for the
    column `sound_print`. Other names there are ignored.
    """
    parts = {
        part: ["acoustics", version]
        for part, version in features.PART_VERSIONS.items()
        if part == features.BASICS or part in wanted
    }
    results = cached_parts(
        features.compute_batch,
        clips,
        parts=parts,
        cache=cache,
        workers=workers,
        load="heavy",
        description="Measuring audio",
        # A few clips may be long ones, and should still spread over the cores.
        batch_size=max(1, min(_LARGEST_BATCH, len(clips) // _FEWEST_BATCHES)),
    )
    columns = [(name, pa.int64() if name in _COUNTS else pa.float64()) for name in ACOUSTIC_ATTRIBUTES]
    if features.SOUND_PRINT in wanted:
        columns.append((features.SOUND_PRINT, pa.large_binary()))
    schema = pa.schema([("error", pa.string()), *columns])
    chunks = []
    while rows := list(islice(results, _ROWS_PER_CHUNK)):
        chunks.append(pa.RecordBatch.from_pylist(rows, schema))
    return pa.Table.from_batches(chunks, schema).rename_columns(["audio_error", *schema.names[1:]])
