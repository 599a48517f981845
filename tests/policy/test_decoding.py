import json

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from msgspec.structs import astuple

from filterd.policy.decision import json_lines
from filterd.policy.decoding import Decoder
from filterd.policy.message import Message, Part, Unreadable
from filterd.policy.policy import Policy
from filterd.settings import Fields
from tests.policy.stated_model import StatedModel

PLAIN = Decoder("json", Fields())
# A dotted path takes the decoder's general route, which must read the rest alike.
GENERAL = Decoder("json", Fields(recipient="to.0"))
either_route = pytest.mark.parametrize("decoder", [PLAIN, GENERAL], ids=["flat", "nested"])


@either_route
@pytest.mark.parametrize(
    ("value", "expected"),
    [
        (b'{"text":""}', ("", None, None)),
        ('{"text":"你好🙂","id":"m1","sender":"a"}'.encode(), ("你好🙂", "m1", "a")),
        (b'{"text":"a\\u0000b","id":7}', ("a\0b", 7, None)),
        (b'{"text":"a\x00b\nc","id":1.5}', ("a\0b\nc", 1.5, None)),
        (b'{"text":"win \\ud83d","id":0}', ("win \ud83d", 0, None)),
        (b'{"text":"win \xff now"}', ("win \ufffd now", None, None)),
        (b'\xef\xbb\xbf{"text":"hi"}\r\n', ("hi", None, None)),
        (b'{"text":"hi","sender":13800138000}', ("hi", None, "13800138000")),
        (b'{"text":"hi","id":{"a":1},"sender":[1]}', ("hi", None, None)),
        (b'{"text":"hi","id":true}', ("hi", None, None)),
        (b'{"text":"hi","id":1e999,"extra":NaN}', ("hi", None, None)),
        (b'{"text":"hi","id":123456789012345678901}', ("hi", 123456789012345678901, None)),
        (b'{"text":"hi","cause":"not_json"}', ("hi", None, None)),
    ],
)
def test_any_text_is_read(decoder, value, expected):
    (message,) = decoder.decode([value])
    assert not isinstance(message, Unreadable)
    assert (message.text, message.id, message.sender) == expected


@either_route
@pytest.mark.parametrize(
    ("value", "cause", "message_id"),
    [
        (b"", "not_json", None),
        (b"hello", "not_json", None),
        (b"\x00\x00\x00\x00\x07\xfe", "not_json", None),
        (b'{"n": 1, "id": "m7", "text": "cut sho', "not_json", "m7"),
        (b'{"id": 12', "not_json", None),  # it may have been 123
        (b'{"user": {"id": 5}, "text": "cut', "not_json", None),
        (b'"hello"', "not_an_object", None),
        (b"null", "not_an_object", None),
        (b'[{"text":"hi"}]', "not_an_object", None),
        (b'{"id":8,"body":"hi"}', "no_text", 8),
        (b'{"id":8,"text":null}', "no_text", 8),
        (b'{"text":["hi"],"id":"m9"}', "text_not_a_string", "m9"),
        pytest.param(b'{"id":3,"x":' + b"[" * 500_000, "too_deep", 3, id="deep"),
    ],
)
def test_a_record_that_is_no_message_has_a_cause(decoder, value, cause, message_id):
    assert decoder.decode([value]) == [Unreadable("", message_id, cause=cause)]


@pytest.mark.parametrize(
    ("fields", "document", "expected"),
    [
        (
            Fields(text="body", id="ref", sender="from", recipient="to"),
            {"body": "hi", "ref": 1, "from": "a", "to": "b", "text": "other"},
            ("hi", 1, "a", "b"),
        ),
        (
            Fields(text="parts.1.text", id="meta.message-id"),
            {"parts": [{}, {"text": "hi"}], "meta": {"message-id": "x"}},
            ("hi", "x", None, None),
        ),
        (Fields(text="内容", id="sender"), {"内容": "好", "sender": "a"}, ("好", "a", "a", None)),
    ],
)
def test_field_paths(fields, document, expected):
    (message,) = Decoder("json", fields).decode([json.dumps(document).encode()])
    assert astuple(message)[:4] == expected


def test_plain_text_records_are_never_parsed():
    values = [b'{"text":"hi"}', b"", b"caf\xe9"]
    assert Decoder("text", Fields()).decode(values) == [
        Message('{"text":"hi"}'),
        Message(""),
        Message("caf\ufffd"),
    ]


@either_route
@given(text=st.text(), escaped=st.booleans())
def test_what_a_json_library_writes_is_read_back(decoder, text, escaped):
    value = json.dumps({"text": text}, ensure_ascii=escaped).encode()
    assert decoder.decode([value])[0].text == text


@either_route
@given(start=st.integers(0, 50), cut=st.integers(0, 9), noise=st.binary(max_size=6))
def test_a_damaged_record_never_disturbs_its_neighbours(decoder, start, cut, noise):
    whole = '{"id":12,"text":"你好 \\u00e9","to":["b"],"n":1.5}'.encode()
    damaged = whole[:start] + noise + whole[start + cut :]
    before, middle, after = decoder.decode([whole, damaged, whole])
    assert before.text == after.text == "你好 é"
    assert isinstance(middle.text, str)


NAMES = st.sampled_from(astuple(Fields()))
SCALARS = (
    st.none() | st.booleans() | st.integers() | st.floats() | st.text("0a²٣\ud83d", max_size=4)
)
VALUES = st.recursive(SCALARS, lambda inner: st.lists(inner, max_size=2), max_leaves=3)
RECORDS = st.dictionaries(NAMES, st.integers(0, 3) | VALUES).map(lambda d: json.dumps(d).encode())


@settings(max_examples=300)
@given(st.lists(RECORDS | st.binary(max_size=30), max_size=4))
@example(
    [b'{"text":"hi","id":' + b"9" * 5000 + b"}", b'{"text":"hi","sender":' + b"9" * 5000 + b"}"]
)
def test_any_record_gets_a_decision_that_is_json(values):
    decisions = Policy(StatedModel()).decide_at_once(PLAIN.decode(values), 0)
    actions = [json.loads(line)["action"] for line in json_lines(decisions).splitlines()]
    assert actions == ["pass"] * len(values)


@settings(max_examples=300)
@given(RECORDS)
def test_the_quick_way_reads_a_record_as_the_standard_parser_does(value):
    (quick,), slow = PLAIN.decode([value]), PLAIN.read(json.loads(value))
    assert astuple(quick)[:5] == astuple(slow)[:5]
    assert isinstance(quick, Part | Unreadable) == (type(slow) is not Message)
