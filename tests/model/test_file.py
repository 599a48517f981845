import hashlib
import json
import pickle
import re
from pathlib import Path

import pytest

import filterd
from filterd.errors import FilterdError
from filterd.model.file import encode_model, write_model
from tests import samples


@pytest.fixture(scope="module")
def content():
    return encode_model(samples.model())


def test_a_saved_model_scores_as_it_did(tmp_path):
    written = write_model(samples.model(), tmp_path / "m")
    loaded = filterd.load(str(tmp_path / "m"))
    assert loaded.score(samples.TEXTS).tolist() == samples.model().score(samples.TEXTS).tolist()
    assert (loaded.kinds, loaded.block_from, loaded.id) == (("loan", "prize"), 0.9, written.id)
    assert re.fullmatch("[0-9a-f]{8}", loaded.id)
    assert [path.name for path in tmp_path.iterdir()] == ["m"]


def test_a_model_of_format_1_gives_the_scores_that_it_gave_when_written():
    stored = Path(__file__).with_name("format-1.model")
    rows = [*map(json.loads, stored.with_suffix(".jsonl").read_bytes().splitlines())]
    model = filterd.load(stored)
    scores, kinds, _ = model.judge([row["text"] for row in rows], 0.0)
    assert scores.tolist() == pytest.approx([row["score"] for row in rows], rel=1e-9) != []
    assert [model.kinds[kind] for kind in kinds] == [row["kind"] for row in rows]


def signed(content, body):
    return content[:12] + hashlib.sha256(body).digest() + body


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda c: b"", "not a filterd model"),
        (lambda c: pickle.dumps(list(range(99))), "not a filterd model"),
        (lambda c: c[:-1], "cut short or corrupt"),
        (lambda c: c[:999] + bytes([c[999] ^ 1]) + c[1000:], "cut short or corrupt"),
        (lambda c: c[:8] + b"\xff\0\0\0" + c[12:], "needs a newer filterd"),
        (lambda c: c[:8] + b"\0\0\0\0" + c[12:], "no release wrote"),
        (lambda c: signed(c, b"no zlib"), "malformed"),
        (lambda c: signed(c, c[44:9999]), "malformed"),
    ],
)
def test_a_bad_file_is_refused_with_its_name_and_the_cause(content, tmp_path, spoil, cause):
    (tmp_path / "bad.model").write_bytes(spoil(content))
    with pytest.raises(FilterdError, match=rf"bad\.model: .*{cause}"):
        filterd.load(tmp_path / "bad.model")


def test_a_missing_file_or_folder_is_named(tmp_path):
    with pytest.raises(FilterdError, match="absent: cannot read the model"):
        filterd.load(tmp_path / "absent")
    with pytest.raises(FilterdError, match="cannot write the model"):
        write_model(samples.model(), tmp_path / "absent" / "m")


def test_no_phone_number_is_among_a_model_s_words():
    words = samples.model().card.words
    assert "00000000000" in words
    assert not re.search("[1-9]", "".join(words))
