import numpy as np
import pandas as pd
import pytest
from mlxtend.frequent_patterns import fpgrowth
from scipy.sparse import csr_array

from filterd.training.patterns.itemsets import MOST_ITEMSETS, frequent_itemsets


def covers_of(levels):
    return {
        frozenset(items): level.covers.items[start:end].tolist()
        for level in levels
        for items, start, end in zip(
            level.items.tolist(), level.covers.starts, level.covers.starts[1:], strict=False
        )
    }


@pytest.mark.parametrize(
    ("seed", "floor", "longest"), [(0, 2, 3), (1, 5, 4), (2, 20, 5), (3, 1, 2)]
)
def test_itemsets_and_their_supports_are_fp_growth_s(seed, floor, longest):
    baskets = np.random.default_rng(seed).random((128, 30)) < 0.8 / np.arange(1, 31) ** 0.6
    expected = fpgrowth(pd.DataFrame(baskets), floor / 128, max_len=longest)
    found = covers_of(frequent_itemsets(csr_array(baskets), floor, longest))
    supports = {items: len(cover) / 128 for items, cover in found.items()}
    assert supports == dict(zip(expected.itemsets, expected.support, strict=True))
    for items, cover in found.items():
        assert cover == np.flatnonzero(baskets[:, list(items)].all(axis=1)).tolist()


@pytest.mark.parametrize("floor", [4, 10**12])
def test_a_floor_that_nothing_reaches_gives_no_sets(floor):
    assert covers_of(frequent_itemsets(csr_array(np.ones((3, 3))), floor, 3)) == {}


def test_templated_text_stays_bounded_and_keeps_its_commonest_sets():
    # 40 templates of 50 words have 85 million sets of up to five. One short template is commoner.
    templates = np.kron(np.eye(40), np.ones((3, 50)))
    baskets = np.block([[templates, np.zeros((120, 5))], [np.zeros((9, 2000)), np.ones((9, 5))]])
    levels = frequent_itemsets(csr_array(baskets), 2, 5)
    assert max(len(level.items) for level in levels) <= MOST_ITEMSETS
    assert levels[-1].items.tolist() == [list(range(2000, 2005))]
