import json
import os
from pathlib import Path
from unittest.mock import patch

import pytest

from filterd.settings import load_settings
from tests.deploy.tools import ROOT, program, run


@pytest.fixture(scope="module")
def services():
    """As Compose itself reads and checks them."""
    done = run(program("docker-compose"), "config", "--format=json", cwd=ROOT)
    assert not done.stderr
    return json.loads(done.stdout)["services"]


def test_every_port_is_published_on_loopback_only(services):
    published = {
        (name, port.get("host_ip"))
        for name, service in services.items()
        for port in service.get("ports", [])
    }
    assert published == {(n, "127.0.0.1") for n in ("kafka", "filterd", "prometheus", "grafana")}


def test_every_mounted_file_exists(services):
    """Docker would make an empty folder in its place."""
    sources = [v["source"] for service in services.values() for v in service.get("volumes", [])]
    assert sources
    assert [source for source in sources if not Path(source).exists()] == []


@pytest.mark.parametrize("name", ["topics", "filterd", "feeder"])
def test_the_variables_are_settings_that_name_a_listener_of_the_broker(services, name):
    with patch.dict(os.environ, services[name]["environment"], clear=True):
        brokers = load_settings().brokers
    assert f"://{brokers}," in services["kafka"]["environment"]["KAFKA_ADVERTISED_LISTENERS"]
