"""Precedence, thresholds, and the files that rules are kept in."""

import json
import re
from pathlib import Path

import pytest

from filterd.errors import FilterdError
from filterd.policy.message import Message, Unreadable
from filterd.policy.policy import Policy
from filterd.settings import Settings
from tests.policy.stated_model import StatedModel, starter

RULES = """
[thresholds]
gambling = 0.6

[channels.lenders]
thresholds.loan = "pass"

[channels.strict]
block_from = 0.3

[[rule]]
name = "bank"
action = "allow"
senders = ["95588"]

[[rule]]
name = "prizes on chat"
action = "block"
channels = ["chat"]
keywords = ["prize", "jackpot"]

[[rule]]
name = "pest"
action = "block"
senders = ["666", "95588"]
"""
BLOCK = '[[rule]]\nname = "r"\naction = "block"\n'
ALLOW = BLOCK.replace("block", "allow")


@pytest.mark.parametrize(
    ("text", "sender", "channel", "expected"),
    [
        ("0.99 loan prize", "95588", "chat", ("pass", False, "rule:bank")),
        ("0.7 loan", "95588", None, ("pass", False, "rule:bank")),
        ("a jackpot", "666", "chat", ("block", False, "rule:prizes on chat")),
        ("a jackpot", None, "sms", ("pass", False, "model")),
        ("hello", "666", "lenders", ("block", False, "rule:pest")),
        ("0.6 gambling", None, None, ("block", False, "rule:thresholds.gambling")),
        ("0.59 gambling", None, None, ("pass", True, "model")),
        ("0.95 gambling", None, "lenders", ("block", False, "model")),
        ("1.0 loan", None, "lenders", ("pass", False, "rule:channels.lenders.thresholds.loan")),
        ("1.0 loan", None, "other", ("block", False, "model")),
        ("0.3 loan", None, "strict", ("block", False, "rule:channels.strict")),
        ("0.4 gambling", None, "strict", ("pass", False, "model")),
    ],
)
def test_precedence(ruled, text, sender, channel, expected):
    (decision,) = ruled(RULES).decide_now([Message(text, 1, sender, None, channel)])
    assert (decision.action, decision.review, decision.reason) == expected


def test_a_low_threshold_elsewhere_gives_innocent_messages_no_category(ruled):
    assert ruled(RULES).decide_now([Message("0.4 loan")])[0].category is None


def test_a_category_that_passes_is_named_and_not_flagged():
    policy = Policy(StatedModel(), Settings(pass_categories=("loan",)))
    texts = ["1.0 loan", "0.6 loan", "0.1 loan", "0.95 gambling"]
    assert [
        (d.action, d.review, d.category, d.reason)
        for d in policy.decide_now([*map(Message, texts)])
    ] == [
        ("pass", False, "loan", "rule:pass_categories.loan"),
        ("pass", False, "loan", "rule:pass_categories.loan"),
        ("pass", False, None, "model"),
        ("block", False, "gambling", "model"),
    ]


def test_only_envelope_rules_apply_to_what_cannot_be_read(ruled):
    policy = ruled(ALLOW + 'patterns = ["^x|^$"]\neven_if_spam = true\n' + RULES.split("0.3")[1])
    long = "x" * 70_000
    decisions = policy.decide_now(
        [
            Message(long, sender="95588"),
            Message(long),
            Unreadable("", sender="666", cause="no_text"),
            Unreadable("", cause="no_text"),
        ]
    )
    assert [(d.action, d.reason, d.cause) for d in decisions] == [
        ("pass", "rule:bank", None),
        ("block", "too_long", None),
        ("block", "rule:pest", "no_text"),
        ("pass", "unreadable", "no_text"),
    ]


def test_shadow_mode_passes_everything_and_says_what_it_would_have_done(ruled):
    messages = [
        Message("0.95 loan"),
        Message("hi"),
        Message("x" * 70_000),
        Unreadable("", sender="666", cause="no_text"),
    ]
    assert [
        (d.action, d.shadow, d.reason) for d in ruled(RULES, shadow=True).decide_now(messages)
    ] == [
        ("pass", "block", "model"),
        ("pass", "pass", "model"),
        ("pass", "block", "too_long"),
        ("pass", "block", "rule:pest"),
    ]


def test_a_long_list_is_read_as_people_save_it(ruled, tmp_path):
    numbers = [f"+86 139 {n:08}" for n in range(0, 200_000, 2)]
    lines = ["# From the help desk", "", *numbers, "  Pest  # since May"]
    (tmp_path / "list.txt").write_bytes("\r\n".join(lines).encode("utf-8-sig"))
    policy = ruled(BLOCK + f"senders = ['666', {{ file = '{tmp_path}/list.txt' }}]")
    senders = [f"139{n:08}" for n in range(200_000)] + ["pest", "# From the help desk", "666"]
    decisions = policy.decide_now([Message("", sender=sender) for sender in senders])
    assert [d.action for d in decisions] == ["block", "pass"] * 100_001 + ["block"]


