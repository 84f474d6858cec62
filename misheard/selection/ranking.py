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
    needs = np.zeros(members.shape[1])
    for shortfall, mask in zip(shortfalls, members, strict=True):  # a product would copy every mask as floats
        needs += shortfall * mask
    needs = np.where(needs > 0, np.maximum(needs + hints, needs / 2), 0)
    rows = np.random.default_rng(_SEED).permutation(np.flatnonzero(needs))  # the pool's order breaks no tie
    rows = rows[np.lexsort((-needs[rows], speakers[rows]))]
    # A speaker's k-th row counts for 1/√k of their first.
    turns = np.arange(len(rows)) - np.searchsorted(speakers[rows], speakers[rows]) + 1
    worths, ties = np.zeros((2, len(needs)))
    worths[rows] = needs[rows] / np.sqrt(turns)
    ties[rows] = np.random.default_rng(_SEED).random(len(rows))

    def best(mask: np.ndarray, n: int) -> np.ndarray:
        """The first n, in order. Only those that may be among them are sorted."""
        found = np.flatnonzero(mask & (needs > 0))
        if n < len(found):
            found = found[worths[found] >= np.partition(worths[found], -n - 1)[-n - 1]]
        return found[np.lexsort((ties[found], -worths[found]))[:n]]

    is_taken = np.zeros(len(needs), bool)
    for mask in members:
        is_taken[best(mask, int(_RESERVED * budget / len(members)))] = True
    is_taken[best(~is_taken, budget - int(is_taken.sum()))] = True
    taken = best(is_taken, budget)
    return taken, needs[taken] / needs[taken].mean()
