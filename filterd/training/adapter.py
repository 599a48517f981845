"""Adapting a model to new traffic, without the messages that it was trained on."""

import msgspec
import numpy as np

from filterd.errors import FilterdError
from filterd.model.head import Head
from filterd.model.model import Model
from filterd.progress import Progress
from filterd.text.arrays import Array
from filterd.training import heads
from filterd.training.corpus import expand_corpus
from filterd.training.learner import Learner, Plan
from filterd.training.lessons import Lessons
from filterd.training.options import Options, changes
from filterd.training.solver import Weights, dots
from filterd.training.terms import TERMS_A_LABEL, Terms

# Never 0: the base knows of messages, such as login codes, that a small sample may lack.
_TRUSTS = (0.06, 0.3)
_ADAPTABLE = {
    "classifier",
    "cost",
    "rescale",
    "bias",
    "term_weight",
    "target_margin",
    "max_false_block",
}


class Adapter(Learner):
    """Keeps the base's tables, patterns and norm. Fits what a share of its weights leaves."""

    def __init__(self, base: Model, lessons: Lessons, options: Options, progress: Progress) -> None:
        if base.kinds_only or options.kinds_only:
            raise FilterdError(
                "a model that only names kinds cannot be a base, or be made from one"
            )
        if options.classifier == "bayes":
            raise FilterdError("naive Bayes cannot start from a base; use svm or ridge")
        if changed := sorted(set(changes(options)) - _ADAPTABLE):
            raise FilterdError(
                f"a base keeps its features and patterns, so cannot take: {', '.join(changed)}"
            )
        expansion = base.scorer.expansion
        # A few labels would overfit a base's many terms, so those then keep to the base's weights.
        share = min(1.0, TERMS_A_LABEL * len(lessons.texts) / max(expansion.terms, 1))
        options = msgspec.structs.replace(options, term_weight=share * options.term_weight)
        super().__init__(base.scorer.reader, lessons, options, progress)
        self._terms = Terms(expansion, list(base.card.words), expand_corpus(expansion, self.corpus))
        self._norm, self._weights = heads.parts_of(base.scorer.spam)
        everything = self._examples(self._terms, lessons.spam)
        self._vectors = heads.unit_vectors(everything, self._norm)
        self._margins = dots(self._vectors, everything.rows, self._weights)

    def plans(self) -> list[Plan]:
        return [Plan(trust=trust) for trust in _TRUSTS]

    def _fit_spam(self, spam: Array, kinds: Array, plan: Plan) -> tuple[Terms, Head]:
        examples, target = self._examples(self._terms, spam), spam == 1
        priors = heads.priors_for(examples, [target], self.options)[0]
        goals = 1 - plan.trust * np.where(target, self._margins, -self._margins)
        new = heads.fit_weights(examples, self._vectors, target, priors, self.options, goals)
        both = Weights(
            *(plan.trust * old + more for old, more in zip(self._weights, new, strict=True))
        )
        return self._terms, heads.head_of(self._norm, [both])