@pytest.mark.parametrize(
    ("toml", "cause"),
    [
        ("", "is empty"),
        ("# nothing\n", "is empty"),
        (BLOCK + 'senders = ["1', "not valid TOML"),
        (BLOCK + "\0\0\0", "NUL"),
        (BLOCK, "'r': it has no condition"),
        (BLOCK + 'keyword = ["a"]', "unknown key 'keyword'. Did you mean keywords"),
        (BLOCK.replace("rule", "rules"), "Did you mean rule"),
        ('[[rule]]\naction = "block"', "rule 1: .*`name`"),
        (BLOCK.replace("block", "deny"), '"allow" or "block"'),
        (BLOCK + "senders = [95588]", "`senders` must be a list of quoted"),
        (BLOCK + "senders = []", "`senders` must be a list"),
        (BLOCK + 'keywords = [" "]', "none of them blank"),
        (BLOCK + 'keywords = ["\u200b"]', "nothing that can be seen"),
        (BLOCK + 'senders = ["*"]', "not an address"),
        (BLOCK + 'senders = ["*88"]', "not an address"),
        (BLOCK + 'senders = ["1.38E+10"]', "spreadsheet"),
        (BLOCK + 'senders = ["13800138000.0"]', "spreadsheet"),
        (BLOCK + 'senders = ["+86 138 0013 8000,pest"]', "one address"),
        (BLOCK + 'senders = ["95588，95533"]', "one address"),
        (BLOCK + """senders = ['"95588"']""", "one address"),
        (BLOCK + 'domains = ["shop.test/sale"]', "'r', 'shop.test/sale' is not a domain"),
        (BLOCK + r"patterns = ['(a)\1']", "not an RE2 pattern"),
        (BLOCK + "patterns = ['win|']", "every message"),
        (BLOCK + 'senders = { file = "absent.txt" }', "absent.txt: No such file"),
        ((BLOCK + 'senders = ["1"]\n') * 2, "another rule has that name"),
        (ALLOW + 'keywords = ["code"]', "any spammer could add"),
        (ALLOW + 'domains = ["bank.test"]\nchannels = ["sms"]', "any spammer could add"),
        ("[thresholds]\nloans = 0.5", "'loans', a kind that the model lacks.*loan, gambling"),
        ("[thresholds]\nloan = 90", "from 0 to 1"),
        ("[channels.a]\nblockfrom = 0.5", "channel 'a'.*Did you mean block_from"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(ruled, toml, cause):
    with pytest.raises(FilterdError, match=cause):
        ruled(toml)


@pytest.mark.parametrize(
    "listed",
    [
        '"casino"\n"prize"',
        'casino\nprize\n"free, money"',
        "casino,\nprize,",
        "casino;3\nprize;5",
        "Banned words\ncasino\t3\nprize\t5",
        "贷款、赌博、发票",
    ],
)
def test_a_table_in_place_of_a_list_is_refused(ruled, tmp_path, listed):
    (path := tmp_path / "list.csv").write_text(listed, encoding="utf-8")
    with pytest.raises(FilterdError, match=r"list\.csv looks like a table"):
        ruled(BLOCK + f"keywords = {{ file = '{path}' }}")


@pytest.mark.parametrize(
    ("condition", "listed"), [("keywords", "casino\nwin 1,000"), ("patterns", r"\d{1,3},0|x,y")]
)
def test_a_comma_may_be_part_of_an_entry(ruled, tmp_path, condition, listed):
    (path := tmp_path / "list.txt").write_text(listed)
    policy = ruled(BLOCK + f"{condition} = {{ file = '{path}' }}")
    assert policy.decide_now([Message("win 1,000")])[0].reason == "rule:r"


def test_accents_may_be_saved_apart_from_their_letters(ruled):
    policy = ruled(BLOCK.replace('"r"', '"cafe\u0301"') + 'senders = ["Jose\u0301"]')
    assert policy.decide_now([Message("", sender="Jos\xe9")])[0].reason == "rule:caf\xe9"


def test_the_manual_s_examples_are_valid(ruled, tmp_path):
    manual = (Path(__file__).parents[2] / "docs/rules.md").read_text(encoding="utf-8")
    examples = re.findall(r"```toml\n(.*?)```", manual, re.DOTALL)
    (tmp_path / "list").write_text("listed.example")
    assert examples
    for example in examples:
        listed = re.sub(r'file = ".*?"', f"file = '{tmp_path}/list'", example)
        assert ruled(listed.replace("marketing", "loan")).arbiter.rulebook.id


def test_the_commands_take_rules(cli, tmp_path):
    rules = tmp_path / "rules.toml"
    rules.write_text(RULES.split("0.3")[1])
    listed = cli("rules", "check", rules)
    assert "2. prizes on chat: block by channels (1) AND keywords (2)" in listed.stdout
    checked = cli("check", "hello", "--rules", rules, "--sender", "666")
    assert re.match(r"block: .*\(reason: rule:pest\)", checked.stdout)
    scored = cli("score", "-", "--rules", rules, input='{"text": "a prize", "channel": "chat"}')
    assert json.loads(scored.stdout)["reason"] == "rule:prizes on chat"

    rules.write_text("[thresholds]\nmarketting = 1")
    refused = cli("rules", "check", rules)
    assert refused.returncode == 1
    assert starter().kinds[0] in refused.stderr
