"""A text that opens "0.6 loan" is flagged for review; see StatedModel."""

from random import Random
from string import ascii_lowercase

import pytest

from benchmarks.campaigns import replay
from filterd.policy.decision import json_lines
from filterd.policy.message import Message
from filterd.policy.policy import Policy
from filterd.policy.service import Service
from filterd.policy.traffic.groups import GROUPS
from filterd.settings import Settings
from filterd.stream.client import Record
from tests.policy.stated_model import StatedModel, starter

NAMES = ["Ann", "Bartholomew", "Chen", "Dolores", "Eve"]
ENGLISH = "Dear {name}, cash of ${n}00 is waiting for you today. Apply at http://x{n}.example/a{n}"
CHINESE = "{surname}先生您好，无抵押当天放款，额度{n}万，详询1380013{n:04}"


def copy(n, template=ENGLISH, score=0.6):
    text = template.format(name=NAMES[n % 5], surname="王李张刘"[n % 4], n=n)
    return Message(f"{score} loan {text}", n, f"+1415555{n:04}")


def blocking(**settings):
    return Policy(StatedModel(), Settings(block_campaigns=True, **settings))


def reasons(decisions):
    return [decision.reason for decision in decisions]


def stream(policy, messages, seconds):
    records = [Record(0, 0, int(second * 1000), None, None, None) for second in seconds]
    return policy.decide(messages, records, 1e9)[1]


@pytest.mark.parametrize("template", [ENGLISH, CHINESE, "{surname} http://same.example/x {n}"])
def test_the_tenth_sender_makes_a_campaign_which_is_named_but_not_blocked(template):
    decisions = Policy(StatedModel()).decide_at_once([copy(n, template) for n in range(30)], 0)
    assert {decision.campaign for decision in decisions[:9]} == {None}
    (name,) = {decision.campaign for decision in decisions[9:]}
    assert f'"campaign":"{name}"'.encode() in json_lines(decisions[-1:])
    assert b"campaign" not in json_lines(decisions[:1])
    assert {(each.action, each.review, each.reason) for each in decisions} == {
        ("pass", True, "model")
    }


def test_blocking_gives_the_same_decisions_in_batches_and_one_by_one():
    messages = [copy(n, (ENGLISH, CHINESE)[n % 2]) for n in range(30)]
    together, policy = blocking().decide_at_once(messages, 0), blocking()
    assert together == [policy.decide_at_once([message], 0)[0] for message in messages]
    assert reasons(together) == ["model"] * 18 + ["campaign"] * 12
    assert (together[-1].action, together[-1].review) == ("block", False)
    assert together[-1].campaign != together[-2].campaign


@pytest.mark.parametrize(
    "text",
    [
        "Ｄｅａｒ Ｚｏｅ, ｃａｓｈ of $1 is WAITING for you today. Apply at www.other.example",
        "Dear Zoe, c*a*s*h of $5 is wait-ing 🔥 for you to.day!! Apply at bit.example/q qzx",
        "歐陽女士您好，無*抵*押當天放款，額度五十萬，詳詢一三九零零零零一一一一",
    ],
)
def test_a_disguised_copy_joins_its_campaign(text):
    policy = blocking()
    policy.decide_at_once([copy(n, (ENGLISH, CHINESE)[n % 2]) for n in range(20)], 0)
    assert reasons(policy.decide_at_once([Message(f"0.6 loan {text}")], 0)) == ["campaign"]


@pytest.mark.parametrize(
    "template",
    [
        "Your verification code is 48{n:04}. Do not share it",
        "【某某银行】您尾号{n:04}的账户支出{n}.00元",
        "祝{surname}总新年快乐，万事如意，阖家幸福",
        ENGLISH,
    ],
)
def test_unflagged_bulk_passes_even_beside_a_campaign_of_flagged_copies(template):
    policy = blocking()
    flagged = [copy(n, template + " http://scam.example") for n in range(20)]
    assert policy.decide_at_once(flagged, 0)[-1].reason == "campaign"
    decisions = policy.decide_at_once([copy(n, template, 0.49) for n in range(3000)], 0)
    assert {(decision.action, decision.campaign) for decision in decisions} == {("pass", None)}


@pytest.mark.parametrize(
    "template",
    ["Your login code is 48{n:04}. Never share it", "您的验证码是48{n:04}，五分钟内有效"],
)
def test_a_flagged_code_that_leads_nowhere_is_named_but_passes(template):
    last = blocking().decide_at_once([copy(n, template) for n in range(30)], 0)[-1]
    assert (last.action, last.review, bool(last.campaign)) == ("pass", True, True)


@pytest.mark.parametrize("word", ["promo code", "shopping", "号码", "enter now"])
def test_spam_that_only_resembles_a_code_is_blocked(word):
    messages = [copy(n, f"Free gifts for all our friends, {word} 48{{n:04}}") for n in range(10)]
    assert blocking().decide_at_once(messages, 0)[-1].reason == "campaign"


