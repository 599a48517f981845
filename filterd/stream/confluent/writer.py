"""Writing with confluent-kafka."""

import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from typing import Any

from confluent_kafka import (
    KafkaError,
    KafkaException,
    Producer,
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
from filterd.stream.confluent.handles import asking, open_handle, positions, words

_ANY_PARTITION = -1
_PRODUCER = {
    "enable.idempotence": True,
    # Java's and kafka-python's rule, so that a key has one partition whoever writes it.
    "partitioner": "murmur2_random",
    # The loop flushes each batch. A shorter linger would split it, and keep a thread spinning.
    "linger.ms": 5,
    "delivery.report.only.error": True,
}
_WITHOUT_TRANSACTIONS = {
    # Outlast any outage. The loop stops reading meanwhile, so the queue does not grow.
    "message.timeout.ms": 0,
    # Or the records behind a refused one would be sent on, and overtake it.
    "enable.gapless.guarantee": True,
}
# When a producer fails for good, the binding raises any of these, by what else was queued.
_FATAL: tuple[Any, ...] = (KafkaException, KafkaError, SystemError)
# The next writer aborts it.
warnings.filterwarnings("ignore", "Producer abort_transaction failed during close")


class ConfluentWriter:
    def __init__(self, settings: Settings, size_limit: int, transactional_id: str | None) -> None:
        self._input = settings.input_topic
        self._failure: Undelivered | None = None
        self._refused: Any = None
        self._committing: Future[None] | None = None
        options = _PRODUCER | {"message.max.bytes": size_limit, "on_delivery": self._report}
        if transactional_id:
            options["transactional.id"] = transactional_id
            options["transaction.timeout.ms"] = TRANSACTION_TIMEOUT_MS
        else:
            options |= _WITHOUT_TRANSACTIONS
            if "enable_idempotence" in settings.kafka | settings.producer:
                del options["enable.gapless.guarantee"]  # which is refused without idempotence
        self._producer = open_handle(Producer, settings, options, settings.producer)
        with asking():
            # Or the first decision would wait for this look-up.
            for topic in settings.topics[1:]:
                self._producer.list_topics(topic, timeout=settings.connect_timeout)
        if transactional_id:
            with _transacting():
                self._producer.init_transactions(PATIENCE_SECONDS)

    def send(self, topic: str, records: Iterator[Outgoing]) -> None:
        produce: Callable[..., None] = self._producer.produce
        for value, key, headers, timestamp in records:
            while self._failure is None:
                try:
                    # By position, since parsing a keyword is a good part of this call's cost.
                    produce(topic, value, key, _ANY_PARTITION, None, None, timestamp, headers)
                    break
                except BufferError:
                    self._serve(self._producer.poll, 0.01)
                except KafkaException as error:
                    if error.args[0].code() == KafkaError.MSG_SIZE_TOO_LARGE:
                        raise TooLarge from None
                    self._fail(words(error))
        # Frees the records that have been delivered.
        self._serve(self._producer.poll, 0)

    def flush(self, timeout: float) -> bool:
        self._serve(self._producer.flush, timeout)
        # `flush` counts a failed delivery as finished.
        if self._failure:
            raise self._failure
        return len(self._producer) == 0

    def begin(self) -> None:
        with _transacting():
            self._producer.begin_transaction()

    def commit(self, checkpoints: Checkpoints, membership: Any) -> None:
        def commit() -> None:
            offsets = positions(self._input, checkpoints)
            self._producer.send_offsets_to_transaction(offsets, membership, PATIENCE_SECONDS)
            self._producer.commit_transaction(PATIENCE_SECONDS)

        # When the group's coordinator is lost, the first call can outstay its time-out for good.
        self._committing = in_background(commit, "transaction")
        with _transacting():
            self._committing.result(TRANSACTION_TIMEOUT_MS / 1000)

    def close(self) -> None:
        # Never under a call that still uses the handle. The next writer fences that call.
        if self._committing:
            self._committing.add_done_callback(lambda _: self._close())
        else:
            self._close()

    def _close(self) -> None:
        # RuntimeError: it is closed already.
        with suppress(*_FATAL, RuntimeError):
            self._producer.purge()
            self._serve(self._producer.poll, 0)
            self._producer.close()

    def _serve(self, call: Callable[[float], object], timeout: float) -> None:
        try:
            call(timeout)
        except _FATAL as error:
            self._fail(words(error))
        if self._refused is not None:
            self._fail("refused")

    def _fail(self, complaint: str) -> None:
        if self._failure is None:
            # A delivery report may be waiting, with the topic and the first cause.
            with suppress(*_FATAL):
                self._producer.poll(0)
            if self._refused is None:
                self._failure = Undelivered(None, complaint)
            else:
                error, message = self._refused
                self._failure = Undelivered(message.topic(), error.str())

    def _report(self, error: KafkaError | None, message: Any) -> None:
        # Calls nothing, because the binding may have an exception pending.
        if error is not None and self._refused is None:
            self._refused = error, message


@contextmanager
def _transacting() -> Iterator[None]:
    try:
        yield
    except (*_FATAL, TimeoutError) as error:
        raise Interrupted(f"A transaction failed: {words(error) or 'no answer'}") from None
