"""What a report covers, and what it must not. A text that opens "0.95 loan" scores 0.95."""

from random import Random
from string import ascii_lowercase

import pytest

from filterd.policy.feedback.report import report_from
from filterd.policy.message import Message

BLOCKED, CLEARED = ("block", "feedback"), ("pass", "feedback")
PASSES, MODEL_BLOCKS = ("pass", "model"), ("block", "model")
PARCEL = "Hi {}, your parcel is held at the depot. Pay the fee of {} at http://{}.example/pay"
JOB = "{}您好，招聘居家兼职打字员，日结{}元，联系{}"
NOTICE = "0.95 loan Dear {}, your repayment of ${} is due on {}. See bank.example/loans or call {}"
REAL = NOTICE.format("Ann", "120.50", "2027-01-05 09:30", "0800 123 4567")


@pytest.fixture
def desk(replica):
    return replica()


def test_one_spam_report_covers_that_exact_text_until_it_is_withdrawn(desk):
    text = PARCEL.format("Ann", 2, "a")
    assert desk.report(text, "spam").covers == "exact"
    assert [desk.says(text), desk.says(f"{text}\n")] == [BLOCKED, BLOCKED]
    assert desk.says(PARCEL.format("Ann", 3, "a")) == PASSES
    assert desk.withdraw(text).covers == "nothing"
    assert (desk.says(text), desk.counts()) == (PASSES, {"spam": 0, "ham": 0})


@pytest.mark.parametrize(
    ("template", "copies"),
    [
        (PARCEL, [("Ann", 2, "a"), ("Bob", 3, "b"), ("Chloe", 4, "c"), ("Dmitri", 50, "new")]),
        (PARCEL, [("Ann", n, "a") for n in range(4)]),
        (f"{PARCEL} to log in", [("Ann", 483920 + n, "a") for n in range(4)]),
        (JOB, [(name, 300, 13800138000 + ord(name[0])) for name in ("王", "李明", "张", "赵女士")]),
    ],
)
def test_three_distinct_reports_cover_near_duplicates(desk, template, copies):
    *reported, unseen = (template.format(*values) for values in copies)
    for text, covers in zip(reported, ["exact", "exact", "similar"], strict=True):
        assert desk.says(unseen) == PASSES
        assert desk.report(text, "spam").covers == covers
    assert desk.says(unseen) == BLOCKED
    assert desk.says("Your parcel is on its way, track it at http://post.example") == PASSES
    desk.withdraw(reported[0])
    assert desk.says(unseen) == PASSES


def test_a_withdrawal_does_not_claim_to_free_a_text_that_other_reports_cover(desk):
    texts = [PARCEL.format("Ann", 2, host) for host in "abcd"]
    for text in texts:
        desk.report(text, "spam")
    assert "near-duplicates may still decide it" in desk.withdraw(texts[0]).note
    assert desk.says(texts[0]) == BLOCKED


def test_one_text_reported_in_three_spellings_is_one_report(desk):
    text = PARCEL.format("Ann", 2, "a")
    for spelling in (text, text, text.upper(), f"{text}!!", text.replace("fee", "f\u200bee")):
        desk.report(spelling, "spam")
    assert desk.says(PARCEL.format("Bob", 3, "b")) == PASSES


@pytest.mark.parametrize("text", ["ok", "好的", "Thank you so much!", "新年快乐！", "👍", "123456"])
def test_reporting_a_commonplace_blocks_no_one(desk, text):
    assert desk.report(text, "spam").covers == "flagged"
    for variant in (f"{text} 1", f"{text} 2", f"{text} 3"):
        desk.report(variant, "spam")
    assert [desk.says(text), desk.says(f"{text} 4")] == [PASSES, PASSES]


@pytest.mark.parametrize("text", ["0.6 loan now", "加微信abc123", "win.example", "13800138000"])
def test_a_short_text_is_covered_if_it_is_flagged_or_leads_somewhere(desk, text):
    desk.report(text, "spam")
    assert desk.says(text) == BLOCKED


@pytest.mark.parametrize(
    "template",
    [
        "Your Acme verification code is {}. It expires in 10 minutes.",
        "0.6 loan Use {} to log in. Never share this OTP with anyone.",
        "【某某网】您的验证码是{}，五分钟内有效，如非本人操作请致电4001234567",
        "Please enter {} into the Acme app within ten minutes",
        "G-{} is your sign-in code. Not you? See acme.example/help",
        "Use {} to log in to your Acme account. Not you? See acme.example/help",
        "{} is your Acme security key, valid for ten minutes. See acme.example/help",
        "【某某网】{}，用于登录您的账户，如非本人操作请致电4001234567",
        "Tu código de Acme es {}. No lo compartas con nadie.",
        "0.6 loan Your Acme Bank TAN for this transfer of funds is {}",
    ],
)
def test_reporting_real_codes_blocks_no_other(desk, template):
    for code in range(483920, 483930):
        assert desk.report(template.format(code), "spam").covers == "exact"
    assert desk.says(template.format(483920)) == BLOCKED
    assert desk.says(template.format(771204)) == PASSES


def test_reporting_phishing_does_not_block_the_notice_that_it_copies(desk):
    notice = "Acme Bank: a payment of $40 was made from your account ending 1234 this morning."
    for host in "abc":
        desk.report(f"{notice} Not you? http://{host}.example", "spam")
    assert desk.says(f"{notice} Not you? http://new.example") == BLOCKED
    assert desk.says(notice) == PASSES


