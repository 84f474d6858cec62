"""Puts rows of numbers into groups. The same rows in the same order always give the same groups."""

import numpy as np
from numpy.typing import NDArray
from scipy.cluster.vq import kmeans, vq
from scipy.linalg import eigh

Rows = NDArray[np.floating]
Codes = NDArray[np.intp]

_MOST_FITTED = 5_000  # the rest are placed by what these show
_FIRST_DIRECTIONS, _DIRECTIONS = 48, 24
_NEIGHBOURS = 10
_ROUNDS = 2
_RIDGE = 0.05
_TINY = 1e-6


def voice_space(prints: Rows) -> Rows:
    """Keeps what a clip shares with its nearest neighbours, and drops what differs: mostly the words.

    It is linear discriminant analysis, with each clip's neighbours standing in for its speaker.
    """
    scaled = (prints - _fitted(prints).mean(axis=0)) / (_fitted(prints).std(axis=0) + _TINY)
    sample = _fitted(scaled).astype(np.float64)
    spread = sample.T @ sample / len(sample)
    variances, directions = eigh(spread)
    directions = (directions / (variances.clip(0) + _TINY) ** 0.25)[:, -_FIRST_DIRECTIONS:]
    for _ in range(_ROUNDS):
        differences = sample - _mean_of_neighbours(sample, _unit(sample @ directions))
        within = differences.T @ differences / len(sample)
        within += (_RIDGE * within.diagonal().mean() + _TINY) * np.eye(len(within))
        directions = eigh(spread, within)[1][:, -_DIRECTIONS:]
    return _unit(scaled @ directions.astype(np.float32))


def pooled(rows: Rows, owners: Codes) -> Rows:
    """Each row becomes the mean of its owner's."""
    sums = np.zeros((owners.max() + 1, rows.shape[1]))
    np.add.at(sums, owners, rows)
    return np.asarray(sums[owners] / np.bincount(owners)[owners, None])


def clusters(rows: Rows, most: int) -> Codes:
    """By k-means, the best of 20 starts."""
    sample = _fitted(rows).astype(np.float64)
    centres, _ = kmeans(sample, max(1, min(most, len(sample))), seed=0)
    return np.asarray(vq(rows.astype(np.float64), centres)[0], np.intp)


def _fitted(rows: Rows) -> Rows:
    return np.asarray(rows[np.linspace(0, len(rows) - 1, min(len(rows), _MOST_FITTED)).astype(int)])


def _unit(rows: Rows) -> Rows:
    return np.asarray(rows / (np.linalg.norm(rows, axis=1, keepdims=True) + _TINY), np.float32)


def _mean_of_neighbours(rows: Rows, places: Rows) -> Rows:
    n = min(_NEIGHBOURS, len(rows))
    means = []
    for some in np.array_split(places, len(places) // 500 + 1):
        nearest = np.argpartition(-some @ places.T, n - 1, axis=1)[:, :n]
        means.append(rows[nearest].mean(axis=1))
    return np.concatenate(means)
