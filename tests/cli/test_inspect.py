import re

import filterd
from filterd.model.file import write_model
from tests import samples


def facts(done):
    assert (done.status, done.err) == (0, "")
    return dict(re.split("  +", line, maxsplit=1) for line in done.out.splitlines())


def test_it_shows_what_a_model_holds(command, model_file):
    shown = facts(command("inspect", model_file))
    assert shown["model"] == filterd.load(model_file).id
    assert (shown["blocks from"], shown["kinds"]) == ("0.9", "loan, prize")
    assert shown["messages"] == "240 ham, 240 spam, 0 unlabelled"
    assert re.match(r"[\d,]+, such as .+ → ", shown["association patterns"])
    assert (shown["hypernym patterns"], shown["options"]) == ("0", "default")
    ham = " ".join(text for label, text in samples.rows() if label == "ham")
    assert all(word in ham for word in shown["towards ham"].split())
    assert not any(word in ham.split() for word in shown["towards spam"].split())


def test_it_shows_the_starter_by_default(command):
    assert facts(command("inspect"))["model"] == filterd.load().id


def test_a_model_that_only_names_kinds_never_blocks(command, tmp_path):
    write_model(samples.model(kinds_only=True), tmp_path / "m")
    assert facts(command("inspect", tmp_path / "m"))["blocks from"].startswith("never")
