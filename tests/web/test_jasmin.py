"""The interceptor, under Jasmin's own PDU factory, codec and script runner."""

import json
import os
import socket
import subprocess

import pytest

from tests.web.environments import HERE, ROOT, python_with
from tests.web.sites import CHINESE_SPAM, CODE, HAM, SPAM, TOKEN, free_port, site_with

GSM = {"coding": 0, "codec": "gsm0338"}
UCS2 = {"coding": 8, "codec": "utf-16-be"}
REFUSED = "403 ESME_RSUBMITFAIL"
REFUSED_INBOUND = "403 ESME_RX_R_APPN"


@pytest.fixture(scope="module")
def site():
    with site_with(api_token=TOKEN) as running:
        # The interceptor does not wait for the scorer to load.
        running.service.warm_up()
        yield running


@pytest.fixture(scope="module")
def jasmin():
    command = [python_with("jasmin"), HERE / "jasmin_runner.py"]

    def run(url, *messages, token=TOKEN):
        """The outcomes, and Jasmin's log."""
        finished = subprocess.run(
            [*command, ROOT / "deploy/jasmin/interceptor.py"],
            input=json.dumps(messages),
            env=os.environ | {"JASMIN_FILTERD_URL": url, "JASMIN_FILTERD_TOKEN": token},
            capture_output=True,
            encoding="utf-8",
        )
        assert finished.returncode == 0, finished.stderr
        *log, outcomes = finished.stdout.splitlines()
        return json.loads(outcomes), "\n".join(log)

    return run


@pytest.mark.parametrize(
    ("path", "refused"), [("http", REFUSED), ("smpp", REFUSED), ("carrier", REFUSED_INBOUND)]
)
def test_spam_is_rejected_and_the_rest_is_untouched(site, jasmin, path, refused):
    spam = [
        {"text": SPAM, **GSM, "sender": None},
        {"text": SPAM, "coding": 3, "codec": "latin-1"},
        {"text": SPAM, "coding": 0xF0, "codec": "gsm0338"},  # a flash message
        {"text": CHINESE_SPAM, **UCS2},
        {"text": CHINESE_SPAM * 3, **UCS2, "split": "message_payload"},
    ]
    ham = [{"text": HAM, **GSM}, {"text": CODE, **UCS2}, {"text": "", **GSM}]
    outcomes, log = jasmin(site.url, *({**each, "path": path} for each in spam + ham))
    assert outcomes == [[refused]] * len(spam) + [["passed"]] * len(ham)
    assert "without filterd" not in log


@pytest.mark.parametrize("split", ["udh", "sar"])
def test_the_parts_of_a_long_message_are_judged_together(jasmin, split, tmp_path):
    # A part holds 67 characters, so neither has the whole word.
    text = f"{HAM} {HAM}"[:62] + " snickerdoodle, as you asked"
    rule = 'name = "biscuit", action = "block", channels = ["shop"], keywords = ["snickerdoodle"]'
    (rules := tmp_path / "rules.toml").write_text(f"rule = [{{{rule}}}]")
    message = {"text": text, "split": split, **UCS2}
    with site_with(rules=str(rules)) as site:
        site.service.warm_up()
        outcomes, _ = jasmin(
            site.url,
            {**message, "path": "http", "recipient": "1"},
            {**message, "path": "smpp", "recipient": "2"},
            {**message, "path": "smpp", "recipient": "3", "text": text.replace("doo", "foo")},
        )
    assert outcomes == [[REFUSED], ["passed", REFUSED], ["passed", "passed"]]


def test_a_delivery_receipt_passes_whatever_it_quotes(site, jasmin):
    receipt = {"text": f"id:7 stat:DELIVRD err:000 text:{SPAM}", **GSM}
    outcomes, _ = jasmin(site.url, {**receipt, "path": "carrier"}, {**receipt, "path": "smpp"})
    assert outcomes == [["passed"], [REFUSED]]


def test_messages_pass_when_filterd_is_down(jasmin):
    outcomes, log = jasmin(f"http://127.0.0.1:{free_port()}", {"text": SPAM, **GSM, "path": "smpp"})
    assert outcomes == [["passed"]]
    assert "Connection refused" in log


def test_messages_pass_when_filterd_hangs_and_only_the_first_waits(jasmin):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        url = f"http://127.0.0.1:{silent.getsockname()[1]}"
        outcomes, log = jasmin(url, *[{"text": SPAM, **GSM, "path": "http"}] * 3)
    assert outcomes == [["passed"]] * 3
    assert log.count("timed out") == 1


@pytest.mark.parametrize(("token", "cause"), [("mistyped", "401"), ("mistyped\nx", "ValueError")])
def test_a_wrong_token_passes_messages_and_stays_out_of_the_log(site, jasmin, token, cause):
    outcomes, log = jasmin(site.url, {"text": SPAM, **GSM, "path": "http"}, token=token)
    assert outcomes == [["passed"]]
    assert cause in log
    assert "mistyped" not in log
