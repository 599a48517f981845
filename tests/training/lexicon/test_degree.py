import pytest

from filterd.training.lexicon.store import read_lexicon
from tests.conftest import folder_from
from tests.training.lexicon.degrees import degree

FORMS = ["sememe_sets", "edition_2000", "openhownet", "small_wordnet"]


def read(request, form):
    kind = "wordnet" if "wordnet" in form else "hownet"
    return read_lexicon(kind, request.getfixturevalue(form))


@pytest.mark.parametrize(
    ("form", "a", "b", "expected"),
    [
        ("edition_2000", "生灵", "东西", 1 / (1 + 1)),
        ("edition_2000", "医者", "东西", 1 / (2 + 1)),
        ("edition_2000", "医者", "人们", 1 / 3),
        ("edition_2000", "医者", "名医", 3 / 4),
        ("edition_2000", "医者", "病号", 0),  # one heals, the other is healed
        ("edition_2000", "大头", "人们", (1 + 0) / 2),
        ("edition_2000", "大头", "东西", (1 / 3 + 1 / 2) / 2),
        ("edition_2000", "人们", "没有", 0),
        ("sememe_sets", "人们", "东西", 1),
        ("sememe_sets", "婴儿", "人们", 1 / 2),
        ("sememe_sets", "病童", "婴儿", 2 / 3),
        ("sememe_sets", "病童", "东西", 1 / 3),
        ("sememe_sets", "钞票", "人们", 0),
        ("sememe_sets", "空", "人们", 0),
        ("openhownet", "people", "东西", 1 / 3),
        ("openhownet", "人们", "healers", 1 / 3),
        ("openhownet", "healer", "名医", 3 / 5),
        ("openhownet", "healer", "patient", 0),
        ("openhownet", "医者", "人们", (1 / 3 + 0) / 2),
        ("small_wordnet", "prize", "award", 1),
        ("small_wordnet", "jackpot", "prizes", 1 / 2),
        ("small_wordnet", "jackpot", "thing", 1 / 3),
        ("small_wordnet", "bonanza", "prize", 1 / 3),
        ("small_wordnet", "bonanza", "thing", 1 / 2),  # the shorter of two paths
        ("small_wordnet", "won", "got", (0 + 1 / 2) / 2),
        ("small_wordnet", "gratis", "freest", 1),
        ("small_wordnet", "win", "thing", 0),
    ],
)
def test_degree_equals_the_arithmetic(request, form, a, b, expected):
    lexicon = read(request, form)
    assert degree(lexicon, a, b) == pytest.approx(expected)


@pytest.mark.parametrize("form", FORMS)
def test_related_is_symmetric_sorted_and_cut_at_the_threshold(request, form):
    lexicon = read(request, form)
    words = [word for word in lexicon.words if word.isalnum()]
    pairs = list(lexicon.related([*words, "unknown"], 0.1))
    assert sorted((b, a, found) for a, b, found in pairs) == sorted(pairs) != []
    assert pairs == sorted(pairs, key=lambda pair: (pair[1], pair[0]))
    assert list(lexicon.related(words, 0.5)) == [pair for pair in pairs if pair[2] >= 0.5]


def test_the_2000_edition(hownet):
    lexicon = read_lexicon("hownet", hownet / "edition-2000")
    # Of 3 × 2 pairs of senses, the nouns are equal; the verbs lend different things.
    assert degree(lexicon, "借款", "贷款") == pytest.approx(1 / 6)
    # One of two senses is the physician's.
    assert degree(lexicon, "大夫", "医生") == pytest.approx(1 / 2)


def test_the_sememe_sets(hownet):
    lexicon = read_lexicon("hownet", hownet / "thunlp/hownet.txt")
    # The three sememes of the second are among the five of the first.
    assert degree(lexicon, "借款", "贷款") == pytest.approx(3 / 5)
    assert ("借款", "贷款", 0.6) in lexicon.related(["贷款"], 0.6)


def test_wordnet():
    lexicon = read_lexicon("wordnet", folder_from("WORDNET_DIR"))
    # A poodle is directly below one of the 7 + 1 senses of "dog".
    assert degree(lexicon, "dog", "poodles") == pytest.approx(1 / 2 / 8)
    # The bird is one of the three senses of "goose" as a noun, and directly above the gander.
    assert degree(lexicon, "gosling", "geese") == pytest.approx(1 / 2 / 3)
