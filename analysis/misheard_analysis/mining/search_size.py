"""Estimates how many subgroups a search would find, so that a hopeless one is refused at once."""

import numpy as np

N_WALKS = 200


def estimated_subgroups(items: np.ndarray, min_count: float, max_length: int) -> float:
    """`items` has a row of item ids for each utterance.

    Knuth's estimate of a tree's size: add random items while the subgroup stays frequent. The product of
    the numbers of choices on the way estimates the paths of that length, and k! paths lead to each subgroup.
    """
    random = np.random.default_rng(0)
    all_counts = np.bincount(items.ravel())
    attribute_of = np.zeros(len(all_counts), int)
    attribute_of[items] = np.arange(items.shape[1])
    total = 0.0
    for _ in range(N_WALKS):
        rows, counts, chosen, of_this_length = items, all_counts, list[int](), 1.0
        while len(chosen) < max_length:
            is_choice = counts >= min_count
            is_choice[chosen] = False
            if not len(choices := np.flatnonzero(is_choice)):
                break
            chosen.append(item := int(choices[random.integers(len(choices))]))
            of_this_length *= len(choices) / len(chosen)
            total += of_this_length
            rows = rows.compress(rows[:, attribute_of[item]] == item, axis=0)
            counts = np.bincount(rows.ravel())
    return 1 + total / N_WALKS
