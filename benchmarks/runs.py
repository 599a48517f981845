"""Training on train.tsv and counting errors on test.tsv: each run once, on every core."""

import multiprocessing
import random
from collections.abc import Iterable
from concurrent.futures import Future, ProcessPoolExecutor
from functools import cache
from operator import ne
from typing import NamedTuple

import msgspec

from benchmarks.corpora import KINDS_ONLY, load, subset
from benchmarks.peers import Peer
from filterd.errors import FilterdError
from filterd.files.labelled import Labelled
from filterd.model.model import Model
from filterd.training.evaluation.figures import Figures, evaluate
from filterd.training.lexicon.lexicon import Lexicon
from filterd.training.lexicon.store import READERS, installed
from filterd.training.options import Options
from filterd.training.train import train


@cache
def lexicons() -> list[Lexicon]:
    """Without them, hypernym patterns would be measured as doing nothing."""
    if len(found := installed()) < len(READERS):
        raise SystemExit(f"first run `filterd lexicon install` for {' and '.join(READERS)}")
    return found


def default_model(labelled: Labelled) -> Model:
    return train(labelled, lexicons=lexicons()).model


class Result(NamedTuple):
    errors: int | None  # None if training refused the labels
    figures: Figures | None = None


class Run(NamedTuple):
    corpus: str
    options: Options = Options()
    labels: int | None = None  # how many rows keep their label; None for all
    seed: int = 0
    unlabelled: bool = True  # whether the other rows are given as raw traffic

    def measure(self) -> Result:
        labelled, raw = load(self.corpus, "train"), []
        if self.labels is not None:
            rows = random.Random(self.seed).sample(range(len(labelled.texts)), len(labelled.texts))
            raw = subset(labelled, rows[self.labels :]).texts if self.unlabelled else []
            labelled = subset(labelled, rows[: self.labels])
        options = msgspec.structs.replace(self.options, kinds_only=self.corpus == KINDS_ONLY)
        try:
            model = train(labelled, options, unlabelled=raw, lexicons=lexicons()).model
        except FilterdError:
            return Result(None)
        figures = evaluate(model, load(self.corpus, "test")).figures
        if figures.at_half:
            return Result(figures.at_half.errors, figures)
        # A kind that was too rare to learn counts as an error, as it does for the peers.
        assert figures.naming
        return Result(figures.messages - figures.naming.right.count, figures)


class PeerRun(NamedTuple):
    corpus: str
    peer: type[Peer]

    def measure(self) -> Result:
        known, test = load(self.corpus, "train"), load(self.corpus, "test")
        answers = self.peer().fit(known.texts, known.labels).predict(test.texts)
        return Result(sum(map(ne, answers, test.labels)))


class Runner(ProcessPoolExecutor):
    def __init__(self, jobs: int | None) -> None:
        super().__init__(jobs, multiprocessing.get_context("spawn"))
        self._started: dict[Run | PeerRun, Future[Result]] = {}

    def start(self, runs: Iterable[Run | PeerRun]) -> None:
        for run in runs:
            if run not in self._started:
                self._started[run] = self.submit(run.measure)

    def result(self, run: Run | PeerRun) -> Result:
        self.start([run])
        return self._started[run].result()
