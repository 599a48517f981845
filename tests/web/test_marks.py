"""The console's marks land on the text as it was typed."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from filterd.model.explanation import Explanation, Part
from filterd.policy.message import Message
from filterd.policy.policy import Policy
from filterd.settings import Settings
from filterd.web.console.marks import matched_by_rule, weighed_words
from tests.policy.stated_model import StatedModel, starter


def marked(text, *parts, window=None):
    explanation = Explanation([Part(*part) for part in parts], {}, window)
    words = weighed_words(starter().scorer.reader, text, explanation)
    return [(text[start:end], log_odds) for start, end, log_odds in words]


@pytest.mark.parametrize(
    ("before", "typed", "after", "read"),
    [
        ("A  carefree day, ", "FREE", " of charge", "free"),
        ("😀 ½ ﷺ ", "ｆｒ\u200bｅｅ", "!", "free"),
        ("our ", "c4sin0", " opens", "casino"),
        ("w i n  a  ", "p r i z e", "  n o w", "prize"),
        ("win ", "$", "100", "$"),
        ("無*抵*押*", "貸*款", "*當*天", "贷款"),
        ("代贝款可以", "代贝款", "", "贷款"),
        ("代贝款找我，电话", "一三八零", "。", "1380"),
    ],
)
def test_a_word_is_found_through_its_disguise(before, typed, after, read):
    text, explanation = before + typed + after, Explanation([Part(read, "word", 1.0)], {})
    *others, last = weighed_words(starter().scorer.reader, text, explanation)
    assert last == (len(before), len(before + typed), 1 / (1 + len(others)))
    assert len(others) == before.count(typed)


def test_a_pattern_s_words_divide_its_share():
    parts = [("claim + 0000 → prize", "association", 3.0), ("claim", "word", -0.5)]
    assert marked("Claim 5000 or a prize", *parts) == [("Claim", 1.0), ("5000", 1.5)]


def test_only_the_window_that_decided_is_marked():
    text = "Free for lunch? Then a FREE prize. Feel free."
    assert marked(text, ("free", "word", 2.0), window="a free prize") == [("FREE", 2.0)]


@given(st.text(st.characters(exclude_categories=()) | st.sampled_from("代贝款一二三 *.a0o")))
def test_any_text_s_marks_lie_within_it_in_order(text):
    words = weighed_words(starter().scorer.reader, text, starter().explain(text))
    assert all(0 <= start < end <= len(text) for start, end, _ in words)
    assert [word.start for word in words] == sorted(word.start for word in words)


@pytest.mark.parametrize(
    ("condition", "text", "expected"),
    [
        ('keywords = ["casino"]', "No casinos here, but a C4SINO there", "C4SINO"),
        ('keywords = ["casino"]', "casino", "casino"),
        ('keywords = ["百家乐"]', "周末来玩百*家*樂吧", "百*家*樂"),
        ('domains = ["bad.test"]', "bad.test.example or http://www.bad.test/x", "www.bad.test"),
        (r"patterns = ['qq \d+']", "add qq 12345 today", "qq 12345"),
        ('senders = ["666"]', "anything", None),
    ],
)
def test_what_a_rule_matched(tmp_path, condition, text, expected):
    rules = tmp_path / "rules.toml"
    rules.write_text(f'[[rule]]\nname = "r"\naction = "block"\n{condition}', encoding="utf-8")
    arbiter = Policy.from_settings(Settings(rules=str(rules)), StatedModel()).arbiter
    span = matched_by_rule(arbiter, Message(text, sender="666"), "rule:r")
    assert (span and text[slice(*span)]) == expected
