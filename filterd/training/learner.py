"""Fitting a whole scorer to some of the labels, which training does for each fold and for all."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from filterd.model.head import Head
from filterd.model.scorer import Scorer
from filterd.model.window import Windowing
from filterd.progress import Progress
from filterd.text.arrays import Array
from filterd.text.reader import Reader
from filterd.training.code_matrix import GAMMAS, fit_code_matrix
from filterd.training.corpus import read_corpus
from filterd.training.folds import Fold
from filterd.training.heads import Examples, fit_head, margins_of, no_head
from filterd.training.lessons import Lessons
from filterd.training.lexicon.lexicon import Lexicon
from filterd.training.options import Options
from filterd.training.terms import TermMiner, Terms
from filterd.training.vocabulary import build_vocabulary

WINDOWING = Windowing(long=240, narrowest=64, toll=0.05, rate=0.15, doubt_below=2.2)
# How probable a guessed label must be.
_SURE = 0.7


class Fit(NamedTuple):
    scorer: Scorer  # not yet calibrated
    words: Sequence[str]
    spam_margins: Array  # of the rows held out
    kind_margins: Array


class Plan(NamedTuple):
    """The choices that are made by cross-validation."""

    gamma: float | None = None  # of two-stage selection
    sigmoid: tuple[float, float] | None = None  # with which to guess the unlabelled texts' labels
    trust: float = 0.0  # the weight of a base model


class Learner(ABC):
    """Threads may share one."""

    def __init__(
        self, reader: Reader, lessons: Lessons, options: Options, progress: Progress
    ) -> None:
        self.reader, self.lessons, self.options = reader, lessons, options
        self.corpus = read_corpus(reader, lessons.texts, progress)

    @abstractmethod
    def plans(self) -> list[Plan]: ...

    @abstractmethod
    def _fit_spam(self, spam: Array, kinds: Array, plan: Plan) -> tuple[Terms, Head]: ...

    def fit(self, held_out: Fold, plan: Plan) -> Fit:
        spam, kinds = self.lessons.spam.copy(), self.lessons.kinds.copy()
        spam[held_out.spam] = kinds[held_out.kinds] = -1
        terms, spam_head = self._fit_spam(spam, kinds, plan)
        examples = self._examples(terms, kinds)
        targets = [kinds == kind for kind in range(len(self.lessons.kind_names))]
        kinds_head, code_matrix = no_head(), np.empty((0, 0))
        if targets and self.options.kinds == "code-matrix":
            kinds_head, code_matrix = fit_code_matrix(examples, targets, self.options)
        elif targets:
            kinds_head = fit_head(examples, targets, self.options)
        return Fit(
            Scorer(self.reader, terms.expansion, WINDOWING, spam_head, kinds_head, code_matrix),
            terms.words,
            margins_of(spam_head, examples, held_out.spam),
            margins_of(kinds_head, examples, held_out.kinds),
        )

    def _examples(self, terms: Terms, classes: Array) -> Examples:
        return Examples(
            self.corpus.slots, self.reader.bits, terms.values, np.flatnonzero(classes >= 0)
        )


class FreshLearner(Learner):
    """Learns from nothing."""

    def __init__(
        self,
        reader: Reader,
        lessons: Lessons,
        lexicons: Sequence[Lexicon],
        options: Options,
        progress: Progress,
    ) -> None:
        super().__init__(reader, lessons, options, progress)
        progress("Mining patterns", 0, None)
        vocabulary = build_vocabulary(reader, lessons.texts, self.corpus, options.min_messages)
        labels = int((lessons.spam >= 0).sum())
        self._miner = TermMiner(self.corpus, vocabulary, labels, lexicons, options)

    def plans(self) -> list[Plan]:
        return (
            [Plan(gamma) for gamma in GAMMAS] if self.options.kinds == "code-matrix" else [Plan()]
        )

    def _fit_spam(self, spam: Array, kinds: Array, plan: Plan) -> tuple[Terms, Head]:
        if self.options.kinds_only:
            return self._miner.terms(kinds, plan.gamma), no_head()
        # Only two-stage selection looks at the kinds, so by default they cannot change a decision.
        classes = (
            spam if plan.gamma is None else np.where((kinds >= 0) & (spam >= 0), kinds + 2, spam)
        )
        terms = self._miner.terms(classes, plan.gamma)
        head = fit_head(self._examples(terms, spam), [spam == 1], self.options, self.lessons.goals)
        if plan.sigmoid is None:
            return terms, head
        # Guesses help to choose terms and patterns. Weights are still fitted to true labels alone.
        unlabelled = np.flatnonzero(self.lessons.spam < 0)
        margins = margins_of(head, self._examples(terms, spam), unlabelled)[:, 0]
        chances = expit(plan.sigmoid[0] * margins + plan.sigmoid[1])
        guessed = spam.copy()
        guessed[unlabelled] = np.where(np.maximum(chances, 1 - chances) >= _SURE, chances > 0.5, -1)
        terms = self._miner.terms(guessed, plan.gamma)
        return terms, fit_head(
            self._examples(terms, spam), [spam == 1], self.options, self.lessons.goals
        )
