import json
import os
from itertools import pairwise
from pathlib import Path

import pytest

import filterd
from tests import samples

ROWS = samples.rows(samples.ENGLISH)
ESCAPES = "\x1b]0;title\x07\x1b[2J\x9b31m\u202e"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    samples.write_tsv(tmp_path / "rows.tsv", ROWS)


def test_it_says_how_it_read_each_label_and_what_it_wrote(command):
    written = {"ham": "Not Spam", "loan": "LOAN", "prize": "prize"}
    samples.write_tsv(Path("rows.tsv"), [(written[label], text) for label, text in ROWS])
    status, out, err = command("train", "rows.tsv", "-o", "m")
    assert status == 0
    assert "120  Not Spam: legitimate\n" in out
    assert "60  LOAN: a kind of spam\n" in out
    assert "of 120 spam caught, 0 of 120 ham blocked" in out
    assert out.endswith(f"Wrote model {filterd.load('m').id} to m\n")
    assert err.count("no lexicon is installed") == 1
    assert filterd.load("m").kinds == ("loan", "prize")


def test_another_process_writes_the_same_bytes(cli, command):
    samples.write_tsv(Path("chinese.tsv"), samples.rows(samples.CHINESE))
    files = "train", "rows.tsv", "chinese.tsv", "-o"
    assert cli(*files, "a", env=os.environ | {"PYTHONHASHSEED": "1"}).returncode == 0
    assert command(*files, "b").status == 0
    assert Path("a").read_bytes() == Path("b").read_bytes()


def test_options_reach_the_model(command):
    Path("raw.txt").write_text("a payday loan for you\nclaim a cruise\n")
    flags = "--recipe cn1310825 --classifier ridge --set min-messages=3 --unlabelled raw.txt"
    assert command("train", "rows.tsv", "-o", "m", *flags.split()).status == 0
    shown = command("inspect", "m").out
    for fact in ("surface=False", "classifier=ridge", "min_messages=3", "2 unlabelled"):
        assert fact in shown


def test_a_recipe_may_be_set_like_any_option(command):
    command("train", "rows.tsv", "-o", "a", "--recipe", "CN1310825")
    command("train", "rows.tsv", "-o", "b", "--set", "recipe=CN1310825")
    assert Path("a").read_bytes() == Path("b").read_bytes()


def test_a_file_without_a_legitimate_label_needs_ham_or_kinds_only(command):
    samples.write_tsv(Path("rows.tsv"), [(label.replace("ham", "family"), t) for label, t in ROWS])
    status, _, err = command("train", "rows.tsv", "-o", "m")
    assert (status, "--ham LABEL" in err, Path("m").exists()) == (1, True, False)
    command("train", "rows.tsv", "-o", "m", "--ham", "family")
    assert filterd.load("m").kinds == ("loan", "prize")
    command("train", "rows.tsv", "-o", "m", "--kinds-only")
    assert filterd.load("m").kinds == ("family", "loan", "prize")


def test_max_false_block_sets_the_threshold_that_decides(command):
    _, _, err = command("train", "rows.tsv", "-o", "m", "--max-false-block", 0.1)
    assert "too little ham" not in err
    model = filterd.load("m")
    mixed = [f"{one} {other}" for (_, one), (_, other) in pairwise(ROWS)]
    doubtful = next(t for t in mixed if model.block_from <= model.score([t])[0] < 0.9)
    assert json.loads(command("check", doubtful, "--model", "m", "--json").out)["action"] == "block"


def test_a_rate_that_the_ham_cannot_support_is_reported(command):
    _, _, err = command("train", "rows.tsv", "-o", "m", "--max-false-block", 0.001)
    assert "too little ham to support a false-block rate of 0.001: that needs 2,995" in err
    assert filterd.load("m").block_from >= 0.9


@pytest.mark.parametrize("starter", [True, False])
def test_a_base_is_a_file_or_the_starter(command, model_file, starter):
    status, _, _ = command(
        "train", "rows.tsv", "-o", "m", "--base", "starter" if starter else model_file
    )
    assert status == 0
    assert (
        filterd.load("m").card.training["base"] == filterd.load(None if starter else model_file).id
    )


def test_a_text_with_both_labels_is_reported_with_its_lines(command):
    samples.write_tsv(Path("rows.tsv"), [("ham", "who is it"), ("loan", "who is it"), *ROWS])
    [line] = [
        n for n in command("train", "rows.tsv", "-o", "m").err.splitlines() if "than one" in n
    ]
    assert "line 2" in line
    assert "line 3" in line


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("few.tsv", "too few messages"),
        ("absent.tsv", "absent.tsv"),
        ("rows.tsv --unlabelled absent.txt", "absent.txt"),
        ("rows.tsv --base few.tsv", "not a filterd model"),
        ("rows.tsv --set cost", "NAME=VALUE"),
        ("rows.tsv --set cost=dear", "cost"),
        ("rows.tsv --max-false-block 0", "max_false_block"),
    ],
)
def test_a_failed_run_names_the_cause_and_leaves_the_old_model(command, arguments, cause):
    samples.write_tsv(Path("few.tsv"), ROWS[:8])
    Path("m").write_bytes(b"old")
    status, _, err = command("train", *arguments.split(), "-o", "m")
    assert (status, Path("m").read_bytes()) == (1, b"old")
    assert cause in err


def test_a_write_that_fails_half_way_leaves_the_old_model_and_no_draft(command):
    resource = pytest.importorskip("resource")
    command("train", "rows.tsv", "-o", "m")
    old, limits = Path("m").read_bytes(), resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (len(old) // 2, limits[1]))
    try:
        status, _, err = command("train", "rows.tsv", "-o", "m", "--set", "cost=1")
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert (status, Path("m").read_bytes()) == (1, old)
    assert "cannot write the model" in err
    assert sorted(path.name for path in Path().iterdir()) == ["m", "rows.tsv"]


@pytest.mark.parametrize("output", ["./rows.tsv", ".", "absent/m", "pipe"])
def test_an_output_that_cannot_be_a_model_is_refused_before_the_work(command, output):
    os.mkfifo("pipe")
    status, out, err = command("train", "rows.tsv", "-o", output)
    assert (status, out) == (1, "")
    assert "the model" in err
    assert Path("pipe").is_fifo()


def test_escapes_in_labels_names_and_texts_never_reach_the_terminal(command):
    rows = [(label if label == "ham" else label + ESCAPES, text + ESCAPES) for label, text in ROWS]
    file, model = Path(f"rows{ESCAPES}.tsv"), f"m{ESCAPES}"
    samples.write_tsv(file, [*rows, ("rare" + ESCAPES, rows[0][1]), ("odd" + ESCAPES, "win")])
    padded = f"{samples.LOAN[0]}{ESCAPES} " * 12
    for arguments, expected in [
        (["train", file, "-o", model], 0),
        (["inspect", model], 0),
        (["check", padded, "--model", model], 0),
        (["train", file, "-o", model, "--set", f"{ESCAPES}=1"], 1),
        (["inspect", file], 1),
    ]:
        status, out, err = command(*arguments)
        assert status == expected
        assert "\\x1b" in out + err
        assert (out + err).replace("\n", "").isprintable()
