"""Finding the reports whose sketches are like a message's."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from filterd.policy.feedback.report import Report
from filterd.policy.fingerprint import BANDS, CELLS, Fingerprints, agreement, band_key
from filterd.text.arrays import Array
from filterd.text.compiled import inline, kernel

# Of 64 cells.
_ALIKE = 32
# A band that this many reports share says little, and the other bands still lead to them.
_LONGEST_WALK = 32
_FEWEST_ROWS = 256


class _Chains(NamedTuple):
    """A hash table of bands. A node is row * BANDS + band. Row 0 stays empty, to end chains."""

    heads: Array
    links: Array
    sketches: Array
    identities: Array  # 0 in a row that was removed


def _new_chains(rows: int) -> _Chains:
    return _Chains(
        np.zeros(2 * rows * BANDS, np.int32),
        np.zeros(rows * BANDS, np.int32),
        np.zeros((rows, CELLS), np.uint16),
        np.zeros(rows, np.uint64),
    )


class Index:
    """Not thread-safe."""

    def __init__(self) -> None:
        self._chains = _new_chains(_FEWEST_ROWS)
        self._reports: dict[int, Report] = {}
        self._rows: dict[str, int] = {}
        self._end = 1

    def __len__(self) -> int:
        return len(self._rows)

    def add(self, reports: Sequence[Report], prints: Fingerprints) -> None:
        if self._end + len(reports) > self._chains.identities.size:
            self._rebuild(len(self) + len(reports))
        start, self._end = self._end, self._end + len(reports)
        self._chains.sketches[start : self._end] = prints.sketches
        self._chains.identities[start : self._end] = prints.identities | np.uint64(1)
        self._reports.update(enumerate(reports, start))
        self._rows.update((report.id, row) for row, report in enumerate(reports, start))
        _link(self._chains, start, self._end)

    def discard(self, id: str) -> None:
        if row := self._rows.pop(id, None):
            self._chains.identities[row] = 0
            del self._reports[row]

    def find(self, sketches: Array, most: int) -> dict[int, list[Report]]:
        """For each sketch that is like any: up to `most` reports, of texts that really differ."""
        found = np.zeros((len(sketches), most), np.int64)
        if not _find_all(self._chains, sketches, found):
            return {}
        rows = found[:, 0].nonzero()[0]
        return {
            row: [self._reports[match] for match in matches if match]
            for row, matches in zip(rows.tolist(), found[rows].tolist(), strict=True)
        }

    def _rebuild(self, wanted: int) -> None:
        old, rows, reports = self._chains, [*self._reports], [*self._reports.values()]
        self._chains = _new_chains(max(1 << (wanted * 5 // 4).bit_length(), _FEWEST_ROWS))
        self._reports, self._end = {}, 1
        self.add(reports, Fingerprints(old.sketches[rows], old.identities[rows]))


@inline
def _head_of(chains: _Chains, sketch: Array, band: int) -> int:
    return np.int64(band_key(sketch, band) >> np.uint64(32)) & chains.heads.size - 1  # type: ignore[return-value]


@inline
def _is_known(chains: _Chains, row: int, matches: Array) -> bool:
    known = False
    for match in matches:
        known |= chains.identities[match] == chains.identities[row]
    return known


@kernel
def _link(chains: _Chains, start: int, end: int) -> None:
    for row in range(start, end):
        for band in range(BANDS):
            head, node = _head_of(chains, chains.sketches[row], band), row * BANDS + band
            chains.links[node], chains.heads[head] = chains.heads[head], node


@inline
def _find(chains: _Chains, sketch: Array, matches: Array) -> int:
    count = 0
    for band in range(BANDS):
        node = chains.heads[_head_of(chains, sketch, band)]
        for _ in range(_LONGEST_WALK):
            if not node:
                break
            row, own_band, node = node // BANDS, node % BANDS == band, chains.links[node]
            # An empty place in `matches` is row 0, so a removed row is known too.
            alike = own_band and agreement(chains.sketches[row], sketch) >= _ALIKE
            if alike and not _is_known(chains, row, matches):
                matches[count] = row
                count += 1
                if count == matches.size:
                    return count
    return count


@kernel
def _find_all(chains: _Chains, sketches: Array, found: Array) -> int:
    total = 0
    for row in range(len(sketches)):
        total += _find(chains, sketches[row], found[row])
    return total
