"""The classifiers and the sigmoid, against scikit-learn."""

import numpy as np
import pytest
from scipy.sparse import csr_array
from scipy.special import expit
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.naive_bayes import MultinomialNB
from sklearn.svm import LinearSVC

from filterd.training.corpus import Ragged
from filterd.training.sigmoid import fit_sigmoid
from filterd.training.solver import Problem, Vectors, Weights, solve
from tests import samples


@pytest.mark.parametrize("ridge", [False, True], ids=["svm", "ridge"])
@pytest.mark.parametrize("bias", [0.0, 0.5])
def test_the_solver_finds_scikit_learn_s_weights(ridge, bias):
    chance = np.random.default_rng(0)
    surface, factors = chance.random((200, 30)) < 0.2, chance.uniform(0.2, 0.6, 200)
    terms = (chance.random((200, 10)) < 0.3) * chance.random((200, 10))
    dense = np.column_stack([surface * factors[:, None], terms, np.ones(200)])
    signs = np.sign(dense @ chance.normal(size=41) + chance.normal(0, 0.5, 200))
    priors, rows = np.append(chance.uniform(0.2, 2, 40), bias), np.arange(20, 200)

    slots, values = csr_array(surface), csr_array(terms)
    vectors = Vectors(
        Ragged(slots.indptr.astype(np.int64), slots.indices.astype(np.uint32)),
        factors,
        Ragged(values.indptr, values.indices),
        values.data.astype(np.float32),
    )
    blocks = Weights(*np.split(priors.astype(np.float32), [30, 40]))
    problem = Problem(signs, np.ones(200), np.full(200, 0.5), blocks, ridge)
    found = np.concatenate(solve(vectors, rows, problem, tolerance=1e-4))

    svm = LinearSVC(C=0.5, loss="hinge", fit_intercept=False, tol=1e-8, max_iter=10**6)
    peer = Ridge(alpha=1.0, fit_intercept=False) if ridge else svm
    peer.fit(dense[rows] * np.sqrt(priors), signs[rows])
    assert found == pytest.approx(peer.coef_.ravel() * np.sqrt(priors), abs=0.01)


WORDS = [f"w{a}{b}" for a in "aeiou" for b in "bcdfgh"]


def drawn(rates, each, seed):
    """Texts whose words come at each label's rates, and their labels and word counts."""
    chance = np.random.default_rng(seed)
    counts = chance.poisson(np.repeat(list(rates.values()), each, axis=0))
    texts = [" ".join(np.repeat(WORDS, row)) for row in counts]
    assert len(set(texts)) == len(texts)
    return texts, np.repeat(list(rates), each), counts


def margins(model, texts):
    """The scores, with the sigmoid undone."""
    odds = [sum(part.log_odds for part in model.explain(text).parts) for text in texts]
    return (np.array(odds) - model.scorer.spam.offsets) / model.scorer.spam.slopes


@pytest.mark.parametrize("values", ["counts", "binary", "tfidf"])
@pytest.mark.parametrize("classifier", ["bayes", "ridge", "svm"])
def test_a_model_of_words_alone_scores_as_scikit_learn_s(classifier, values):
    rates = {"ham": np.linspace(0.1, 0.7, 30), "spam": np.linspace(0.7, 0.1, 30) ** 1.2}
    (texts, labels, counts), (new, _, new_counts) = drawn(rates, 100, 0), drawn(rates, 20, 1)
    texts, labels, counts = texts[30:], labels[30:], counts[30:]
    model = samples.trained_on(
        list(zip(labels.tolist(), texts, strict=True)),
        "CN1310825",
        **{"classifier": classifier, "values": values, "cost": 1, "alpha": 1},
        **{"scope": "global", "select": 30},
    ).model

    idf = np.log(len(texts) / (counts > 0).sum(axis=0))
    valued = {"counts": lambda c: c, "binary": np.sign, "tfidf": lambda c: c * idf}[values]
    known, unknown, signs = valued(counts), valued(new_counts), np.where(labels == "spam", 1, -1)
    # The cost is stated for vectors whose mean square length is 1.
    length = np.sqrt((known**2).sum(axis=1).mean())
    if classifier == "bayes":
        expected = MultinomialNB().fit(known, signs).predict_joint_log_proba(unknown) @ [-1, 1]
    elif classifier == "ridge":
        expected = (
            Ridge(0.5, fit_intercept=False).fit(known / length, signs).predict(unknown / length)
        )
    else:
        peer = LinearSVC(loss="hinge", fit_intercept=False, max_iter=10**6)
        expected = peer.fit(known / length, signs).decision_function(unknown / length)
    assert margins(model, new) == pytest.approx(
        expected, abs=1e-4 if classifier == "bayes" else 0.1
    )


