import sys
from typing import NamedTuple

import pytest

from filterd.cli.app import main
from filterd.model.file import write_model
from tests import samples


class Done(NamedTuple):
    status: int
    out: str
    err: str


@pytest.fixture
def command(monkeypatch, capsys):
    """Run a command in this process, which has the tables and kernels ready."""

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["filterd", *map(str, arguments)])
        monkeypatch.setattr(sys, "excepthook", sys.excepthook)  # Typer replaces it
        with pytest.raises(SystemExit) as stopped:
            main()
        return Done(stopped.value.code, *capsys.readouterr())

    return run


@pytest.fixture(scope="session")
def model_file(tmp_path_factory):
    path = tmp_path_factory.mktemp("model") / "sample.model"
    write_model(samples.model(), path)
    return path
