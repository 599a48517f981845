"""Sorting sketches into groups of near-duplicates, in arrays of a fixed size."""

from typing import NamedTuple

import numpy as np

from filterd.policy.fingerprint import BANDS, CELLS, agreement, band_key
from filterd.text.arrays import Array
from filterd.text.compiled import inline, kernel, stage
from filterd.text.table import SEED, mix

GROUPS = 1 << 15
CROWD_BITS = 1024
_DIRECTORY = 1 << 20
# Of 64 cells. It can be low because every text here is already flagged.
_ALIKE = 20
# After so many members only their common part is left, which a short copy's name and tag dilute.
_SETTLED, _ALIKE_SETTLED = 5, 16
_MOST_VOTES = 8
# How many rounds of the hand a busy group outlasts.
_MOST_CREDIT = 3

_TALLY = np.dtype(
    [
        ("id", np.uint32),
        ("credit", np.int32),
        ("messages", np.int64),
        ("first_seen", np.float64),
        ("last_seen", np.float64),
    ]
)


class Groups(NamedTuple):
    directory: Array  # by a band's key: 16 more bits of the key, then the last group that had it
    sketches: Array  # each cell by majority, which leaves the part that the members share
    votes: Array
    senders: Array  # the latest distinct ones, as many as make a campaign; 0 is none
    times: Array  # when each of those last sent
    crowds: Array  # a bit for each sender's hash, to estimate their number
    tallies: Array
    hand: Array  # the next group to consider giving up


def new_groups(senders: int) -> Groups:
    return Groups(
        np.zeros(_DIRECTORY, np.uint32),
        np.zeros((GROUPS, CELLS), np.uint16),
        np.zeros((GROUPS, CELLS), np.int8),
        np.zeros((GROUPS, senders), np.int64),
        np.zeros((GROUPS, senders), np.float64),
        np.zeros((GROUPS, CROWD_BITS // 8), np.uint8),
        np.zeros(GROUPS, _TALLY),
        np.zeros(1, np.int64),
    )


@inline
def _entry(sketch: Array, band: int) -> tuple[int, int]:
    """A band's place in the directory, and its tag."""
    key = np.int64(band_key(sketch, band) >> np.uint64(16))
    return key >> 16 & _DIRECTORY - 1, key & 0xFFFF  # type: ignore[return-value]


@stage
def _find(groups: Groups, sketch: Array) -> int:
    """The largest group that the sketch is like, so that a campaign's splinters die out; or -1."""
    found, size = -1, 0
    for band in range(BANDS):
        place, tag = _entry(sketch, band)
        group = groups.directory[place] & GROUPS - 1
        larger = groups.directory[place] >> 16 == tag and groups.tallies[group].messages > size
        least = _ALIKE if groups.tallies[group].messages < _SETTLED else _ALIKE_SETTLED
        if larger and agreement(groups.sketches[group], sketch) >= least:
            found, size = group, groups.tallies[group].messages
    return found


@stage
def _begin(groups: Groups, sketch: Array, time: float) -> int:
    """Take over a group that has been quiet, as the clock algorithm picks a page."""
    group: int = groups.hand[0]
    while groups.tallies[group].credit:
        groups.tallies[group].credit -= 1
        group = (group + 1) % GROUPS
    groups.hand[0] = (group + 1) % GROUPS
    key = SEED
    for cell in sketch:
        key = mix(key, cell)
    tally = groups.tallies[group]
    tally.id, tally.messages = key & np.uint64(0xFFFFFFFF), 0
    tally.first_seen = tally.last_seen = time
    groups.votes[group] = 0
    groups.senders[group] = 0
    groups.crowds[group] = 0
    return group


@stage
def _join(groups: Groups, group: int, sketch: Array, time: float) -> None:
    tally, cells, votes = groups.tallies[group], groups.sketches[group], groups.votes[group]
    tally.credit = min(tally.credit + (tally.messages > 0), _MOST_CREDIT)
    tally.messages += 1
    tally.first_seen, tally.last_seen = min(tally.first_seen, time), max(tally.last_seen, time)
    for cell in range(CELLS):
        leader = cells[cell] if votes[cell] else sketch[cell]
        votes[cell] = min(votes[cell] + (1 if leader == sketch[cell] else -1), _MOST_VOTES)
        cells[cell] = leader
    for band in range(BANDS):
        place, tag = _entry(sketch, band)
        groups.directory[place] = tag << 16 | group


@inline
def _note_sender(senders: Array, times: Array, sender: int, time: float) -> None:
    # The furthest in time gives way, not the oldest: a backlog is read partition by partition.
    seat = 0
    for other in range(senders.size):
        if senders[other] == sender or not senders[other]:
            seat = other
            break
        if abs(times[other] - time) > abs(times[seat] - time):
            seat = other
    senders[seat], times[seat] = sender, time


@inline
def _is_crowded(senders: Array, times: Array, time: float, window: float) -> bool:
    earliest = latest = time
    for seen in times:
        earliest, latest = min(earliest, seen), max(latest, seen)
    return senders[-1] != 0 and latest - earliest < window


@kernel
def sort_into(
    groups: Groups, sketches: Array, senders: Array, times: Array, window: float, found: Array
) -> None:
    """Each column of `found` gets the group, or -1 if that is no campaign, and the group's id."""
    for row in range(times.size):
        sketch, sender, time = sketches[row], senders[row], times[row]
        group = _find(groups, sketch)
        if group < 0:
            group = _begin(groups, sketch, time)
        _join(groups, group, sketch, time)
        if sender:
            _note_sender(groups.senders[group], groups.times[group], sender, time)
            groups.crowds[group, sender >> 3 & CROWD_BITS // 8 - 1] |= 1 << (sender & 7)
        crowded = _is_crowded(groups.senders[group], groups.times[group], time, window)
        found[0, row], found[1, row] = group if crowded else -1, groups.tallies[group].id
