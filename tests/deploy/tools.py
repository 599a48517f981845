"""The programs that check deployment files. .ci/run installs them all."""

import shutil
import subprocess
from contextlib import contextmanager, suppress
from pathlib import Path

from tests.broker.topics import eventually
from tests.conftest import missing
from tests.web.fetch import get

ROOT = Path(__file__).parents[2]
DEPLOY = ROOT / "deploy"


def program(name):
    return shutil.which(name) or missing(f"{name} is not installed")


def run(*command, **options):
    """Returns the finished process, which must have succeeded."""
    done = subprocess.run(command, capture_output=True, encoding="utf-8", **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done


@contextmanager
def running(*command, **options):
    with subprocess.Popen(command, **options) as process:
        try:
            yield process
        finally:
            process.kill()


def await_ready(process, url):
    def is_ready():
        assert process.poll() is None, f"{process.args} has ended"
        with suppress(ConnectionError):
            return get(url)[0] == 200

    eventually(is_ready, 180, pause=0.02)
