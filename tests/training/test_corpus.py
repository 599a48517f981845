import random
import string

import numpy as np

from filterd.progress import unreported
from filterd.training.corpus import read_corpus
from filterd.training.train import reader_for


def test_a_text_reads_the_same_wherever_it_falls_in_a_large_corpus():
    chance = random.Random(0)
    long = "".join(chance.choices(string.ascii_lowercase + "    ", k=60_000))
    distinct = [long, "", "see you at six", "晚上见"]
    order = [0] * 60 + chance.choices([1, 2, 3], k=20_000) + [0]
    reader = reader_for(distinct * 9)
    alone = [read_corpus(reader, [text], unreported) for text in distinct]
    corpus = read_corpus(reader, [distinct[index] for index in order], unreported)
    for part in ("slots", "keys"):
        expected = [getattr(alone[index], part).items for index in order]
        starts, items = getattr(corpus, part)
        assert np.array_equal(items, np.concatenate(expected))
        assert np.diff(starts).tolist() == list(map(len, expected))
