import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

import filterd
from filterd.policy.decision import json_lines
from filterd.policy.message import Message, Unreadable
from filterd.policy.policy import Policy
from filterd.settings import Settings
from tests.policy.stated_model import StatedModel


def printed(decisions):
    return [json.loads(line) for line in json_lines(decisions).splitlines()]


@pytest.mark.parametrize(
    ("thresholds", "text", "action", "review", "category"),
    [
        ({}, "0.499 loan", "pass", False, None),
        ({}, "0.5 loan", "pass", True, "loan"),
        ({}, "0.899 gambling", "pass", True, "gambling"),
        ({}, "0.9 gambling", "block", False, "gambling"),
        ({"block_from": 0.99}, "0.95 loan", "pass", True, "loan"),
        ({"block_from": 0.3}, "0.4 loan", "block", False, "loan"),
        ({"review_from": 0.0}, "0.1 loan", "pass", True, "loan"),
    ],
)
def test_thresholds(thresholds, text, action, review, category):
    (decision,) = Policy(StatedModel(), Settings(**thresholds)).decide_now([Message(text)])
    assert (decision.action, decision.review, decision.category) == (action, review, category)


def test_a_model_brings_its_own_threshold():
    model = StatedModel()
    model.block_from = 0.97
    assert Policy(model).decide_now([Message("0.95 loan")])[0].action == "pass"


def test_a_decision_has_the_documented_form():
    messages = [Message("0.993 loan", "m1"), Unreadable("", 7, cause="no_text", position="t:0:4")]
    assert json_lines(Policy(StatedModel()).decide_now(messages)) == (
        b'{"id":"m1","action":"block","score":0.993,"review":false,"category":"loan",'
        b'"reason":"model","model":"0123abcd"}\n'
        b'{"id":7,"action":"pass","score":0.0,"review":false,"category":null,'
        b'"reason":"unreadable","model":"0123abcd","cause":"no_text","position":"t:0:4"}\n'
    )


def test_an_unreadable_record_passes_under_any_threshold():
    (decision,) = Policy(StatedModel(), Settings(block_from=0.0)).decide_now(
        [Unreadable("", cause="not_json")]
    )
    assert decision.action == "pass"


def test_an_empty_batch_has_no_decisions():
    assert Policy(StatedModel()).decide([], [], now=0) == ([], [])


@given(st.lists(st.integers() | st.text() | st.sampled_from(["\ud83d", "a\nb", "\u2028", 1.5])))
def test_every_id_comes_back_on_its_own_line(ids):
    decisions = Policy(StatedModel()).decide_now([Message("hi", each) for each in ids])
    assert [decision["id"] for decision in printed(decisions)] == ids


@pytest.mark.parametrize(
    ("fits", "over"),
    [("a" * 65536, "a" * 65537), ("好" * 21845, "好" * 21846)],
    ids=["ascii", "chinese"],
)
def test_text_over_64_kib_is_blocked_as_too_long(fits, over):
    first, second = Policy(filterd.load()).decide_now([Message(fits), Message(over)])
    assert first.reason == "model"
    assert (second.action, second.reason, second.score) == ("block", "too_long", 1.0)
