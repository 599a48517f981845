"""Frequent itemsets, one size at a time, each with the messages that hold it.

FP-Growth finds the same sets. Working by size lets the support floor rise when templated text
would give too many, and the convergence filter needs the messages anyway.
"""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from filterd.text.arrays import Array
from filterd.text.compiled import kernel
from filterd.training.corpus import Ragged

MOST_ITEMSETS = 400_000
_MOST_COVERED = 10_000_000


class Level(NamedTuple):
    items: Array  # a row for each set, ascending
    covers: Ragged

    @property
    def supports(self) -> Array:
        return np.diff(self.covers.starts)


class _Growth(NamedTuple):
    parents: Array
    items: Array
    covers: Ragged


@kernel
def _grow(
    baskets: Ragged,
    lasts: Array,
    covers: Ragged,
    floor: int,
    spread: Array,
    tally: Array,
    out: _Growth,
) -> None:
    """Extend each set by each later item. Tallies the supports, and fills `out` if it has room."""
    counts, cursors, touched = spread[0], spread[1], spread[2]
    found = 0
    for parent in range(lasts.size):
        cover, distinct = covers.items[covers.starts[parent] : covers.starts[parent + 1]], 0
        for basket in cover:
            for item in baskets.items[baskets.starts[basket] : baskets.starts[basket + 1]]:
                if item > lasts[parent]:
                    touched[distinct] = item
                    distinct += counts[item] == 0
                    counts[item] += 1
        for item in touched[:distinct]:
            tally[counts[item]] += 1
            if counts[item] >= floor and found < out.items.size:
                out.parents[found], out.items[found] = parent, item
                cursors[item] = out.covers.starts[found]
                out.covers.starts[found + 1] = cursors[item] + counts[item]
                found += 1
        for basket in cover[: cover.size if out.items.size else 0]:
            for item in baskets.items[baskets.starts[basket] : baskets.starts[basket + 1]]:
                if counts[item] >= floor:
                    out.covers.items[cursors[item]] = basket
                    cursors[item] += 1
        for item in touched[:distinct]:
            counts[item] = 0


def _room(sets: int, covered: int) -> _Growth:
    parents, items = np.empty((2, sets), np.int32)
    return _Growth(
        parents, items, Ragged(np.zeros(sets + 1, np.int64), np.empty(covered, np.int32))
    )


def frequent_itemsets(matrix: csr_array, floor: int, longest: int) -> list[Level]:
    """The sets of columns, of each size up to `longest`, that at least `floor` rows have."""
    rows, columns = matrix.shape
    floor = min(floor, rows + 1)
    baskets = Ragged(matrix.indptr.astype(np.int64), matrix.indices.astype(np.int32))
    spread = np.zeros((3, columns + 1), np.int64)
    levels = [
        Level(
            np.empty((1, 0), np.int32), Ragged(np.array([0, rows]), np.arange(rows, dtype=np.int32))
        )
    ]
    lasts = np.array([-1], np.int32)
    for _ in range(longest):
        tally = np.zeros(rows + 2, np.int64)
        _grow(baskets, lasts, levels[-1].covers, floor, spread, tally, _room(0, 0))
        sets = tally[::-1].cumsum()[::-1]
        covered = (tally * np.arange(tally.size))[::-1].cumsum()[::-1]
        floor = max(floor, int(np.argmax((sets <= MOST_ITEMSETS) & (covered <= _MOST_COVERED))))
        out = _room(sets[floor], covered[floor])
        _grow(baskets, lasts, levels[-1].covers, floor, spread, tally, out)
        levels.append(
            Level(np.column_stack([levels[-1].items[out.parents], out.items]), out.covers)
        )
        lasts = out.items
    return levels[1:]
