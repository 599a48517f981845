import sys

from tests.deploy.tools import DEPLOY, program, run


def test_systemd_accepts_every_line_of_the_unit(tmp_path):
    unit = (DEPLOY / "systemd/filterd@.service").read_text()
    # It also looks for the program.
    (tmp_path / "filterd@.service").write_text(unit.replace("/opt/filterd", sys.prefix))
    done = run(program("systemd-analyze"), "verify", tmp_path / "filterd@9464.service")
    # A line that it would ignore is only a warning.
    assert "filterd@" not in done.stderr
