"""The image's two scripts, run with this environment in place of the image's."""

import os
import shutil
import sys
from pathlib import Path

from tests.broker.apache import free_ports
from tests.deploy.tools import DEPLOY, await_ready, run, running
from tests.web.fetch import post

IMAGE = DEPLOY / "image"


def kernels_in(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*.nb?")}


def test_a_container_compiles_nothing_and_stops_on_sigterm(tmp_path):
    built, used = tmp_path / "kernels", tmp_path / "tmp/kernels"
    variables = {"PATH": f"{Path(sys.executable).parent}:{os.defpath}", "NUMBA_CPU_NAME": "generic"}
    run(sys.executable, IMAGE / "compile.py", env=variables | {"NUMBA_CACHE_DIR": built})

    [port] = free_ports(1)
    command = [
        *("sh", shutil.copy(IMAGE / "start.sh", tmp_path), "serve", "--block-campaigns"),
        *("--listen", f"127.0.0.1:{port}", "--rules", IMAGE / "every-condition.toml"),
    ]
    variables |= {"NUMBA_CACHE_DIR": used, "FILTERD_SENDER_LIMIT": "2"}
    variables |= {"FILTERD_RECIPIENT_LIMIT": "2", "FILTERD_FEEDBACK_FILE": tmp_path / "feedback"}
    with running(*command, env=variables) as server:
        await_ready(server, f"http://127.0.0.1:{port}/readyz")
        spam = "WINNER! Claim your casino prize now at spam.example, 无抵押贷款，当天放款"
        url = f"http://127.0.0.1:{port}/v1"
        assert post(f"{url}/feedback", {"text": f"{spam}!", "label": "spam"}).status == 200
        messages = [{"text": spam, "sender": f"1069{n}", "recipient": "1"} for n in range(30)]
        assert post(f"{url}/check", messages).json[0]["reason"] == "rule:every-condition"
        strangers = [{"text": spam, "sender": f"139{n}", "recipient": "1"} for n in range(30)]
        assert post(f"{url}/check", strangers).json[-1]["action"] == "block"
        assert post(f"http://127.0.0.1:{port}/console/check", {"text": spam}).status == 200
        server.terminate()
        assert server.wait(30) == 0

    assert kernels_in(built)
    assert kernels_in(used) == kernels_in(built)
