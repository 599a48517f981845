import pytest
from hypothesis import given
from scipy.special import expit

from tests import samples
from tests.model.test_scoring import MESSAGES
from tests.samples import HAM, LOAN, PARAGRAPH, PRIZE, TEXTS

RECIPES = ["CN101794303", "CN1310825", "CN103838730", "CN102332012"]
OPTIONS = [
    {},
    {"expand": "none"},
    {"classifier": "bayes"},
    {"classifier": "ridge"},
    {"values": "binary"},
    {"values": "tfidf"},
    {"normalise": False},
    {"kinds": "code-matrix"},
    *({"recipe": recipe} for recipe in RECIPES),
]


def assert_parts_add_up(model, text):
    parts, [score] = model.explain(text).parts, model.score([text])
    odds = sum(part.log_odds for part in parts)
    assert expit(odds) == pytest.approx(score, rel=1e-9)
    assert expit(-odds) == pytest.approx(1 - score, rel=1e-6, abs=1e-15)
    sizes = [abs(part.log_odds) for part in parts]
    assert sizes == sorted(sizes, reverse=True)


@pytest.mark.parametrize("options", OPTIONS, ids=str)
def test_parts_add_up_to_the_log_odds(options):
    for text in TEXTS:
        assert_parts_add_up(samples.model(**options), text)


def test_parts_of_an_adapted_model_add_up():
    model = samples.trained_on(samples.rows(each=10), base=samples.model()).model
    for text in TEXTS:
        assert_parts_add_up(model, text)


@given(MESSAGES)
def test_parts_of_any_text_add_up(text):
    assert_parts_add_up(samples.model(), text)


def test_the_words_that_tell_are_credited():
    parts = samples.model().explain("dinner in the garden, jackpot voucher").parts
    worth = {part.text: part.log_odds for part in parts if part.source == "word"}
    assert max(worth["dinner"], worth["garden"]) < 0 < min(worth["jackpot"], worth["voucher"])


def test_a_padded_text_shows_the_window_that_decided():
    text = f"{PRIZE[0]}. " * 2 + PARAGRAPH * 16
    explanation = samples.model().explain(text)
    assert "jackpot prize" in explanation.window
    assert len(explanation.window) < len(text) / 4
    [allowance] = [part.log_odds for part in explanation.parts if part.source == "length"]
    assert allowance < 0
    assert next(iter(explanation.kinds)) == "prize"
    assert_parts_add_up(samples.model(), text)
    assert samples.model().explain(HAM[0]).window is None


def test_kinds_have_probabilities_likeliest_first():
    kinds = samples.model().explain(LOAN[1]).kinds
    assert list(kinds) == ["loan", "prize"]
    assert 1 > kinds["loan"] > 0.5 > kinds["prize"] > 0


def test_a_model_that_only_names_kinds_has_no_parts():
    explanation = samples.model(kinds_only=True).explain(PRIZE[0])
    assert (explanation.parts, next(iter(explanation.kinds))) == ([], "prize")


def test_a_text_over_the_limit_has_no_explanation():
    explanation = samples.model().explain("a" * 70_000)
    assert (explanation.parts, explanation.kinds) == ([], {})
