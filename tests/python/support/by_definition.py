"""Subgroups and Shapley values straight from their definitions: slow, and with none of the product's code."""

from collections import Counter, defaultdict
from fractions import Fraction
from itertools import combinations
from math import factorial, prod


def subsets(items):
    return (frozenset(chosen) for size in range(len(items) + 1) for chosen in combinations(items, size))


def frequent_subgroups(rows, min_support, max_length=None):
    """Each frequent set of (attribute, value) items, with the positions of the rows that have them all."""
    members = defaultdict(list)
    for position, row in enumerate(rows):
        for subgroup in subsets(list(row.items())):
            members[subgroup].append(position)
    return {
        subgroup: positions
        for subgroup, positions in members.items()
        if Fraction(len(positions), len(rows)) >= Fraction(str(min_support))
        and len(subgroup) <= (max_length or len(subgroup))
    }


def local_shapley(worth, subgroup, item):
    size = len(subgroup)
    return sum(
        factorial(len(others)) * factorial(size - len(others) - 1) * (worth[others | {item}] - worth[others])
        for others in subsets(subgroup - {item})
    ) / factorial(size)


def global_shapley(worth, item):
    n_values = Counter(attribute for subgroup in worth if len(subgroup) == 1 for attribute, _ in subgroup)
    return sum(
        factorial(len(subgroup) - 1)
        * factorial(len(n_values) - len(subgroup))
        / (factorial(len(n_values)) * prod(n_values[attribute] for attribute, _ in subgroup))
        * (worth[subgroup] - worth[subgroup - {item}])
        for subgroup in worth
        if item in subgroup
    )
