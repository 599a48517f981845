import random

import pytest

from filterd.training.lexicon.store import read_lexicon
from tests.conftest import folder_from

FORMS = ["sememe_sets", "edition_2000", "openhownet", "small_wordnet"]


def read(request, form):
    kind = "wordnet" if "wordnet" in form else "hownet"
    return read_lexicon(kind, request.getfixturevalue(form))


@pytest.mark.parametrize(
    ("form", "a", "b", "degree"),
    [
        ("edition_2000", "生灵", "东西", 1 / (1 + 1)),
        ("edition_2000", "医者", "东西", 1 / (2 + 1)),
        ("edition_2000", "医者", "人们", 1 / 3),
        ("edition_2000", "医者", "名医", 3 / 4),
        ("edition_2000", "医者", "病号", 0),  # one heals, the other is healed
        ("edition_2000", "大头", "人们", (1 + 0) / 2),
        ("edition_2000", "大头", "东西", (1 / 3 + 1 / 2) / 2),
        ("edition_2000", "大头", "大头", (1 + 0 + 0 + 1) / 4),
        ("edition_2000", "人们", "没有", 0),
        ("sememe_sets", "人们", "东西", 1),
        ("sememe_sets", "婴儿", "人们", 1 / 2),
        ("sememe_sets", "病童", "婴儿", 2 / 3),
        ("sememe_sets", "病童", "东西", 1 / 3),
        ("sememe_sets", "钞票", "人们", 0),
        ("sememe_sets", "空", "人们", 0),
        ("openhownet", "people", "东西", 1 / 3),
        ("openhownet", "healers", "人们", 1 / 3),
        ("openhownet", "healer", "名医", 3 / 5),
        ("openhownet", "healer", "patient", 0),
        ("openhownet", "医者", "人们", (1 / 3 + 0) / 2),
        ("small_wordnet", "prize", "award", 1),
        ("small_wordnet", "jackpots", "prizes", 1 / 2),
        ("small_wordnet", "jackpot", "thing", 1 / 3),
        ("small_wordnet", "bonanza", "prize", 1 / 3),
        ("small_wordnet", "bonanza", "thing", 1 / 2),  # the shorter of two paths
        ("small_wordnet", "won", "got", (0 + 1 / 2) / 2),
        ("small_wordnet", "freest", "gratis", 1),
        ("small_wordnet", "win", "thing", 0),
    ],
)
def test_degree_equals_the_arithmetic(request, form, a, b, degree):
    lexicon = read(request, form)
    assert lexicon.degree(a, b) == lexicon.degree(b, a) == pytest.approx(degree)


def all_pairs(lexicon, words, min_degree):
    return [
        (other, word, degree)
        for word in sorted(words)
        for other in lexicon.words
        if other != word
        and other.isalnum()
        and (degree := lexicon.degree(other, word)) >= min_degree
    ]


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("min_degree", [0.1, 0.5])
def test_related_finds_what_trying_every_pair_finds(request, form, min_degree):
    lexicon = read(request, form)
    words = {*lexicon.words, "prizes", "unknown"}
    assert list(lexicon.related(words, min_degree)) == all_pairs(lexicon, words, min_degree) != []
    assert list(lexicon.related(["unknown"], min_degree)) == []


def test_the_2000_edition(hownet):
    lexicon = read_lexicon("hownet", hownet / "edition-2000")
    # Of 3 × 2 pairs of senses, the nouns are equal; the verbs lend different things.
    assert lexicon.degree("借款", "贷款") == pytest.approx(1 / 6)
    # One of two senses is the physician's.
    assert lexicon.degree("大夫", "医生") == pytest.approx(1 / 2)
    words = random.Random(0).sample(lexicon.words, 10)
    assert list(lexicon.related(words, 0.3)) == all_pairs(lexicon, words, 0.3) != []


def test_the_sememe_sets(hownet):
    lexicon = read_lexicon("hownet", hownet / "thunlp/hownet.txt")
    # The three sememes of the second are among the five of the first.
    assert lexicon.degree("借款", "贷款") == pytest.approx(3 / 5)
    assert ("借款", "贷款", 0.6) in lexicon.related(["贷款"], 0.6)


def test_wordnet():
    lexicon = read_lexicon("wordnet", folder_from("WORDNET_DIR"))
    # A poodle is directly below one of the 7 + 1 senses of "dog".
    assert lexicon.degree("poodles", "dog") == pytest.approx(1 / 2 / 8)
    # The bird is one of the three senses of "goose" as a noun, and directly above the gander.
    assert lexicon.degree("geese", "gosling") == pytest.approx(1 / 2 / 3)
