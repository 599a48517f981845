import subprocess
from importlib import import_module
from types import SimpleNamespace

from filterd.stream.warming import warm_up

KERNEL = "import numba\n@numba.njit(cache=True)\ndef one(): return 1\n"


def test_a_child_is_asked_first_and_only_when_a_kernel_is_not_cached(tmp_path, monkeypatch):
    (tmp_path / "uncompiled.py").write_text(KERNEL)
    monkeypatch.syspath_prepend(tmp_path)
    kernel, children = import_module("uncompiled").one, []
    run = subprocess.run
    monkeypatch.setattr(
        subprocess,
        "run",
        lambda *command, **options: children.append((kernel.signatures, run(*command, **options))),
    )
    for _ in range(2):
        warm_up(SimpleNamespace(warm_up=kernel))
    ((compiled_by_then, child),) = children
    assert (compiled_by_then, child.returncode) == ([], 0)
    assert kernel.signatures == [()]
