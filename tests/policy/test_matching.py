"""What each kind of condition matches, beside the innocent thing that it must not."""

import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from filterd.errors import FilterdError
from filterd.policy.message import Message


def rule(name="r", action="block", **conditions):
    lines = (
        f"{key} = {json.dumps(value, ensure_ascii=False)}" for key, value in conditions.items()
    )
    return "\n".join([f'[[rule]]\nname = "{name}"\naction = "{action}"', *lines, ""])


def matches(policy, message):
    # Between two others, since a batch is read end to end.
    edge = Message("ed.ge 边", sender="+1", recipient="0")
    before, decision, after = policy.decide_now([edge, message, edge])
    assert before.reason == after.reason == "model"
    return decision.reason == "rule:r"


def cases(*rows):
    """Rows of an entry, what it matches and what it does not, with bars between."""
    return [
        (entry, value, expected)
        for entry, hits, misses in rows
        for expected, values in ((True, hits), (False, misses))
        for value in values.split("|")
    ]


@pytest.mark.parametrize(
    ("keyword", "text", "expected"),
    cases(
        (
            "casino",
            "casino|Best CASINO!|ｃａｓｉｎｏ|𝐜𝐚𝐬𝐢𝐧𝐨|ⓒⓐⓢⓘⓝⓞ|ᴄᴀsɪɴᴏ|ca\u2062si\u3164no|cаsinо|c4sin0"
            "|play c a s i n o now|c.a.s.i.n.o|来casino玩|casino88|casino888|cásinò",
            "casinos|occasino|cas ino|",
        ),
        (
            "贷款",
            "无抵押贷款|貸款|貸欵|代贝款|贷 款|贷*款|贷🙂款|贷\u200b款",
            "贷，款|借款|款贷",
        ),
        ("貸欵", "办理贷款", "贷"),
        ("free money", "FREE   money|free\nmoney|f r e e m o n e y", "carefree money|free moneys"),
        ("加v信", "加V信|加 v 信", "加w信"),
        ("六合彩", "买六合彩|888六合彩", "合彩"),
        ("4d", "buy 4D here", "an ad|34d"),
        ("сор", "это сор и пыль", "a cop"),
        ("13800138000", "qq13800138000|电话一三八零零一三八零零零|①③⑧00138000", "138001380001"),
        ("$100", "win $100 now", "win 100|$1000"),
        ("カジノ", "オンラインカジノです", "カジ"),
        ("คาสิโน", "เว็บคาสิโนออนไลน์", "คา"),
    ),
)
def test_keywords(ruled, keyword, text, expected):
    assert matches(ruled(rule(keywords=[keyword])), Message(text)) == expected


WORDS = st.text("abc", min_size=2, max_size=4) | st.text("山水火", min_size=1, max_size=3)


@given(
    lists=st.lists(st.lists(WORDS, min_size=1, max_size=3), min_size=1, max_size=12),
    texts=st.lists(st.lists(WORDS, max_size=5).map(",".join), min_size=1, max_size=6),
)
def test_the_first_rule_with_a_keyword_is_the_one_that_python_s_re_finds(ruled, lists, texts):
    policy = ruled("".join(rule(f"n{n}", keywords=words) for n, words in enumerate(lists)))

    def expected(text):
        for number, words in enumerate(lists):
            if any(re.search(rf"\b{w}\b" if w.isascii() else w, text) for w in words):
                return f"rule:n{number}"
        return "model"

    decisions = policy.decide_now([Message(text) for text in texts])
    assert [decision.reason for decision in decisions] == [expected(text) for text in texts]


@pytest.mark.parametrize(
    ("domain", "text", "expected"),
    cases(
        (
            "evil.test",
            "evil.test|https://www.EVIL.test:8443/a?b|go to evil.test.|点击evil.test领取"
            "|ｅｖｉｌ．ｔｅｓｔ|evil。test|见evil.test。Next|ev\u200bil.test|http://bank.test@evil.test"
            "|https://go.test/?to=evil.test|me@evil.test|-evil.test-|wait...evil.test|はevil.testへ",
            "notevil.test|not-evil.test|evil.testing|evil.test.org|evil test|evil. test|3vil.test",
        ),
        ("g00gle.test", "g00gle.test", "google.test"),
        ("*.Evil.test", "a.evil.test|evil.test", "aevil.test"),
        ("https://evil.test/", "evil.test", "test"),
        ("top", "win.top/x", "top|on top.of"),
        ("192.0.2.7", "http://192.0.2.7/x", "192.0.2.77"),
        ("bánk.test", "www.BÁNK.test/x|xn--bnk-ela.test", "bank.test|bánk.test.org|abánk.test"),
        ("例子.test", "访问例子.test领取|xn--fsqu00a.test", "例子.testing"),
    ),
)
def test_blocked_domains(ruled, domain, text, expected):
    assert matches(ruled(rule(domains=[domain])), Message(text)) == expected


