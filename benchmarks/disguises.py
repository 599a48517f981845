"""How much of the spam that a filter blocks is still blocked in disguise.

Each filter is trained on a corpus's train.tsv and meets its test spam. filterd blocks at its
default threshold; a peer blocks what it calls spam.
"""

from collections.abc import Callable, Sequence
from random import Random

import numpy as np

import filterd
from benchmarks.corpora import load, path_of
from benchmarks.disguising import Disguise, innocent_text, paddings, substitutions, typographic
from benchmarks.peers import Characters, FastText, Peer
from benchmarks.tables import print_row, start_table
from filterd.model.model import Model
from filterd.training.lexicon.store import installed
from filterd.training.train import train

Blocker = Callable[[Sequence[str]], np.ndarray]

# The spam, and the corpus whose ham pads it.
_CORPORA = {"uci-sms": "en-personal", "zh-contest": "zh-personal", "zh-inbox": "zh-personal"}
_MOST_SPAM = 300


def _of_model(model: Model) -> Blocker:
    return lambda texts: model.score(texts) >= model.block_from


def _of_peer(peer: Peer) -> Blocker:
    return lambda texts: np.array(peer.predict(texts)) != "ham"


def _still_blocked(blocker: Blocker, spam: list[str], disguise: Disguise) -> str:
    blocked = [text for text, blocks in zip(spam, blocker(spam), strict=True) if blocks]
    random = Random(0)
    disguised = [disguise(text, random) for text in blocked]
    return f"{blocker(disguised).mean():.1%}" if disguised != blocked else "–"


def _texts(corpus: str, spam: bool) -> list[str]:
    rows = load(corpus, "test")
    return [
        text
        for text, label in zip(rows.texts, rows.labels, strict=True)
        if (label != "ham") == spam
    ]


def main() -> None:
    disguises = typographic() | substitutions(path_of("zh-disguised", "restored.tsv"))
    for corpus, padding in _CORPORA.items():
        rows, spam, ham = load(corpus, "train"), _texts(corpus, True), _texts(padding, False)
        spam = Random(0).sample(spam, min(len(spam), _MOST_SPAM))
        blockers = {
            "Starter": _of_model(filterd.load()),
            "filterd": _of_model(train(rows, lexicons=installed()).model),
            **{
                peer.name: _of_peer(peer().fit(rows.texts, rows.labels))
                for peer in (Characters, FastText)
            },
        }
        start_table(corpus, f"{len(spam)} spam; padding from {padding}.", "Disguise", *blockers)
        for name, disguise in (disguises | paddings(ham)).items():
            print_row(
                name, *(_still_blocked(blocker, spam, disguise) for blocker in blockers.values())
            )
        for size in (300, 2048, 65536):
            random = Random(0)
            innocent = [innocent_text(ham, size, random) for _ in range(100)]
            shares = (f"{blocker(innocent).mean():.0%}" for blocker in blockers.values())
            print_row(f"*padding alone, {size:,} bytes: blocked*", *shares)


if __name__ == "__main__":
    main()
