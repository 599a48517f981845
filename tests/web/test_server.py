from types import SimpleNamespace

import pytest
from prometheus_client import CollectorRegistry, Counter

from filterd.errors import FilterdError
from filterd.web.app import create_app
from filterd.web.server import serving
from tests.web.fetch import get


@pytest.fixture
def app():
    registry = CollectorRegistry()
    Counter("things", "Things.", ["kind"], registry=registry).labels('贷"款').inc(3)
    health = SimpleNamespace(why_dead=lambda: None, why_unready=lambda: "starting")
    return create_app(registry, health)


def test_it_serves_metrics_and_health(app):
    with serving(app, "127.0.0.1:0") as url:
        assert get(f"{url}/healthz") == (200, "ok\n")
        assert get(f"{url}/readyz") == (503, "starting\n")
        assert 'things_total{kind="贷\\"款"} 3.0' in get(f"{url}/metrics")[1]
        assert get(f"{url}/other")[0] == 404


def test_a_port_in_use_is_named(app):
    with serving(app, "127.0.0.1:0") as url:
        taken = url.removeprefix("http://")
        with pytest.raises(FilterdError, match=f"{taken}: Address already in use"):
            serving(app, taken).__enter__()


@pytest.mark.parametrize("listen", ["9464", ":9464", "localhost", "127.0.0.1:70000", "::1:80"])
def test_a_malformed_address_is_refused(app, listen):
    with pytest.raises(FilterdError, match="give HOST:PORT"):
        serving(app, listen).__enter__()
