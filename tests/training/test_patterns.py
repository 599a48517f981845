"""Patterns as `train` mines them and `explain` shows them."""

import random

import numpy as np
import pytest

from filterd.model.file import encode_model
from filterd.training.lexicon.lexicon import Lexicon
from filterd.training.lexicon.senses import defined, tabulate
from filterd.training.patterns.patterns import Patterns, convergent
from tests import samples

PATENT = "CN101794303"


def messages(*groups):
    """From (label, text, copies). Each copy opens with a word of its own, too rare to count."""
    chance = random.Random(0)
    return [
        (label, "".join(chance.choices("bcdfghjklm", k=12)) + " " + text)
        for label, text, copies in groups
        for _ in range(copies)
    ]


def model_of(*groups, spam="loan", **options):
    """Only `dinner` and the spam word are selected."""
    rows = messages(("spam", spam, 40), ("ham", "dinner", 60), *groups)
    return samples.trained_on(rows, PATENT, select=2, **options).model


def patterns(model, text, source="association"):
    return {part.text for part in model.explain(text).parts if part.source == source}


def test_a_discarded_word_votes_for_the_selected_word_that_it_comes_with():
    groups = ("spam", "loan payday", 6), ("ham", "dinner oven", 6)
    model, plain = model_of(*groups), model_of(*groups, expand="none")
    assert patterns(model, "payday, oven") == {"payday → loan", "oven → dinner"}
    assert model.score(["payday"]) > 0.5 > model.score(["oven"])
    assert plain.score(["payday"]) == plain.score(["oven"])


def test_two_words_can_tell_where_each_alone_does_not():
    groups = ("spam", "loan quick money", 6), ("ham", "quick", 6), ("ham", "money", 6)
    model = model_of(*groups)
    assert patterns(model, "money please, quick") == {
        "quick + money → loan",
        "money + quick → loan",
    }
    assert patterns(model, "quick") == patterns(model, "money") == set()
    assert patterns(model_of(*groups, longest_left=1), "quick money") == set()


@pytest.mark.parametrize(
    ("options", "found"),
    [
        ({"min_confidence": 0.4}, True),
        ({"min_confidence": 0.41}, False),
        ({"min_support": 4}, True),
        ({"min_support": 5}, False),
        ({"min_messages": 10}, True),
        ({"min_messages": 11}, False),
        # 44 of the 110 messages have `loan`, which is just the rule's confidence.
        ({"min_lift": 0.99}, True),
        ({"min_lift": 1.01}, False),
    ],
    ids=str,
)
def test_a_rule_needs_its_support_and_confidence(options, found):
    model = model_of(("spam", "loan payday", 4), ("spam", "payday", 6), **options)
    assert patterns(model, "payday") == ({"payday → loan"} if found else set())


def test_stop_words_are_in_no_pattern():
    assert patterns(model_of(("spam", "the loan payday", 6)), "the payday") == {"payday → loan"}


@pytest.mark.parametrize(("ham", "found"), [(17, True), (18, False), (20, False), (25, False)])
def test_a_left_side_must_favour_the_right_side_s_class_by_15_percent(ham, found):
    model = model_of(("spam", "loan offer", 20), ("ham", "offer", ham))
    assert patterns(model, "offer") == ({"offer → loan"} if found else set())


@pytest.mark.parametrize(
    ("left", "right", "kept"),
    [
        ([0, 9, 1], [2, 20, 17], True),
        ([0, 9, 1], [2, 20, 18], False),
        ([9, 0, 1], [2, 20, 3], False),
        ([0, 9, 9], [2, 20, 3], False),
        # No labelled message has the left side.
        ([0, 0, 0], [2, 20, 3], True),
        ([0, 0, 0], [2, 20, 19], False),
    ],
)
def test_convergence_compares_the_two_likeliest_of_several_classes(left, right, kept):
    zero = np.zeros(1, int)
    pattern = Patterns(zero[:, None], zero, zero, zero, np.array([left]))
    assert convergent(pattern, np.array([right]), 0.15, 1).tolist() == [kept]


def test_patterns_are_mined_from_unlabelled_messages():
    raw = [text for _, text in messages(("", "loan payday", 5))]
    assert patterns(model_of(), "payday") == set()
    assert patterns(model_of(unlabelled=raw), "payday") == {"payday → loan"}


@pytest.fixture(scope="module")
def lexicon():
    """Degrees with `loan`: 1 for its own sememe, then 1/2 a step below it, and 1/3 two steps."""
    sememes = {
        "lend": ["loan", "advance", "贷款", "借款"],
        "pledge": ["mortgage"],
        "pledge again": ["remortgage"],
        "eat": ["supper"],
    }
    above = {"pledge": {"lend": 1}, "pledge again": {"pledge": 1, "lend": 2}}
    entries = [(word, defined(sememe)) for sememe, words in sememes.items() for word in words]
    return Lexicon("tiny", "1", *tabulate(entries, above))


@pytest.mark.parametrize(
    ("text", "options", "found"),
    [
        ("loan mortgage", {}, {"mortgage → loan"}),
        ("mortgages loan", {}, {"mortgages → loan"}),
        ("loan supper", {}, set()),
        ("loan remortgage", {"min_degree": 0.34}, set()),
        ("loan remortgage", {"min_degree": 0.33}, {"remortgage → loan"}),
        ("loan red blue mortgage", {"distance": 3}, set()),
        ("loan red blue mortgage", {"distance": 4}, {"mortgage → loan"}),
        ("mortgage", {}, set()),
    ],
    ids=str,
)
def test_a_hypernym_pair_must_be_related_and_near(lexicon, text, options, found):
    model = model_of(("spam", text, 4), lexicons=[lexicon], expand="hypernym", **options)
    assert patterns(model, text, "hypernym") == found


def test_a_hypernym_pattern_must_converge_too(lexicon):
    groups = ("spam", "loan mortgage", 4), ("ham", "mortgage", 9)
    assert patterns(model_of(*groups, lexicons=[lexicon]), "mortgage", "hypernym") == set()


@pytest.mark.parametrize(("seen", "unseen"), [("loan", "advance"), ("贷款", "借款")])
def test_hypernyms_reach_close_words_that_training_never_saw(lexicon, seen, unseen):
    model = model_of(spam=seen, lexicons=[lexicon], unseen_words=True)
    assert patterns(model, f"{unseen} remortgage", "hypernym") == {f"{unseen} → {seen}"}
    assert model.score([unseen]) > model.score(["unknown"])
    assert patterns(model_of(spam=seen, lexicons=[lexicon]), unseen, "hypernym") == set()


def test_hypernym_models_are_byte_identical_whichever_fold_asks_first(lexicon):
    rows = samples.rows(samples.ENGLISH)
    models = [samples.trained_on(rows, lexicons=[lexicon]).model for _ in range(3)]
    assert "advance" in models[0].card.words
    assert len(set(map(encode_model, models))) == 1
