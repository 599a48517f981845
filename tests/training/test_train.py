import random

import numpy as np
import pytest

from filterd.errors import FilterdError
from filterd.model.file import decode_model, encode_model
from filterd.training.options import RECIPES
from filterd.training.selection import MEASURES
from tests import samples
from tests.samples import ENGLISH, HAM, LOAN, PRIZE, TEXTS, trained_on, without_kinds

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")

ROWS = samples.rows(ENGLISH)
NEW = [HAM[0], PRIZE[0], LOAN[0]]
PARCELS = [("parcel", f"Your parcel is held at the depot, pay the fee of {n}p") for n in range(12)]


def of(label, size):
    return [row for row in ROWS if row[0] == label][:size]


def kinds_of(model, texts):
    return [model.kinds[kind] for kind in model.judge(texts, 0).kinds]


@pytest.mark.parametrize(
    "options",
    [
        *({"recipe": recipe} for recipe in RECIPES),
        *({"measure": measure, "surface": False} for measure in MEASURES),
        *(
            {"classifier": c, "values": v}
            for c in ("svm", "bayes", "ridge")
            for v in ("binary", "tfidf")
        ),
        *({"expand": kinds} for kinds in ("none", "association", "hypernym")),
        *({name: False} for name in ("rescale", "normalise", "bias")),
        *({"longest_left": size} for size in (1, 4)),
        {"scope": "global", "select": 10},
        {"select_from": 20},
        {"select_from": 1e9},
        {"min_messages": 10**6},
        {"kinds": "code-matrix"},
        {"target_margin": 0.01},
        {"unlabelled": [text for _, text in samples.rows(ENGLISH, each=110)]},
    ],
    ids=lambda options: str(options)[:60],
)
def test_every_method_trains_saves_loads_and_scores(options):
    trained = trained_on(ROWS, **options).model
    model = decode_model(encode_model(trained))
    assert model.score(TEXTS).tolist() == trained.score(TEXTS).tolist()
    assert (model.score(NEW) > 0.5).tolist() == [False, True, True]
    assert kinds_of(model, NEW[1:]) == ["prize", "loan"]


@pytest.mark.parametrize("recipe", [None, *RECIPES])
def test_a_model_may_only_name_kinds(recipe):
    model = trained_on(of("prize", 60) + of("loan", 60), recipe, kinds_only=True).model
    scores, kinds, _ = decode_model(encode_model(model)).judge([*NEW[1:], ""], 0.5)
    assert scores.tolist() == [0, 0, 0]
    assert [model.kinds[kind] for kind in kinds[:2]] == ["prize", "loan"]
    assert kinds[2] >= 0


@pytest.mark.parametrize(
    "options", [{}, {"classifier": "bayes"}, {"recipe": "CN101794303"}], ids=str
)
def test_kinds_leave_the_scores_exactly_as_they_are(options):
    plain = trained_on(without_kinds(samples.rows()), **options).model
    assert plain.kinds == ()
    assert samples.model(**options).score(TEXTS).tolist() == plain.score(TEXTS).tolist()


@pytest.mark.parametrize("options", [{}, {"measure": "svd"}, {"recipe": "CN102332012"}], ids=str)
def test_the_same_input_gives_the_same_bytes(options):
    raw = [text for _, text in samples.rows(ENGLISH, each=90)]
    first, second = (trained_on(ROWS, unlabelled=raw, **options).model for _ in range(2))
    assert encode_model(first) == encode_model(second)


def test_messages_without_words_can_be_learnt():
    rows = [
        (label, sign * n) for label, sign in (("ham", "🌸"), ("spam", "💰")) for n in range(1, 12)
    ]
    assert (trained_on(rows).model.score(["🌸" * 15, "💰" * 15]) > 0.5).tolist() == [False, True]


def shuffled(rows):
    labels = random.Random(0).sample([label for label, _ in rows], len(rows))
    return [(label, text) for label, (_, text) in zip(labels, rows, strict=True)]


