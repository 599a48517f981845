"""A model, as programs use it."""

import threading
from collections.abc import Callable, Sequence
from typing import Any

import msgspec
import numpy as np

from filterd.model.explanation import Explanation, explanation_on
from filterd.model.scorer import Desk, Reading, Scorer, Verdicts, judge, new_desk
from filterd.text.arrays import Array
from filterd.text.compiled import bound_to_types
from filterd.text.fold import batch_of

DEFAULT_BLOCK_FROM = 0.9


class Card(msgspec.Struct, frozen=True, kw_only=True):
    """What a model holds beside its arrays."""

    kinds: tuple[str, ...] = ()
    block_from: float = DEFAULT_BLOCK_FROM
    words: tuple[str, ...] = ()  # by their number in the expansion, less one
    training: dict[str, str] = {}  # how it was made, for `inspect`


class Model:
    """Scores texts. Threads may share one, and scoring releases the GIL."""

    def __init__(self, scorer: Scorer, card: Card, id: str = "") -> None:
        self.scorer = scorer
        self.card = card
        self.id = id
        self.kinds = card.kinds
        self.block_from = card.block_from
        self._local = threading.local()
        self._kernel: Callable[..., Any] | None = None

    @property
    def kinds_only(self) -> bool:
        return not self.scorer.spam.biases.size

    def score(self, texts: Sequence[str]) -> Array:
        """The probability that each text is spam. A text over 64 KiB scores 1, unread."""
        return self.judge(texts, kinds_from=2.0).scores

    def judge(self, texts: Sequence[str], kinds_from: float) -> Verdicts:
        """Scores, and the likeliest kind of each text that scores `kinds_from` or more."""
        return self._judge(texts, kinds_from)[0]

    def explain(self, text: str) -> Explanation:
        """What moved a text's score."""
        verdicts, reading = self._judge([text], kinds_from=0.0)
        if verdicts.too_long[0]:
            return Explanation(parts=[], kinds={})
        return explanation_on(
            self._desk(), Reading(*reading), self.scorer, self.card.words, self.kinds
        )

    def _judge(self, texts: Sequence[str], kinds_from: float) -> tuple[Verdicts, tuple[Any, ...]]:
        if isinstance(texts, str):
            raise TypeError("give a list of texts, not one text")
        data, lengths = batch_of(texts)
        size = lengths.size
        verdicts = Verdicts(np.empty(size), np.empty(size, np.int32), np.empty(size, np.bool_))
        arguments = self.scorer, data, lengths, float(kinds_from), self._desk(), verdicts
        if self._kernel is None:
            self._kernel = bound_to_types(judge, arguments)
        return verdicts, self._kernel(*arguments)

    def _desk(self) -> Desk:
        try:
            desk: Desk = self._local.desk
        except AttributeError:
            desk = self._local.desk = new_desk(self.scorer)
        return desk
