"""How far each partition has been read, and the checkpoints that say so.

A checkpoint's offset is that of the oldest record with no decision. Later records may have theirs
already, while the policy holds that one back. So the checkpoint's note lists the undecided offsets
and where reading had got to, and whoever resumes skips the rest.
"""

import base64
import zlib
from collections import defaultdict, deque
from collections.abc import Collection, Iterable
from itertools import accumulate, pairwise
from typing import NamedTuple

import msgspec

from filterd.stream.client import Checkpoint, Checkpoints, Offsets, Record

LONGEST_NOTE = 4096  # the brokers' default offset.metadata.max.bytes
_NOTE_PREFIX = "filterd:"


class Gap(NamedTuple):
    """Offsets that gave no record: transaction markers, or records compacted or expired."""

    partition: int
    first: int
    end: int


class _Resumed(NamedTuple):
    undecided: frozenset[int]
    end: int


class Progress:
    """The loop writes it. The watcher reads `assignment`, `gaps` and `idle_at`."""

    def __init__(self) -> None:
        self.assignment: frozenset[int] = frozenset()
        # Assigned, and their checkpoints are still to be fetched.
        self.unresumed: set[int] = set()
        self.gaps: deque[Gap] = deque(maxlen=100_000)
        # The next offsets, while polls come back empty.
        self.idle_at: Offsets = {}
        self._next: Offsets = {}
        self._resumed: dict[int, _Resumed] = {}

    def assign(self, partitions: Collection[int]) -> None:
        self.assignment = self.assignment.union(partitions)
        self.unresumed.update(partitions)

    def forget(self, partitions: Collection[int]) -> None:
        self.assignment = self.assignment.difference(partitions)
        self.idle_at = {}
        for partition in partitions:
            self.unresumed.discard(partition)
            self._next.pop(partition, None)
            self._resumed.pop(partition, None)

    def resume(self, checkpoints: Checkpoints) -> None:
        self.unresumed.clear()
        for partition, checkpoint in checkpoints.items():
            self._next[partition] = checkpoint.offset
            if offsets := _read_note(checkpoint):
                self._resumed[partition] = _Resumed(frozenset(offsets[:-1]), offsets[-1])

    def advance(self, records: list[Record]) -> list[Record]:
        """Note a poll's records as read, and return those that still need a decision."""
        self.idle_at = {} if records else dict(self._next)
        reached = {record.partition: record.offset + 1 for record in records}
        if sum(at - self._next.get(number, 0) for number, at in reached.items()) != len(records):
            self._note_gaps(records)
        self._next.update(reached)
        if not self._resumed:
            return records
        fresh = [record for record in records if not self._was_decided(record)]
        self._resumed = {n: each for n, each in self._resumed.items() if self._next[n] < each.end}
        return fresh

    def checkpoints(self, undecided: Iterable[Record]) -> Checkpoints:
        pending = defaultdict(list)
        for record in undecided:
            pending[record.partition].append(record.offset)
        checkpoints = {}
        for partition, end in self._next.items():
            if resumed := self._resumed.get(partition):
                pending[partition] += [offset for offset in resumed.undecided if offset >= end]
                end = resumed.end
            checkpoints[partition] = _checkpoint([*sorted(pending[partition]), end])
        return checkpoints

    def _was_decided(self, record: Record) -> bool:
        resumed = self._resumed.get(record.partition)
        return bool(
            resumed and record.offset < resumed.end and record.offset not in resumed.undecided
        )

    def _note_gaps(self, records: list[Record]) -> None:
        for record in records:
            expected = self._next.get(record.partition, record.offset)
            if record.offset > expected:
                self.gaps.append(Gap(record.partition, expected, record.offset))
            self._next[record.partition] = record.offset + 1


def _checkpoint(offsets: list[int]) -> Checkpoint:
    """From the undecided offsets, followed by the first that is unread."""
    if len(offsets) == 1:
        return Checkpoint(offsets[0])
    steps = [after - before for before, after in pairwise([0, *offsets])]
    packed = base64.b64encode(zlib.compress(msgspec.json.encode(steps)))
    return Checkpoint(offsets[0], _NOTE_PREFIX + packed.decode())


def _read_note(checkpoint: Checkpoint) -> list[int]:
    try:
        packed = base64.b64decode(checkpoint.note.removeprefix(_NOTE_PREFIX))
        offsets = list(accumulate(msgspec.json.decode(zlib.decompress(packed), type=list[int])))
    except (ValueError, zlib.error):
        return []
    # A tool that moves the offset may keep the note, which then no longer applies.
    return offsets if offsets[:1] == [checkpoint.offset] else []
