import math

import numpy as np
import pytest
from scipy.sparse import csr_array
from scipy.stats import binomtest, chi2_contingency
from sklearn.metrics import mutual_info_score

from filterd.training.selection import MEASURES, count, select, select_in_two_stages


def counts_of(sizes, *words):
    """Each word is given by how many messages of each class have it, twice over."""
    columns = [
        np.concatenate([np.arange(size) < have for size, have in zip(sizes, word, strict=True)])
        for word in words
    ]
    classes = np.repeat(range(len(sizes)), sizes)
    return count(csr_array(2.0 * np.column_stack(columns)), classes)


def impurity(successes, trials):
    rule = binomtest(successes, trials).proportion_ci(method="wilson")
    default = binomtest(10, 40).proportion_ci(method="wilson")
    return (default.high - rule.low) / (rule.high - rule.low)


# A word in 8 of its class's 10 messages, 3 of the next's 10, and 1 of the last's 20.
TABLE = [[8, 4], [2, 26]]
CHI2 = chi2_contingency(TABLE, correction=False).statistic
f = math.factorial
EXPECTED = {
    "tfidf": 16 * math.log(40 / 12),
    "mutual-information": mutual_info_score(None, None, contingency=np.array(TABLE)),
    "information-gain": 0.3 * (8 / 12) * math.log(8 / 12 / 0.25)
    + 0.7 * (2 / 28) * math.log(2 / 28 / 0.25),
    "cross-entropy": 0.3 * (8 / 12) * math.log(8 / 12 / 0.25),
    "chi2": CHI2,
    "correlation": math.sqrt(CHI2),
    "simplified-chi2": 0.2 * 0.65 - 0.1 * 0.05,
    "bayesian": math.log(f(8) * f(4) * f(2) * f(26) * f(43) / (f(13) * f(29) * f(11) * f(31))),
    "svd": math.sqrt(12 * 2**2),
    "laplace": 9 / 14,
    "extended-laplace": 9 / 16,
    "difference": 4,
    "extended-difference": 2,
    "impurity": impurity(8, 12),
    "extended-impurity": impurity(8, 14),
    "discrimination": 0.8 / (0.8 + 0.3 + 0.05),
}


@pytest.mark.parametrize("measure", sorted({*MEASURES, *EXPECTED}))
def test_a_measure_has_its_textbook_value(measure):
    counts = counts_of((10, 10, 20), (8, 3, 1))
    assert MEASURES[measure](counts)[0, 0] == pytest.approx(EXPECTED[measure])


def test_correlation_is_negative_for_a_class_that_avoids_the_word():
    merits = MEASURES["correlation"](counts_of((10, 30), (8, 4)))
    assert merits[0] == pytest.approx([math.sqrt(CHI2), -math.sqrt(CHI2)])


def test_svd_loadings_are_numpy_s():
    matrix = np.random.default_rng(0).poisson(0.3, (90, 60)).astype(float)
    _, values, vectors = np.linalg.svd(matrix)
    merits = MEASURES["svd"](count(csr_array(matrix), np.arange(90) % 2))
    assert merits[:, 0] == pytest.approx(np.linalg.norm(vectors[:20].T * values[:20], axis=1))


@pytest.mark.parametrize("measure", MEASURES)
def test_empty_cells_and_classes_give_numbers(measure):
    counts = counts_of((5, 0, 5), (0, 0, 0), (5, 0, 5), (5, 0, 0))
    with np.errstate(all="raise"):
        assert np.isfinite(MEASURES[measure](counts)).all()
    assert select(counts, measure, False, 3, None).tolist() == [1, 2]


@pytest.mark.parametrize("measure", MEASURES)
def test_a_corpus_whose_labelled_messages_have_no_words_selects_none(measure):
    counts = count(csr_array((30, 30)), np.arange(30) % 2)
    assert select(counts, measure, True, 5, None).size == 0


@pytest.mark.parametrize("measure", sorted(set(MEASURES) - {"svd", "tfidf"}))
def test_every_measure_prefers_a_telling_word(measure):
    counts = counts_of((20, 20), (10, 10), (1, 18), (6, 5))
    assert select(counts, measure, False, 1, None).tolist() == [1]


def test_unlabelled_messages_are_not_counted():
    counts = count(csr_array(np.ones((4, 1))), np.array([0, -1, 1, 1]))
    assert (counts.a.tolist(), counts.n) == ([[1, 2]], 3)


# A - B is 9, 8 and 7 for the first class, then 3 and 2 for the second.
LOPSIDED = (10, 10), (9, 0), (8, 0), (7, 0), (0, 3), (0, 2), (4, 4)


@pytest.mark.parametrize(
    ("local", "size", "threshold", "selected"),
    [
        (False, 2, None, [0, 1]),
        (False, 4, None, [0, 1, 2, 3]),
        (True, 2, None, [0, 3]),
        (True, 4, None, [0, 1, 3, 4]),
        (True, 100, None, [0, 1, 2, 3, 4]),
        (False, 1, 7, [0, 1, 2]),
        (True, 1, 3, [0, 1, 2, 3]),
    ],
)
def test_selection_is_global_or_local_by_count_or_threshold(local, size, threshold, selected):
    assert select(counts_of(*LOPSIDED), "difference", local, size, threshold).tolist() == selected


def test_an_impurity_threshold_keeps_what_is_below_it():
    counts = counts_of((10, 30), (8, 4), (3, 9))
    assert select(counts, "impurity", False, 9, impurity(8, 12) + 1e-6).tolist() == [0]
    assert select(counts, "impurity", False, 9, impurity(8, 12) - 1e-6).tolist() == []


@pytest.mark.parametrize(("gamma", "selected"), [(0.6, [0, 1]), (0.8, [1, 2]), (0.9, [2, 3])])
def test_two_stages_keep_the_frequent_fifth_that_discriminates(gamma, selected):
    # Discrimination indexes: 2/3, 8/9, 1, 1, 1, and then 1/2.
    counts = counts_of((10, 10), (10, 5), (1, 8), (5, 0), (0, 4), (1, 0), *[(10, 10)] * 5)
    assert select_in_two_stages(counts, gamma).tolist() == selected
