"""Wall time and peak memory of `filterd train`, from starting Python to the written model."""

import argparse
import multiprocessing
import os
import random
import sys
import time
from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.corpora import load, path_of
from benchmarks.tables import print_row, start_table
from filterd.files.words import HAM, SPAM

Rows = Iterator[tuple[str, str]]

_SOURCES = ("zh-contest", "zh-inbox", "zh-game-chat", "uci-sms")
_TEMPLATES, _SHORTEST_TEMPLATE = 100, 50
_SPAM_SHARE = 0.2


def _pools() -> dict[str, list[list[str]]]:
    """For each label, its texts in each corpus."""
    corpora = [load(name, "train") for name in _SOURCES]
    return {
        side: [[t for t, y in zip(c.texts, c.labels, strict=True) if y == side] for c in corpora]
        for side in (HAM, SPAM)
    }


def _label(chance: random.Random) -> str:
    return SPAM if chance.random() < _SPAM_SHARE else HAM


def spliced(chance: random.Random) -> Rows:
    """The start of one training row and the end of another, of the same corpus and label."""
    pools = _pools()
    while True:
        label = _label(chance)
        first, second = chance.choices(chance.choice(pools[label]), k=2)
        cut = chance.uniform(0.25, 0.75)
        yield label, first[: round(cut * len(first))] + second[round(cut * len(second)) :]


def templated(chance: random.Random) -> Rows:
    """A few long rows, each filled in with a name and a number. Their words always co-occur."""
    templates = {
        label: chance.sample(
            [text for pool in pools for text in pool if len(text) >= _SHORTEST_TEMPLATE], _TEMPLATES
        )
        for label, pools in _pools().items()
    }
    while True:
        label = _label(chance)
        text = chance.choice(templates[label])
        name, middle = "".join(chance.choices("abcdefghijklmnopqrstuvwxyz", k=5)), len(text) // 2
        yield label, f"{text[:middle]} {name} {text[middle:]} {chance.randrange(10**6)}"


GENERATED: dict[str, Callable[[random.Random], Rows]] = {"spliced": spliced, "templated": templated}


def _distinct(rows: Rows) -> Rows:
    seen = set()
    for label, text in rows:
        if text.strip() and text not in seen:
            seen.add(text)
            yield label, text


def _write(case: str, size: int, path: Path) -> None:
    rows = islice(_distinct(GENERATED[case](random.Random(0))), size)
    with path.open("w", encoding="utf-8") as file:
        file.write("label\ttext\n")
        file.writelines(f"{label}\t{text}\n" for label, text in rows)


def _generate(case: str, size: int, path: Path) -> None:
    """In a process of its own, since a child's peak memory starts from its parent's."""
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        pool.apply(_write, (case, size, path))


def _train(messages: Path, model: Path) -> tuple[float, float, int]:
    """Wall seconds, CPU seconds and peak resident bytes."""
    command = [sys.executable, "-m", "filterd", "train", str(messages), "-o", str(model)]
    quiet = [(os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0)]
    start = time.perf_counter()
    _, status, usage = os.wait4(
        os.posix_spawn(command[0], command, os.environ, file_actions=quiet), 0
    )
    if status:
        raise SystemExit(f"training on {messages} failed")
    peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return time.perf_counter() - start, usage.ru_utime + usage.ru_stime, peak


def main() -> None:
    cases = ["zh-contest", *GENERATED]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cases", nargs="+", choices=cases, default=cases)
    parser.add_argument("--messages", type=int, default=1_000_000, help="in a generated file")
    arguments = parser.parse_args()
    with TemporaryDirectory() as folder:
        model = Path(folder, "model")
        _train(path_of("zh-qq-groups", "train.tsv"), model)
        caption = "`filterd train` with default options, once its kernels are compiled."
        headings = "Messages", "File, MB", "Wall, s", "CPU, s", "Peak memory, GB", "Model, MB"
        start_table("Training", caption, "Corpus", *headings)
        for case in arguments.cases:
            if case in GENERATED:
                _generate(case, arguments.messages, file := Path(folder, "messages.tsv"))
            else:
                file = path_of(case, "train.tsv")
            wall, cpu, peak = _train(file, model)
            with file.open("rb") as lines:
                rows = sum(1 for _ in lines) - 1
            read, written = (f"{path.stat().st_size / 1e6:.1f}" for path in (file, model))
            print_row(
                case, f"{rows:,}", read, f"{wall:.1f}", f"{cpu:.1f}", f"{peak / 1e9:.2f}", written
            )


if __name__ == "__main__":
    main()
