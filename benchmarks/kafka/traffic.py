"""What a gateway writes: a corpus's test rows, with addresses, a key and a tracing header."""

import random
from itertools import count, cycle

import msgspec

from benchmarks.corpora import load

_SUBSCRIBERS = 1_000_000
PADDED = b'{"text":"hi","x":"' + b"x" * 900_000 + b'"}'
DEEP = b'{"text":"hi","x":' + b"[" * 450_000 + b"]" * 450_000 + b"}"


def records(corpus):
    """Value, key and headers, without end. The texts come round again; the ids count from 0."""
    pick = random.Random(0).randrange
    for number, text in zip(count(), cycle(load(corpus, "test").texts)):
        sender, recipient = (f"+86138{pick(_SUBSCRIBERS):08}" for _ in range(2))
        message = {"id": f"m{number}", "text": text, "sender": sender, "recipient": recipient}
        yield msgspec.json.encode(message), sender.encode(), [("trace-id", b"%032x" % number)]
