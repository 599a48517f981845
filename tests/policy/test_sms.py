"""Raw SMPP payloads, and long messages that come in parts."""

import json
import math
from typing import NamedTuple

import gsm0338  # noqa: F401 (registers the codec that is the oracle here)
import pytest
from hypothesis import given
from hypothesis import strategies as st

from filterd.policy import multipart
from filterd.policy.decoding import Decoder
from filterd.policy.message import Part, Unreadable
from filterd.policy.policy import Policy
from filterd.settings import Fields
from tests.policy.stated_model import StatedModel

DECODER = Decoder("json", Fields())
GSM_CHARACTERS = bytes(n for n in range(128) if n != 0x1B).decode("gsm03.38") + "^{}\\[~]|€\f"


def decoded(**fields):
    return DECODER.decode([json.dumps(fields).encode()])[0]


@pytest.mark.parametrize(
    ("fields", "text"),
    [
        ({"payload": "4f60597d", "data_coding": 8}, "你好"),
        ({"payload": "4F60 597D", "data_coding": "8", "text": ""}, "你好"),
        ({"payload": "4f60597d", "data_coding": 0x18}, "你好"),
        ({"payload": "c4e3bac3", "data_coding": 15}, "你好"),
        ({"payload": "6100621b65"}, "a@b€"),
        ({"payload": "6100", "data_coding": -16}, "a@"),
        ({"payload": "636166e9", "data_coding": 3}, "café"),
        ({"payload": "61e962", "data_coding": 1}, "a\ufffdb"),
        ({"payload": "61e962", "data_coding": 0}, "a\ufffdb"),
        ({"payload": "77696eff", "data_coding": 4}, "win\ufffd"),
        ({"payload": "d83d4f6059", "data_coding": 8}, "\ufffd你\ufffd"),
        ({"payload": "0605040b8423f06869", "esm_class": 0x43}, "hi"),
        ({"payload": "0500030101016869"}, "hi"),
        ({"payload": "7f6869", "esm_class": 0x40}, "àhi"),
        ({"payload": "0377696e", "esm_class": 0x40}, "¥win"),
        ({"payload": "0500030102016869", "esm_class": 0}, "é@¥£$£hi"),
        ({"payload": {"other": 1}, "text": "hi"}, "hi"),
        ({"payload": ""}, ""),
    ],
)
def test_a_payload_is_read(fields, text):
    message = decoded(**fields)
    assert not isinstance(message, Unreadable | Part)
    assert message.text == text


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"payload": "hello"}, "payload_not_hex"),
        ({"payload": [104]}, "payload_not_hex"),
        ({"payload": "68", "data_coding": "UCS2"}, "bad_data_coding"),
        ({"payload": "68", "data_coding": 256}, "bad_data_coding"),
    ],
)
def test_a_gateway_s_mistake_has_a_cause(fields, cause):
    assert decoded(id=1, **fields) == Unreadable("", 1, cause=cause)


@given(st.text(GSM_CHARACTERS))
def test_gsm_agrees_with_another_codec(text):
    assert decoded(payload=text.encode("gsm03.38").hex()).text == text


@given(st.binary(max_size=24), st.integers(0, 255), st.sampled_from([None, 0, 0x40]))
def test_any_payload_is_scored(payload, data_coding, esm_class):
    message = decoded(payload=payload.hex(), data_coding=data_coding, esm_class=esm_class)
    assert Policy(StatedModel()).decide_at_once([message], 0)[0].reason == "model"


class Record(NamedTuple):
    offset: int
    key: bytes | None = b"k"
    value: bytes = b""
    timestamp: int = -1


class Listener(StatedModel):
    def __init__(self):
        self.heard = []

    def judge(self, texts, kinds_from):
        self.heard += texts
        return super().judge(texts, kinds_from)


def part(text, number, total=2, reference=7, **fields):
    """The numbering is in the `sar_*` fields."""
    numbering = {"sar_msg_ref_num": reference, "sar_total_segments": total}
    return decoded(id=number, text=text, sar_segment_seqnum=number, **numbering, **fields)


def actions(decisions):
    return [(decision.id, decision.action) for decision in decisions]


