"""Counts and sums of random subgroups against brute force, with every shortcut forced and with none."""

from itertools import combinations

import numpy as np
import pytest

from misheard_analysis.mining import counting
from misheard_analysis.mining.counting import candidate_sizes, item_index
from misheard_analysis.statistics.conditions import Condition, Conditions
from misheard_analysis.statistics.summing import bit_counts, bit_sums, product_sums
from misheard_analysis.statistics.summing.blocks import Blocks
from misheard_analysis.statistics.summing.choice import block_sums

EAGER = {"_WORDS_WORTH_SKIPPING": 1, "_NARROWING": 1, "_NARROWING_A_BLOCK": 0, "_COPYING": 0}
EAGER |= {"_ROWS_A_SLOT": 1, "_ROWS_A_FIRST_SLOT": 1, "_SUBGROUPS_WORTH_SORTING": 0}
LIMITS = {
    "as shipped": {},
    "eager": EAGER | {"_WORDS_WORTH_A_LOOP": 0},
    "in pieces": EAGER | {"_WORDS_AT_ONCE": 8192, "_ROWS_AT_ONCE": 700, "_ROWS_IN_A_PRODUCT": 90},
    "no grid": {"_ROWS_A_FIRST_SLOT": 10**9, "_WORDS_IN_A_SHORT_RUN": 10**9},
}


@pytest.fixture(params=LIMITS, autouse=True)
def limits(request, monkeypatch):
    for name, value in LIMITS[request.param].items():
        modules = [
            module for module in (bit_counts, bit_sums, product_sums, counting) if hasattr(module, name)
        ]
        assert modules
        for module in modules:
            monkeypatch.setattr(module, name, value)


def random_study(random, has_fractions):
    """Some items have no rows or are in no subgroup, and a numeric column has ranges."""
    n, sizes = int(random.choice([1, 65, 5000])), random.choice([1, 2, 3, 7, 300], random.integers(1, 6))
    firsts = 1 + np.cumsum(sizes) - sizes
    kind = np.min_scalar_type(sizes.sum())
    columns = [
        (first + random.zipf(1.6, n) % size).astype(kind) for first, size in zip(firsts, sizes, strict=True)
    ]
    conditions = Conditions(np.arange(len(sizes)).repeat(sizes).tolist())
    choices = [first + np.arange(min(size, 4)) for first, size in zip(firsts, sizes, strict=True)]
    choices.append([conditions.id_of(Condition(len(sizes), None, edge)) for edge in (0.2, 0.7)])
    chosen = np.array([random.choice(ids, 300) * (random.random(300) < 0.5) for ids in choices]).T
    subgroups = np.unique(-np.sort(-chosen), axis=0)
    measures = [np.ones(n, np.uint8), (random.random(n) < 0.9).view(np.uint8)]
    measures.append(
        random.normal(size=n) if has_fractions else random.integers(999, size=n).astype(np.uint16)
    )
    starts = np.unique([0, n, *random.integers(n, size=random.choice([0, 5]))])
    return Blocks([*columns, random.random(n)], conditions, measures, starts), subgroups


@pytest.mark.parametrize("seed", range(12))
@pytest.mark.parametrize("block_sums", [bit_sums.bit_sums, product_sums.product_sums])
def test_sums_in_each_block(block_sums, seed):
    blocks, subgroups = random_study(
        np.random.default_rng(seed), block_sums is not bit_sums.bit_sums and seed % 2
    )
    seen = []
    for indexes, sums in block_sums(blocks, subgroups, 100):
        seen += indexes.tolist()
        for ids, actual in zip(subgroups[indexes], sums.transpose(2, 0, 1), strict=True):
            inside = np.ones(len(blocks))
            for condition in (blocks.conditions[each] for each in ids if each):
                inside *= condition.holds(blocks.columns[condition.column])
            expected = [np.add.reduceat(inside * each, blocks.block_starts[:-1]) for each in blocks.measures]
            np.testing.assert_allclose(actual, expected, rtol=0, atol=1e-9)
    assert sorted(seen) == list(range(len(subgroups)))


@pytest.mark.parametrize("has_fractions", [False, True])
def test_like_rows_are_merged_within_their_block(has_fractions):
    random, n, starts = np.random.default_rng(0), 9000, np.array([0, 1, 4000, 9000])
    flags = [(first + (random.random(n) < 0.1)).astype(np.uint8) for first in (1, 3, 5)]
    columns, conditions = [*flags, random.choice([np.nan, 0.5, 2], n)], Conditions([0, 0, 1, 1, 2, 2])
    terms = random.normal(size=n) if has_fractions else random.integers(200, size=n).astype(np.uint8)
    blocks, high = Blocks(columns, conditions, [terms], starts), conditions.id_of(Condition(3, None, 1))
    assert len(blocks.merged()) <= 1 + 2 * 24
    [(indexes, sums)] = block_sums(blocks, np.array([[0, 0], [1, 4], [2, high]]), 100)
    members = np.array([[True] * n, (flags[0] == 1) & (flags[1] == 4), (flags[0] == 2) & (columns[3] > 1)])
    expected = np.add.reduceat(members[indexes] * terms.astype(float), starts[:-1], axis=1)
    np.testing.assert_allclose(sums[0].T, expected, rtol=0, atol=1e-9)


@pytest.mark.parametrize(("n", "skew"), [(1, 1), (3000, 1), (70_000, 8)])
@pytest.mark.parametrize(("item_counts", "width"), [([3, 3, 2, 1], 2), ([255, 2, 2], 8), ([2] * 24, 3)])
def test_the_miners_candidates(item_counts, width, n, skew):
    """Every other attribute has rare items too. Skewed rows repeat, and so are merged."""
    random = np.random.default_rng(0)
    n_codes = np.array(item_counts) + np.arange(len(item_counts)) % 2
    codes = (random.random((len(item_counts), n)) ** skew * n_codes[:, None]).astype(int)
    keys = np.zeros((-(-len(codes) // (63 // width)), n), np.int64)
    for place, column in enumerate(codes):
        keys[place // (63 // width)] += column << (63 - width * (place % (63 // width) + 1))
    items = [(place, code) for place, n_items in enumerate(item_counts) for code in range(n_items)]
    masks = np.array([np.ones(n, bool), *(codes[place] == code for place, code in items)])
    some = np.unique([*range(3), *random.permutation(len(items))[:14], *range(len(items))[-4:]]) + 1
    triples = [each for each in combinations(some, 3) if len({items[at - 1][0] for at in each}) == 3]
    triples = random.permutation(triples)
    level, parents = np.unique(triples[:, :2], axis=0, return_inverse=True)
    indexes = 100 + random.permutation(len(level))
    index = item_index(keys, item_counts, width)
    sizes = candidate_sizes(index, level, indexes, indexes[parents.ravel()], triples[:, 2])
    assert sizes.tolist() == masks[triples].all(axis=1).sum(axis=1).tolist()
