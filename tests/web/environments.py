"""Virtual environments for the real servers, whose pins conflict with ours and each other's."""

import hashlib
import subprocess
import sys
from pathlib import Path

from tests.conftest import missing

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]


def python_with(name):
    """An interpreter that has NAME-requirements.txt installed. Made once, under .cache/."""
    requirements = HERE / f"{name}-requirements.txt"
    recipe = hashlib.sha256(requirements.read_bytes() + sys.version.encode()).hexdigest()
    folder = ROOT / ".cache" / name
    python, finished = folder / "bin" / "python", folder / f"made-from-{recipe[:16]}"
    if not (finished.exists() and python.exists()):
        for command in (
            [sys.executable, "-m", "venv", "--clear", folder],
            [python, "-m", "pip", "install", "-q", "--no-compile", "--requirement", requirements],
        ):
            step = subprocess.run(command, capture_output=True, text=True)
            if step.returncode:
                missing(f"cannot install {name}: {step.stderr[-500:]}")
        finished.touch()
    return python
