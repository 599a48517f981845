"""The starter model on test rows, on sources that it has not seen, and as a base."""

from collections import Counter
from random import Random

import numpy as np

import filterd
from benchmarks.corpora import load, path_of, subset
from benchmarks.tables import print_row, start_table
from filterd.model.model import Model
from filterd.training.lexicon.store import installed
from filterd.training.selection import wilson
from filterd.training.train import train
from starter.build import all_rows, build
from starter.corpora import opening

_HAM = ("zh-service", "ph-inbox", "en-codes", "zh-personal", "en-personal", "uci-sms")
_SPAM = ("zh-disguised", "en-phishing", "uci-sms", "ph-inbox", "zh-contest")
_ADAPTING_ROWS, _SAMPLES = 200, 5


def _share(flags: np.ndarray, weights: np.ndarray) -> str:
    count, total = flags @ weights, weights.sum()
    low, high = wilson(count, total)
    return f"{count:,.0f} of {total:,.0f}: {count / total:.2%} ({max(low, 0):.2%} to {high:.2%})"


def _print_traffic(model: Model, corpus: str, spam: bool) -> None:
    rows = load(corpus, "test")
    texts = [
        text
        for text, label in zip(rows.texts, rows.labels, strict=True)
        if (label != "ham") == spam
    ]
    weights = np.ones(len(texts))
    if corpus == "en-phishing":
        sizes = Counter(map(opening, texts))
        weights /= [sizes[opening(text)] for text in texts]
    scores = model.score(texts)
    blocked = scores >= model.block_from
    name = f"`{corpus}`, {'spam' if spam else 'ham'}{', by template' * (corpus == 'en-phishing')}"
    print_row(name, _share(blocked, weights), _share((scores >= 0.5) & ~blocked, weights))


def _errors(model: Model, corpus: str) -> int:
    rows = load(corpus, "test")
    return int(((model.score(rows.texts) >= 0.5) != (np.array(rows.labels) != "ham")).sum())


def main() -> None:
    starter, lexicons = filterd.load(), installed()
    headings = "Traffic", "Blocked", "Flagged for review"
    start_table("Test rows", f"Model {starter.id}, with 95% intervals.", *headings)
    for corpus, spam in [*((c, False) for c in _HAM), *((c, True) for c in _SPAM)]:
        _print_traffic(starter, corpus, spam)

    start_table("Unseen sources", "The starter, rebuilt without the corpus.", *headings)
    folder = path_of("uci-sms", "train.tsv").parent.parent
    for corpus, classes in {"en-phishing": [True], "ph-inbox": [True, False]}.items():
        model = build(all_rows(folder, without=[corpus]), lexicons).model
        for spam in classes:
            _print_traffic(model, corpus, spam)

    caption = (
        f"Errors at score 0.5, with {_ADAPTING_ROWS} labelled rows; mean of {_SAMPLES} samples."
    )
    start_table("Adapting", caption, "Corpus", "Starter", "The rows alone", "`--base starter`")
    for corpus in ("zh-inbox", "zh-game-chat"):
        rows, errors = load(corpus, "train"), []
        for seed in range(_SAMPLES):
            few = subset(rows, Random(seed).sample(range(len(rows.texts)), _ADAPTING_ROWS))
            models = train(few, lexicons=lexicons).model, train(few, base=starter).model
            errors.append([_errors(model, corpus) for model in models])
        print_row(f"`{corpus}`", _errors(starter, corpus), *np.mean(errors, axis=0).round(1))


if __name__ == "__main__":
    main()