@pytest.mark.parametrize(
    ("domain", "text", "expected"),
    cases(
        (
            "bank.test",
            "Pay 3.50 at https://m.bank.test/pay.html or bank.test|谢谢.请见bank.test",
            "bank.test evil.test|evil.test/bank.test|http://bank.test@evil.test|bank.test.evil.test"
            "|bаnk.test|b4nk.test|bank.test http://192.0.2.7|no link"
            "|bank.test/,http://evil.test|bank.test http://赌场.test/x",
        )
    ),
)
def test_an_allowed_domain_must_cover_every_link(ruled, domain, text, expected):
    policy = ruled(rule(action="allow", domains=[domain], even_if_spam=True))
    assert matches(policy, Message(text)) == expected


def test_a_domain_beyond_ascii_is_allowed_only_in_the_form_that_can_be_held_to_that(ruled):
    with pytest.raises(FilterdError, match=r"xn--bnk-ela\.test"):
        ruled(rule(action="allow", domains=["bánk.test"], even_if_spam=True))


CHINESE = (
    "+86 138 0013 8000|0086-138-0013-8000|8613800138000|13800138000|＋８６１３８００１３８０００"
)
BRITISH = "+44 (0)20 7946 0000|020 7946 0000|00442079460000|\u202a+44 20 7946 0000\u202c"


@pytest.mark.parametrize("home", [False, True], ids=["anywhere", "at home"])
@pytest.mark.parametrize(("code", "ways"), [(86, CHINESE), (44, BRITISH)], ids=["cn", "uk"])
def test_a_number_matches_however_either_side_writes_it(ruled, home, code, ways):
    for entry in ways.split("|"):
        policy = ruled(f"country_code = {code}\n" * home + rule(senders=[entry]))
        for sender in ways.split("|"):
            assert matches(policy, Message("", sender=sender)), (entry, sender)
            assert not matches(policy, Message("", sender=sender + "1")), (entry, sender)


@pytest.mark.parametrize("field", ["sender", "recipient"])
@pytest.mark.parametrize(
    ("entry", "address", "expected"),
    cases(
        ("13800138000", "+8613800138000", "+4413800138000|+13800138000|3800138000|"),
        ("95588", "95588|+8695588", "955880|+4495588|9558"),
        ("1069*", "10690001|+86 1069 0001|8610690000001", "21069|106|+4410690001"),
        ("+86 170*", "17012345678|008617012345678|8617012345678", "+17012345678|17112345678"),
        ("86170*", "+8617012345678|008617012345678|8617012345678", "+17012345678|+8617112345678"),
        ("+95*", "+959123456789|959123456789", "95588"),
        ("+1 3*", "+13802221111", "13800138000"),
        ("MyBank", "MYBANK|mybank", "MyBank1|MyBаnk|MyBánk|My Bank"),
        ("@bot_*", "@bot_7:chat.example", "@robot_7"),
        ("张三", "张三", "張三|\ud83d|" + "张三" * 500),
    ),
)
def test_addresses(ruled, field, entry, address, expected):
    policy = ruled("country_code = 86\n" + rule(**{f"{field}s": [entry]}))
    assert matches(policy, Message("", **{field: address})) == expected


@pytest.mark.parametrize(
    ("pattern", "text", "expected"),
    cases(
        (r"(?i)qq\D?\d{6,}", "加QQ:123456|\ud83d qq1234567", "qq12345"),
        (r"^\p{Han}{2}$", "你好", "你好吗"),
        # A backtracking engine would not finish the second.
        (r"^(a+)+$", "aaaa", "a" * 60_000 + "!"),
    ),
    ids=lambda value: ascii(value)[:20],
)
def test_patterns(ruled, pattern, text, expected):
    assert matches(ruled(rule(patterns=[pattern])), Message(text)) == expected


ODD = st.text(st.sampled_from("a0+.。-_@/() \u200b\ud83d½㍿贷ﷺ") | st.characters(), max_size=40)


@pytest.fixture(scope="module")
def every_condition(ruled):
    lists = {"senders": "+86 1*", "keywords": "a 0", "domains": "a.a", "patterns": "0a"}
    return ruled("".join(rule(name, **{name: [entry]}) for name, entry in lists.items()))


@given(st.lists(st.builds(Message, ODD, sender=ODD), min_size=1, max_size=6))
def test_a_message_s_decision_does_not_depend_on_its_batch(every_condition, messages):
    alone = [every_condition.decide_now([message])[0] for message in messages]
    assert every_condition.decide_now(messages) == alone


@pytest.mark.parametrize("filler", ["a", "b.", "b。", "b.b/", "ﷺ", "b  "])
def test_the_end_of_the_longest_text_is_read(every_condition, filler):
    text = filler * (65_000 // len(filler.encode())) + " , a.a"
    assert every_condition.decide_now([Message(text)])[0].reason == "rule:domains"
