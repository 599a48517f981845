"""Each way to install gives a command that works, with only the declared dependencies.

A clone and an install from git hold the last commit; the wheel holds the working tree.
"""

import os
import re
import sys
import tarfile
import zipfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from tests.conftest import missing
from tests.deploy.tools import ROOT, program, run


def source_files(*folders):
    """What a commit of the whole working tree would hold."""
    listed = run("git", "ls-files", "-z", "-co", "--exclude-standard", *folders, cwd=ROOT).stdout
    return {name for name in listed.split("\0") if (ROOT / name).is_file()}


def assert_is_the_demo(done):
    assert re.search(r"block .*无抵押贷款", done.stdout)
    assert re.search(r"pass .*Your verification code", done.stdout)
    assert "messages a second" in done.stdout


@pytest.fixture(scope="module", autouse=True)
def make_demo(tmp_path_factory):
    """Started first and awaited last, so that it has the second core meanwhile."""
    if not (ROOT / ".git").exists():
        missing("needs a git checkout")
    clone = tmp_path_factory.mktemp("clone")
    run("git", "clone", "--depth=1", ROOT.as_uri(), clone)
    variables = os.environ | {"COLUMNS": "200", "MAKEFLAGS": ""}
    with ThreadPoolExecutor(1) as pool:
        yield pool.submit(run, program("make"), "demo", cwd=clone, env=variables)


@pytest.fixture(scope="module")
def dist(tmp_path_factory):
    """The sdist, and the wheel that is built from it."""
    folder = tmp_path_factory.mktemp("dist")
    run(sys.executable, "-m", "build", "--outdir", folder, ROOT)
    return folder


@pytest.fixture(scope="module")
def wheel(dist):
    [found] = dist.glob("*.whl")
    return found


class User:
    """Has a virtual environment and an empty home, and has set no variable."""

    def __init__(self, folder: Path):
        self.environment, self.home = folder / "environment", folder / "home"
        self.home.mkdir()
        run(sys.executable, "-m", "venv", self.environment)

    def install(self, source):
        pip = self.environment / "bin/pip"
        run(pip, "uninstall", "--yes", "filterd")
        run(pip, "install", "--no-compile", "--constraint", ROOT / "constraints.txt", source)

    def run_demo(self, *prefix, **variables):
        variables |= {"HOME": self.home, "PATH": os.defpath, "COLUMNS": "200"}
        return run(*prefix, self.environment / "bin/filterd", "demo", cwd=self.home, env=variables)


@pytest.fixture(scope="module")
def user(tmp_path_factory):
    """Shared, so that the dependencies are installed once, and the kernels compiled once."""
    return User(tmp_path_factory.mktemp("user"))


def test_the_wheel_holds_the_package_and_its_word_lists_and_no_more(wheel):
    with zipfile.ZipFile(wheel) as archive:
        held = {name for name in archive.namelist() if ".dist-info/" not in name}
    lexicons = {f"filterd/{name}" for name in source_files("lexicons")}
    assert held == source_files("filterd") | lexicons


def test_the_sdist_holds_only_source_files(dist):
    [sdist] = dist.glob("*.tar.gz")
    with tarfile.open(sdist) as archive:
        held = {name.partition("/")[2] for name in archive.getnames()}
    assert held - source_files() == {"PKG-INFO"}


def test_a_read_only_wheel_install_runs_the_demo_and_keeps_its_kernels_at_home(user, wheel):
    user.install(wheel)
    # Root writes anywhere, unless it gives that up.
    as_user = [program("setpriv"), "--bounding-set=-dac_override"] if os.geteuid() == 0 else []
    run("chmod", "-R", "a-w", user.environment)
    try:
        assert_is_the_demo(user.run_demo(*as_user))
    finally:
        run("chmod", "-R", "u+w", user.environment)
    assert list(user.home.rglob("*.nbc"))


def test_an_install_from_git_runs_the_demo(user):
    user.install(f"git+{ROOT.as_uri()}")
    # Where the read-only install has left its kernels, on Linux.
    assert_is_the_demo(user.run_demo(NUMBA_CACHE_DIR=user.home / ".cache/numba"))


def test_make_demo_sets_up_a_fresh_clone(make_demo):
    assert_is_the_demo(make_demo.result())
