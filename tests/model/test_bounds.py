"""The kernels check no index in service, so here they are compiled afresh with checks on."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from filterd.model.file import write_model
from tests import samples


@pytest.fixture(scope="module")
def outcome(tmp_path_factory):
    folder = tmp_path_factory.mktemp("bounds")
    write_model(samples.model(), folder / "bilingual")
    write_model(samples.trained_on(samples.rows(samples.ENGLISH)).model, folder / "small")
    script = Path(__file__).with_name("bounds.py")
    checking = {"NUMBA_BOUNDSCHECK": "1", "NUMBA_CACHE_DIR": str(folder), "NUMBA_OPT": "1"}
    done = subprocess.run(
        [sys.executable, script, folder / "bilingual", folder / "small"],
        env=os.environ | checking,
        capture_output=True,
        text=True,
    )
    found = {k: v for line in done.stdout.splitlines() for k, v in json.loads(line).items()}

    def of(check):
        assert check in found, f"exit status {done.returncode}\n{done.stderr}"
        return found[check]

    return of


def test_an_overrun_would_be_noticed(outcome):
    assert outcome("too_small_a_buffer") == "caught"


def test_any_bytes_and_lengths_stay_in_bounds(outcome):
    assert outcome("any_bytes") > 1000


def test_the_worst_texts_at_the_limit_fit_the_scratch_space(outcome):
    assert outcome("longest_texts") > 50


def test_a_mutated_model_is_refused_or_scores_in_bounds(outcome):
    fates = outcome("mutated_models")
    assert min(fates["refused"], fates["scored"]) > 50
