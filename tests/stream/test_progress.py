"""Whatever is held and whenever it crashes, each record is published once, in its key's order."""

from hypothesis import given
from hypothesis import strategies as st

from filterd.stream.client import Checkpoint, Record
from filterd.stream.order import KeyOrder
from filterd.stream.progress import Gap, Progress


def record(offset, key=None):
    return Record(0, offset, 0, key, b"", None)


@given(st.lists(st.tuples(st.integers(1, 3), st.sampled_from([b"a", b"b", None]))), st.randoms())
def test_crashes_and_holds_neither_lose_nor_repeat_nor_reorder(steps, random):
    log = []
    for step, key in steps:
        log.append(record(step + (log[-1].offset if log else 0), key))
    published, checkpoints = [], {0: Checkpoint(0)}
    for last_life in (False, False, False, True):
        progress, order, held = Progress(), KeyOrder(), []
        progress.resume(checkpoints)
        unread = [each for each in log if each.offset >= checkpoints[0].offset]
        while unread and (last_life or random.random() < 0.7):
            size = random.randint(1, 4)
            batch, unread = progress.advance(unread[:size]), unread[size:]
            taken = held + batch
            held = [each for each in taken if not last_life and random.random() < 0.4]
            decided = [each for each in taken if each not in held]
            published += order.release(decided, decided, held)[0]
            checkpoints = progress.checkpoints(held + order.waiting())
    assert sorted(published, key=lambda each: each.offset) == log
    for key in (b"a", b"b"):
        assert [r for r in published if r.key == key] == [r for r in log if r.key == key]


@given(st.text())
def test_another_program_s_note_is_ignored(note):
    progress = Progress()
    progress.resume({0: Checkpoint(5, note)})
    assert progress.advance([record(5), record(6)]) == [record(5), record(6)]


def test_a_note_does_not_outlive_a_rewind():
    progress = Progress()
    progress.advance([record(5), record(6)])
    rewound = progress.checkpoints([record(5)])[0]._replace(offset=4)
    progress = Progress()
    progress.resume({0: rewound})
    assert len(progress.advance([record(4), record(5), record(6)])) == 3


def test_skipped_offsets_are_noticed_inside_a_batch():
    progress = Progress()
    progress.advance([record(3)])
    progress.advance([record(4), record(90), record(91)])
    assert list(progress.gaps) == [Gap(0, 5, 90)]
