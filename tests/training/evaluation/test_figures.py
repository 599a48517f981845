import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx  # noqa: PT013
from scipy.stats import binomtest
from sklearn import metrics
from sklearn.calibration import calibration_curve

from filterd.training.evaluation.calibration import calibration_of
from filterd.training.evaluation.figures import Figures
from filterd.training.evaluation.kinds import kinds_of, naming_of
from filterd.training.evaluation.rate import rate_of
from filterd.training.evaluation.tables import tables_of
from filterd.training.evaluation.tradeoff import area_under, at_budget, at_threshold, curve_of

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

# Round values make ties, and scores that sit on a threshold or on the edge of a bin.
score = st.floats(0, 1) | st.sampled_from([0.0, 0.1, 0.5, 0.9, 1.0])
side = st.lists(score, min_size=1, max_size=40).map(np.array)


def joined(ham, spam):
    return np.arange(ham.size + spam.size) >= ham.size, np.append(ham, spam)


@pytest.mark.parametrize(("count", "of"), [(0, 1), (0, 476), (10, 476), (7, 7), (999, 1000)])
def test_an_interval_is_wilsons(count, of):
    rate, expected = rate_of(count, of), binomtest(count, of).proportion_ci(method="wilson")
    assert (rate.low, rate.high) == approx(tuple(expected))
    assert 0 <= rate.low <= rate.rate <= rate.high <= 1


@given(side, side, score)
def test_figures_at_a_threshold_are_scikit_learns(ham, spam, threshold):
    truth, scores = joined(ham, spam)
    blocked, point = scores >= threshold, at_threshold(ham, spam, threshold)
    _, fp, fn, tp = metrics.confusion_matrix(truth, blocked).ravel()
    assert (point.spam_caught.count, point.ham_blocked.count, point.errors) == (tp, fp, fp + fn)
    assert point.f1 == approx(metrics.f1_score(truth, blocked))
    assert point.mcc == approx(metrics.matthews_corrcoef(truth, blocked))
    precision = point.precision.rate if point.precision else 0
    assert precision == approx(metrics.precision_score(truth, blocked))


def test_mcc_does_not_overflow_on_a_million_messages():
    ham = np.repeat([0.0, 1.0], [450_000, 50_000])
    assert at_threshold(ham, 1 - ham, 0.5).mcc == approx(0.8)


@given(side, side, st.integers(2, 50))
def test_spam_caught_within_a_budget_is_the_best_point_of_the_roc_curve(ham, spam, one_in):
    truth, scores = joined(ham, spam)
    blocked, caught, _ = metrics.roc_curve(truth, scores, drop_intermediate=False)
    budget = at_budget(ham, spam, one_in)
    assert budget.spam_caught.rate == approx(caught[blocked <= 1 / one_in].max())
    assert budget.enough_ham == (ham.size >= one_in)
    if budget.spam_caught.count:
        assert (spam >= budget.threshold).sum() == budget.spam_caught.count
        assert (ham >= budget.threshold).mean() <= 1 / one_in
    assert area_under(curve_of(ham, spam)) == approx(metrics.roc_auc_score(truth, scores))


@given(side, side)
def test_calibration_is_scikit_learns(ham, spam):
    truth, scores = joined(ham, spam)
    shares, means = calibration_curve(truth, scores, n_bins=10)
    calibration = calibration_of(scores, truth)
    assert [group.spam.rate for group in calibration.bins] == approx(shares)
    assert [group.mean_score for group in calibration.bins] == approx(means)
    assert calibration.brier == approx(metrics.brier_score_loss(truth, scores))


def test_calibration_error_weighs_each_bin_by_its_messages():
    calibration = calibration_of(np.array([0.05, 0.05, 0.05, 0.85]), np.array([0, 0, 1, 1]))
    assert calibration.error == approx(3 / 4 * (1 / 3 - 0.05) + 1 / 4 * 0.15)


@given(st.lists(st.tuples(st.sampled_from("abc"), st.sampled_from("abc")), min_size=1))
def test_figures_for_kinds_are_scikit_learns(pairs):
    labels, named = zip(*pairs, strict=True)
    kinds = kinds_of(labels, named, "abc", None)
    names = [kind.name for kind in kinds]
    precision, recall, f1, _ = metrics.precision_recall_fscore_support(labels, named, labels=names)
    assert [kind.precision.rate if kind.precision else 0 for kind in kinds] == approx(precision)
    assert [kind.recall.rate for kind in kinds] == approx(recall)
    assert [kind.f1 for kind in kinds] == approx(f1)
    assert naming_of(kinds).right.rate == approx(metrics.accuracy_score(labels, named))
    assert naming_of(kinds).macro_f1 == approx(f1.mean())


def test_one_blocked_message_in_a_million_is_not_shown_as_none():
    ham = np.append(np.zeros(999_999), 1)
    point = at_threshold(ham, 1 - ham, 0.9)
    [table] = tables_of(Figures(model="", messages=0, ham=0, spam=0, at_threshold=point))
    assert [row[1] for row in table.rows[:2]] == ["99.9999%", "0.0001%"]
