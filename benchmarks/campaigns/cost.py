"""The CPU that each kind of state adds to decoding, deciding, counting and encoding."""

import json
import tempfile
import time
from itertools import product
from pathlib import Path
from random import Random
from statistics import median

from benchmarks.campaigns.mutation import mutated
from benchmarks.campaigns.replay import BATCH, only_flagged, texts_of
from benchmarks.corpora import load
from benchmarks.tables import print_row, start_table
from filterd.model.model import Model
from filterd.policy.decision import json_lines
from filterd.policy.decoding import Decoder
from filterd.policy.service import Service
from filterd.settings import Fields, Settings
from filterd.stream.client import Record

MESSAGES = 10_000
ROUNDS = 15
REPORTS = 1000
_CORPORA = {"Chinese": "zh-contest", "English": "uci-sms"}
_decoder = Decoder("json", Fields())


def _batches(texts: list[str]) -> list[list[Record]]:
    records = []
    for n, text in enumerate(texts):
        fields = {"id": n, "text": text, "sender": f"+86138{n:08}", "recipient": f"+86139{n:08}"}
        records.append(Record(0, n, n, None, json.dumps(fields, ensure_ascii=False).encode(), None))
    return [records[start : start + BATCH] for start in range(0, len(records), BATCH)]


def _traffic(model: Model, chance: Random) -> dict[str, list[list[Record]]]:
    traffic = {}
    for language, corpus in _CORPORA.items():
        texts = chance.choices(load(corpus, "test").texts, k=MESSAGES)
        traffic[language] = _batches(texts)
        originals = only_flagged(model, texts_of(corpus, "test", ham=False))
        texts[::10] = [mutated(chance.choice(originals), chance) for _ in texts[::10]]
        traffic[f"{language}, a tenth campaigns"] = _batches(texts)
    return traffic


def _reports(path: Path, label: str) -> str:
    texts = [
        text
        for corpus in ("zh-inbox", "en-personal" if label == "ham" else "en-phishing")
        for text in texts_of(corpus, "train", ham=label == "ham")[: REPORTS // 2]
    ]
    path.write_text("".join(json.dumps({"text": text, "label": label}) + "\n" for text in texts))
    return str(path)


def _seconds(service: Service, records: list[Record]) -> float:
    began = time.thread_time()
    messages = _decoder.decode([record.value for record in records])
    _, decisions = service.policy.decide(messages, records, 0)
    service.count(decisions)
    json_lines(decisions)
    return time.thread_time() - began


def _microseconds(services: dict[str, Service], batches: list[list[Record]]) -> dict[str, float]:
    """From each batch's median time. Contenders take turns quickly, so noise hits them alike."""
    chance, seconds = Random(7), {name: [[] for _ in batches] for name in services}
    turns = list(product(services, range(len(batches))))
    for _ in range(ROUNDS):
        chance.shuffle(turns)
        for name, batch in turns:
            seconds[name][batch].append(_seconds(services[name], batches[batch]))
    return {name: sum(map(median, times)) / MESSAGES * 1e6 for name, times in seconds.items()}


def report(model: Model) -> None:
    with tempfile.TemporaryDirectory() as folder:
        spam, ham = (_reports(Path(folder, label), label) for label in ("spam", "ham"))
        settings = {
            "no state": Settings(),
            "campaigns, blocking": Settings(block_campaigns=True),
            "campaigns and both limits": Settings(sender_limit=1000, recipient_limit=1000),
            f"campaigns and {REPORTS:,} ham reports": Settings(feedback_file=ham),
            f"campaigns and {REPORTS:,} spam reports": Settings(feedback_file=spam),
        }
        services = {name: Service(each) for name, each in settings.items()}
    # No setting turns campaigns off.
    services["no state"].policy.traffic.observe = lambda *_: None
    traffic = _traffic(model, Random(7))
    for service in services.values():
        # Two copies of one model can differ in speed, by where they lie in memory.
        service.policy.arbiter = services["no state"].policy.arbiter
    columns = [_microseconds(services, batches) for batches in traffic.values()]
    costs = {name: [column[name] for column in columns] for name in services}
    start_table(
        "What traffic state costs",
        f"µs of CPU a message, from JSON to JSON in batches of {BATCH} with no Kafka client, and "
        "the share of the throughput that is lost.",
        *("State", *traffic),
    )
    plain = costs.pop("no state")
    print_row("no state", *(f"{cost:.2f}" for cost in plain))
    for name, row in costs.items():
        pairs = zip(row, plain, strict=True)
        print_row(name, *(f"{cost:.2f} ({1 - base / cost:.1%})" for cost, base in pairs))
