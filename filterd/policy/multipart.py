"""Judging the parts of a long message together."""

import sys
import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from typing import Generic, Protocol, TypeVar

from msgspec.structs import replace

from filterd.policy.decision import Decision
from filterd.policy.message import Continued, Id, Message, Part
from filterd.policy.smpp import text_of

# With a poll's 0.1 s on top, a decision still leaves within 2 s.
WAIT_SECONDS = 1.8
REMEMBER_SECONDS = 60.0
MOST_BYTES = 32 << 20
# What keeping a message costs beside its own bytes, so that one limit also bounds their number.
_OVERHEAD = 800


class Record(Protocol):
    @property
    def key(self) -> bytes | None: ...
    @property
    def value(self) -> bytes | None: ...
    @property
    def timestamp(self) -> int: ...


Origin = TypeVar("Origin", bound=Record)
# From messages, the record that dates each one if they have records, and the time now.
Decide = Callable[[Sequence[Message], Sequence[Record] | None, float], list[Decision]]


@dataclass(slots=True, eq=False)
class _Long:
    """A long message, as far as it has come."""

    deadline: float
    parts: dict[int, Part] = field(default_factory=dict)
    size: int = 0
    judged: bool = False

    def joined(self) -> Message:
        # Bytes are joined before they are decoded, since a split can fall inside a character.
        ordered = [part for _, part in sorted(self.parts.items())]
        runs = groupby(
            enumerate(ordered), lambda pair: (pair[1].place.number - pair[0], pair[1].codec)
        )
        texts = [text_of(b"".join(p.payload for _, p in run), codec) for (_, codec), run in runs]
        first = ordered[0]
        kind, self.judged = Continued if self.judged else Message, True
        return kind(" ".join(texts), None, first.sender, first.recipient, first.channel)


class _Gathering:
    """The long messages that still lack parts, oldest first."""

    def __init__(self, seconds: float) -> None:
        self._seconds = seconds
        self._open: OrderedDict[Hashable, _Long] = OrderedDict()
        self.size = 0
        self.closed: list[_Long] = []

    def add(self, part: Part, key: bytes | None, carried: int, now: float) -> _Long:
        """`carried` is how many bytes the caller keeps beside the part."""
        reference, total, number = part.place
        name = (key, part.sender, part.recipient, part.channel, reference, total)
        long = self._open.get(name)
        if long and long.parts.get(number, part).payload != part.payload:
            # References are few, and this one has come round again for another message.
            self._close(name)
            long = None
        if long is None:
            long = self._open[name] = _Long(now + self._seconds)
        long.parts[number] = part
        kept = (key, part.payload, part.text, part.id, part.sender, part.recipient, part.channel)
        size = _OVERHEAD + carried + sum(map(sys.getsizeof, kept))
        long.size += size
        self.size += size
        if len(long.parts) == total:
            self._close(name)
        return long

    def close_due(self, now: float) -> None:
        while self._open:
            name, long = next(iter(self._open.items()))
            # The second test lets go when the clock is set back.
            waits = now < long.deadline <= now + 2 * self._seconds
            if waits and self.size <= MOST_BYTES:
                break
            self._close(name)

    def _close(self, name: Hashable) -> None:
        long = self._open.pop(name)
        self.size -= long.size
        self.closed.append(long)


class SeenParts:
    """For callers that cannot wait: a part is judged with those before it. Thread-safe."""

    def __init__(self, decide: Decide) -> None:
        self._decide = decide
        self._gathering = _Gathering(REMEMBER_SECONDS)
        self._lock = threading.Lock()

    def decide(self, messages: Sequence[Message], now: float) -> list[Decision]:
        if Part not in map(type, messages):
            return self._decide(messages, None, now)
        with self._lock:
            self._gathering.close_due(now)
            longs = [
                self._gathering.add(message, None, 0, now) if isinstance(message, Part) else None
                for message in messages
            ]
            self._gathering.closed.clear()
            joined = {long: long.joined() for long in dict.fromkeys(longs) if long}
        whole = [message for message in messages if not isinstance(message, Part)]
        decisions = iter(self._decide([*joined.values(), *whole], None, now))
        shared = {long: next(decisions) for long in joined}
        return [
            replace(shared[long], id=message.id) if long else next(decisions)
            for message, long in zip(messages, longs, strict=True)
        ]


class HeldParts(Generic[Origin]):
    """For a stream: a part waits for the others. Keeping each key's order is for the caller."""

    def __init__(self, decide: Decide) -> None:
        self._decide = decide
        self._gathering = _Gathering(WAIT_SECONDS)
        self._waiting: dict[_Long, list[tuple[Origin, Id | None]]] = {}

    def held(self) -> list[Origin]:
        return [origin for parts in self._waiting.values() for origin, _ in parts]

    def decide(
        self, messages: Sequence[Message], origins: Sequence[Origin], now: float
    ) -> tuple[Sequence[Origin], list[Decision]]:
        if not self._waiting and Part not in map(type, messages):
            return origins, self._decide(messages, origins, now)
        whole, whole_origins = [], []
        for message, origin in zip(messages, origins, strict=True):
            if isinstance(message, Part):
                long = self._gathering.add(message, origin.key, len(origin.value or b""), now)
                self._waiting.setdefault(long, []).append((origin, message.id))
            else:
                whole.append(message)
                whole_origins.append(origin)
        self._gathering.close_due(now)
        closed, self._gathering.closed = self._gathering.closed, []
        judged = self._decide(
            [*(long.joined() for long in closed), *whole],
            [*(self._waiting[long][0][0] for long in closed), *whole_origins],
            now,
        )
        answered, decisions = [], []
        for long, decision in zip(closed, judged, strict=False):
            for origin, own_id in self._waiting.pop(long):
                answered.append(origin)
                decisions.append(replace(decision, id=own_id))
        return answered + whole_origins, decisions + judged[len(closed) :]
