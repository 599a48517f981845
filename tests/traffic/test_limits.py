import tracemalloc
from collections import defaultdict

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from filterd.policy.message import Message, Part, Unreadable
from filterd.policy.policy import Policy
from filterd.policy.smpp import Place
from filterd.policy.traffic.limit import Limit
from filterd.settings import Settings
from filterd.stream.client import Record
from tests.policy.stated_model import StatedModel, starter

CODE = Message("Your code is 123456", None, "bank", "+8613800138000")


def limited(**settings):
    return Policy(StatedModel(), Settings(**settings))


def floods(policy, messages, seconds=None, now=1e9):
    """The rows that are blocked as a flood."""
    stamps = [int(second * 1000) for second in seconds] if seconds else [-1] * len(messages)
    records = [Record(0, 0, stamp, None, None, None) for stamp in stamps]
    decisions = policy.decide(messages, records, now)[1]
    assert all(each.action == "block" for each in decisions if each.reason == "flood")
    return [row for row, decision in enumerate(decisions) if decision.reason == "flood"]


def test_limits_are_off_until_set():
    assert floods(limited(), [CODE] * 5000) == []


def test_a_sender_over_its_limit_is_blocked_until_the_window_has_passed():
    messages = [*[Message("hi", sender="a")] * 5, Message("hi", sender="b"), *[Message("hi")] * 5]
    policy = limited(sender_limit=3)
    assert floods(policy, messages) == [3, 4]
    assert floods(policy, messages, now=1e9 + 30) == [0, 1, 2, 3, 4]
    assert floods(policy, messages, now=1e9 + 120) == [3, 4]


def test_code_bombing_is_stopped_however_the_number_is_written():
    forms = ["+8613800138000", "0086 138 0013 8000", "8613800138000", "+86 138-0013-8000", "139"]
    messages = [Message(CODE.text, None, f"site{n}", form) for n, form in enumerate(forms)]
    assert floods(limited(recipient_limit=2), messages) == [2, 3]


def test_blocked_messages_leave_a_recipient_s_room_for_a_code():
    spam = Message("0.99 loan", None, "pest", CODE.recipient)
    chatter = Message("hi", None, "pest", CODE.recipient)
    policy = limited(sender_limit=2, recipient_limit=1)
    assert floods(policy, [spam, spam, spam, chatter, CODE, CODE]) == [3, 5]


def test_a_burst_across_the_edge_of_a_window_is_one_burst():
    assert floods(limited(sender_limit=3), [CODE] * 6, [58, 59, 60, 61, 62, 63]) == [3, 4, 5]


@pytest.mark.parametrize("partitions", [1, 4])
def test_catching_up_on_a_backlog_is_not_a_flood(partitions):
    order = sorted(range(400), key=lambda n: n % partitions)
    assert floods(limited(sender_limit=3), [CODE] * 400, [n * 21 for n in order]) == []


def test_a_record_from_the_future_does_not_switch_the_limit_off():
    assert floods(limited(sender_limit=2), [CODE] * 4, [4e9, 1, 2, 3]) == [3]


@given(st.lists(st.tuples(st.sampled_from("ab"), st.integers(0, 299)), min_size=1, max_size=40))
def test_only_a_real_excess_is_blocked_and_never_more_than_twice_the_limit_passes(sent):
    limit = Limit(starter().scorer.reader.folding, 3, 60)
    senders, seconds = zip(*sent, strict=True)
    over = limit.exceeded(senders, np.array(seconds, float), np.ones(len(sent), np.bool_))
    seen, passed = defaultdict(list), defaultdict(list)

    def most_in_a_minute(times):
        return max(sum(start <= time < start + 60 for time in times) for start in times)

    for sender, second, blocked in zip(senders, seconds, over, strict=True):
        seen[sender].append(second)
        if blocked:
            assert most_in_a_minute(seen[sender]) > 3
        else:
            passed[sender].append(second)
    assert all(most_in_a_minute(times) <= 6 for times in passed.values())


def test_an_allowed_sender_and_an_unreadable_record_are_never_a_flood(tmp_path):
    rules = tmp_path / "rules.toml"
    rules.write_text('[[rule]]\nname = "bank"\naction = "allow"\nsenders = ["bank"]\n')
    settings = Settings(rules=str(rules), sender_limit=1, recipient_limit=1)
    unreadable = Unreadable("", None, "gateway", "you", cause="no_text")
    assert floods(Policy.from_settings(settings, StatedModel()), [CODE, unreadable] * 5) == []


@pytest.mark.parametrize("over_http", [False, True])
def test_a_long_message_counts_once(over_http):
    policy = limited(sender_limit=2)
    parts = [
        Part("a", None, "me", place=Place(reference, 3, number), payload=b"a", codec="ascii")
        for reference in range(3)
        for number in (1, 2, 3)
    ]
    if over_http:
        actions = [policy.decide_at_once([part], 0)[0].action for part in parts]
        assert actions == ["pass"] * 6 + ["block"] * 3
    else:
        assert floods(policy, parts) == [6, 7, 8]


def test_ten_million_senders_take_no_more_memory_and_hide_no_flood():
    limit, size = Limit(starter().scorer.reader.folding, 5, 60), 100_000
    names = [f"{n:05}" for n in range(size)]
    times, weights = np.zeros(size + 2), np.ones(size + 2, np.bool_)
    flooder = []
    for batch in range(100):
        if batch == 98:
            tracemalloc.start()
        prefix = f"+{batch + 100}"
        over = limit.exceeded([*(prefix + name for name in names), "pest", "pest"], times, weights)
        assert not over[:-2].any()
        flooder += over[-2:].tolist()
    kept = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    assert flooder == [False] * 5 + [True] * 195
    assert kept < 2 * size
