"""Writing with kafka-python."""

from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

from kafka import (
    KafkaProducer,
)
from kafka.errors import (
    KafkaError,
    KafkaTimeoutError,
    MessageSizeTooLargeError,
    UnknownError,
)

from filterd.settings import Settings
from filterd.stream.background import in_background
from filterd.stream.client import (
    PATIENCE_SECONDS,
    TRANSACTION_TIMEOUT_MS,
    Checkpoints,
    Interrupted,
    Outgoing,
    TooLarge,
    Undelivered,
)
from filterd.stream.kafka_python.handles import open_handle, positions

_PRODUCER = {
    "enable_idempotence": True,
    # Outlast any outage. The loop stops reading meanwhile, so the queue does not grow.
    "delivery_timeout_ms": 2**31 - 1,
    "max_block_ms": PATIENCE_SECONDS * 1000,
    "transaction_timeout_ms": TRANSACTION_TIMEOUT_MS,
}
# What a call raises if a failed delivery halts the client's event loop under it.
_HALTED = RuntimeError


class KafkaPythonWriter:
    def __init__(self, settings: Settings, size_limit: int, transactional_id: str | None) -> None:
        self._input = settings.input_topic
        self._failure: Undelivered | None = None
        # A future for each record that is not yet known to be delivered.
        self._sent: deque[Any] = deque()
        options = _PRODUCER | {
            "max_request_size": size_limit,
            "batch_size": min(size_limit, 65536),
            "transactional_id": transactional_id,
        }
        self._producer = open_handle(KafkaProducer, settings, options, settings.producer)
        if transactional_id:
            try:
                self._transact(self._producer.init_transactions)
            except Interrupted:
                self.close()
                raise

    def send(self, topic: str, records: Iterator[Outgoing]) -> None:
        def failed(error: Exception) -> None:
            self._failure = self._failure or Undelivered(topic, error)
            # Or the records behind a refused one would be sent on, and overtake it.
            self._halt()

        for value, key, headers, timestamp in records:
            if headers:
                # This client reads a null header value but refuses to write one.
                headers = [(name, content or b"") for name, content in headers]
            if self._failure:
                return
            try:
                sent = self._producer.send(topic, value, key, headers, None, timestamp or None)
            except MessageSizeTooLargeError:
                raise TooLarge from None
            except (KafkaError, _HALTED) as error:
                failed(error)
            else:
                self._sent.append(sent.add_errback(failed))

    def flush(self, timeout: float) -> bool:
        if not self._failure:
            # `flush` says nothing of failures, and raises when a batch was split.
            with suppress(KafkaTimeoutError, UnknownError, _HALTED):
                self._producer.flush(timeout)
        if self._failure:
            raise self._failure
        while self._sent and self._sent[0].succeeded():
            self._sent.popleft()
        return not self._sent

    def begin(self) -> None:
        with _transacting():
            self._producer.begin_transaction()

    def commit(self, checkpoints: Checkpoints, membership: Any) -> None:
        def commit() -> None:
            offsets = positions(self._input, checkpoints)
            self._producer.send_offsets_to_transaction(offsets, membership)
            self._producer.commit_transaction()

        self._transact(commit)

    def close(self) -> None:
        self._halt()
        with suppress(KafkaError, _HALTED):
            self._producer.close(timeout=1)

    def _halt(self) -> None:
        # The public `close` would first try to deliver.
        self._producer._sender.force_close()

    def _transact(self, call: Callable[[], None]) -> None:
        with _transacting():
            in_background(call, "transaction").result(PATIENCE_SECONDS)


@contextmanager
def _transacting() -> Iterator[None]:
    try:
        yield
    except (KafkaError, TimeoutError) as error:
        raise Interrupted(f"A transaction failed: {str(error) or 'no answer'}") from None
