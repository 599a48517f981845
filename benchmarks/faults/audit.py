"""Running faults, and counting what a read_committed reader then finds."""

import time
from collections.abc import Callable
from contextlib import closing
from typing import NamedTuple

import msgspec
import numpy as np

from benchmarks.faults.catalogue import CLEAN
from benchmarks.faults.stage import DAEMONS


class _Numbered(msgspec.Struct):
    id: int


class Tally(NamedTuple):
    missing: int
    repeated: int
    # Records whose first copy came after that of a later record with the same key.
    out_of_order: int


class Outcome(NamedTuple):
    fault: Callable
    messages: int
    decisions: Tally
    forwarded: Tally
    seconds: float

    def keeps_the_promise(self, exactly_once):
        may_repeat = not (exactly_once or self.fault in CLEAN)
        return not any(
            tally.missing or tally.out_of_order or (tally.repeated and not may_repeat)
            for tally in (self.decisions, self.forwarded)
        )


def run_faults(stage, faults, messages):
    """One outcome for each fault, over the messages that were sent while it lasted."""
    spans = []
    with closing(stage):
        for _ in range(DAEMONS):
            stage.start_daemon()
        stage.await_group()
        for fault in faults:
            first, began = stage.sent, time.monotonic()
            with stage.traffic(at_least=messages / len(faults)):
                fault(stage)
                stage.await_group()
            stage.await_commits()
            stage.await_group()
            spans.append((fault, slice(first, stage.sent), time.monotonic() - began))
        while stage.daemons:
            stage.stop_daemon()
    topics = stage.topics
    counts = [_count(stage, [topics.output]), _count(stage, [topics.passed, topics.blocked])]
    return [
        Outcome(fault, span.stop - span.start, *(_tally(*each[:, span]) for each in counts), took)
        for fault, span, took in spans
    ]


def _count(stage, names):
    """For each message: how many copies there are, and whether the first came late."""
    decode = msgspec.json.Decoder(_Numbered).decode
    copies, late = [0] * stage.sent, [0] * stage.sent
    for name in names:
        newest = {}
        for record in stage.topics.scan(name):
            number, key = decode(record.value()).id, record.key()
            if not copies[number]:
                late[number] = number < newest.get(key, 0)
                newest[key] = max(number, newest.get(key, 0))
            copies[number] += 1
    return np.array([copies, late])


def _tally(copies, late):
    return Tally(int((copies == 0).sum()), int((copies - 1).clip(0).sum()), int(late.sum()))
