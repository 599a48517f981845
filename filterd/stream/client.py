"""What the daemon needs of a Kafka client. Each client has one adapter module."""

from collections.abc import Collection, Iterator
from typing import Protocol

import msgspec

from filterd.errors import FilterdError
from filterd.settings import Settings

Headers = list[tuple[str, bytes | None]]
# Value, key and headers.
Outgoing = tuple[bytes | None, bytes | None, Headers | None]
# For each partition of the input topic, the offset of the next record to read.
Offsets = dict[int, int]


class Record(msgspec.Struct, gc=False):
    partition: int
    offset: int
    timestamp: int  # Unix milliseconds, or -1
    key: bytes | None
    value: bytes | None
    headers: Headers | None


class TooLarge(Exception):
    """A record was not sent, because of its size."""


class Unanswered(Exception):
    """The brokers did not answer a question. The text says what went wrong."""


class Undelivered(FilterdError):
    def __init__(self, topic: str | None, error: object) -> None:
        super().__init__(
            f"Cannot write to the topic {topic}: {error}. Nothing is lost: the messages that "
            "have no decision will be read again at the next start."
        )


class Member(Protocol):
    """Hears from the consumer group, only while the client is in `poll` or `close`."""

    def assigned(self, partitions: Collection[int]) -> None: ...

    def revoked(self, partitions: Collection[int]) -> Offsets:
        """Finish with these partitions, and return what the client must commit."""

    def lost(self, partitions: Collection[int]) -> None:
        """These partitions have another owner already, so nothing may be committed for them."""

    def commit_failed(self, error: str) -> None: ...


class Client(Protocol):
    """A consumer of the input topic, and a producer."""

    def subscribe(self, member: Member) -> None: ...

    def poll(self, timeout: float) -> list[Record]:
        """The records at hand. Waits for the first one, never for a full batch."""

    def send(self, topic: str, records: Iterator[Outgoing]) -> None:
        """Queue records in order. After `TooLarge`, the rest are still in the iterator."""

    def flush(self, timeout: float) -> bool:
        """Whether all that was sent is delivered. Once a delivery has failed, always raises."""

    def commit(self, offsets: Offsets) -> None:
        """Start a commit, without waiting. The member hears if it fails."""

    def close(self) -> None:
        """Leave the group, which revokes every partition."""


class Cluster(Protocol):
    """Questions for the brokers, over connections of their own. Each may raise `Unanswered`."""

    def topics(self) -> Collection[str]: ...

    def size_limit(self, topic: str) -> int:
        """The largest batch of records that the topic takes, in bytes."""

    def committed(self, partitions: Collection[int]) -> Offsets:
        """The group's offsets in the input topic, where it has any."""

    def edges(self, partitions: Collection[int], *, latest: bool) -> Offsets:
        """Where the input topic's partitions end, or else where they begin."""

    def close(self) -> None: ...


class Adapter(Protocol):
    """An adapter's module. Both calls raise FilterdError on a bad option."""

    def open_cluster(self, settings: Settings) -> Cluster: ...

    def open_client(self, settings: Settings, size_limit: int) -> Client: ...
