import math
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests import samples
from tests.samples import HAM, LOAN, PARAGRAPH, PRIZE, TEXTS

LIMIT = 64 * 1024
FRAGMENTS = st.sampled_from([*TEXTS, *"a1о代贝一 ,*"]) | st.text(st.characters(), max_size=5)
MESSAGES = st.lists(FRAGMENTS, max_size=12).map("".join)


def test_spam_is_blocked_and_named_and_ham_is_neither():
    model = samples.model()
    scores, kinds, too_long = model.judge([*HAM, *PRIZE, *LOAN], kinds_from=0.5)
    assert scores[:2].max() < 0.5
    assert scores[2:].min() >= model.block_from == 0.9
    assert kinds[:2].tolist() == [-1, -1]
    assert [model.kinds[kind] for kind in kinds[2:]] == ["prize", "prize", "loan", "loan"]
    assert not too_long.any()


def test_a_kind_is_given_from_the_score_that_is_asked_for():
    model = samples.model()
    [score] = model.score(LOAN[:1])
    assert model.judge(LOAN[:1], score).kinds[0] == model.kinds.index("loan")
    assert model.judge(LOAN[:1], math.nextafter(score, 1)).kinds[0] == -1


@given(st.lists(MESSAGES, max_size=6))
def test_a_batch_equals_its_texts_one_by_one(texts):
    model = samples.model()
    together = list(zip(*model.judge(texts, 0.5), strict=True))
    apart = [next(zip(*model.judge([text], 0.5), strict=True)) for text in reversed(texts)]
    assert together == apart[::-1]
    assert all(0 <= score <= 1 for score, _, _ in together)


def test_halves_of_a_surrogate_pair_in_neighbouring_texts_stay_apart():
    model = samples.model()
    assert model.score(["hi\ud83d", "\ude00hi", HAM[0]]).tolist() == [
        model.score([text])[0] for text in ("hi", "hi", HAM[0])
    ]


def test_no_texts_give_no_scores_and_one_bare_text_is_refused():
    assert samples.model().score([]).shape == (0,)
    with pytest.raises(TypeError, match="list of texts"):
        samples.model().score("hello")


def test_threads_share_a_model():
    model = samples.model()
    batches = [TEXTS[start:] * 40 for start in range(8)] * 3
    expected = [(model.score(batch).tolist(), model.explain(batch[0])) for batch in batches]
    with ThreadPoolExecutor(4) as pool:
        got = pool.map(lambda b: (model.score(b).tolist(), model.explain(b[0])), batches)
        assert list(got) == expected


@pytest.mark.parametrize("character", ["a", " ", "é", "好", "\u200b", "\ud800", "😀"])
def test_the_limit_is_64_kib_of_utf_8(character):
    size = len(character.encode(errors="surrogatepass"))
    longest = character * (LIMIT // size) + "." * (LIMIT % size)
    model = samples.model()
    scores, kinds, too_long = model.judge([longest, longest + ".", HAM[0]], 0.5)
    assert too_long.tolist() == [False, True, False]
    assert (scores[1], kinds[1]) == (1.0, -1)
    assert scores[2] == model.score(HAM[:1])[0]


def test_a_text_far_over_the_limit_leaves_its_neighbours_alone():
    scores = samples.model().score([LOAN[0], "½" * 2_000_000, HAM[1]])
    assert scores.tolist() == np.insert(samples.model().score([LOAN[0], HAM[1]]), 1, 1).tolist()


LONG_SPAM = {
    "English": f"{PRIZE[0]}. {LOAN[0]}. You have won a cash reward, reply YES to claim. ",
    "Chinese": f"{PRIZE[1]}。{LOAN[1]}。免费领取豪华奖品，登录网站兑换奖金。",
}


@pytest.mark.parametrize(("before", "after"), [(3, 0), (0, 3), (340, 0), (0, 340)])
@pytest.mark.parametrize("language", LONG_SPAM)
def test_padding_does_not_hide_spam(language, before, after):
    padded = PARAGRAPH * before + LONG_SPAM[language] + PARAGRAPH * after
    scores, _, too_long = samples.model().judge([padded, PARAGRAPH * (before + after)], 0.5)
    assert not too_long.any()
    assert scores[0] > 0.5 > scores[1]


def test_padding_that_repeats_itself_on_both_sides_does_not_hide_spam():
    padded = [PARAGRAPH * n + LONG_SPAM["English"] + PARAGRAPH * n for n in range(1, 21)]
    assert (samples.model().score(padded) > 0.5).mean() >= 0.9
