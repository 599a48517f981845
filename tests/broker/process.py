"""The daemon as a process of its own."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

from tests.broker.topics import eventually
from tests.web.fetch import get, total


def megabytes(process, field):
    """Memory on Linux: VmRSS is what is resident, and VmHWM its peak."""
    status = Path(f"/proc/{process.pid}/status").read_text()
    return int(re.search(rf"{field}:\s+(\d+)", status)[1]) * 1024 / 1e6


def cpu_seconds(process):
    """User and system time of all threads, on Linux."""
    fields = Path(f"/proc/{process.pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


class Process(subprocess.Popen):
    """`filterd run`, as an operator starts it."""

    def __init__(self, stem, table, flags=(), module="filterd", **options):
        config, self._log = stem.with_suffix(".toml"), stem.with_suffix(".log")
        lines = []
        for key, value in table.items():
            members = value.items() if isinstance(value, dict) else [(None, value)]
            lines += [f"{key}{f'.{name}' if name else ''} = {json.dumps(v)}" for name, v in members]
        config.write_text("\n".join(lines))
        command = [sys.executable, "-m", module, "run", "--config", config, *flags]
        with self._log.open("wb") as log:
            super().__init__(command, stdout=log, stderr=log, **options)

    @property
    def log(self):
        return self._log.read_text(encoding="utf-8")

    @property
    def url(self):
        return eventually(lambda: re.search(r"http://\S+(?=\n)", self.log))[0]

    def await_ready(self):
        def ready():
            assert self.poll() is None, self.log
            return get(f"{self.url}/readyz") == (200, "ok\n")

        eventually(ready, 180, pause=0.02)

    def total(self, name, **labels):
        return total(self.url, name, **labels)
