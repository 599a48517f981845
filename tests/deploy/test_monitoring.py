"""A real Prometheus scrapes real daemons, which Compose's feeder keeps busy."""

import json
import os
import re
import sys
from contextlib import ExitStack
from urllib.parse import urlencode

import pytest

from filterd.model.file import STARTER
from filterd.stream.demo import SAMPLES
from tests.broker.apache import free_ports
from tests.broker.topics import eventually
from tests.conftest import missing
from tests.deploy.tools import DEPLOY, await_ready, program, run, running
from tests.web.fetch import fetch, post

ALERTS = DEPLOY / "prometheus/alerts.yml"
DASHBOARD = json.loads((DEPLOY / "grafana/dashboard.json").read_text())
QUERIES = {
    f"{panel['title']} {target['refId']}": target["expr"]
    for panel in DASHBOARD["panels"]
    for target in panel.get("targets", [])
}


def test_the_alerts_pass_their_own_tests_and_each_has_one():
    tests = ALERTS.with_name("alerts.test.yml")
    run(program("promtool"), "check", "config", ALERTS.with_name("prometheus.yml"))
    run(program("promtool"), "test", "rules", tests)
    tested = re.findall(r"alertname: (\w+)\n +exp_alerts", tests.read_text())
    assert set(tested) == set(re.findall(r"- alert: (\w+)", ALERTS.read_text()))


@pytest.fixture(scope="module")
def query(broker, tmp_path_factory):
    """Asks Prometheus for an expression's values. Every panel has something to show."""
    if broker.embedded:
        missing(f"needs Apache Kafka: {broker.why_embedded}")
    folder = tmp_path_factory.mktemp("monitoring")
    daemon, shadow, prometheus = (f"127.0.0.1:{port}" for port in free_ports(3))
    config = {
        "global": {"scrape_interval": "500ms", "evaluation_interval": "500ms"},
        "rule_files": [str(ALERTS)],
        "scrape_configs": [
            {"job_name": "filterd", "static_configs": [{"targets": [daemon, shadow]}]}
        ],
    }
    (folder / "prometheus.yml").write_text(json.dumps(config))
    (folder / "rules.toml").write_text("rule = []")
    kafka = os.environ | {"FILTERD_BROKERS": broker.address, "FILTERD_FEEDBACK_TOPIC": "feedback"}
    # The second time is a second `docker compose up`.
    for _ in range(2):
        run(sys.executable, DEPLOY / "compose/create_topics.py", env=kafka)

    def query(expression):
        reply = fetch("GET", f"http://{prometheus}/api/v1/query?{urlencode({'query': expression})}")
        assert reply.status == 200, reply.text
        values = (series["value"][1] for series in reply.json["data"]["result"])
        return [float(value) for value in values if value != "NaN"]

    with ExitStack() as stack:

        def start(*command, **variables):
            return stack.enter_context(running(*command, cwd=folder, env=kafka | variables))

        filterd = (sys.executable, "-m", "filterd", "run", "--listen")
        first = start(*filterd, daemon, "--rules=rules.toml", FILTERD_SENDER_LIMIT="1")
        await_ready(first, f"http://{daemon}/readyz")
        second = start(*filterd, shadow, "--group=trial", "--shadow", "--candidate", STARTER)
        start(sys.executable, DEPLOY / "compose/feed.py")
        scraper = start(
            *(program("prometheus"), "--config.file=prometheus.yml", "--storage.tsdb.path=data"),
            f"--web.listen-address={prometheus}",
        )
        await_ready(second, f"http://{shadow}/readyz")
        await_ready(scraper, f"http://{prometheus}/-/ready")
        post(f"http://{daemon}/v1/check", "no JSON")
        post(f"http://{daemon}/v1/check", [{"text": t, "sender": "one"} for t in SAMPLES * 3])
        (folder / "rules.toml").write_text("no TOML")
        eventually(lambda: query("count_over_time(filterd_http_failures_total[1m]) > 6"), pause=0.5)
        yield query


@pytest.mark.parametrize("name", QUERIES)
def test_a_dashboard_query_returns_data(query, name):
    expression = QUERIES[name].replace("$job", "filterd").replace("$__rate_interval", "1m")
    eventually(lambda: query(expression), 10, pause=0.5)


def test_every_metric_that_an_alert_reads_is_there(query):
    names = set(re.findall(r"\b(?:job:)?(?:filterd|process)_[\w:]+", ALERTS.read_text()))
    assert "filterd_consumer_lag" in names
    assert [name for name in names if not query(name)] == []


def test_a_refused_file_starts_its_alert(query):
    eventually(lambda: query('ALERTS{alertname="FilterdReloadFailed", file="rules"}'), pause=0.5)
