import json
import math
import socket

import pytest
from hypothesis import given
from hypothesis import strategies as st

import filterd
from filterd.settings import Fields
from tests.web.fetch import post
from tests.web.sites import CHINESE_SPAM, CODE, HAM, SPAM, site_with

ANY_TEXT = st.text(st.characters(exclude_categories=()) | st.sampled_from('\ud83d\ude00\n"\\\0'))
ANY_JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | ANY_TEXT,
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(st.sampled_from(["text", "id", "sender", "\ud83d"]), inner)
    ),
    max_leaves=6,
)


@pytest.fixture(scope="module")
def check(site):
    return lambda body, query="": post(f"{site.url}/v1/check{query}", body)


@pytest.fixture(scope="module")
def model():
    return filterd.load()


def test_one_message_gets_one_decision_without_its_text(check, model):
    reply = check({"id": "m1", "text": CODE, "sender": 95588, "other": [1]})
    assert reply.headers["content-type"] == "application/json"
    assert reply.json == {
        "id": "m1",
        "action": "pass",
        "score": model.score([CODE])[0],
        "review": False,
        "category": None,
        "reason": "model",
        "model": model.id,
    }


def test_an_array_gets_an_array_in_order_and_each_is_counted(site, check):
    before = site.total("filterd_decisions_total", action="block")
    texts = [SPAM, HAM, CHINESE_SPAM]
    decisions = check([{"id": f"\n{n}", "text": text} for n, text in enumerate(texts)]).json
    assert [(each["id"], each["action"]) for each in decisions] == [
        ("\n0", "block"),
        ("\n1", "pass"),
        ("\n2", "block"),
    ]
    assert site.total("filterd_decisions_total", action="block") == before + 2
    assert check([]).json == []
    assert [each["id"] for each in check([{"text": HAM}]).json] == [None]


def test_it_decides_as_the_score_command_does(check, cli, tmp_path):
    messages = [{"id": n, "text": text} for n, text in enumerate([SPAM, HAM, CODE, "a" * 65537])]
    (file := tmp_path / "messages.jsonl").write_text("\n".join(map(json.dumps, messages)))
    printed = [json.loads(line) for line in cli("score", file).stdout.splitlines()]
    assert check(messages).json == printed
    assert printed[-1]["reason"] == "too_long"


def test_the_explanation_comes_on_request_and_adds_up_to_the_score(check):
    assert "explanation" not in check({"text": HAM}, "?explain=false").json
    one = check({"text": HAM}, "?explain=true").json
    log_odds = sum(part["log_odds"] for part in one["explanation"]["parts"])
    assert 1 / (1 + math.exp(-log_odds)) == pytest.approx(one["score"], rel=1e-3)
    assert check([{"text": SPAM}, {"text": HAM}], "?explain").json[1] == one


@given(st.lists(ANY_TEXT, min_size=1, max_size=3), st.sampled_from(["", "?explain=1"]))
def test_any_text_is_scored_and_any_id_comes_back(check, model, texts, query):
    texts = json.loads(json.dumps(texts))  # two halves of a pair become one character
    messages = [{"id": text, "text": text} for text in texts]
    decisions = check(messages, query).json
    assert [each["id"] for each in decisions] == texts
    assert [each["score"] for each in decisions] == model.score(texts).tolist()
    assert check(messages[0], query).json == decisions[0]


@pytest.mark.parametrize("shape", [b"%b", b"[%b]", b"\xef\xbb\xbf \n[%b]\r\n", b"\xef\xbb\xbf%b"])
@pytest.mark.parametrize("flaw", [b"", b"\xff", b"\0", b"\n", b"\\ud83d"])
def test_a_flaw_in_the_text_buys_no_pass(check, shape, flaw):
    reply = check(shape % b'{"text": "%b %b"}' % (SPAM.encode(), flaw))
    assert '"action":"block"' in reply.text


