"""What the daemon needs of a Kafka client. Each client has one adapter package."""

from collections.abc import Collection, Iterator, Sequence
from itertools import chain
from operator import itemgetter
from typing import Any, NamedTuple, Protocol

import msgspec

from filterd.errors import FilterdError
from filterd.settings import Settings

Headers = list[tuple[str, bytes | None]]
# Value, key, headers, and the timestamp or 0 for now.
Outgoing = tuple[bytes | None, bytes | None, Headers | None, int]
# An offset for each partition of the input topic.
Offsets = dict[int, int]

# How long one call may wait for the brokers before its client is given up for a new one.
PATIENCE_SECONDS = 30
# An open transaction holds up the topic's readers, so a dead process's must not last long.
TRANSACTION_TIMEOUT_MS = 10_000
# By the clients' own defaults, messages would wait 45 s for a dead process's partitions to move,
# and five minutes for an added partition to be noticed.
SESSION_MS, HEARTBEAT_MS, METADATA_MS = 10_000, 1000, 10_000
# The most that may wait for delivery, and again for the policy: some 25,000 ordinary messages.
MOST_BYTES = 16 * 2**20
_RECORD_OVERHEAD = 500
_HEADER_OVERHEAD = 150


class Checkpoint(NamedTuple):
    """What a group commits for a partition: where to read next, and Kafka's "metadata"."""

    offset: int
    note: str = ""


Checkpoints = dict[int, Checkpoint]


class Record(msgspec.Struct, gc=False):
    partition: int
    offset: int
    timestamp: int  # Unix milliseconds, or -1
    key: bytes | None
    value: bytes | None
    headers: Headers | None


def copies(records: Sequence[Record]) -> list[Outgoing]:
    return [(each.value, each.key, each.headers, max(each.timestamp, 0)) for each in records]


def weight(records: Sequence[Outgoing]) -> int:
    """Roughly the bytes of memory that these take, here and in the client's queue."""
    headers = list(chain.from_iterable(filter(None, map(itemgetter(2), records))))
    parts = chain(map(itemgetter(0), records), map(itemgetter(1), records), *headers)
    overhead = _RECORD_OVERHEAD * len(records) + _HEADER_OVERHEAD * len(headers)
    return overhead + sum(map(len, filter(None, parts)))


class TooLarge(Exception):
    """A record was not sent, because of its size."""


class Unanswered(Exception):
    """The brokers did not answer a question. The text says what went wrong."""


class Interrupted(FilterdError):
    """This client cannot go on, but a new one may."""


class Undelivered(Interrupted):
    def __init__(self, topic: str | None, error: object) -> None:
        where = f"the topic {topic}" if topic else "Kafka"
        super().__init__(f"Cannot write to {where}: {error}")


class Member(Protocol):
    """Hears from the consumer group, only while the reader is in `poll` or `close`."""

    def assigned(self, partitions: Collection[int]) -> None: ...

    def revoked(self, partitions: Collection[int]) -> Checkpoints:
        """Finish with these partitions, and return what the reader must commit."""

    def lost(self, partitions: Collection[int]) -> None:
        """These partitions have another owner already, so nothing may be committed for them."""

    def commit_failed(self, error: str) -> None: ...


class Reader(Protocol):
    """A consumer of the input topic."""

    # The client's proof of its place in the group, taken when the group last spoke. Asked for
    # later, a client that was dropped gives a blank one, which the brokers would not check.
    membership: Any

    def subscribe(self, member: Member) -> None: ...

    def poll(self, timeout: float) -> list[Record]:
        """The records at hand. Waits for the first one, never for a full batch."""

    def committed(self, partitions: Collection[int], timeout: float) -> Checkpoints:
        """The group's checkpoints, once no transaction may change them. May raise `Unanswered`."""

    def commit(self, checkpoints: Checkpoints) -> None:
        """Start a commit, without waiting. The member hears if it fails."""

    def close(self) -> None:
        """Leave the group, which revokes every partition."""


class Scanner(Protocol):
    """A consumer of the input topic that joins no group and commits nothing."""

    # Where each assigned partition will be read next.
    positions: Offsets

    def partitions(self) -> set[int]:
        """Those that the topic has now. May raise `Unanswered`."""

    def assign(self, starts: Offsets) -> None:
        """Read these too, from these offsets or else from their beginnings."""

    def poll(self, timeout: float) -> list[Record]:
        """Without their headers. May raise `Unanswered`."""

    def close(self) -> None: ...


class Writer(Protocol):
    """A producer. After one failure it sends nothing more, so that no record overtakes another."""

    def send(self, topic: str, records: Iterator[Outgoing]) -> None:
        """Queue records in order. After `TooLarge`, the rest are still in the iterator."""

    def flush(self, timeout: float) -> bool:
        """Whether all that was sent is delivered. After a failure, always raises `Undelivered`."""

    def begin(self) -> None:
        """Open a transaction. Raises `Interrupted`."""

    def commit(self, checkpoints: Checkpoints, membership: Any) -> None:
        """Commit the open transaction, with these in it. Raises `Interrupted`."""

    def close(self) -> None:
        """Stop at once, without delivering what is queued."""


class Cluster(Protocol):
    """Questions for the brokers, over connections of their own. Each may raise `Unanswered`."""

    def topics(self) -> dict[str, int]:
        """How many partitions each topic has."""

    def config(self, topic: str, name: str) -> str:
        """One of a topic's settings, such as max.message.bytes."""

    def committed(self, partitions: Collection[int]) -> Offsets:
        """The group's offsets in the input topic, where it has any."""

    def commit(self, offsets: Offsets) -> None:
        """Set the offsets of a group that has no members."""

    def edges(self, partitions: Collection[int], *, latest: bool) -> Offsets:
        """Where the input topic's partitions end, or else where they begin."""

    def close(self) -> None: ...


class Adapter(Protocol):
    """An adapter's package. Each call raises FilterdError on a bad option, or `Unanswered`."""

    def open_cluster(self, settings: Settings) -> Cluster: ...

    def open_reader(self, settings: Settings) -> Reader: ...

    def open_scanner(self, settings: Settings) -> Scanner: ...

    def open_writer(
        self, settings: Settings, size_limit: int, transactional_id: str | None
    ) -> Writer:
        """Aborts any transaction that an earlier writer with this id left open."""