@pytest.mark.parametrize(
    ("rows", "options", "cause"),
    [
        (of("ham", 50) + of("loan", 4), {}, "too few messages: 50 distinct ham and 4 spam"),
        (of("ham", 1) * 50 + of("loan", 50), {}, "too few messages: 1 distinct ham"),
        (of("ham", 50), {}, "needs spam too"),
        (of("loan", 50) + of("prize", 50), {}, "no message has a legitimate label.*--kinds-only"),
        ([], {}, "no message"),
        (of("loan", 50) + of("prize", 2), {"kinds_only": True}, "needs two kinds"),
        ([*ROWS, *((f"k{n % 60}", f"text {n}") for n in range(300))], {}, "62 kinds"),
        (shuffled(ROWS), {}, "would be guessing"),
        (ROWS, {"recipe": "CN1"}, "no recipe 'CN1'; choose from CN"),
        (ROWS, {"measure": "chi3"}, "no measure 'chi3'; choose from"),
        (ROWS, {"expand": "synonym"}, "synonym"),
        (ROWS, {"colour": "red"}, "colour"),
        (ROWS, {"max_false_block": 5}, "max_false_block"),
        (ROWS, {"max_false_block": float("nan")}, "max_false_block"),
        (ROWS, {"select": 5, "select_from": 1}, "not both"),
        (ROWS, {"kinds_only": True, "max_false_block": 0.1}, "no threshold"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_would_give_a_useless_model_is_refused(rows, options, cause):
    with pytest.raises(FilterdError, match=cause):
        trained_on(rows, **options)


def test_kinds_that_do_not_belong_to_their_texts_are_refused():
    with pytest.raises(FilterdError, match="guessing"):
        trained_on(shuffled(ROWS), kinds_only=True)


def test_a_kind_with_two_examples_is_spam_without_a_name():
    trained = trained_on(ROWS + PARCELS[:2])
    assert trained.model.kinds == ("loan", "prize")
    assert "never named: parcel (2)" in trained.notes[0]
    assert trained.model.score([PARCELS[0][1]]) > 0.5


def test_a_lone_kind_is_named_only_if_most_spam_is_of_it():
    assert trained_on(of("ham", 60) + of("loan", 60) + PARCELS[:2]).model.kinds == ("loan",)
    trained = trained_on(without_kinds(ROWS) + PARCELS)
    assert trained.model.kinds == ()
    assert "parcel is the only kind" in trained.notes[0]


@pytest.mark.parametrize("kinds", ["one-against-rest", "code-matrix"])
@pytest.mark.parametrize("name", ["a parcel", "your parcel"])
def test_a_kind_that_is_one_template_trains(kinds, name):
    model = trained_on(ROWS + [(name, text) for _, text in PARCELS], kinds=kinds).model
    assert kinds_of(decode_model(encode_model(model)), NEW[1:]) == ["prize", "loan"]


def test_kinds_that_are_one_template_each_are_told_apart():
    tolls = [("toll", f"Unpaid road toll notice for your car, pay {n}p") for n in range(15)]
    model = trained_on(without_kinds(ROWS) + PARCELS + tolls).model
    assert kinds_of(model, [PARCELS[0][1], tolls[0][1]]) == ["parcel", "toll"]


@pytest.mark.parametrize(
    ("labels", "counted"),
    [
        (["ham", "loan"], "120 ham, 120 spam"),
        (["loan", "ham", "ham"], "121 ham, 120 spam"),
        (["ham", "loan", "prize"], "120 ham, 121 spam"),
    ],
)
def test_a_text_with_both_labels_takes_the_commoner_and_is_reported(labels, counted):
    trained = trained_on(ROWS + [(label, "is this spam?") for label in labels])
    assert counted in trained.model.card.training["messages"]
    assert any("more than one label: 1" in note for note in trained.notes)


def test_repeats_and_texts_over_the_limit_are_reported_and_change_nothing():
    long = "好" * 21_846
    trained = trained_on([*ROWS, *ROWS[:7], ("ham", long)], unlabelled=[long, ROWS[0][1]])
    assert encode_model(trained.model) == encode_model(trained_on(ROWS).model)
    assert [note.split(": ")[1][0] for note in trained.notes] == ["1", "7", "1"]


def test_a_base_keeps_what_it_knew_and_learns_what_is_new():
    base, parcel = samples.model(), "A parcel is held for you, pay the depot fee"
    model = trained_on(without_kinds(of("ham", 20) + PARCELS), base=base).model
    model = decode_model(encode_model(model))
    assert model.score([parcel]) > max(0.5, base.score([parcel]))
    assert model.score(PRIZE[1:] + LOAN[1:]).min() > model.score(HAM).max()
    assert kinds_of(model, PRIZE + LOAN) == ["prize", "prize", "loan", "loan"]


def test_new_kinds_replace_the_base_s():
    rows = [({"loan": "debt", "prize": "luck"}.get(label, label), text) for label, text in ROWS]
    assert kinds_of(trained_on(rows, base=samples.model()).model, NEW[1:]) == ["luck", "debt"]


@pytest.mark.parametrize("recipe", RECIPES)
def test_a_model_of_words_alone_can_be_a_base(recipe):
    model = trained_on(ROWS[:80], base=samples.model(recipe)).model
    assert np.argmin(decode_model(encode_model(model)).score(NEW)) == 0


def test_what_cannot_start_from_a_base_is_refused():
    with pytest.raises(FilterdError, match="only names kinds"):
        trained_on(ROWS, base=samples.model(kinds_only=True))
    with pytest.raises(FilterdError, match="naive Bayes"):
        trained_on(ROWS, base=samples.model(), classifier="bayes")


def test_options_that_a_base_overrules_are_not_passed_over_in_silence():
    try:
        said = trained_on(ROWS, base=samples.model(), measure="laplace", expand="none").notes
    except FilterdError as error:
        said = [str(error)]
    assert any("base" in text for text in said)


@pytest.mark.parametrize(("name", "best_peer"), [("zh-inbox", 76), ("uci-sms", 21)])
def test_it_makes_no_more_errors_than_the_best_peer(corpora, name, best_peer):
    known, new = (samples.corpus_rows(corpora / name / f"{p}.tsv") for p in ("train", "test"))
    called = trained_on(known).model.score([text for _, text in new]) >= 0.5
    assert (called != [label != "ham" for label, _ in new]).sum() <= best_peer
