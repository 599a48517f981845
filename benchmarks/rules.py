"""What rules cost, and how long a reload holds up traffic: `python -m benchmarks.rules`."""

import json
import random
import re
import shutil
import string
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path
from statistics import median

from benchmarks.corpora import load
from benchmarks.tables import print_row, start_table
from filterd.model.file import STARTER
from filterd.policy.arbiter import Arbiter
from filterd.policy.decision import json_lines
from filterd.policy.decoding import Decoder
from filterd.policy.rules.rulebook import read_rulebook
from filterd.policy.service import Service
from filterd.settings import Fields, Settings

ENTRIES = 100_000
MESSAGES = 10_000
BATCH = 500
PAIRS = 21
RELOADS = 3
MOST_LOST = 0.25
CORPORA = {"Chinese": "zh-contest", "English": "uci-sms"}
LISTS = ("senders", "recipients", "keywords", "domains")

_decoder = Decoder("json", Fields())


def write_rules(folder: Path, chance: random.Random) -> dict[str, Path]:
    """A file for each list, one for all four, and one of patterns."""

    def number() -> str:
        return f"+86 1{chance.randrange(3 * 10**9, 10**10)}"

    def domain() -> str:
        name = "".join(chance.choices(string.ascii_lowercase, k=chance.randint(5, 12)))
        return f"{name}.{chance.choice(['com', 'cn', 'net', 'top'])}"

    # Pieces of real messages, so that traffic keeps beginning them, but seldom ends one.
    chinese = re.findall("[一-鿿]{2}", " ".join(load(CORPORA["Chinese"], "train").texts))
    english = re.findall("[a-z]{3,}", " ".join(load(CORPORA["English"], "train").texts))

    def keyword() -> str:
        if chance.random() < 0.5:
            return "".join(chance.choices(chinese, k=chance.randint(2, 3)))
        return " ".join(chance.choices(english, k=3))

    rules = {}
    for name, entry in zip(LISTS, (number, number, keyword, domain), strict=True):
        entries = [entry() for _ in range(ENTRIES)]
        if entry is number:
            entries[:1000] = [f"{whole[: chance.randint(11, 13)]}*" for whole in entries[:1000]]
        (folder / f"{name}.txt").write_text("\n".join(entries), encoding="utf-8")
        rules[f"{ENTRIES:,} {name}"] = _rule(name, f'{{ file = "{name}.txt" }}')
    rules["all four lists"] = "".join(rules.values())
    patterns = [rf"(?i){word}\W?\d{{6,}}" for word in chance.sample(english, 20)]
    rules["20 patterns"] = _rule("patterns", json.dumps(patterns))
    for title, text in rules.items():
        (folder / title).write_text(text)
    return {title: folder / title for title in rules}


def _rule(name: str, entries: str) -> str:
    return f'[[rule]]\nname = "{name}"\naction = "block"\n{name} = {entries}\n'


def batches_of(corpus: str, chance: random.Random) -> list[list[bytes]]:
    records = [
        json.dumps(
            {
                "id": number,
                "text": text,
                "sender": f"+861{chance.randrange(3 * 10**9, 10**10)}",
                "recipient": f"861{chance.randrange(3 * 10**9, 10**10)}",
            },
            ensure_ascii=False,
        ).encode()
        for number, text in enumerate(chance.choices(load(corpus, "test").texts, k=MESSAGES))
    ]
    return [records[at : at + BATCH] for at in range(0, MESSAGES, BATCH)]


def work(service: Service, batch: Sequence[bytes]) -> None:
    """All that a batch needs, but for the network."""
    decisions = service.policy.decide_at_once(_decoder.decode(batch), 0)
    json_lines(decisions)
    service.count(decisions)


def cpu_seconds(service: Service, batches: list[list[bytes]]) -> float:
    began = time.thread_time()
    for batch in batches:
        work(service, batch)
    return time.thread_time() - began


def cost_of(
    service: Service, plain: Arbiter, ruled: Arbiter, batches: list[list[bytes]]
) -> tuple[float, float, float]:
    """Microseconds a message without rules and with them, and the share of throughput lost.

    Each pair is timed back to back, since a machine's speed drifts by more than rules cost.
    """
    pairs = []
    for turn in range(PAIRS):
        seconds = {}
        for arbiter in (plain, ruled) if turn % 2 else (ruled, plain):
            service.policy.arbiter = arbiter
            seconds[arbiter] = cpu_seconds(service, batches)
        pairs.append((seconds[plain], seconds[ruled]))
    without, under = (median(each) / MESSAGES * 1e6 for each in zip(*pairs, strict=True))
    return without, under, median(1 - without / under for without, under in pairs)


def show_costs(rules: dict[str, Path], traffic: dict[str, list[list[bytes]]]) -> None:
    start_table(
        "Rules",
        f"CPU to decode, decide, encode and count a message, in batches of {BATCH}, with no "
        f"network. Medians of {PAIRS} pairs of runs.",
        *("Rules", "Messages", "Without, µs", "With, µs", "Throughput lost", "Target", "Met"),
    )
    service = Service(Settings())
    service.warm_up()
    plain = service.policy.arbiter
    for title, path in rules.items():
        ruled = Arbiter(plain.model, read_rulebook(path), Settings())
        for language, batches in traffic.items():
            without, under, lost = cost_of(service, plain, ruled, batches)
            verdict = f"≤ {MOST_LOST:.0%}", "yes" if lost <= MOST_LOST else "NO"
            figures = f"{without:.2f}", f"{under:.2f}", f"{lost:.0%}"
            print_row(title, language, *figures, *(("", "") if "patterns" in title else verdict))


def show_pauses(folder: Path, rules: Path, batch: list[bytes]) -> None:
    start_table(
        "Reloading",
        f"The longest that a batch of {len(batch)} took during {RELOADS} reloads, by the clock.",
        "Reloaded",
        "Reload, s",
        "Longest batch, ms",
        "With no reload, ms",
    )
    model = str(shutil.copy(STARTER, folder))
    for title, settings in {
        "the starter": Settings(model=model),
        "the starter and all four lists": Settings(model=model, rules=str(rules)),
    }.items():
        with Service(settings) as service:
            service.warm_up()
            began, longest = time.perf_counter(), 0.0
            for _ in range(RELOADS):
                before = service.policy.arbiter
                service.reload()
                while service.policy.arbiter is before:
                    longest = max(longest, _clock_seconds(service, batch))
            seconds, quiet = time.perf_counter() - began, 0.0
            while time.perf_counter() < began + 2 * seconds:
                quiet = max(quiet, _clock_seconds(service, batch))
        print_row(title, f"{seconds / RELOADS:.1f}", f"{longest * 1e3:.0f}", f"{quiet * 1e3:.0f}")


def _clock_seconds(service: Service, batch: list[bytes]) -> float:
    began = time.perf_counter()
    work(service, batch)
    return time.perf_counter() - began


def main() -> None:
    chance = random.Random(0)
    traffic = {language: batches_of(corpus, chance) for language, corpus in CORPORA.items()}
    with tempfile.TemporaryDirectory() as name:
        rules = write_rules(Path(name), chance)
        show_costs(rules, traffic)
        show_pauses(Path(name), rules["all four lists"], traffic["Chinese"][0])


if __name__ == "__main__":
    main()
