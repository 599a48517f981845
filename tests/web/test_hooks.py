"""Callbacks are shaped as each platform's source or documentation has them."""

import json
import time
from collections.abc import Callable
from itertools import permutations
from typing import NamedTuple

import pytest
from hypothesis import given
from hypothesis import strategies as st

from filterd.web.hooks.markup import shown
from tests.web.fetch import post
from tests.web.sites import CHINESE_SPAM, CODE, HAM, SPAM, TOKEN, site_with


def matrix(content, kind="m.room.message", sender="@ann:chat.example"):
    return {"event": {"type": kind, "sender": sender, "room_id": "!r", "content": content}}


def openim(content, kind=101, sender="ann"):
    content = content if isinstance(content, str) else json.dumps(content)
    return {"sendID": sender, "recvID": "bob", "contentType": kind, "content": content}


def tencent(*texts, command="C2C.CallbackBeforeSendMsg", sender="ann"):
    body = [{"MsgType": "TIMTextElem", "MsgContent": {"Text": text}} for text in texts]
    body.append({"MsgType": "TIMFaceElem", "MsgContent": {"Index": 1, "Data": "smile"}})
    return {"CallbackCommand": command, "From_Account": sender, "GroupId": "@G", "MsgBody": body}


def synapse_passes(reply):
    # The module lets an event through on an error only if that is not JSON.
    return reply.status == 200 or not reply.text.startswith("{")


def openim_passes(reply):
    assert reply.json["actionCode"] == 0
    return reply.json["nextCode"] == 0


def tencent_passes(reply):
    assert reply.json["ActionStatus"] == ("OK" if reply.status == 200 else "FAIL")
    return reply.json["ErrorCode"] == 0


class Platform(NamedTuple):
    path: str
    saying: Callable
    passes: Callable

    def delivers(self, site, callback):
        return self.passes(post(site.url + self.path, callback))


SYNAPSE = Platform(
    "/hooks/synapse/check_event_for_spam",
    lambda text, **more: matrix({"msgtype": "m.text", "body": text}, **more),
    synapse_passes,
)
OPENIM = Platform(
    "/hooks/openim/callbackBeforeSendSingleMsgCommand",
    lambda text, **more: openim({"content": text}, **more),
    openim_passes,
)
OPENIM_GROUP = OPENIM._replace(path="/hooks/openim/callbackBeforeSendGroupMsgCommand")
TENCENT = Platform("/hooks/tencent?SdkAppid=1400000001&contenttype=json", tencent, tencent_passes)
TENCENT_GROUP = TENCENT._replace(
    saying=lambda text, **more: tencent(text, command="Group.CallbackBeforeSendMsg", **more)
)

every_platform = pytest.mark.parametrize(
    "platform",
    [SYNAPSE, OPENIM, OPENIM_GROUP, TENCENT, TENCENT_GROUP],
    ids=["synapse", "openim", "openim group", "tencent", "tencent group"],
)


@every_platform
def test_spam_is_refused_and_the_rest_delivered(site, platform):
    texts = [SPAM, CHINESE_SPAM, f"{SPAM} \ud83d", HAM, CODE, ""]
    delivered = [platform.delivers(site, platform.saying(text)) for text in texts]
    assert delivered == [False, False, False, True, True, True]


@every_platform
@pytest.mark.usefixtures("broken_policy")
def test_an_internal_error_passes_the_message_and_is_counted(site, platform):
    before = site.total("filterd_http_failures_total", status="500")
    reply = post(site.url + platform.path, platform.saying(SPAM))
    assert (reply.status, platform.passes(reply)) == (200, True)
    assert site.total("filterd_http_failures_total", status="500") == before + 1


@every_platform
def test_a_callback_that_cannot_be_read_passes(site, platform):
    for body in (b"", b"{", b"[" * 2000, b"null", b"[]", b"{}", b" " * (5 << 20)):
        reply = post(site.url + platform.path, body)
        assert (reply.status, platform.passes(reply)) == (200, True)


def test_a_wrong_token_does_not_stop_the_chat():
    with site_with(api_token=TOKEN, tencent_app_id=1400000001) as site:
        for platform in (SYNAPSE, OPENIM, TENCENT):
            reply = post(site.url + platform.path, platform.saying(HAM))
            assert (reply.status, platform.passes(reply)) == (401, True)


