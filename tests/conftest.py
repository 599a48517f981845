import os
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


def missing(reason):
    """Skip a test that lacks something real to run on; fail it where everything is required."""
    if os.environ.get("TEST_REQUIRE_ALL"):
        pytest.fail(reason)
    pytest.skip(reason)


def folder_from(variable):
    if not os.environ.get(variable):
        missing(f"{variable} is not set")
    return Path(os.environ[variable]).resolve()


@pytest.fixture(scope="session")
def corpora():
    return folder_from("CORPORA_DIR")


@pytest.fixture(scope="session")
def hownet():
    return folder_from("HOWNET_DIR")


@pytest.fixture(scope="session", autouse=True)
def no_installed_lexicons(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("FILTERD_LEXICON_DIR", str(tmp_path_factory.mktemp("lexicons")))
        yield


@pytest.fixture(scope="session")
def cli():
    """Run the command as a user would, and return the finished process."""

    def run(*arguments, **options):
        command = [sys.executable, "-m", "filterd", *map(str, arguments)]
        return subprocess.run(command, capture_output=True, encoding="utf-8", **options)

    return run
