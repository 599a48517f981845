"""What a model holds, in words."""

import numpy as np

from filterd.model.expansion import PATTERN_KINDS, pattern_text
from filterd.model.file import FORMAT
from filterd.model.model import Model

_EXAMPLES = 8


def summary(model: Model) -> dict[str, str]:
    scorer, words = model.scorer, model.card.words
    expansion = scorer.expansion
    facts = {
        "model": model.id,
        "format": str(FORMAT),
        "blocks from": "never: it only names kinds"
        if model.kinds_only
        else f"{model.block_from:.6g}",
        "kinds": ", ".join(model.kinds) or "none",
        **model.card.training,
        "surface slots": f"{1 << scorer.reader.bits:,}" if scorer.reader.bits else "none",
        "selected words": f"{expansion.terms:,}",
    }
    weights = np.zeros(expansion.terms + 1) if model.kinds_only else scorer.spam.terms[:, 1]
    if not model.kinds_only:
        order = np.argsort(-weights[1:])
        facts["towards spam"] = " ".join(words[term] for term in order[:_EXAMPLES])
        facts["towards ham"] = " ".join(words[term] for term in order[::-1][:_EXAMPLES])
    voters = np.repeat(np.arange(len(words) + 1), np.diff(expansion.starts))
    for number, kind in enumerate(PATTERN_KINDS):
        rows = np.flatnonzero(expansion.kinds == number)
        lefts = np.sort(np.column_stack([voters[rows], expansion.others[rows]]), axis=1)
        patterns = np.unique(np.column_stack([lefts, expansion.rights[rows]]), axis=0)
        rights, firsts = np.unique(expansion.rights[rows], return_index=True)
        shown = rows[firsts[np.argsort(-weights[rights], kind="stable")[:3]]]
        examples = ", ".join(pattern_text(expansion, words, voters[row], row) for row in shown)
        facts[f"{kind} patterns"] = f"{len(patterns):,}" + (
            f", such as {examples}" if examples else ""
        )
    return facts
