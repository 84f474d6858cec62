"""The Shapley functions against their definitions, on arbitrary lattices."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import by_definition
from misheard_analysis.shapley import values as shapley

ROWS = st.lists(st.lists(st.integers(0, 2), min_size=5, max_size=5), min_size=1, max_size=12)


@given(rows=ROWS, support=st.sampled_from([0.01, 0.2, 0.33]), seed=st.integers(0, 99))
def test_values_match_their_definitions(rows, support, seed):
    random = np.random.default_rng(seed)
    subgroups = list(by_definition.frequent_subgroups([dict(enumerate(row)) for row in rows], support))
    random.shuffle(subgroups)
    values = random.normal(size=len(subgroups))  # the empty subgroup's is not 0, as for a gain
    worth, index = dict(zip(subgroups, values, strict=True)), {s: n for n, s in enumerate(subgroups)}
    edges = [(subgroup, item) for subgroup in subgroups for item in subgroup]
    own, parents, attributes, codes = np.array([(index[s], index[s - {item}], *item) for s, item in edges]).T

    expected = [by_definition.local_shapley(worth, *edge) for edge in edges]
    assert shapley.local_shapley(own, parents, values) == pytest.approx(expected, abs=1e-12)

    items, totals = shapley.global_shapley(own, parents, 3 * attributes + codes, attributes, values)
    assert {divmod(item, 3) for item in items} == {item for _, item in edges}
    expected = [by_definition.global_shapley(worth, divmod(item, 3)) for item in items]
    assert totals == pytest.approx(expected, abs=1e-12)


def test_a_subgroup_without_a_value_has_no_shares_and_spoils_no_other():
    own, parents = np.array([1, 2, 3, 3]), np.array([0, 0, 2, 1])  # {a}, {b} and {a, b}
    values, items = np.array([0, 0.1, 0.3, np.nan]), np.array([0, 1, 0, 1])
    assert shapley.local_shapley(own, parents, values) == pytest.approx(
        [0.1, 0.3, np.nan, np.nan], nan_ok=True
    )
    assert shapley.global_shapley(own, parents, items, items, values)[1] == pytest.approx([0.05, 0.15])