@pytest.mark.parametrize("header", ["050003a7", "06080401a7", "0b05040b8423f00003a7"])
@given(text=st.text("a贷🙂", min_size=4, max_size=12), data=st.data())
def test_parts_cut_anywhere_and_in_any_order_are_read_as_the_whole(header, text, data):
    whole = text.encode("utf-16-be")
    cuts = sorted(data.draw(st.sets(st.integers(1, len(whole) - 1), min_size=1, max_size=4)))
    pieces = [whole[start:end] for start, end in zip([0, *cuts], [*cuts, None], strict=True)]
    model, answered = Listener(), {}
    policy = Policy(model)
    for number, piece in data.draw(st.permutations([*enumerate(pieces, 1)])):
        assert not answered
        payload = header + (bytes([len(pieces), number]) + piece).hex()
        message = decoded(id=number, payload=payload, data_coding=8, esm_class=0x40)
        records, decisions = policy.decide([message], [Record(number)], 0)
        answered |= {r.offset: d.id for r, d in zip(records, decisions, strict=True)}
    assert model.heard == [text]
    assert answered == {number: number for number in range(1, len(pieces) + 1)}
    assert not policy.held()


def test_a_part_waits_under_two_seconds_and_holds_up_nothing_else():
    policy = Policy(StatedModel())
    messages = [part("0.95 loan", 1), decoded(id="whole", text="hi")]
    records, decisions = policy.decide(messages, [Record(0), Record(1)], 100)
    assert (records, actions(decisions)) == ([Record(1)], [("whole", "pass")])
    assert policy.decide([], [], 101.5) == ([], [])
    assert policy.held() == [Record(0)]
    records, decisions = policy.decide([], [], 101.9)
    assert (records, actions(decisions), policy.held()) == ([Record(0)], [(1, "block")], [])


@pytest.mark.parametrize("now", [math.inf, 0], ids=["stopping", "clock set back"])
def test_nothing_is_held_for_ever(now):
    policy = Policy(StatedModel())
    policy.decide([part("hi", 1)], [Record(0)], 100)
    assert policy.decide([], [], now)[0] == [Record(0)]


@pytest.mark.parametrize(
    ("other", "key"),
    [({"sender": "b"}, b"k"), ({"recipient": "b"}, b"k"), ({"reference": 8}, b"k"), ({}, b"j")],
)
def test_a_code_is_not_joined_to_someone_else_s_spam(other, key):
    messages = [part("0.95 loan ", 1), part("your code", 2, **other)]
    _, decisions = Policy(StatedModel()).decide(messages, [Record(0), Record(1, key)], math.inf)
    assert actions(decisions) == [(1, "block"), (2, "pass")]


def test_a_repeated_part_is_answered_and_a_reused_reference_starts_afresh():
    model = Listener()
    messages = [part("old", 1), part("new ", 1), part("new ", 1), part("end", 2)]
    records, _ = Policy(model).decide(messages, [*map(Record, range(4))], 0)
    assert (model.heard, records) == (["old", "new end"], [*map(Record, range(4))])


def test_a_full_buffer_lets_the_oldest_go():
    policy, big = Policy(StatedModel()), bytes(1 << 20)
    answered = []
    for offset in range(100):
        answered += policy.decide([part("hi", 1, reference=offset)], [Record(offset, b"", big)], 0)[
            0
        ]
        assert len(policy.held()) << 20 <= multipart.MOST_BYTES
    assert [record.offset for record in [*answered, *policy.held()]] == list(range(100))


def test_at_once_a_part_is_judged_with_those_seen_so_far():
    policy = Policy(StatedModel())
    assert actions(policy.decide_at_once([part("0.95 lo", 1)], 0)) == [(1, "pass")]
    assert actions(policy.decide_at_once([part("an", 2)], 5)) == [(2, "block")]
    together = [part("0.95 lo", 1), decoded(id="whole", text="hi"), part("an", 2)]
    assert actions(policy.decide_at_once(together, 6)) == [
        (1, "block"),
        ("whole", "pass"),
        (2, "block"),
    ]
    policy.decide_at_once([part("0.95 lo", 1)], 10)
    assert actions(policy.decide_at_once([part("an", 2)], 71)) == [(2, "pass")]
