"""Opening librdkafka's handles, and speaking their language."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

from confluent_kafka import (
    KafkaError,
    KafkaException,
    TopicPartition,
)

from filterd.errors import FilterdError
from filterd.settings import Options, Settings
from filterd.stream.client import (
    Checkpoints,
    Unanswered,
)
from filterd.stream.secrets import without_secrets

log = logging.getLogger(__name__)

_Handle = TypeVar("_Handle")


class _Log:
    """All that the client asks of a logger."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings

    def log(self, level: int, template: str, *parts: str) -> None:
        line = template % parts
        # This option is filterd's choice, so the warning is nothing that an operator can act on.
        if "enable.gapless.guarantee is experimental" not in line:
            log.log(level, "%s", without_secrets(line, self._settings))


def open_handle(
    kind: Callable[[dict[str, Any]], _Handle], settings: Settings, ours: Options, theirs: Options
) -> _Handle:
    options = {
        "bootstrap.servers": settings.brokers,
        "client.id": "filterd",
        "allow.auto.create.topics": False,
        "reconnect.backoff.max.ms": 2000,
        "logger": _Log(settings),
        **ours,
    }
    for name, value in (settings.kafka | theirs).items():
        options[name if name == "log_level" else name.replace("_", ".")] = value
    try:
        return kind(options)
    except (KafkaException, TypeError, ValueError) as error:
        said = without_secrets(words(error), settings)
        raise FilterdError(f"confluent-kafka refuses its options: {said}") from None


def words(error: BaseException) -> str:
    cause = error.args[0] if isinstance(error, KafkaException) and error.args else error
    return cause.str() if isinstance(cause, KafkaError) else str(cause)


@contextmanager
def asking() -> Iterator[None]:
    try:
        yield
    except KafkaException as error:
        raise Unanswered(words(error)) from None


def checked(results: list[TopicPartition]) -> list[TopicPartition]:
    """A call about offsets succeeds even if it failed for a partition."""
    for result in results:
        if result.error:
            raise KafkaException(result.error)
    return results


def positions(topic: str, checkpoints: Checkpoints) -> list[TopicPartition]:
    return [TopicPartition(topic, number, *at) for number, at in checkpoints.items()]
