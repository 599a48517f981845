"""The bundled model, on messages that are in none of its templates, and the data it is made of."""

import re
import zlib

import pytest

import filterd
from filterd.model.file import STARTER
from starter.slots import RESERVED
from starter.templates import template_rows

HAM = [
    "Your Norvale sign-in code is 482913. It expires in 10 minutes. Never share it.",
    "Tessel Bank: £42.10 was spent on your card ending 4417 at CORNER CAFE. Not you? Call us.",
    "Your parcel from Brindle will be delivered today between 14:10 and 15:10.",
    "can you send me the £20 for last night? no rush",
    "【岚山银行】验证码482913，您正在登录手机银行，5分钟内有效，请勿告知他人。",
    "您尾号4417的储蓄卡1月5日14:20消费支出58.00元，余额1,204.36元。【岚山银行】",
    "【沐风驿站】您的包裹已到东门店，请凭3-2-1024取件。",
    "您的驗證碼為482913，請於5分鐘內輸入，切勿提供給他人。",
    "今晚加班，你们先吃，不用等我",
    "Привет! Встретимся завтра у метро в семь?",
    "Dobrý den, vaše objednávka je připravena k vyzvednutí.",
    "Yarın akşam yemeğe bize gelir misiniz?",
    "明日の会議は三時からに変更になりました。",
    "你食咗飯未呀？我哋今晚去邊度食",
    "😀🎉🎉",
    "",
]
SPAM = {
    "Final notice: you have an unpaid toll. Pay now to avoid a fine: toll-pay.example": "phishing",
    "Hi mum, I dropped my phone, this is my new number. Can you WhatsApp me?": "fraud",
    "Claim 200 free spins and a 400% deposit bonus at our casino tonight": "gambling",
    "无抵押贷款，凭身份证当天放款，额度最高50万，详询王经理": "loan",
    "本公司代开各类正规发票，点数优惠，验证后付款，联系陈经理": "invoice",
    "本店周年庆，全场五折起，满300再送100，欢迎光临选购！": "marketing",
}


@pytest.fixture(scope="module")
def starter():
    return filterd.load()


def test_service_messages_chat_and_other_languages_pass_unflagged(starter):
    scores = dict(zip(HAM, starter.score(HAM), strict=True))
    assert {text: score for text, score in scores.items() if score >= 0.5} == {}


def test_spam_is_blocked_and_its_kind_named(starter):
    scores, kinds, _ = starter.judge(list(SPAM), 0.5)
    assert scores.min() >= starter.block_from
    assert [starter.kinds[kind] for kind in kinds] == list(SPAM.values())


def test_it_has_both_kinds_of_pattern_and_is_under_15_mb(starter):
    assert set(starter.scorer.expansion.kinds.tolist()) == {0, 1}
    assert STARTER.stat().st_size < 15e6


def test_the_only_text_in_it_is_single_words_without_numbers(starter):
    assert [word for word in starter.card.words if re.search(r"[1-9]|\s|.{21}", word)] == []
    unpacked = zlib.decompress(STARTER.read_bytes()[44:])
    assert re.findall(rb"1[3-9][0-9]{9}|[a-z]{3,} [a-z]{3,} [a-z]{3,} [a-z]{3,}", unpacked) == []


def test_every_template_fills_and_has_only_reserved_hosts():
    host = re.compile(r"(?:https?://|www\.|@)([a-z0-9-]+(?:\.[a-z0-9-]+)*\.[a-z]+)")
    rows = list(template_rows())
    assert [row for row in rows if not row.text.strip() or re.search(r"\{\w+\}", row.text)] == []
    hosts = {name for row in rows for name in host.findall(row.text)}
    assert {name for name in hosts if RESERVED not in name} == set() != hosts
