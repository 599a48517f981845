import json
import subprocess
import sys

import filterd

TEXTS = ["See you at six", "WINNER! Claim your £1000 prize, call 09098790123", "晚上回家吃饭吗"]


def decisions(done, notes=""):
    assert (done.returncode, done.stderr) == (0, notes)
    return [json.loads(line) for line in done.stdout.splitlines()]


def test_decisions_come_in_order_with_the_model_s_scores(cli):
    got = decisions(cli("score", "-", input="\n".join(TEXTS)))
    assert [decision["id"] for decision in got] == [1, 2, 3]
    assert [decision["score"] for decision in got] == filterd.load().score(TEXTS).tolist()


def test_a_file_gives_the_same_decisions_however_it_is_saved(cli, tmp_path):
    plain, sheet = tmp_path / "plain.txt", tmp_path / "sheet.csv"
    plain.write_text("\n".join(TEXTS * 9000), encoding="utf-8")
    rows = "".join(f'"{text}"\r\n\r\n' for text in TEXTS * 9000)
    sheet.write_bytes(f"text\r\n{rows}".encode("utf-16"))
    got = decisions(cli("score", plain))
    assert [decision["id"] for decision in got] == list(range(1, 27_001))
    assert decisions(cli("score", sheet), f"note: {sheet}: read as utf-16\n") == got


def test_ids_are_kept_and_settings_apply(cli, tmp_path):
    (tmp_path / "strict.toml").write_text("block_from = 0")
    lines = '{"id": "a", "text": "hi"}\n{"id": 0, "text": "hi"}\n{"text": "hi"}\n'
    got = decisions(cli("score", "-", "--config", tmp_path / "strict.toml", input=lines))
    assert [(d["id"], d["action"]) for d in got] == [("a", "block"), (0, "block"), (3, "block")]


def test_a_closed_pipe_ends_it_quietly(tmp_path):
    (tmp_path / "many.txt").write_text("see you at six\n" * 100_000)
    command = [sys.executable, "-m", "filterd", "score", tmp_path / "many.txt"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert json.loads(process.stdout.readline())["id"] == 1
        process.stdout.close()
        assert process.stderr.read() == b""
