"""The command line's speed and memory: `python -m benchmarks.commands [TABLE…]`. Linux only.

Each figure is of the real `filterd` command as a process of its own, start-up included.
"""

import json
import os
import random
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path
from statistics import median_low
from typing import NamedTuple

from benchmarks.corpora import load
from benchmarks.faults.stage import running_cluster
from benchmarks.tables import print_row, start_table
from filterd.text.limits import MAX_TEXT_BYTES
from tests.broker.apache import free_ports
from tests.broker.process import cpu_seconds, megabytes
from tests.broker.topics import Broker, Topics
from tests.deploy.tools import await_ready, running

CORPORA = {"Chinese": "zh-inbox", "English": "uci-sms"}
LINES = 1_000_000
RUNS = 3
FILTERD = Path(sys.executable).with_name("filterd")
CHECK = ("check", "无抵押贷款，当天放款，加微信办理")
COST_HEADINGS = ("Seconds", "CPU seconds", "Peak MB")
# Linux counts a parent's memory in its child's peak, so a small process starts the command.
_MEASURE = """
import os, sys
pid = os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ)
_, status, usage = os.wait4(pid, 0)
print(usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024, file=sys.stderr)
sys.exit(os.waitstatus_to_exitcode(status))
"""


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float
    lines_out: int = 0
    first_note: str = ""

    def cells(self):
        return f"{self.seconds:.2f}", f"{self.cpu_seconds:.2f}", f"{self.megabytes:.0f}"


def cost_of(*arguments, **variables):
    command = [sys.executable, "-IS", "-c", _MEASURE, FILTERD, *arguments]
    with tempfile.TemporaryFile() as output:
        began = time.perf_counter()
        done = subprocess.run(
            command, stdout=output, stderr=subprocess.PIPE, text=True, env=os.environ | variables
        )
        seconds = time.perf_counter() - began
        if done.returncode:
            raise SystemExit(f"filterd {arguments[0]} failed: {done.stderr}")
        output.seek(0)
        lines_out = sum(1 for _ in output)
    *notes, usage = done.stderr.splitlines()
    cpu, size = map(float, usage.split())
    return Cost(seconds, cpu, size / 1e6, lines_out, notes[0] if notes else "")


def cost_until_ready(*arguments, **variables):
    address = f"127.0.0.1:{free_ports(1)[0]}"
    command = [FILTERD, *arguments, "--listen", address]
    began = time.perf_counter()
    with running(*command, env=os.environ | variables, stderr=subprocess.DEVNULL) as daemon:
        await_ready(daemon, f"http://{address}/readyz")
        return Cost(time.perf_counter() - began, cpu_seconds(daemon), megabytes(daemon, "VmHWM"))


def labelled_rows(corpus, split, count):
    """A corpus's messages on one line each, repeated as needed. A number makes each distinct."""
    rows = load(corpus, split)
    texts = [" ".join(text.split()) for text in rows.texts]
    order = random.Random(0).sample(range(len(texts)), len(texts))
    for number in range(count):
        row = order[number % len(order)]
        yield {"label": rows.labels[row], "text": f"{texts[row]} {number}"}


def long_texts(corpus, size, count):
    prose = " ".join(load(corpus, "test").texts).encode().replace(b"\0", b"")
    starts = random.Random(0).sample(range(len(prose) - size), count)
    return (prose[start : start + size].decode(errors="ignore") for start in starts)


def written(path, lines):
    with path.open("w", encoding="utf-8") as file:
        file.writelines(f"{line}\n" for line in lines)
    return path


def json_file(folder, rows):
    return written(folder / "rows.jsonl", (json.dumps(row, ensure_ascii=False) for row in rows))