@pytest.mark.parametrize("form", ["body", "formatted_body"])
def test_a_report_on_one_form_of_a_post_does_not_hide_the_other(site, form):
    def delivers(reported, label, other):
        site.service.feedback.report(reported, label)
        content = {"body": other, "formatted_body": other, form: reported}
        delivered = SYNAPSE.delivers(site, matrix(content))
        site.service.feedback.withdraw(reported)
        return delivered

    # Both ways round, since either text may have the higher score.
    for one, other in permutations([HAM, CODE]):
        assert not delivers(one, "spam", other)
    for one, other in permutations([SPAM, CHINESE_SPAM]):
        assert not delivers(one, "ham", other)


ENTITIES = "".join(f"&#{ord(character)};" for character in SPAM)
# Valid JSON that Python's parser refuses.
BALLAST = f'"x": {"[" * 2000}"]", {{}}{"]" * 2000}, "y": {"9" * 5000}'


def with_ballast(document):
    return json.dumps(document).replace("{", f"{{{BALLAST}, ")


@pytest.mark.parametrize(
    ("platform", "callback"),
    [
        (SYNAPSE, matrix({"body": HAM, "formatted_body": "<b></b>".join(SPAM)})),
        (SYNAPSE, matrix({"body": HAM, "formatted_body": f"{ENTITIES}&#{'9' * 5000};"})),
        (SYNAPSE, matrix({"body": f"* {HAM}", "m.new_content": {"body": SPAM}})),
        (SYNAPSE, matrix({"body": HAM, "m.new_content": {"body": HAM, "formatted_body": SPAM}})),
        (SYNAPSE, matrix({"body": SPAM, "formatted_body": HAM, "m.new_content": 1})),
        (SYNAPSE, matrix({"body": SPAM}, "m.sticker")),
        (OPENIM, openim({"text": SPAM, "atUserList": ["bob"]}, 106)),
        (OPENIM, openim({"description": SPAM, "latitude": 1}, 109)),
        (OPENIM, openim({"text": SPAM, "quoteMessage": {"content": HAM}}, 114)),
        (OPENIM, openim({"text": SPAM, "messageEntityList": None}, 117)),
        (OPENIM, openim({"content": SPAM}, 118)),
        (OPENIM, openim({"content": "", "CONTENT": SPAM})),
        (OPENIM, openim(CHINESE_SPAM)),
        (OPENIM, openim(with_ballast({"content": CHINESE_SPAM}))),
        pytest.param(SYNAPSE, with_ballast(matrix({"body": SPAM})), id="ballast"),
        (TENCENT, tencent(*SPAM)),
    ],
)
def test_spam_is_found_wherever_a_reader_would_see_it_and_counts_once(site, platform, callback):
    before = site.total("filterd_decisions_total")
    assert not platform.delivers(site, callback)
    assert site.total("filterd_decisions_total") == before + 1


@pytest.mark.parametrize(
    ("platform", "callback"),
    [
        (SYNAPSE, matrix({"ciphertext": SPAM}, "m.room.encrypted")),
        (SYNAPSE, matrix({"membership": "join"}, "m.room.member")),
        (SYNAPSE._replace(path="/hooks/synapse/check_login_for_spam"), {"user_id": SPAM}),
        (OPENIM, openim({"sourcePath": SPAM}, 102)),
        (OPENIM, openim({"content": SPAM}, 1501)),
        (OPENIM._replace(path="/hooks/openim/callbackAfterSendSingleMsgCommand"), openim(SPAM)),
        (TENCENT, tencent(SPAM, command="C2C.CallbackAfterSendMsg")),
    ],
)
def test_what_is_no_text_to_be_sent_passes_uncounted(site, platform, callback):
    before = site.total("filterd_decisions_total")
    assert platform.delivers(site, callback)
    assert site.total("filterd_decisions_total") == before


RULES = """
rule = [
    {name = "banned", action = "block", senders = ["mallory", "@mallory:chat.example"]},
    {name = "hidden", action = "block", domains = ["lure.example", "matrix.to"]},
    {name = "quiet", action = "block", channels = ["tencent"], keywords = ["snickerdoodle"]},
]
"""


def linking(target):
    return matrix({"body": HAM, "formatted_body": f'<a href="{target}">{HAM}</a>'})


@pytest.fixture
def rules(tmp_path):
    (file := tmp_path / "rules.toml").write_text(RULES)
    return str(file)


