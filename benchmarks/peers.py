"""The filters that one could install instead.

Like filterd, each has one setting for every corpus: the best in `benchmarks.tuning`, which reads
only train.tsv.
"""

import logging
import random
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import ClassVar, Protocol, Self

import fasttext
import jieba
import vowpalwabbit
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

jieba.setLogLevel(logging.WARNING)

_HAN = re.compile("[\u4e00-\u9fff]")
_WORD_OR_SIGN = re.compile(r"\w+|\S")
# Vowpal Wabbit's format gives these a meaning.
_VW_SIGNS = str.maketrans(":|", "：｜")


class Peer(Protocol):
    name: ClassVar[str]

    def fit(self, texts: Sequence[str], labels: Sequence[str]) -> Self: ...

    def predict(self, texts: Sequence[str]) -> list[str]:
        """The likeliest label of each text."""


def mostly_chinese(texts: Sequence[str]) -> bool:
    return 2 * sum(map(bool, map(_HAN.search, texts))) > len(texts)


def spaced(texts: Sequence[str], chinese: bool) -> list[str]:
    """Lines of tokens: characters for Chinese, else words and signs."""
    if chinese:
        return [" ".join(text.lower().replace("\n", " ")) for text in texts]
    return [" ".join(_WORD_OR_SIGN.findall(text.lower())) for text in texts]


def _shuffled(lines: list[str]) -> list[str]:
    """Online learners remember the end of a file best."""
    return random.Random(0).sample(lines, len(lines))


@dataclass
class Words:
    """TF-IDF of words, cut by jieba if they are Chinese, and a linear SVM."""

    name: ClassVar[str] = "scikit-learn, words"
    longest: int = 1
    cost: float = 1.0
    balanced: bool = True

    def _vectoriser(self, chinese: bool) -> TfidfVectorizer:
        return TfidfVectorizer(
            tokenizer=jieba.lcut if chinese else _WORD_OR_SIGN.findall,
            token_pattern=None,
            ngram_range=(1, self.longest),
            sublinear_tf=True,
        )

    def fit(self, texts: Sequence[str], labels: Sequence[str]) -> Self:
        weights = "balanced" if self.balanced else None
        svm = LinearSVC(C=self.cost, class_weight=weights, random_state=0)
        self._pipeline = make_pipeline(self._vectoriser(mostly_chinese(texts)), svm)
        self._pipeline.fit(texts, labels)
        return self

    def predict(self, texts: Sequence[str]) -> list[str]:
        return list(self._pipeline.predict(texts).tolist())


@dataclass
class Characters(Words):
    """TF-IDF of character n-grams, two longer unless they are Chinese, and a linear SVM."""

    name: ClassVar[str] = "scikit-learn, characters"
    longest: int = 2
    cost: float = 3.0

    def _vectoriser(self, chinese: bool) -> TfidfVectorizer:
        longest = self.longest if chinese else self.longest + 2
        return TfidfVectorizer(analyzer="char", ngram_range=(1, longest), sublinear_tf=True)


@dataclass
class FastText:
    """16 dimensions, with bigrams."""

    name: ClassVar[str] = "fastText"
    rate: float = 1.0
    epochs: int = 25

    def fit(self, texts: Sequence[str], labels: Sequence[str]) -> Self:
        self._chinese = mostly_chinese(texts)
        self._labels = {f"__label__{n}": label for n, label in enumerate(sorted(set(labels)))}
        marks = {label: mark for mark, label in self._labels.items()}
        rows = zip(labels, self.lines(texts), strict=True)
        with TemporaryDirectory() as folder:
            file = Path(folder, "train.txt")
            file.write_text("".join(_shuffled([f"{marks[y]} {line}" for y, line in rows])), "utf-8")
            self._model = fasttext.train_supervised(
                str(file),
                dim=16,
                wordNgrams=2,
                lr=self.rate,
                epoch=self.epochs,
                thread=1,
                verbose=0,
            )
        return self

    def lines(self, texts: Sequence[str]) -> list[str]:
        return [line + "\n" for line in spaced(texts, self._chinese)]

    def predict_lines(self, lines: list[str]) -> list[list[str]]:
        """The batch call that `predict` wraps, without its check of each line."""
        return self._model.f.multilinePredict(lines, 1, 0.0, "strict")[0]  # type: ignore[no-any-return]

    def predict(self, texts: Sequence[str]) -> list[str]:
        return [self._labels[mark] for [mark] in self.predict_lines(self.lines(texts))]


@dataclass
class VowpalWabbit:
    """fastText's tokens and their bigrams, hashed, one against all."""

    name: ClassVar[str] = "Vowpal Wabbit"
    loss: str = "hinge"
    rate: float = 0.5
    passes: int = 5

    def _examples(self, texts: Sequence[str]) -> list[str]:
        return [f"| {line.translate(_VW_SIGNS)}" for line in spaced(texts, self._chinese)]

    def fit(self, texts: Sequence[str], labels: Sequence[str]) -> Self:
        self._chinese, self._labels = mostly_chinese(texts), sorted(set(labels))
        rows = zip(labels, self._examples(texts), strict=True)
        lines = _shuffled([f"{self._labels.index(y) + 1} {example}\n" for y, example in rows])
        with TemporaryDirectory() as folder:
            data, cache, model = (str(Path(folder, name)) for name in ("data", "cache", "model"))
            Path(data).write_text("".join(lines), "utf-8")
            settings = (
                f"--quiet --oaa {len(self._labels)} -b 22 --ngram 2 --holdout_off"
                f" --loss_function {self.loss} -l {self.rate} --passes {self.passes}"
            )
            files = ["-d", data, "--cache_file", cache, "-f", model]
            vowpalwabbit.Workspace(arg_list=settings.split() + files).finish()
            self._model = vowpalwabbit.Workspace(arg_list=["--quiet", "-t", "-i", model])
        return self

    def predict(self, texts: Sequence[str]) -> list[str]:
        return [self._labels[self._model.predict(line) - 1] for line in self._examples(texts)]


PEERS: tuple[type[Peer], ...] = (Words, Characters, FastText, VowpalWabbit)
