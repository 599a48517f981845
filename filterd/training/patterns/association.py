"""Association patterns: words that come with a selected word often enough to stand for it."""

from itertools import pairwise

import numpy as np
from scipy.sparse import csr_array

from filterd.model.expansion import PATTERN_KINDS
from filterd.text.arrays import Array
from filterd.text.perfect import prefix_keys
from filterd.training.options import Options
from filterd.training.patterns.itemsets import Level, frequent_itemsets
from filterd.training.patterns.patterns import NO_WORD, Patterns, joined

# A message's itemsets grow as a power of its length.
_MOST_WORDS_A_MESSAGE = 64


def _keys(items: Array) -> Array:
    ends = np.arange(1, len(items) + 1) * items.shape[1]
    return prefix_keys(items.astype(np.uint32).ravel(), ends)[ends - 1]  # type: ignore[no-any-return]


class _Rules:
    """The confident rules with left sides of one size."""

    def __init__(self, lefts: Level, wholes: Level, messages: int, needed: Array) -> None:
        keys = _keys(lefts.items)
        order = keys.argsort()
        sides = [np.delete(wholes.items, column, axis=1) for column in range(wholes.items.shape[1])]
        left = order[keys.searchsorted(_keys(np.concatenate(sides)), sorter=order)]
        confidence = np.tile(wholes.supports, len(sides)) / lefts.supports[left]
        right = wholes.items.T.ravel()
        kept = confidence >= needed[right]
        self.sets = lefts.items
        self.left, self.right, self.confidence = left[kept], right[kept], confidence[kept]
        starts, covered = lefts.covers
        self.covers = csr_array(
            (np.ones(covered.size, np.float32), covered, starts), (len(keys), messages)
        )

    def patterns(self, selected: Array, members: csr_array, longest_left: int) -> Patterns:
        kept = np.isin(self.right, selected)
        left = self.left[kept]
        padding = (0, 0), (0, longest_left - self.sets.shape[1])
        return Patterns(
            np.pad(self.sets[left], padding, constant_values=NO_WORD),
            self.right[kept],
            np.full(left.size, PATTERN_KINDS.index("association")),
            self.confidence[kept],
            (self.covers @ members.toarray().astype(np.float32))[left],
        )


class Associations:
    """Mined once and without labels, then narrowed to each selection."""

    def __init__(self, occurrences: csr_array, options: Options) -> None:
        baskets = occurrences.copy()
        sizes = np.diff(baskets.indptr)
        baskets.data[np.repeat(sizes > _MOST_WORDS_A_MESSAGE, sizes)] = 0
        baskets.eliminate_zeros()
        levels = frequent_itemsets(baskets, options.min_support, options.longest_left + 1)
        # A common word comes with everything, so a rule for it must beat its base rate too.
        base_rates = np.bincount(baskets.indices, minlength=baskets.shape[1]) / baskets.shape[0]
        needed = np.maximum(options.min_confidence, options.min_lift * base_rates)
        self._rules = [
            _Rules(lefts, wholes, baskets.shape[0], needed) for lefts, wholes in pairwise(levels)
        ]

    def patterns(self, selected: Array, members: csr_array) -> Patterns:
        return joined(
            [rules.patterns(selected, members, len(self._rules)) for rules in self._rules]
        )
