import json
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest

from filterd.policy.policy import Policy
from filterd.stream.daemon import Daemon
from tests.broker.fixtures import (  # noqa: F401
    apache_kafka,
    broker,
    client_name,
    java_cluster,
    real_broker,
    topics,
)
from tests.broker.topics import eventually
from tests.policy.stated_model import StatedModel


class Running:
    """A daemon in a thread of the test's own process."""

    def __init__(self, settings, policy, pool):
        self.daemon = Daemon(settings, policy)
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
        return self.daemon.registry.get_sample_value(name, labels)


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


class Process(subprocess.Popen):
    """`filterd run`, as an operator starts it."""

    def __init__(self, stem, table, flags, **options):
        config, self._log = stem.with_suffix(".toml"), stem.with_suffix(".log")
        lines = []
        for key, value in table.items():
            members = value.items() if isinstance(value, dict) else [(None, value)]
            lines += [f"{key}{f'.{name}' if name else ''} = {json.dumps(v)}" for name, v in members]
        config.write_text("\n".join(lines))
        command = [sys.executable, "-m", "filterd", "run", "--config", config, *flags]
        with self._log.open("wb") as log:
            super().__init__(command, stdout=log, stderr=log, **options)

    @property
    def log(self):
        return self._log.read_text(encoding="utf-8")

    @property
    def url(self):
        return eventually(lambda: re.search(r"http://\S+(?=\n)", self.log))[0]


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
