import csv
import json
import os
import re
import subprocess
import sys
import urllib.request
from contextlib import contextmanager
from pathlib import Path

import pytest

from filterd.files.export import write_rows
from filterd.files.labelled import read_labelled
from filterd.files.messages import read_messages
from tests.broker.topics import eventually

FORMAT_1 = Path(__file__).with_name("format-1.jsonl")
TEXT = "Shall we meet by the old fountain at six, 老地方"
FORMULAS = ["=1+1", "+44 7700 900123 call me", "-2+3", "@SUM(A1)", "\t=1+1", " ＝1+1"]
AWKWARD = ['say "hi", then; go', "two\nlines", "a\tb", "007", "text", "贷款 🙂"]


@contextmanager
def serving(environment):
    command = [sys.executable, "-m", "filterd", "serve", "--listen", "127.0.0.1:0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, env=environment) as process:

        def post(path, **fields):
            headers = {"Content-Type": "application/json"}
            request = urllib.request.Request(url + path, json.dumps(fields).encode(), headers)
            with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request) as got:
                return json.load(got)

        try:
            url = next(filter(None, (re.search(r"http://\S+", line) for line in process.stderr)))[0]
            yield post
        finally:
            process.terminate()


def test_serve_keeps_reports_by_default_and_obeys_the_command_line(cli, tmp_path):
    environment = os.environ | {"XDG_DATA_HOME": str(tmp_path)}
    with serving(environment) as post:
        assert post("/v1/check", text=TEXT)["reason"] == "model"
        assert post("/v1/feedback", text=TEXT, label="spam")["covers"] == "exact"
        assert post("/v1/check", text=TEXT)["reason"] == "feedback"
    with serving(environment) as post:
        assert post("/v1/check", text=TEXT)["reason"] == "feedback"
        done = cli("feedback", "withdraw", "-", input=f"{TEXT}\n", env=environment)
        assert f"Stored in {tmp_path}/filterd/feedback.jsonl. This text has no" in done.stdout
        assert "`filterd run` does not" in done.stdout
        eventually(lambda: post("/v1/check", text=TEXT)["reason"] == "model", 5)


@pytest.mark.parametrize("name", ["reports.csv", "reports.jsonl"])
def test_reports_are_exported_as_train_reads_them(cli, tmp_path, name):
    done = cli("export", "reports", "--feedback-file", FORMAT_1, "-o", tmp_path / name)
    assert done.stdout.startswith("Wrote 3 reports"), done.stderr
    assert (tmp_path / name).stat().st_mode & 0o777 == 0o600
    rows = read_labelled([str(tmp_path / name)])
    assert rows.labels == ["fraud", "ham", "spam"]
    assert rows.texts[1].startswith("0.95 loan 您的还款日是明天\n请保持余额充足")


@pytest.mark.parametrize("names", [("text",), ("label", "text")])
@pytest.mark.parametrize("suffix", [".csv", ".jsonl"])
def test_an_export_is_read_back_and_no_cell_is_a_formula(tmp_path, names, suffix):
    path = tmp_path / f"out{suffix}"
    write_rows(path, names, [("spam", text)[-len(names) :] for text in AWKWARD + FORMULAS])
    guarded = [f"'{text}" for text in FORMULAS] if suffix == ".csv" else FORMULAS
    assert [row.text for rows in read_messages(str(path)) for row in rows] == AWKWARD + guarded
    if suffix == ".csv":
        with path.open(encoding="utf-8-sig", newline="") as file:
            assert [row[-1] for row in csv.reader(file)] == ["text", *AWKWARD, *guarded]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("export reports -o out.xls", "End its name in .csv or .jsonl"),
        ("export reports -o out.csv --feedback-file none", "There are no reports in none"),
        ("export reports -o kept.jsonl --feedback-file kept.jsonl", "where the reports are kept"),
        ("feedback spam text --brokers 127.0.0.1:0", "--brokers needs --feedback-topic"),
    ],
)
def test_a_mistake_is_named_and_writes_nothing(cli, tmp_path, arguments, cause):
    (tmp_path / "kept.jsonl").write_bytes(FORMAT_1.read_bytes())
    done = cli(*arguments.split(), cwd=tmp_path)
    assert (done.returncode, cause in done.stderr) == (1, True), done.stderr
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [FORMAT_1.read_bytes()]
