from functools import cache

import numpy as np

import filterd
from filterd.text.limits import MAX_TEXT_BYTES

starter = cache(filterd.load)


class StatedModel:
    """Scores a text that opens "0.93 loan" as 0.93, of the kind loan; any other text as 0.

    It puts a test on the exact edge of a threshold, whatever the starter model has learnt.
    """

    id = "0123abcd"
    block_from = 0.9
    kinds = ("loan", "gambling")

    @property
    def scorer(self):
        """Rules fold text as the starter does."""
        return starter().scorer

    def judge(self, texts, kinds_from):
        scores, kinds = np.zeros(len(texts)), np.full(len(texts), -1, dtype=np.int32)
        for index, text in enumerate(texts):
            score, _, kind = text.partition(" ")
            kind = kind.partition(" ")[0]
            if kind in self.kinds:
                scores[index] = float(score)
                kinds[index] = self.kinds.index(kind) if scores[index] >= kinds_from else -1
        return scores, kinds, np.array([len(text) > MAX_TEXT_BYTES for text in texts], dtype=bool)
