from pathlib import Path

import pytest

from tests import samples

ROWS = samples.rows(samples.ENGLISH)
LEARNT, HELD_BACK = ROWS[::2], ROWS[1::2]


@pytest.fixture(autouse=True)
def in_service(tmp_path, monkeypatch, command):
    monkeypatch.chdir(tmp_path)
    samples.write_tsv(Path("rows.tsv"), LEARNT)
    samples.write_tsv(Path("gate.tsv"), HELD_BACK)
    assert command("train", "rows.tsv", "-o", "m").status == 0
    return Path("m").read_bytes()


def test_a_model_that_is_as_good_replaces_the_one_in_service(command, in_service):
    status, out, _ = command("train", "rows.tsv", "-o", "m", "--gate", "gate.tsv", "--expand=none")
    assert status == 0
    assert f"On {len(HELD_BACK)} messages, the new model has 0 ham blocked" in out
    assert Path("m").read_bytes() != in_service


@pytest.mark.parametrize(
    "relabel",
    [
        lambda label, text: "ham" if label == "loan" else label,
        lambda label, text: "prize" if "umbrella" in text or "football" in text else label,
    ],
    ids=["misses spam", "blocks ham"],
)
def test_a_worse_model_is_not_written(command, in_service, relabel):
    samples.write_tsv(Path("bad.tsv"), [(relabel(label, text), text) for label, text in LEARNT])
    status, _, err = command("train", "bad.tsv", "-o", "m", "--gate", "gate.tsv")
    assert (status, "does worse" in err) == (1, True)
    assert Path("m").read_bytes() == in_service
    assert command("train", "bad.tsv", "-o", "n", "--gate", "gate.tsv", "--rival", "m").status == 1
    assert not Path("n").exists()


def test_training_messages_do_not_count(command):
    samples.write_tsv(Path("gate.tsv"), ROWS)
    out = command("train", "rows.tsv", "-o", "m", "--gate", "gate.tsv").out
    assert f"On {len(HELD_BACK)} messages ({len(LEARNT)} more were trained on)" in out


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("-o m --gate rows.tsv", "also a training message"),
        ("-o new --gate gate.tsv", "--rival"),
        ("-o m --rival starter", "--gate"),
        ("-o gate.tsv --gate gate.tsv", "overwrite"),
    ],
)
def test_a_gate_that_could_not_work_is_refused(command, flags, cause):
    status, _, err = command("train", "rows.tsv", *flags.split())
    assert (status, cause in err) == (1, True)
