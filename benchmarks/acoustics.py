"""Acoustic attributes beside pydub and pYIN: speed, agreement and memory.

    python -m benchmarks.acoustics [--clips 2000] [--peer-clips 300] [--largest 100000]

Real clips are written out as 16 kHz WAV. Speeds are seconds of audio per CPU second, on one core.
"""

import argparse
import os
import random
import resource
import sys
import tempfile
import time
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import numpy as np
import soundfile

from benchmarks.real_data import REAL_DATA
from misheard_ingest.audio.acoustics import measure
from misheard_ingest.audio.clips import Clip
from misheard_ingest.audio.decoding import load
from misheard_ingest.audio.frequency import PITCH_RANGE_HZ
from misheard_ingest.runtime.cache import Cache
from misheard_ingest.workers import Workers

EXTRAS = ["snr_db", "bandwidth_hz", "median_pitch_hz"]
PYIN_CLIPS = 40


def timed(function, *arguments):
    started = time.process_time()
    result = function(*arguments)
    return result, time.process_time() - started


def measured(paths, wanted, folder=None):
    """With a cold cache, unless a folder is given."""
    with tempfile.TemporaryDirectory() as cold, Cache(folder or Path(cold)) as cache, Workers() as workers:
        return measure([Clip(str(path)) for path in paths], wanted, cache, workers)


def pyin_pitch(path):
    import librosa

    samples, rate = soundfile.read(path, dtype="float32")
    lowest, highest = PITCH_RANGE_HZ
    track, is_voiced, _ = librosa.pyin(
        samples, fmin=lowest, fmax=highest, sr=rate, frame_length=1024, hop_length=320
    )
    return np.median(track[is_voiced]) if is_voiced.any() else np.nan


def print_table(*rows):
    print()
    for row in [rows[0], ["---"] * len(rows[0]), *rows[1:]]:
        print("| " + " | ".join(row) + " |")


def compare_with_pydub(wavs, seconds, n_peer, scratch):
    from benchmarks.pydub_method import pydub_durations

    theirs, peer_time = timed(lambda: [pydub_durations(str(path)) for path in wavs[:n_peer]])
    peer_speed = seconds[:n_peer].sum() / peer_time
    rows = [["pydub", f"{len(theirs):,}", f"{peer_speed:,.0f}", "1"]]
    for label, count, folder in [
        ("cold cache", 20, None),
        ("cold cache", len(wavs), scratch / "kept"),
        ("warm cache", len(wavs), scratch / "kept"),
    ]:
        table, spent = timed(measured, wavs[:count], [], folder)
        speed = seconds[:count].sum() / spent
        rows.append([f"Misheard, {label}", f"{count:,}", f"{speed:,.0f}", f"{speed / peer_speed:,.0f}"])
    print_table(["the paper's features", "clips", "× real time", "× pydub"], *rows)

    rows = []
    for name in theirs[0]:
        gaps = np.abs(table[name].to_numpy()[: len(theirs)] - [row[name] for row in theirs])
        rows.append([name, f"{np.mean(gaps <= 0.01):.1%}", f"{1000 * gaps.max():.1f}"])
    print_table(["attribute", "clips within 10 ms of pydub", "largest gap, ms"], *rows)


def cost_extras(wavs, originals, seconds):
    jobs = [("the paper's features", wavs, [])]
    jobs += [(f"with {name}", wavs, [name]) for name in EXTRAS]
    jobs += [("with all three", wavs, EXTRAS), ("the paper's features, Opus", originals, [])]
    jobs += [("with all three, Opus", originals, EXTRAS)]
    times = [timed(measured, paths, wanted)[1] for _, paths, wanted in jobs]
    print_table(
        ["cold cache", "× real time", "cost against the first row"],
        *[
            [label, f"{seconds.sum() / spent:,.0f}", f"{spent / times[0]:.1f}"]
            for (label, _, _), spent in zip(jobs, times, strict=True)
        ],
    )


def compare_pitch(wavs):
    pyin_pitch(wavs[0])  # compiles
    table, our_time = timed(measured, wavs, ["median_pitch_hz"])
    theirs, their_time = timed(list, map(pyin_pitch, wavs))
    close = np.abs(table["median_pitch_hz"].to_numpy() / theirs - 1) <= 0.05
    print(f"\nPitch is {their_time / our_time:.0f} times as fast as librosa.pyin.")
    print(f"Its median is within 5% of pyin's on {close.sum()} of {len(close)} clips.")


class Segments(Sequence):
    """Any number of distinct clips from a few files, made as they are asked for."""

    def __init__(self, paths, count):
        self.paths, self.count = paths, count

    def __len__(self):
        return self.count

    def __getitem__(self, index):
        lap, position = divmod(range(self.count)[index], len(self.paths))
        return Clip(str(self.paths[position]), start=lap / 16_000)


def peak_megabytes(paths, count):
    with tempfile.TemporaryDirectory() as cold, Cache(Path(cold)) as cache, Workers() as workers:
        table = measure(Segments(paths, count), [], cache, workers)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return table["total_duration"].to_numpy().sum() / 3600, peak / 1e6, table.nbytes / 1e6


def show_memory(wavs, largest):
    rows = []
    for count in (largest // 100, largest // 10, largest):
        # From a fork server, because a process's recorded peak starts at its parent's size.
        with ProcessPoolExecutor(1, get_context("forkserver")) as fresh:
            hours, peak, result = fresh.submit(peak_megabytes, wavs, count).result()
        rows.append([f"{count:,}", f"{hours:,.1f}", f"{peak:.0f}", f"{result:.1f}"])
    print_table(["clips", "hours", "peak memory, MB", "of which the result, MB"], *rows)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--clips", type=int, default=2000)
    parser.add_argument("--peer-clips", type=int, default=300, help="how many of them the peers are run on")
    parser.add_argument("--largest", type=int, default=100_000, help="clips in the largest memory run")
    options = parser.parse_args()
    os.environ["LOKY_MAX_CPU_COUNT"] = "1"  # as the peers have
    available = sorted((REAL_DATA / "speech" / "audio").rglob("*.opus"))
    if not available:
        sys.exit("The real data is absent: set MISHEARD_DATA to its folder.")
    originals = random.Random(1).sample(available, min(options.clips, len(available)))
    with tempfile.TemporaryDirectory() as folder:
        wavs = [Path(folder) / f"{path.stem}.wav" for path in originals]
        for original, wav in zip(originals, wavs, strict=True):
            soundfile.write(wav, load(Clip(str(original))).resampled(16_000), 16_000)
        seconds = np.array([soundfile.info(wav).duration for wav in wavs])
        measured(wavs[:2], EXTRAS)  # imports
        n_peer = options.peer_clips
        compare_with_pydub(wavs, seconds, n_peer, Path(folder))
        cost_extras(wavs[:n_peer], originals[:n_peer], seconds[:n_peer])
        compare_pitch(wavs[:PYIN_CLIPS])
        show_memory(wavs, options.largest)


if __name__ == "__main__":
    main()
