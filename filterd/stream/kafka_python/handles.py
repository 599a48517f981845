"""Opening kafka-python's clients, and speaking their language."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, Literal

import msgspec
from kafka import (
    KafkaAdminClient,
    KafkaConsumer,
    KafkaProducer,
    OffsetAndMetadata,
    TopicPartition,
)
from kafka.errors import (
    KafkaConfigurationError,
    KafkaError,
)

from filterd.errors import FilterdError
from filterd.settings import Options, Settings
from filterd.stream.client import Checkpoints, Unanswered
from filterd.stream.secrets import without_secrets

_Protocol = Literal["PLAINTEXT", "SSL", "SASL_PLAINTEXT", "SASL_SSL"]
_KINDS = (KafkaConsumer, KafkaProducer, KafkaAdminClient)


def open_handle(kind: Any, settings: Settings, ours: Options, theirs: Options) -> Any:
    for name in settings.kafka:
        if not any(name in other.DEFAULT_CONFIG for other in _KINDS):
            raise FilterdError(f"kafka-python has no option {name}.")
    for name in theirs:
        if name not in kind.DEFAULT_CONFIG:
            raise FilterdError(f"kafka-python's {kind.__name__} has no option {name}.")
    options = {
        "bootstrap_servers": [broker.strip() for broker in settings.brokers.split(",")],
        "client_id": "filterd",
        "allow_auto_create_topics": False,
        "bootstrap_timeout_ms": int(settings.connect_timeout * 1000),
        "reconnect_backoff_max_ms": 2000,
        "metrics_enabled": False,
        **ours,
    }
    for name, value in (settings.kafka | theirs).items():
        options[name] = _typed(name, value, kind.DEFAULT_CONFIG.get(name))
    try:
        return kind(**{name: options[name] for name in options if name in kind.DEFAULT_CONFIG})
    except (KafkaError, AssertionError, OSError, RuntimeError, TypeError, ValueError) as error:
        if isinstance(error, KafkaError) and not isinstance(error, KafkaConfigurationError):
            raise Unanswered(str(error)) from None
        said = without_secrets(str(error), settings)
        raise FilterdError(f"kafka-python refuses its options: {said}") from None


def _typed(name: str, value: Any, default: Any) -> Any:
    """A variable is always a string, and this client wants the type of the option's default."""
    try:
        if name == "api_version":
            return tuple(map(int, value if isinstance(value, list) else str(value).split(".")))
        if name == "security_protocol":
            # The client takes any word that it does not know to mean no encryption.
            return msgspec.convert(str(value).upper(), _Protocol)
        if type(default) in (bool, int, float):
            return msgspec.convert(value, type(default), strict=False)
    except ValueError as error:
        raise FilterdError(f"Bad value for the kafka-python option {name}. {error}.") from None
    return value


@contextmanager
def asking() -> Iterator[None]:
    try:
        yield
    except KafkaError as error:
        raise Unanswered(str(error)) from None


def positions(topic: str, checkpoints: Checkpoints) -> dict[Any, Any]:
    return {
        TopicPartition(topic, number): OffsetAndMetadata(at.offset, at.note)
        for number, at in checkpoints.items()
    }
