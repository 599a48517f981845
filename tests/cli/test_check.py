import json
import math
import re

import pytest

from tests import samples
from tests.samples import HAM, LOAN, PARAGRAPH, PRIZE


def test_it_shows_the_decision_its_parts_and_each_kind(command, model_file):
    status, out, _ = command("check", LOAN[1], "--model", model_file)
    [score] = samples.model().score(LOAN[1:])
    assert status == 0
    assert out.startswith(f"block: score {score:.3f}, loan (reason: model)\n")
    *parts, total = map(float, re.findall(r"^ +([+-]\d+\.\d\d)  ", out, re.MULTILINE))
    assert total == pytest.approx(math.log(score / (1 - score)), abs=0.005)
    assert sum(parts) == pytest.approx(total, abs=0.005 * (len(parts) + 1))
    assert re.search(r"Kinds:\n +0\.9\d\d  loan\n +0\.0\d\d  prize\n$", out)


def test_it_names_the_patterns_that_voted(command, model_file):
    out = command("check", "payday", "--model", model_file).out
    assert re.search(r"\+\d\.\d\d  payday → \w+, association\n", out)


def test_ham_passes_with_no_kinds(command, model_file):
    out = command("check", HAM[0], "--model", model_file).out
    assert out.startswith("pass: score 0.0")
    assert "Kinds" not in out


def test_a_long_text_shows_its_worst_window(command, model_file):
    out = command("check", PARAGRAPH * 5 + PRIZE[0], "--model", model_file).out
    assert re.search("worst window: .*jackpot prize", out)


@pytest.mark.parametrize("text", [PRIZE[1], "", "bad byte \udcff", "\x1b[2J"], ids=ascii)
def test_json_has_the_decision_and_every_part(command, model_file, text):
    answer = json.loads(command("check", text, "--model", model_file, "--json").out)
    odds = sum(part["log_odds"] for part in answer["explanation"]["parts"])
    assert answer["score"] == samples.model().score([text])[0]
    assert answer["score"] == pytest.approx(1 / (1 + math.exp(-odds)))


def test_settings_move_the_thresholds(command, model_file, tmp_path):
    (tmp_path / "lax.toml").write_text("block_from = 1.0")
    out = command("check", LOAN[0], "--model", model_file, "--config", tmp_path / "lax.toml").out
    assert out.startswith("pass, flagged for review")


def test_a_text_over_the_limit_is_blocked_unread(command, model_file):
    out = command("check", "a" * 65_537, "--model", model_file).out
    assert out == "block: score 1.000 (reason: too_long)\n"
