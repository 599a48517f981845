"""Hard input for the kernels of traffic and feedback, to be run with numba checking every index."""

import random

import numpy as np
import pytest

import filterd
from filterd.policy.decision import Decision
from filterd.policy.feedback.report import report_from
from filterd.policy.fingerprint import agreement
from filterd.policy.message import Message
from filterd.policy.policy import Policy
from filterd.settings import Settings
from filterd.stream.client import Record
from filterd.text.compiled import kernel

PIECES = [*"ab1.:/ ,@贷一ﷺ½\0\ud800\u200b", "http://", ".com", "code 1234", "claim your prize"]


@kernel
def overrun(short):
    return agreement(short, short)


if __name__ == "__main__":
    with pytest.raises(IndexError):
        overrun(np.zeros(64, np.uint16)[:1])
    chance = random.Random(0)
    texts = [
        "".join(chance.choices(PIECES, k=chance.choice([0, 1, 2, 5, 40]))) for _ in range(3000)
    ]
    texts += [piece * size for piece in PIECES for size in (65536 // len(piece) // 3, 70_000)]
    settings = Settings(block_campaigns=True, campaign_senders=2, sender_limit=1, recipient_limit=1)
    policy = Policy(filterd.load(), settings)
    for text in dict.fromkeys(texts[:1500]):
        if text.strip():
            label = chance.choice(["spam", "ham", "withdrawn"])
            policy.coverage.update([report_from({"text": text, "label": label})])
    messages = [
        Message(text, None, *chance.choices([*texts, None, "+", "00"], k=2)) for text in texts
    ]
    decisions = [Decision(None, "pass", 0.6, True, None, "model", "") for _ in texts]
    stamps = chance.choices([-1, 0, 1, 2**31, 2**63 - 1], k=len(texts))
    records = [Record(0, 0, stamp, None, None, None) for stamp in stamps]
    policy.coverage.apply(messages, decisions, ())
    policy.traffic.observe(messages, decisions, records, 0, ())
    print(*sorted({decision.reason for decision in decisions}))