@pytest.mark.parametrize("senders", [[None], [""], list("abcdefghi")])
def test_few_senders_make_no_campaign(senders):
    messages = [Message(copy(n).text, sender=senders[n % len(senders)]) for n in range(200)]
    assert not any(each.campaign for each in blocking().decide_at_once(messages, 0))


def test_unlike_texts_and_unlike_links_make_no_campaign():
    chance = Random(0)
    words = ["".join(chance.choices(ascii_lowercase, k=5)) for _ in range(300)]
    texts = [" ".join(chance.choices(words, k=12)) for _ in range(1000)]
    texts += [f"http://video.example/{word}" for word in words]
    messages = [Message(f"0.6 loan {text}", sender=str(n)) for n, text in enumerate(texts)]
    assert not any(each.campaign for each in blocking().decide_at_once(messages, 0))


@pytest.mark.parametrize("partitions", [1, 3])
def test_a_backlog_is_judged_by_its_records_times(partitions):
    order = sorted(range(90), key=lambda n: n % partitions)
    messages = [copy(n) for n in order]
    assert "campaign" not in reasons(stream(blocking(), messages, [n * 67 for n in order]))
    assert reasons(stream(blocking(), messages, [n * 20 for n in order])).count("campaign") > 50


def test_a_campaign_ends_with_its_window_and_a_wrong_clock_does_not_stall_it():
    messages = [copy(n) for n in range(14)]
    seconds = [4e9, *range(11), 700, 701]
    assert reasons(stream(blocking(), messages, seconds))[9:] == [
        *("model", "campaign", "campaign"),
        *("model", "model"),
    ]


def test_a_campaign_outlasts_more_stray_texts_than_there_is_room_for():
    policy, chance = blocking(), Random(0)
    policy.decide_at_once([copy(n) for n in range(10)], 0)
    for n in range(4):
        strays = ["".join(chance.choices(ascii_lowercase, k=30)) for _ in range(GROUPS // 2)]
        policy.decide_at_once([Message(f"0.6 loan {text}", sender="a") for text in strays], 0)
        assert reasons(policy.decide_at_once([copy(n)], 0)) == ["campaign"]
    later = policy.decide_at_once([copy(n, CHINESE) for n in range(10)], 0)
    assert reasons(later) == ["model"] * 9 + ["campaign"]


def test_rules_come_first_and_shadow_mode_last(tmp_path):
    rules = tmp_path / "rules.toml"
    rules.write_text('[[rule]]\nname = "ours"\naction = "allow"\nsenders = ["+14155550011"]\n')
    settings = Settings(rules=str(rules), block_campaigns=True, shadow=True)
    policy = Policy.from_settings(settings, StatedModel())
    decisions = policy.decide_at_once([copy(n) for n in range(12)], 0)[-2:]
    assert [(each.action, each.shadow, each.reason) for each in decisions] == [
        ("pass", "block", "campaign"),
        ("pass", "pass", "rule:ours"),
    ]


def test_files_and_previews_keep_no_state():
    policy, messages = blocking(sender_limit=1), [copy(n % 20) for n in range(40)]
    assert set(reasons(policy.decide_now(messages) + policy.preview(messages))) == {"model"}
    assert reasons(policy.decide_at_once(messages[:1], 0)) == ["model"]


@pytest.mark.parametrize("console_text", [False, True])
def test_metrics_and_the_console_show_a_campaign_and_its_text_only_on_request(console_text):
    service = Service(
        Settings(block_campaigns=True, console_text=console_text, review_from=0, block_from=1)
    )
    messages = [Message(f"see you at gate {n} on Friday", sender=str(n % 50)) for n in range(200)]
    last = service.policy.decide_at_once(messages, 5)[-1]
    (campaign,) = service.campaigns()
    assert (campaign.id, campaign.messages, campaign.blocked) == (last.campaign, 200, 191)
    assert (campaign.first_seen, campaign.last_seen) == (5, 5)
    assert campaign.senders == pytest.approx(50, abs=8)
    value = service.registry.get_sample_value
    assert value("filterd_campaigns") == 1
    assert value("filterd_campaign_messages_total", {"action": "block"}) == 191
    if console_text:
        assert campaign.text == messages[9].text
        assert [each.text for each in service.recent()] == [m.text for m in messages[:-51:-1]]
    else:
        assert (campaign.text, service.recent()) == (None, None)


def test_a_campaign_that_has_gone_quiet_is_not_current():
    policy = blocking(campaign_window=1e-6)
    assert policy.decide_at_once([copy(n) for n in range(10)], 0)[-1].campaign
    assert policy.traffic.campaigns.current() == []


def test_mutated_real_spam_is_blocked_after_twenty_messages(corpora, monkeypatch):
    monkeypatch.setattr(replay, "CAMPAIGNS", 8)
    flagged, _ = replay.campaigns(starter(), "test", Random(7))
    found = replay.outcomes(starter(), flagged, Random(7))
    for language in replay.CORPORA:
        assert len(found[language]) == 8
        assert min(map(replay.blocked_share, found[language])) >= 0.9
