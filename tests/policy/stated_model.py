import numpy as np


class StatedModel:
    """Scores the text "0.93 loan" as 0.93, of the kind loan; any other text as 0.

    It puts a test on the exact edge of a threshold, whatever the starter model has learnt.
    """

    id = "0123abcd"
    block_from = 0.9
    kinds = ("loan", "gambling")

    def judge(self, texts, kinds_from):
        scores, kinds = np.zeros(len(texts)), np.full(len(texts), -1, dtype=np.int32)
        for index, text in enumerate(texts):
            score, _, kind = text.partition(" ")
            if kind in self.kinds:
                scores[index] = float(score)
                kinds[index] = self.kinds.index(kind) if scores[index] >= kinds_from else -1
        return scores, kinds, np.zeros(len(texts), dtype=bool)
