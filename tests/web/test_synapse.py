"""A real Synapse, on loopback and without federation, set up as its page in the docs says."""

import json
import os
import re
import subprocess
import time
import uuid
from contextlib import contextmanager, suppress

import pytest

from tests.web.environments import ROOT, python_with
from tests.web.fetch import fetch, get
from tests.web.sites import CHINESE_SPAM, CODE, HAM, SPAM, TOKEN, free_port, site_with

PASSWORD = "a-test-password"
UNLIMITED = {"per_second": 1000, "burst_count": 1000}


class Account:
    def __init__(self, url, name):
        self.url, self.name, self.headers = f"{url}/_matrix/client/v3", name, {}
        details = {"username": name, "password": PASSWORD, "auth": {"type": "m.login.dummy"}}
        assert self.call("POST", "/register", details).status == 200
        self.headers = {"Authorization": f"Bearer {self.log_in().json['access_token']}"}

    def call(self, method, path, body=None):
        return fetch(method, self.url + path, body, self.headers)

    def log_in(self):
        user = {"type": "m.id.user", "user": self.name}
        login = {"type": "m.login.password", "identifier": user, "password": PASSWORD}
        return self.call("POST", "/login", login)

    def open_room(self):
        return self.call("POST", "/createRoom", {"preset": "public_chat"}).json["room_id"]

    def send(self, room, body, kind="m.room.message", **content):
        content = {"msgtype": "m.text", "body": body, **content}
        return self.call("PUT", f"/rooms/{room}/send/{kind}/{uuid.uuid4()}", content)

    def read(self, room):
        events = self.call("GET", f"/rooms/{room}/messages?dir=f&limit=100").json["chunk"]
        return [event["content"]["body"] for event in events if "body" in event["content"]]


def documented_module(filterd_url):
    page = (ROOT / "docs/integrations/synapse.md").read_text(encoding="utf-8")
    module = re.search(r"```yaml\n(.*?)```", page, re.DOTALL)[1]
    return module.replace("http://127.0.0.1:9464", filterd_url).replace(
        "# authorization: TOKEN", f"authorization: {TOKEN}"
    )


@contextmanager
def homeserver(folder, module):
    port = free_port()
    listener = {"port": port, "bind_addresses": ["127.0.0.1"], "type": "http"}
    settings = {
        "server_name": "chat.test",
        "listeners": [listener | {"resources": [{"names": ["client"]}]}],
        "federation_domain_whitelist": [],
        "trusted_key_servers": [],
        "report_stats": False,
        "database": {"name": "sqlite3", "args": {"database": ":memory:"}},
        "signing_key": f"ed25519 a_test {'A' * 43}",
        "macaroon_secret_key": "only-for-this-test",
        "enable_registration": True,
        "enable_registration_without_verification": True,
        "bcrypt_rounds": 4,
        "rc_message": UNLIMITED,
        "rc_registration": UNLIMITED,
        "rc_room_creation": UNLIMITED,
        "rc_login": {"address": UNLIMITED, "account": UNLIMITED},
    }
    (folder / "homeserver.yaml").write_text(json.dumps(settings))
    (folder / "module.yaml").write_text(module)
    command = [python_with("synapse"), "-m", "synapse.app.homeserver"]
    command += ["-c", "homeserver.yaml", "-c", "module.yaml"]
    url, log = f"http://127.0.0.1:{port}", folder / "log"
    environment = os.environ | {"no_proxy": "127.0.0.1"}
    with (
        log.open("w") as output,
        subprocess.Popen(command, cwd=folder, env=environment, stderr=output) as server,
    ):
        try:
            wait_for(lambda: server.poll() is not None or get(f"{url}/health")[0] == 200)
            assert server.poll() is None, log.read_text()[-2000:]
            yield url
        finally:
            server.kill()


def wait_for(condition):
    deadline = time.monotonic() + 90
    while time.monotonic() < deadline:
        with suppress(ConnectionError):
            if condition():
                return
        time.sleep(0.1)
    pytest.fail("waited 90 s in vain")


@pytest.fixture(scope="module")
def port():
    return free_port()


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("synapse")


@pytest.fixture(scope="module")
def synapse(folder, port):
    with homeserver(folder, documented_module(f"http://127.0.0.1:{port}")) as url:
        yield url


@pytest.fixture
def site(port):
    with site_with(port, api_token=TOKEN) as running:
        yield running


@pytest.fixture
def ann(synapse):
    return Account(synapse, f"ann{uuid.uuid4().hex}")


def test_spam_is_refused_and_a_login_a_join_and_talk_go_through(site, synapse, ann):
    bob, room = Account(synapse, "bob"), ann.open_room()
    assert bob.log_in().status == 200
    assert bob.call("POST", f"/join/{room}", {}).status == 200
    replies = [ann.send(room, text) for text in (HAM, SPAM, CHINESE_SPAM, CODE)]
    assert [reply.status for reply in replies] == [200, 403, 403, 200]
    assert replies[1].json["errcode"] == "M_FORBIDDEN"
    assert bob.read(room) == [HAM, CODE]


def test_an_edit_and_a_formatted_body_are_checked(site, ann):
    room = ann.open_room()
    relation = {"rel_type": "m.replace", "event_id": ann.send(room, HAM).json["event_id"]}
    for text, status in ((SPAM, 403), (CODE, 200)):
        edit = {"m.new_content": {"msgtype": "m.text", "body": text}, "m.relates_to": relation}
        assert ann.send(room, f"* {HAM}", **edit).status == status
        markup = {"format": "org.matrix.custom.html", "formatted_body": f"<b>{text}</b>"}
        assert ann.send(room, HAM, **markup).status == status


def test_the_modules_ping_is_answered(site, synapse, folder):
    wait_for(lambda: "Successfully pinged" in (folder / "log").read_text())


@pytest.mark.usefixtures("broken_policy")
def test_an_internal_error_passes_the_message(site, ann):
    assert ann.send(ann.open_room(), SPAM).status == 200
    assert site.total("filterd_http_failures_total", status="500") == 1


def test_a_wrong_token_does_not_stop_the_chat(port, ann):
    with site_with(port, api_token="another") as site:
        assert ann.send(ann.open_room(), HAM).status == 200
        assert site.total("filterd_http_failures_total", status="401") >= 1


def test_the_chat_goes_on_without_filterd(ann):
    assert ann.log_in().status == 200
    assert ann.send(ann.open_room(), HAM).status == 200
