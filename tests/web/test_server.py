import asyncio
import json
import socket
from concurrent.futures import ThreadPoolExecutor
from threading import Event

import pytest

from filterd.errors import FilterdError
from filterd.policy.message import Message
from filterd.web.judge import Judge
from filterd.web.server import serving
from tests.web.fetch import get, post
from tests.web.sites import HAM, SPAM, site_with


def test_it_serves_metrics_and_health(site):
    assert get(f"{site.url}/healthz") == (200, "ok\n")
    assert get(f"{site.url}/readyz") == (503, "starting\n")
    assert site.total("filterd_model_info", model=site.service.policy.model.id) == 1
    assert get(f"{site.url}/other")[0] == 404


def test_a_port_in_use_is_named(site):
    taken = site.url.removeprefix("http://")
    with pytest.raises(FilterdError, match=f"{taken}: Address already in use"):
        serving(None, taken).__enter__()


@pytest.mark.parametrize("listen", ["9464", ":9464", "localhost", "127.0.0.1:70000", "::1:80"])
def test_a_malformed_address_is_refused(listen):
    with pytest.raises(FilterdError, match="give HOST:PORT"):
        serving(None, listen).__enter__()


def test_an_offer_of_http_2_as_java_makes_it_does_not_lose_the_body(site):
    offer = {"Connection": "Upgrade, HTTP2-Settings", "Upgrade": "h2c", "HTTP2-Settings": "AAEAAE"}
    assert post(f"{site.url}/v1/check", {"text": SPAM}, offer).json["action"] == "block"


def test_a_text_that_looks_like_that_offer_is_left_alone(site):
    text = f"hello\r\nUpgrade: {SPAM}\r\n\r\n"
    raw = post(f"{site.url}/v1/check", f'{{"text": "{text}"}}'.encode())
    assert raw.json == post(f"{site.url}/v1/check", json.dumps({"text": text})).json


def test_endless_headers_are_cut_off(site):
    with socket.create_connection(site.address, timeout=10) as connection:
        connection.sendall(b"POST /v1/check HTTP/1.1\r\nX: " + b"x" * 66_000)
        assert connection.recv(1000).startswith(b"HTTP/1.1 400")


def test_checks_that_come_together_share_a_call_and_each_gets_its_own_answer(site, monkeypatch):
    calls, decide = [], site.service.policy.decide_at_once

    def noted(messages, now):
        calls.append(len(messages))
        return decide(messages, now)

    async def ask_all():
        judge = Judge(site.service)
        asked = [[Message(SPAM, 1)], [], [Message(HAM, 2), Message(SPAM, 3)], [Message(HAM, 4)]]
        left = judge.in_company([Message(SPAM, 0)])
        answers = list(map(judge.in_company, asked))
        left.cancel()
        return [[(d.id, d.action) for d in await answer] for answer in answers]

    monkeypatch.setattr(site.service.policy, "decide_at_once", noted)
    answers = asyncio.run(ask_all())
    assert answers == [[(1, "block")], [], [(2, "pass"), (3, "block")], [(4, "pass")]]
    assert calls == [4]


def test_health_answers_while_the_first_check_waits_for_the_scorer(monkeypatch):
    with site_with() as site, ThreadPoolExecutor() as pool:
        asked, compiled, decide = Event(), Event(), site.service.policy.decide_at_once

        def slowly(*arguments):
            asked.set()
            assert compiled.wait(10)
            return decide(*arguments)

        monkeypatch.setattr(site.service.policy, "decide_at_once", slowly)
        first = pool.submit(post, f"{site.url}/v1/check", {"text": HAM})
        assert asked.wait(10)
        assert get(f"{site.url}/healthz")[0] == 200
        compiled.set()
        assert first.result().json["action"] == "pass"
