"""Reports in a compacted topic, all of which every replica reads."""

import logging
import threading
import time
from collections.abc import Iterator
from contextlib import closing

from filterd.errors import FilterdError
from filterd.policy.feedback.report import BadReport, Report, Unstored, decode, encode
from filterd.policy.feedback.store import Entry
from filterd.settings import Settings
from filterd.stream.client import Cluster, Interrupted, Record, TooLarge, Unanswered, Writer
from filterd.stream.connect import adapter_for, unreachable
from filterd.stream.publisher import position
from filterd.stream.scan import POLL_SECONDS, extent, scan
from filterd.stream.secrets import without_secrets

log = logging.getLogger(__name__)

_LOOK_SECONDS = 1.0
# The longest text, with every character escaped, fits.
_SIZE_LIMIT = 1_000_000


class TopicStore:
    """Raises FilterdError if the topic is missing, cannot be reached, or would lose reports."""

    def __init__(self, settings: Settings, topic: str) -> None:
        self.name = f"the topic {topic}"
        self._topic = topic
        self._adapter = adapter_for(settings)
        self._patience = settings.connect_timeout
        # A scanner reads its settings' input topic, and a writer prepares for their output.
        self._reading = settings.for_topics(topic, f"{topic}-unused")
        self._writing = settings.for_topics(f"{topic}-unused", topic)
        self._writer: Writer | None = None
        self._writer_lock = threading.Lock()
        self._look_due = 0.0
        try:
            with closing(self._adapter.open_cluster(self._reading)) as cluster:
                self._extent = extent(cluster, self._reading)
                _check_compacted(cluster, topic)
            self._scanner = self._adapter.open_scanner(self._reading)
        except Unanswered as error:
            raise unreachable(error, settings) from None

    def catch_up(self) -> Iterator[Entry]:
        try:
            yield from map(self._entry, scan(self._scanner, *self._extent, self._patience))
        except Unanswered as error:
            self.close()
            raise FilterdError(f"Cannot read {self.name}: {self._told(error)}.") from None

    def news(self) -> list[Entry]:
        try:
            if time.monotonic() >= self._look_due:
                if added := self._scanner.partitions() - self._scanner.positions.keys():
                    self._scanner.assign(dict.fromkeys(added, 0))
                self._look_due = time.monotonic() + _LOOK_SECONDS
            return list(map(self._entry, self._scanner.poll(POLL_SECONDS)))
        except Unanswered as error:
            raise FilterdError(f"Cannot read {self.name}: {self._told(error)}.") from None

    def append(self, report: Report, after: int) -> None:
        timestamp = max(time.time_ns() // 10**6, after + 1)
        record = (encode(report), report.id.encode(), None, timestamp)
        if not self._writer_lock.acquire(timeout=self._patience):
            raise Unstored(f"Cannot write to {self.name}: earlier reports are still waiting.")
        try:
            self._writer = self._writer or self._adapter.open_writer(
                self._writing, _SIZE_LIMIT, None
            )
            self._writer.send(self._topic, iter([record]))
            if not self._writer.flush(self._patience):
                raise Unanswered("no answer")
        except (Interrupted, TooLarge, Unanswered) as error:
            # Or it would go on trying, and store a report that the moderator was told had failed.
            self._close_writer()
            cause = self._told(error) or "too large"
            raise Unstored(f"Kafka did not confirm the report, so send it again. {cause}") from None
        finally:
            self._writer_lock.release()

    def close(self) -> None:
        self._scanner.close()
        self._close_writer()

    def _close_writer(self) -> None:
        writer, self._writer = self._writer, None
        if writer:
            writer.close()

    def _entry(self, record: Record) -> Entry:
        # Compaction keeps the last record of each key in each partition, and so does a ledger.
        slot = (record.partition, record.offset if record.key is None else record.key)
        try:
            report = None if record.value is None else decode(record.value)
        except BadReport as error:
            return Entry(slot, None, problem=f"At {position(self._topic, record)}: {error}")
        return Entry(slot, report, record.timestamp)

    def _told(self, error: Exception) -> str:
        return without_secrets(str(error), self._reading)


def _check_compacted(cluster: Cluster, topic: str) -> None:
    try:
        policy = cluster.config(topic, "cleanup.policy")
    except Unanswered as error:
        # Asking takes a permission that the daemon can do without.
        log.warning("Cannot check that %s is compacted, or reports will expire: %s", topic, error)
        return
    if policy != "compact":
        raise FilterdError(
            f"The feedback topic {topic} has cleanup.policy={policy}, so reports would expire. "
            "Set cleanup.policy=compact."
        )
