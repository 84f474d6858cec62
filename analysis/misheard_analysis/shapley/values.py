"""Exact Shapley values over the lattice of frequent subgroups.

The lattice is given as edges, one for each item of each subgroup: `subgroups[e]` without `items[e]` is
`parents[e]`. `values[s]` is the worth of subgroup `s`, or NaN where it has none.
"""

from math import comb

import numpy as np


def local_shapley(subgroups: np.ndarray, parents: np.ndarray, values: np.ndarray) -> np.ndarray:
    """For each edge, the item's Shapley value within the subgroup.

    By Hart and Mas-Colell's potential, P(I) = (g(I) + Σ P(I∖i)) / |I|, the value of i in I is
    P(I) − P(I∖i). That takes one pass over the edges, where the definition visits 2^|I| subsets of each I.
    """
    lengths = np.bincount(subgroups, minlength=len(values))
    worth = values - values[lengths.argmin()]
    potential = np.zeros(len(values))
    edge_lengths = lengths[subgroups]
    for length in range(1, lengths.max() + 1):
        edges = np.flatnonzero(edge_lengths == length)
        below = np.bincount(subgroups[edges], potential[parents[edges]], len(values))
        np.copyto(potential, (worth + below) / length, where=lengths == length)
    return np.asarray(potential[subgroups] - potential[parents])


def global_shapley(
    subgroups: np.ndarray, parents: np.ndarray, items: np.ndarray, attributes: np.ndarray, values: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The items, and each one's global Shapley value. A subgroup without a value adds nothing."""
    lengths = np.bincount(subgroups, minlength=len(values))[subgroups]
    alone = lengths == 1
    items_per_attribute = np.bincount(attributes[alone])
    n_attributes = np.count_nonzero(items_per_attribute)
    # (k − 1)! (A − k)! / A! is 1 / (k × C(A, k)).
    length_weights = np.array([1 / (k * comb(n_attributes, k)) for k in range(1, n_attributes + 1)])
    log_combinations = np.bincount(subgroups, np.log(items_per_attribute[attributes]), len(values))
    weights = length_weights[lengths - 1] * np.exp(-log_combinations)[subgroups]
    terms = weights * (values[subgroups] - values[parents])
    totals = np.bincount(items, np.nan_to_num(terms))
    return items[alone], np.where(np.isnan(terms[alone]), np.nan, totals[items[alone]])
