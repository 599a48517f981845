import numpy as np
import pytest

from filterd.training.threshold import threshold_for
from tests import samples


# Wilks's one-sided tolerance limits: the samples needed for 95% coverage with 95% confidence.
@pytest.mark.parametrize(("size", "blocked"), [(59, 0), (92, 0), (93, 1), (123, 1), (124, 2)])
def test_the_threshold_blocks_as_much_ham_as_the_rate_surely_allows(size, blocked):
    scores = np.linspace(0.6, 0.8, size)
    threshold, warning = threshold_for(scores, 0.05)
    assert ((scores >= threshold).sum(), warning) == (blocked, None)
    assert threshold == pytest.approx(scores[-1 - blocked])


@pytest.mark.parametrize(("worst", "expected"), [(0.1, 0.9), (0.97, 0.97)])
def test_too_little_ham_warns_and_never_loosens_the_default(worst, expected):
    threshold, warning = threshold_for(np.linspace(0, worst, 58), 0.05)
    assert worst < threshold == pytest.approx(expected)
    assert "needs 59 messages" in warning


def test_likely_ham_is_never_blocked():
    assert threshold_for(np.linspace(0, 0.2, 1000), 0.5) == (0.5, None)


def test_ham_that_scores_1_is_reported():
    threshold, warning = threshold_for(np.append(np.zeros(950), np.ones(50)), 0.01)
    assert threshold == 1
    assert "50 of 1,000" in warning


def test_the_smallest_rate_is_only_too_small():
    assert "too little ham" in threshold_for(np.zeros(9), 5e-324)[1]


def test_the_rate_holds_on_new_messages(corpora):
    known, new = (samples.corpus_rows(corpora / "zh-inbox" / f"{p}.tsv") for p in ("train", "test"))
    model = samples.trained_on(known, max_false_block=0.02).model
    blocked = model.score([text for _, text in new]) >= model.block_from
    ham = np.array([label == "ham" for label, _ in new])
    assert blocked[ham].mean() <= 0.02
    assert blocked[~ham].mean() > 0.5