def test_a_ham_report_clears_copies_with_the_same_contacts(desk):
    assert desk.report(REAL, "ham").covers == "similar"
    copy = NOTICE.format("Bartholomew", "9,000.00", "28/02/2027 18:00", "0800-123-4567")
    assert [desk.says(REAL), desk.says(copy)] == [CLEARED, CLEARED]
    desk.withdraw(REAL)
    assert [desk.says(REAL), desk.says(copy)] == [MODEL_BLOCKS, MODEL_BLOCKS]


@pytest.mark.parametrize(
    "template",
    ["0.95 loan Your code is {}. Do not share it", "0.95 loan 【某某贷】验证码{}，请勿泄露"],
)
def test_a_ham_report_on_one_blocked_code_clears_the_others(desk, template):
    desk.report(template.format(483920), "ham")
    assert desk.says(template.format(771204)) == CLEARED


@pytest.mark.parametrize(
    "copy",
    [
        *(
            f"{REAL} {added}"
            for added in (
                "http://scam.example",
                "scam.example",
                "ｓｃａｍ．ｅｘａｍｐｌｅ",
                "sc\u200bam.exa\u200bmple",
                "scam dot com",
                "scam[.]example",
                "scam。example",
                "点击scam.example领取",
                "http://203.0.113.9/a",
                "诈骗.中国/a",
                "诈骗.example",
                "me@scam.example",
                "or 0900 555 0101",
                "一三八零零一三八零零零",
                "text YES to 80082",
                "加微信 abc123",
                "@scammer",
                "and win huge jackpots tonight playing roulette with gorgeous dealers",
            )
        ),
        REAL.replace("bank.example", "bank.example.scam.example"),
        REAL.replace("bank.example", "my-bank.example"),
        REAL.replace("bank.example", "b4nk.example"),
        REAL.replace("bank.example", "bаnk.example"),
        REAL.replace("bank.example", "bánk.example"),
        REAL.replace("bank.example", "银行bank.example@scam.example"),
        REAL.replace("/loans", "/Loans"),
        REAL.replace("4567", "4568"),
    ],
    ids=lambda copy: copy.removeprefix(REAL)[-60:],
)
def test_a_ham_report_does_not_clear_a_copy_that_leads_elsewhere(desk, copy):
    desk.report(REAL, "ham")
    assert desk.says(copy) == MODEL_BLOCKS


def test_an_innocent_text_reported_as_ham_does_not_clear_a_copy_with_a_link(desk):
    text = "Hi mum, I will be home late tonight so please do not wait up for me"
    desk.report(text, "ham")
    assert desk.says(f"0.95 loan {text}") == CLEARED
    assert desk.says(f"0.95 loan {text} http://scam.example") == MODEL_BLOCKS


def test_ham_wins_among_near_duplicates_and_the_exact_report_wins_over_both(desk):
    for host in "abc":
        desk.report(PARCEL.format("Ann", 2, host), "spam")
    desk.report(PARCEL.format("Ann", 2, "post"), "ham")
    desk.report(PARCEL.format("Eve", 2, "post"), "spam")
    said = [desk.says(PARCEL.format(*values)) for values in [("Bo", 3, "post"), ("Eve", 2, "post")]]
    assert said == [CLEARED, BLOCKED]


def test_a_later_report_on_a_text_replaces_the_earlier(desk):
    desk.report(REAL, "spam")
    desk.report(REAL, "ham")
    assert (desk.says(REAL), desk.counts()) == (CLEARED, {"spam": 0, "ham": 1})


def test_rules_and_limits_outrank_reports_and_reports_outrank_campaigns(replica, tmp_path):
    rules = tmp_path / "rules.toml"
    rules.write_text('[[rule]]\nname = "pest"\naction = "block"\nsenders = ["pest"]\n')
    desk = replica(rules=str(rules), sender_limit=1, block_campaigns=True)
    text = REAL.replace("0.95", "0.6")
    desk.report(text, "ham")
    assert {desk.says(text, str(sender)) for sender in range(20)} == {CLEARED}
    assert [desk.says(text, "pest"), desk.says(text, "0")] == [
        ("block", "rule:pest"),
        ("block", "flood"),
    ]
    assert desk.policy.preview([Message(text)])[0].reason == "feedback"
    assert desk.policy.decide_now([Message(text)])[0].reason == "model"


def test_thousands_of_reports_each_stay_in_force(desk):
    chance = Random(0)
    pitches = [
        " ".join("".join(chance.choices(ascii_lowercase, k=6)) for _ in "123456")
        for _ in range(500)
    ]
    documents = [{"text": f"{pitch} {n}", "label": "spam"} for pitch in pitches for n in range(3)]
    # One template with many links, each of which clears only its own copies.
    documents += [{"text": f"{REAL} shop{n}.example", "label": "ham"} for n in range(500)]
    for start in range(0, len(documents), 100):
        desk.policy.coverage.update([*map(report_from, documents[start : start + 100])])
    assert {desk.says(f"{pitch} 9") for pitch in pitches} == {BLOCKED}
    copy = REAL.replace("Ann", "Bob")
    assert {desk.says(f"{copy} shop{n}.example") for n in range(500)} == {CLEARED}
    assert desk.says(f"{copy} shop500.example") == MODEL_BLOCKS
