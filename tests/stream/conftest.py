from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from unittest.mock import patch

import pytest

from filterd.policy.policy import Policy
from filterd.policy.service import Service
from filterd.stream.daemon import Daemon
from tests.broker.process import Process
from tests.broker.topics import eventually
from tests.policy.stated_model import StatedModel


def service_with(policy, settings):
    with patch.object(Policy, "from_settings", return_value=policy):
        return Service(settings)


class Running:
    """A daemon in a thread of the test's own process."""

    def __init__(self, settings, policy, pool):
        self.service = service_with(policy, settings)
        self.daemon = Daemon(settings, self.service)
        self.outcome = pool.submit(self.daemon.run)

    def ready(self):
        health = self.daemon.health
        with suppress(AssertionError):
            eventually(lambda: self.outcome.done() or not health.why_unready())
        assert not self.outcome.done(), self.outcome.exception()
        assert health.why_unready() is None
        return self

    def stop(self):
        self.daemon.stop()
        self.outcome.result()

    def metric(self, name, **labels):
        if self.outcome.done():
            self.outcome.result()
        return self.service.registry.get_sample_value(name, labels)


@pytest.fixture
def start():
    started = []

    def start(settings, policy=None):
        started.append(Running(settings, policy or Policy(StatedModel()), pool))
        return started[-1]

    with ThreadPoolExecutor(8) as pool:
        yield start
        for running in started:
            running.daemon.stop()


@pytest.fixture
def spawn(tmp_path):
    processes = []

    def spawn(table, *flags, **options):
        processes.append(Process(tmp_path / f"daemon-{len(processes)}", table, flags, **options))
        return processes[-1]

    yield spawn
    for process in processes:
        process.kill()
        process.wait()
        print(process.log)