def start_up(folder):
    def show(name, measure, *arguments):
        print_row(name, *median_low(measure(*arguments) for _ in range(RUNS)).cells())

    def run_until_ready(cluster):
        topics = Topics(Broker(cluster.address), "confluent-kafka")
        names = ("--input-topic", topics.input, "--output-topic", topics.output)
        return cost_until_ready(
            "run", "--brokers", cluster.address, "--group", topics.group, *names
        )

    start_table(
        "Start-up",
        f"The median of {RUNS} runs, but one run with no kernel compiled. Ready is when /readyz"
        " answers 200. The broker is Apache Kafka, with no initial rebalance delay.",
        *("Command", *COST_HEADINGS),
    )
    show("`filterd --help`", cost_of, "--help")
    show("`filterd check`", cost_of, *CHECK)
    for language, corpus in CORPORA.items():
        [text] = long_texts(corpus, MAX_TEXT_BYTES, 1)
        show(f"`filterd check`, 64 KiB of {language}", cost_of, "check", "--", text)
    serve = ("serve", "--feedback-file", folder / "no-reports.jsonl")
    show("`filterd serve`, until ready", cost_until_ready, *serve)
    with running_cluster(1) as cluster:
        show("`filterd run`, until ready", run_until_ready, cluster)
    first = cost_of(*CHECK, NUMBA_CACHE_DIR=folder / "for-check")
    print_row("`filterd check`, with no kernel compiled", *first.cells())
    cold = cost_until_ready(*serve, NUMBA_CACHE_DIR=folder / "for-serve")
    print_row("`filterd serve`, with no kernel compiled", *cold.cells())
    print(f"\nMeanwhile the first `check` says: {first.first_note or 'nothing.'}")


def scoring(folder):
    start_table(
        "`filterd score`",
        "A message a line, from the test files, with the decisions written to a file.",
        *("Language", "Lines", *COST_HEADINGS, "Lines a second"),
    )
    for language, corpus in CORPORA.items():
        for count in (LINES // 10, LINES):
            texts = (row["text"] for row in labelled_rows(corpus, "test", count))
            cost = cost_of("score", written(folder / "messages.txt", texts))
            assert cost.lines_out == count, f"{cost.lines_out} decisions for {count} lines"
            print_row(language, f"{count:,}", *cost.cells(), f"{count / cost.seconds:,.0f}")


def growth(folder):
    def evaluate(count):
        return cost_of("evaluate", json_file(folder, labelled_rows("zh-contest", "test", count)))

    def train(count):
        labelled = json_file(folder, labelled_rows("zh-contest", "train", count))
        return cost_of("train", labelled, "-o", folder / "trained.model")

    def check_rules(count):
        written(folder / "senders.txt", (13_000_000_000 + 7 * n for n in range(count)))
        written(folder / "domains.txt", (f"spam{n}.example" for n in range(count)))
        lists = (f'{name} = [{{ file = "{name}.txt" }}]' for name in ("senders", "domains"))
        rule = ("[[rule]]", 'name = "lists"', 'action = "block"', *lists)
        return cost_of("rules", "check", written(folder / "rules.toml", rule))

    def export(count):
        rows = labelled_rows("zh-contest", "test", count)
        reports = json_file(folder, (row | {"label": "spam"} for row in rows))
        return cost_of("export", "reports", "--feedback-file", reports, "-o", folder / "out.csv")

    def score_long(corpus, size):
        rows = ({"text": text} for text in long_texts(corpus, size, 1000))
        return cost_of("score", json_file(folder, rows))

    start_table(
        "Ten times the input",
        "The input grows from a tenth to the whole in two equal steps. Growth is the second step's"
        " CPU time over the first's, which leaves start-up out: linear is 1, and quadratic 2.4.",
        *("Command", "Whole input", "CPU seconds for a tenth", *COST_HEADINGS, "Growth"),
    )
    cases = [
        ("evaluate", "300,000 rows", evaluate, 300_000),
        ("train", "10,000 rows", train, 10_000),
        ("rules check", "500,000 senders and as many domains", check_rules, 500_000),
        ("export reports", "200,000 reports", export, 200_000),
        *(
            ("score", f"1,000 {name} texts of 64 KiB", partial(score_long, corpus), MAX_TEXT_BYTES)
            for name, corpus in CORPORA.items()
        ),
    ]
    for command, whole, measure, size in cases:
        # The first run may compile kernels.
        _, *costs = (measure(size * percent // 100) for percent in (10, 10, 55, 100))
        small, middle, large = (cost.cpu_seconds for cost in costs)
        ratio = (large - middle) / (middle - small)
        print_row(f"`{command}`", whole, f"{small:.2f}", *costs[-1].cells(), f"{ratio:.1f}")


def main():
    tables = {table.__name__: table for table in (start_up, scoring, growth)}
    if not set(asked := sys.argv[1:] or tables) <= set(tables):
        raise SystemExit(f"The tables are {', '.join(tables)}.")
    # Compile the scorer, so that only the rows that are about compiling pay for it.
    cost_of(*CHECK)
    with tempfile.TemporaryDirectory() as folder:
        for name in asked:
            tables[name](Path(folder))


if __name__ == "__main__":
    main()