@pytest.mark.parametrize(
    ("body", "field", "error"),
    [
        ({}, "text", "`text` is missing."),
        ({"text": None}, "text", "`text` is missing."),
        ({"text": 5}, "text", "`text` must be a string."),
        ({"text": HAM, "id": [1]}, "id", "`id` must be a string or a number."),
        ({"text": HAM, "sender": True}, "sender", "`sender` must be a string or an integer."),
        ({"payload": "xyz"}, "payload", "`payload` must be a string of hex bytes."),
        ({"payload": "41", "data_coding": 256}, "data_coding", "`data_coding` must be a byte's"),
        ({"payload": "41", "esm_class": []}, "esm_class", "`esm_class` must be"),
        ([{"text": HAM}, {"body": HAM}], "[1].text", "`[1].text` is missing."),
        ([{"text": "\ud83d"}, {"text": HAM, "recipient": {}}], "[1].recipient", "`[1].recipient`"),
        ([{"text": HAM}, HAM], "[1]", "`[1]` must be an object"),
        (b'"hello"', None, "The message must be an object"),
        (b"", None, "The body is not JSON."),
        (b'{"text": "a"}\n{"text": "b"}', None, "Extra data: line 2 column 1"),
        pytest.param(b"[" * 100_000, None, "nests too deep", id="deep"),
    ],
)
def test_bad_input_is_named_and_nothing_is_decided(site, check, body, field, error):
    before = site.total("filterd_decisions_total")
    reply = check(body)
    assert (reply.status, reply.json.get("field")) == (400, field)
    assert error in reply.json["error"]
    assert site.total("filterd_decisions_total") == before


def test_a_raw_part_is_judged_at_once_with_the_parts_seen_so_far(check, model):
    whole = CHINESE_SPAM.encode("utf-16-be")
    first, second = (
        check({"payload": f"050003a7020{n}{half.hex()}", "data_coding": 8, "sender": "1"}).json
        for n, half in ((1, whole[:10]), (2, whole[10:]))
    )
    assert [first["score"], second["score"]] == list(model.score([CHINESE_SPAM[:5], CHINESE_SPAM]))


def test_the_field_paths_of_a_topic_do_not_change_the_api():
    with site_with(format="text", fields=Fields(text="body")) as site:
        assert post(f"{site.url}/v1/check", {"text": SPAM, "body": HAM}).json["action"] == "block"


def test_a_bad_switch_is_named(check):
    assert check({"text": HAM}, "?explain=perhaps").json["field"] == "explain"


@given(ANY_JSON.map(json.dumps).map(str.encode) | st.binary())
def test_no_body_is_an_internal_error(check, body):
    assert check(body).status in (200, 400)


@pytest.mark.parametrize("text", ["hi", "\ud83d"])
def test_a_batch_may_hold_a_thousand(check, text):
    assert len(check([{"text": text}] * 1000).json) == 1000
    reply = check([{"text": text}] * 1001)
    assert (reply.status, "1,000 messages" in reply.text) == (413, True)


def test_a_body_may_hold_four_mebibytes(check):
    body = b'{"text": "hi"}'.ljust(4 << 20)
    assert check(body).status == 200
    assert check(body + b" ").status == 413


@pytest.mark.parametrize(
    "opening",
    [
        pytest.param(b"Content-Length: 9000000000\r\n\r\n", id="stated"),
        pytest.param(b"Content-Length: 9000000\r\nExpect: 100-continue\r\n\r\n", id="asking"),
        pytest.param(b"Transfer-Encoding: chunked\r\n\r\nffffff\r\n" + b" " * (5 << 20), id="not"),
    ],
)
def test_a_long_body_is_refused_before_its_end(site, opening):
    with socket.create_connection(site.address, timeout=10) as connection:
        connection.sendall(b"POST /v1/check HTTP/1.1\r\nHost: localhost\r\n" + opening)
        assert connection.recv(1000).startswith(b"HTTP/1.1 413")


@pytest.mark.usefixtures("broken_policy")
def test_an_internal_error_is_a_500_and_its_log_holds_no_text(site, check, caplog):
    assert check({"text": HAM}).status == 500
    assert "RuntimeError" in caplog.text
    assert HAM not in caplog.text
    assert site.total("filterd_http_failures_total", path="/v1/check", status="500") == 1
