"""Ten million senders and recipients, each with a flagged message, in one window."""

import os
from pathlib import Path
from random import Random
from string import ascii_lowercase

from benchmarks.tables import print_row, start_table
from filterd.model.model import Model
from filterd.policy.decision import Decision
from filterd.policy.message import Message
from filterd.policy.policy import Policy
from filterd.settings import Settings

SENDERS = 10_000_000
_BATCH = 10_000
_TEXTS = 20 * _BATCH  # far more than there is room for
_LIMIT = 10


def _megabytes() -> float:
    return int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") / 1e6


def report(model: Model) -> None:
    start_table(
        "Memory of traffic state",
        "Campaigns and both limits, with every message flagged and from a new sender. One more "
        f"sender, limited to {_LIMIT}, sends one message in every {_BATCH:,}.",
        *("Senders", "Growth, MB", "That sender's messages passed", "Others taken for a flood"),
    )
    chance = Random(7)
    texts = ["".join(chance.choices(ascii_lowercase, k=16)) for _ in range(_TEXTS)]
    traffic = Policy(model, Settings(sender_limit=_LIMIT, recipient_limit=_LIMIT)).traffic
    traffic.warm_up()
    before, passed, wronged = _megabytes(), 0, 0
    for start in range(0, SENDERS, _BATCH):
        names = list(map(str, range(10**10 + start, 10**10 + start + _BATCH)))
        own = texts[start % _TEXTS :][:_BATCH]
        messages = [*map(Message, own, names, names, names), Message("hello", sender="flooder")]
        decisions = [Decision(None, "pass", 0.7, True, None, "model", "") for _ in messages]
        traffic.observe(messages, decisions, None, 0, ())
        passed += decisions.pop().action == "pass"
        wronged += sum(decision.action == "block" for decision in decisions)
        if (done := start + _BATCH) in (SENDERS // 100, SENDERS // 10, SENDERS):
            print_row(f"{done:,}", f"{_megabytes() - before:.0f}", passed, wronged)
