"""The cost of scoring a list of strings, beside the peers in the same run."""

import argparse
import math
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import cycle, islice
from statistics import fmean
from typing import Any, NamedTuple

import filterd
from benchmarks.corpora import load
from benchmarks.peers import FastText, Words
from benchmarks.runs import default_model
from benchmarks.tables import print_row, start_table

# Each corpus, and one of chat in its language.
CHAT = {"zh-inbox": "zh-personal", "uci-sms": "en-personal"}
_LONGEST_CHAT, _SHORTEST_LONG = 30, 1000
_BATCHES = (1, 100, 10_000)
_THREADS = 2
_LEAST_SECONDS = 0.1


class Contender(NamedTuple):
    score: Callable[[list[str]], object]
    untimed: Callable[[list[str]], list[str]] = list


class Workload(NamedTuple):
    name: str
    texts: list[str]
    batch: int

    def batches(self) -> list[list[str]]:
        """Every text, repeated only as far as it takes to fill the last batch."""
        texts = cycle(self.texts)
        return [[*islice(texts, self.batch)] for _ in range(0, len(self.texts), self.batch)]


def _contenders(corpus: str) -> dict[str, Contender]:
    known = load(corpus, "train")
    fast = FastText().fit(known.texts, known.labels)
    return {
        "filterd": Contender(default_model(known).score),
        "filterd, starter": Contender(filterd.load().score),
        "fastText": Contender(lambda texts: fast.predict_lines(fast.lines(texts))),
        "fastText, tokens given": Contender(fast.predict_lines, fast.lines),
        Words.name: Contender(Words().fit(known.texts, known.labels).predict),
    }


def _joined(texts: Sequence[str]) -> Iterator[str]:
    long = ""
    for text in texts:
        long += text + " "
        if len(long) >= _SHORTEST_LONG:
            yield long
            long = ""


def _workloads(corpus: str) -> list[Workload]:
    texts = load(corpus, "test").texts
    chat = [text for text in load(CHAT[corpus], "test").texts if len(text) <= _LONGEST_CHAT]
    return [
        *(Workload("Test rows", texts, batch) for batch in _BATCHES),
        Workload("Chat lines", chat, 100),
        Workload("Test rows, joined", [*_joined(texts)], 100),
    ]


def _microseconds(work: Callable[[], object], messages: int, clock: Callable[[], float]) -> float:
    start, passes = clock(), 0
    while (spent := clock() - start) < _LEAST_SECONDS:
        work()
        passes += 1
    return 1e6 * spent / passes / messages


def _pass(contender: Contender, workload: Workload) -> Callable[..., Any]:
    batches = [*map(contender.untimed, workload.batches())]
    contender.score(batches[0][:1])
    return lambda *_: [*map(contender.score, batches)]


def _best(
    works: dict[str, Callable[[], object]], messages: int, clock: Callable[[], float], rounds: int
) -> dict[str, float]:
    """They take turns, so that a busy spell on the machine cannot fall on one of them alone."""
    best = dict.fromkeys(works, math.inf)
    for _ in range(rounds):
        for name, work in works.items():
            best[name] = min(best[name], _microseconds(work, messages, clock))
    return best


def _one_core(corpus: str, contenders: dict[str, Contender], rounds: int) -> None:
    caption = (
        f"µs of CPU a message, best of {rounds}. Tokenising counts, unless tokens are given."
        " Texts repeat to fill a batch."
    )
    ours = [name for name in contenders if name.startswith("filterd")]
    ratios = (f"fastText / {name}" for name in ours)
    headings = "Messages", "Mean characters", "Batch", *contenders, *ratios
    start_table(f"Scoring {corpus}, one core", caption, *headings)
    for workload in _workloads(corpus):
        works = {name: _pass(contender, workload) for name, contender in contenders.items()}
        costs = _best(works, sum(map(len, workload.batches())), time.process_time, rounds)
        print_row(
            workload.name,
            f"{fmean(map(len, workload.texts)):,.0f}",
            f"{workload.batch:,}",
            *(f"{cost:,.2f}" for cost in costs.values()),
            *(f"{costs['fastText'] / costs[name]:.2f}" for name in ours),
        )


def _threads(corpus: str, contenders: dict[str, Contender], rounds: int) -> None:
    workload = Workload("Test rows", load(corpus, "test").texts, _BATCHES[-1])
    caption = (
        f"Messages a second by the clock, in batches of {workload.batch:,}, sharing one model."
    )
    headings = "Filter", "1 thread", f"{_THREADS} threads", "Gain"
    start_table(f"Scoring {corpus}, threads", caption, *headings)
    messages = _THREADS * sum(map(len, workload.batches()))
    with ThreadPoolExecutor(1) as one, ThreadPoolExecutor(_THREADS) as several:
        for name in ("filterd", "filterd, starter", "fastText"):
            work = _pass(contenders[name], workload)
            works: dict[str, Callable[[], object]] = {
                label: lambda pool=pool, work=work: [*pool.map(work, range(_THREADS))]  # type: ignore[misc]
                for label, pool in (("one", one), ("several", several))
            }
            alone, shared = _best(works, messages, time.perf_counter, rounds).values()
            print_row(name, f"{1e6 / alone:,.0f}", f"{1e6 / shared:,.0f}", f"{alone / shared:.2f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--corpora", nargs="+", choices=CHAT, default=list(CHAT))
    parser.add_argument("--rounds", type=int, default=5)
    arguments = parser.parse_args()
    for corpus in arguments.corpora:
        contenders = _contenders(corpus)
        _one_core(corpus, contenders, arguments.rounds)
        _threads(corpus, contenders, arguments.rounds)


if __name__ == "__main__":
    main()