@pytest.mark.parametrize(
    ("spread", "target_margin", "high", "low"),
    [(1, 0, 31 / 32, 1 / 72), (1e4, 0, 31 / 32, 1 / 72), (1e-4, 0.01, 0.99, 0.01)],
)
@pytest.mark.parametrize("apart", [1, 20], ids=["overlapping", "separable"])
def test_the_sigmoid_is_logistic_regression_on_platt_s_targets(
    apart, spread, target_margin, high, low
):
    positive = np.arange(100) < 30
    scores = np.random.default_rng(0).normal(apart * positive)
    targets = np.where(positive, high, low)
    peer = LogisticRegression(C=1e12, tol=1e-10).fit(
        np.tile(scores, 2)[:, None], np.repeat([1, 0], 100), np.append(targets, 1 - targets)
    )
    slope, offset = fit_sigmoid(scores * spread, positive, target_margin)
    assert (slope * spread, offset) == pytest.approx((peer.coef_[0, 0], peer.intercept_[0]), 1e-4)


def test_scores_that_say_nothing_give_the_base_rate():
    _, offset = fit_sigmoid(np.zeros(100), np.arange(100) < 30)
    assert expit(offset) == pytest.approx(0.3 * 31 / 32 + 0.7 / 72)


def test_kinds_by_code_matrix_equal_a_plain_rendering_of_the_patent():
    chance = np.random.default_rng(0)
    # Eight words are each mostly one kind's, and two of the kinds share some.
    rates = {kind: chance.uniform(0.2, 0.4, 30) for kind in "abcd"}
    for kind, own in zip("abcd", ([0, 1], [2, 3], [4, 5], [6, 7]), strict=True):
        rates[kind][:8] = 0.04
        rates[kind][own] = 1.2
    rates["b"][0] = rates["a"][2] = 0.15
    (texts, labels, counts), (new, _, new_counts) = drawn(rates, 80, 0), drawn(rates, 50, 1)
    rows = list(zip(labels.tolist(), texts, strict=True))
    model = samples.trained_on(rows, "CN102332012", kinds_only=True, cost=0.5).model
    selected = [WORDS.index(word) for word in model.card.words]
    assert 3 <= len(selected) <= 6  # 10 to 20% of the vocabulary
    counts, new_counts = counts[:, selected], new_counts[:, selected]

    members = labels[:, None] == np.array(model.kinds)
    shares = np.sign(counts).T @ members / members.sum(axis=0)
    index = shares / shares.sum(axis=1, keepdims=True)
    assert index.max(axis=1).min() >= 0.6
    emphasis = np.log(len(texts) / (counts > 0).sum(axis=0))[:, None] * expit(index)
    vectors = counts * (members @ emphasis.T)
    penalty = (vectors**2).sum(axis=1).mean() * np.eye(len(selected))
    weights = np.linalg.solve(vectors.T @ vectors + penalty, vectors.T @ (2.0 * members - 1))
    code_matrix = members.T @ np.sign(counts @ (emphasis * weights)) / members.sum(axis=0)[:, None]
    outputs = new_counts @ (emphasis * weights)
    expected = (np.sign(outputs) @ code_matrix.T + 1e-9 * outputs).argmax(axis=1)

    assert model.scorer.code_matrix == pytest.approx(code_matrix, abs=0.03)
    # The solver stops near the optimum, so an output near 0 may have either sign.
    clear = np.abs(outputs).min(axis=1) > 0.02
    assert clear.sum() > 100
    assert model.judge(new, 0).kinds[clear].tolist() == expected[clear].tolist()
