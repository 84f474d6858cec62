"""Shares a budget among rows: the weakest first, but spread over speakers and groups."""

import numpy as np

_RESERVED = 0.2  # of the budget, split evenly, so that the worst group does not take it all
_SEED = 0


def choose(
    members: np.ndarray, shortfalls: np.ndarray, hints: np.ndarray, speakers: np.ndarray, budget: int
) -> tuple[np.ndarray, np.ndarray]:
    """The rows to take, most needed first, and their weights, which average 1.

    `members` has a mask of the rows for each group. A row's need is the sum of its groups' shortfalls,
    moved by its `hints`: what its other attributes suggest, which cannot bring it in or put it out.
    """
    needs = shortfalls @ members
    needs = np.where(needs > 0, np.maximum(needs + hints, needs / 2), 0)
    rows = np.random.default_rng(_SEED).permutation(np.flatnonzero(needs))  # the pool's order breaks no tie
    rows = rows[np.lexsort((-needs[rows], speakers[rows]))]
    # A speaker's k-th row counts for 1/√k of their first.
    turns = np.arange(len(rows)) - np.searchsorted(speakers[rows], speakers[rows]) + 1
    ties = np.random.default_rng(_SEED).random(len(rows))
    ranked = rows[np.lexsort((ties, -needs[rows] / np.sqrt(turns)))]
    is_reserved = np.zeros(len(ranked), bool)
    for mask in members:
        is_reserved[np.flatnonzero(mask[ranked])[: int(_RESERVED * budget / len(members))]] = True
    taken = ranked[np.sort(np.argsort(~is_reserved, kind="stable")[:budget])]
    return taken, needs[taken] / needs[taken].mean()
