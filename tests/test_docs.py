"""The manual's commands, examples and links."""

import json
import os
import re
import shlex
import shutil
import signal
import subprocess
import sys
import tomllib
from contextlib import suppress
from pathlib import Path

import pytest
import typer

from filterd.cli.app import app
from tests.broker.process import Process
from tests.web.sites import free_port

ROOT = Path(__file__).parents[1]
PAGES = sorted(str(p.relative_to(ROOT)) for p in [*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")])
FENCE = re.compile(r"^ *```(\w*)\n(.*?)^ *```", re.MULTILINE | re.DOTALL)


def text_of(page):
    return (ROOT / page).read_text(encoding="utf-8")


def blocks(page, *languages):
    return [code for language, code in FENCE.findall(text_of(page)) if language in languages]


def commands(page):
    lines = "\n".join(blocks(page, "sh", "console")).replace("\\\n", " ").splitlines()
    found = (re.match(r"(?:\$ )?filterd ([^&|>]*)", line.strip()) for line in lines)
    return [shlex.split(match[1], comments=True) for match in found if match]


@pytest.fixture
def folder(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "docs/samples", tmp_path / "docs/samples")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    return tmp_path


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", text_of(page)):
        path = (ROOT / page).parent / target if target else ROOT / page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", text_of(path).lower(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h).replace(" ", "-") for h in headings]


def test_the_readme_lists_every_page():
    listed = set(re.findall(r"\((docs/[\w/-]+\.md)", text_of("README.md")))
    assert listed == {page for page in PAGES if page.startswith("docs/")}


@pytest.mark.parametrize("page", PAGES)
def test_commands_and_data_parse(page):
    for arguments in commands(page):
        command = typer.main.get_command(app)
        while hasattr(command, "commands"):
            command = command.commands[arguments.pop(0)]
        command.make_context("filterd", arguments)
    for code in blocks(page, "toml"):
        tomllib.loads(code)
    for code in blocks(page, "json"):
        json.JSONDecoder().raw_decode(code.strip())


@pytest.mark.parametrize(
    "page", ["README.md", "README.zh.md", "docs/training.md", "docs/evaluation.md"]
)
def test_commands_that_need_no_server_run(page, folder, cli):
    for name in ("labelled.csv", "held-back.csv"):
        shutil.copy(folder / "docs/samples" / name, name)
    if page == "docs/evaluation.md":
        shutil.copy(ROOT / "filterd/model/starter.model", "my.model")
    offline = [words for words in commands(page) if words[0] not in ("run", "serve")]
    assert offline
    for arguments in offline:
        done = cli(*arguments)
        assert done.returncode == 0, done.stderr


def test_the_tutorial(folder):
    script = "".join(blocks("docs/tutorial.md", "sh"))
    address = f"127.0.0.1:{free_port()}"
    with (
        Path("log").open("w") as log,
        subprocess.Popen(
            ["bash", "-ec", script.replace("localhost:9464", address)],
            env=os.environ | {"FILTERD_LISTEN": address},
            stdout=log,
            stderr=log,
            start_new_session=True,
        ) as shell,
    ):
        shell.wait()
        with suppress(ProcessLookupError):
            os.killpg(shell.pid, signal.SIGTERM)
    printed = Path("log").read_text(encoding="utf-8")
    assert shell.returncode == 0, printed
    assert re.search(r'"action":"pass".*"shadow":"block"', printed)


def test_the_python_example(capsys):
    [code] = blocks("docs/architecture.md", "python")
    exec(code, {})
    ham, spam = map(float, capsys.readouterr().out.partition("]")[0].strip("[").split())
    assert ham < 0.5 < 0.9 < spam


@pytest.mark.parametrize("client_name", ["confluent-kafka"])
def test_the_readmes_gateway_gets_the_decision_shown(topics, tmp_path, capsys):
    [code], [shown] = blocks("README.md", "python"), blocks("README.md", "json")
    ours = {"localhost:9092": topics.broker.address, "messages": topics.input}
    for theirs, name in (ours | {"decisions": topics.output}).items():
        code = code.replace(f'"{theirs}"', f'"{name}"')
    with Process(tmp_path / "daemon", topics.table()) as daemon:
        try:
            daemon.await_ready()
            exec(code, {})
        finally:
            daemon.terminate()
    varying = {"score": 0, "model": ""}
    assert json.loads(capsys.readouterr().out) | varying == json.loads(shown) | varying
