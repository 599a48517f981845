"""Refusing a retrained model that does worse than the one in service."""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from filterd.errors import FilterdError
from filterd.files.labelled import Labelled
from filterd.files.words import HAM
from filterd.model.model import Model


class Mistakes(NamedTuple):
    ham_blocked: int
    spam_missed: int

    def __str__(self) -> str:
        return f"{self.ham_blocked:,} ham blocked and {self.spam_missed:,} spam missed"


class Gate:
    """Raises FilterdError at once if it could not tell two models apart."""

    def __init__(self, incumbent: Model, labelled: Labelled, trained_on: Collection[str]) -> None:
        if incumbent.kinds_only:
            raise FilterdError("a model that only names kinds blocks nothing, so cannot be a rival")
        # A model is sure to do well on its own training texts.
        seen = set(trained_on)
        rows = [row for row, text in enumerate(labelled.texts) if text not in seen]
        if not rows:
            raise FilterdError("every message of the gate's file is also a training message")
        self._texts = [labelled.texts[row] for row in rows]
        self._spam = np.array([labelled.labels[row] != HAM for row in rows])
        self._left_out = len(labelled.texts) - len(rows)
        self._incumbent = incumbent

    def _mistakes(self, model: Model) -> Mistakes:
        blocked = model.score(self._texts) >= model.block_from
        return Mistakes(int((blocked & ~self._spam).sum()), int((~blocked & self._spam).sum()))

    def admit(self, model: Model) -> str:
        """Both models' figures. Raises FilterdError if this one blocks more ham, or errs more."""
        new, old = self._mistakes(model), self._mistakes(self._incumbent)
        shared = f" ({self._left_out:,} more were trained on)" if self._left_out else ""
        figures = (
            f"On {len(self._texts):,} messages{shared}, the new model has {new};"
            f" model {self._incumbent.id} has {old}."
        )
        if new.ham_blocked > old.ham_blocked or sum(new) > sum(old):
            raise FilterdError(f"the new model does worse, so it was not written. {figures}")
        return figures