def test_rules_see_the_sender_the_channel_and_where_links_lead(rules):
    entities = [{"type": "url", "url": "https://lure.example/a"}]
    with site_with(rules=rules, tencent_app_id=1400000001) as site:
        for platform, callback in [
            (SYNAPSE, matrix({"ciphertext": "AwgA"}, "m.room.encrypted", "@mallory:chat.example")),
            (OPENIM, openim({"sourcePath": "a.png"}, 102, "mallory")),
            (TENCENT, tencent(HAM, sender="mallory")),
            (TENCENT, tencent("a snickerdoodle")),
            (SYNAPSE, linking("https://lure.example/a")),
            (OPENIM, openim({"text": HAM, "messageEntityList": entities}, 117)),
        ]:
            assert not platform.delivers(site, callback)
        assert site.total("filterd_decisions_total", reason="rule:banned") == 3
        assert OPENIM.delivers(site, OPENIM.saying("a snickerdoodle"))
        assert SYNAPSE.delivers(site, linking("https://matrix.to/#/@bob:chat.example"))


def test_shadow_mode_delivers_and_counts_the_form_that_would_be_blocked(rules):
    event = linking("https://lure.example/a")
    event["event"]["content"]["body"] = "Great offers this week, see our shop"
    with site_with(rules=rules, shadow=True) as site:
        assert SYNAPSE.delivers(site, SYNAPSE.saying(SPAM))
        assert SYNAPSE.delivers(site, event)
        assert site.total("filterd_decisions_total", reason="rule:hidden") == 1


ODD = st.recursive(
    st.none() | st.integers() | st.text("<>&#;\"'=a \\u\ud83d"),
    lambda inner: (
        st.lists(inner, max_size=2)
        | st.dictionaries(st.sampled_from(["body", "url", "MsgType", "MsgContent", "Text"]), inner)
    ),
    max_leaves=5,
)


@given(ODD)
def test_nothing_that_a_sender_adds_buys_a_pass(site, odd):
    event = matrix({"body": SPAM, "formatted_body": odd, "m.new_content": odd})
    assert not SYNAPSE.delivers(site, event)
    assert not OPENIM.delivers(site, openim({"content": SPAM, "messageEntityList": odd}))
    callback = tencent(SPAM)
    callback["MsgBody"].append(odd)
    assert not TENCENT.delivers(site, callback)


@pytest.mark.parametrize(
    ("markup", "text", "links"),
    [
        ("lo<b>a</b>n<!-- x -->s", "loans", []),
        ("one<br/>two", "one\ntwo", []),
        ("1 < 2 &amp; &lt;b&gt; &#x8d37;&#000000000027454;", "1 < 2 & <b> 贷款", []),
        ('<A title=x HREF="http://a.example/?b&amp;c">see</A>', "see", ["http://a.example/?b&c"]),
        ("<a href=http://a.example>see", "see", ["http://a.example"]),
        ('<b x=a">shown">', 'shown">', []),
        pytest.param("<a " * 500_000, ("<a " * 500_000).strip(), [], id="unclosed"),
    ],
)
def test_html_is_read_as_it_is_shown(markup, text, links):
    assert shown(markup) == (text, links)


def test_synapse_gets_its_ping_back(site):
    assert post(f"{site.url}/hooks/synapse/ping", {"id": "aB"}).json == {"id": "aB", "status": "ok"}


def test_tencent_must_name_the_app(site):
    for query in ("", "?SdkAppid=1400000002"):
        assert post(f"{site.url}/hooks/tencent{query}", tencent(HAM)).status == 403
    with site_with() as unset:
        assert "tencent_app_id" in post(f"{unset.url}/hooks/tencent?SdkAppid=None", {}).text


def test_tencents_signature_stands_in_for_the_token(monkeypatch):
    # The example in Tencent's overview of webhooks, which misprints this token as xxxyyy.
    token, moment = "xxxxyyyy", 1669872112
    sign = "17773bc39a671d7b9aa835458704d2a6db81360a5940292b587d6d760d484061"
    with site_with(listen="0.0.0.0:1", tencent_app_id=1400000001, tencent_token=token) as site:

        def ask(query, now=moment):
            with monkeypatch.context() as patch:
                patch.setattr(time, "time", lambda: now)
                reply = post(site.url + TENCENT.path + query, tencent(SPAM))
            return reply.status, reply.json["ErrorCode"]

        assert ask(f"&Sign={sign}&RequestTime={moment}") == (200, 1)
        assert ask(f"&Sign={sign}&RequestTime={moment}", moment + 301) == (403, 0)
        assert ask(f"&Sign={sign}&RequestTime={moment + 1}") == (403, 0)
        assert ask("&Sign=%C3%A9&RequestTime=%FF") == ask("") == (403, 0)
        assert post(f"{site.url}/v1/check", {"text": HAM}).status == 403
