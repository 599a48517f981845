import base64
import logging

import pytest

from filterd.errors import FilterdError
from tests.web.fetch import fetch, get, post
from tests.web.sites import HAM, TOKEN, site_with

GUARDED = [
    ("POST", "/v1/check"),
    ("POST", "/v1/feedback"),
    ("GET", "/openapi.json"),
    ("GET", "/"),
    ("GET", "/console/live.js"),
    ("GET", "/console/status"),
    ("GET", "/console/recent"),
    ("POST", "/console/check"),
    ("POST", "/hooks/synapse/check_event_for_spam"),
    ("POST", "/hooks/synapse/ping"),
    ("POST", "/hooks/synapse/user_may_join_room"),
    ("POST", "/hooks/openim/callbackBeforeSendSingleMsgCommand"),
    ("POST", "/hooks/tencent?SdkAppid=7"),
]


def statuses(site, **headers):
    body = {"text": HAM, "label": "withdrawn"}
    return {fetch(method, site.url + path, body, headers).status for method, path in GUARDED}


@pytest.fixture
def everything_on(tmp_path):
    return {"tencent_app_id": 7, "feedback_file": str(tmp_path / "reports.jsonl")}


def basic(credentials):
    return "Basic " + base64.b64encode(credentials.encode()).decode()


@pytest.mark.parametrize("listen", ["127.0.0.1:1", "127.8.0.1:1", "[::1]:1", "localhost:1"])
def test_loopback_needs_no_token(listen, everything_on):
    with site_with(listen=listen, **everything_on) as site:
        assert statuses(site) == {200}


@pytest.mark.parametrize("listen", ["0.0.0.0:1", "[::]:1", "192.0.2.7:1", "filterd.example:1"])
def test_elsewhere_only_metrics_and_health_are_on_without_a_token(listen, caplog, everything_on):
    with site_with(listen=listen, **everything_on) as site:
        assert "FILTERD_API_TOKEN" in caplog.text
        assert statuses(site) == statuses(site, Authorization="Bearer ") == {403}
        assert [get(site.url + path)[0] for path in ("/metrics", "/healthz")] == [200, 200]
        assert get(f"{site.url}/readyz")[1] == "starting\n"


@pytest.mark.parametrize("listen", ["0.0.0.0:1", "127.0.0.1:1"])
def test_a_token_that_is_set_is_needed_and_never_logged(listen, caplog, everything_on):
    caplog.set_level(logging.DEBUG, "uvicorn")
    caplog.set_level(logging.DEBUG, "filterd")
    with site_with(listen=listen, api_token=f"{TOKEN}\n", **everything_on) as site:
        for right in (f"Bearer {TOKEN}", f"bearer {TOKEN}", basic(f"anyone:{TOKEN}")):
            assert statuses(site, Authorization=right, Host="filterd.example") == {200}
        for wrong in ("", TOKEN, f"Bearer {TOKEN}x", "Bearer é", "Basic é=", basic(f"{TOKEN}:")):
            assert statuses(site, Authorization=wrong) == {401}
        refused = post(f"{site.url}/hooks/openim/{TOKEN}?token={TOKEN}", {})
        assert refused.headers["www-authenticate"].startswith("Bearer")
        status, metrics = get(f"{site.url}/metrics")
    assert status == 200
    assert "The token is missing or wrong" in caplog.text
    assert TOKEN not in caplog.text + metrics + refused.text


def test_a_blank_token_is_an_error():
    with pytest.raises(FilterdError, match="api_token is blank"):
        site_with(api_token=" \n").__enter__()


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Origin": "https://other.example"}, 403),
        ({"Origin": "null"}, 403),
        ({"Origin": "http://localhost:3000", "Host": "localhost:9464"}, 403),
        ({"Sec-Fetch-Site": "cross-site"}, 403),
        ({"Sec-Fetch-Site": "same-site"}, 403),
        ({"Origin": "http://localhost:9464", "Host": "localhost:9464"}, 200),
        ({"Sec-Fetch-Site": "same-origin", "Host": "[::1]:9464"}, 200),
        # What a page sends once its own name has been pointed at loopback.
        ({"Sec-Fetch-Site": "same-origin", "Host": "other.example:9464"}, 403),
        ({"Origin": "http://127.0.0.1.other.example", "Host": "127.0.0.1.other.example"}, 403),
        ({"Host": "localhost.other.example"}, 403),
    ],
)
def test_only_our_own_pages_may_post(site, headers, status):
    reply = post(f"{site.url}/v1/check", {"text": HAM}, headers)
    assert reply.status == status
    assert "access-control-allow-origin" not in reply.headers


def test_another_site_cannot_borrow_a_token_that_the_browser_remembers():
    with site_with(api_token=TOKEN) as site:
        headers = {"Authorization": basic(f":{TOKEN}"), "Origin": "https://other.example"}
        assert post(f"{site.url}/v1/check", {"text": HAM}, headers).status == 403
