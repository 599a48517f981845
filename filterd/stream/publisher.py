"""Writing decisions, forwarded records and dead letters, cut down where they would not fit."""

import logging
from collections.abc import Callable, Iterator, Sequence
from itertools import compress, repeat
from operator import attrgetter

from msgspec.structs import replace

from filterd.errors import FilterdError
from filterd.policy.decision import Decision, json_lines
from filterd.settings import Settings
from filterd.stream.client import Headers, Outgoing, Record, copies
from filterd.stream.delivery import Delivery
from filterd.stream.metrics import StreamMetrics

log = logging.getLogger(__name__)

_key = attrgetter("key")
_headers = attrgetter("headers")


def position(topic: str, record: Record) -> str:
    return f"{topic}:{record.partition}:{record.offset}"


class Publisher:
    def __init__(self, delivery: Delivery, settings: Settings, metrics: StreamMetrics) -> None:
        self._delivery = delivery
        self._input = settings.input_topic
        self._output = settings.output_topic
        self._dead_letters = settings.dead_letter_topic
        routes: dict[str | None, Callable[[Decision], bool]] = {
            settings.passed_topic: lambda decision: decision.action == "pass",
            settings.blocked_topic: lambda decision: decision.action == "block",
            settings.review_topic: lambda decision: decision.review,
        }
        self._routes = {topic: belongs for topic, belongs in routes.items() if topic}
        self._metrics = metrics

    def publish(self, records: Sequence[Record], decisions: Sequence[Decision]) -> None:
        """Queue what each record leads to, in order. Delivery is for the caller to await."""
        # One call encodes them all. JSON has no raw line feed, so the cut is safe.
        values = json_lines(decisions).split(b"\n")
        outgoing = zip(values, map(_key, records), map(_headers, records), repeat(0), strict=False)
        for index in self._send(self._output, list(outgoing)):
            self._send_first_that_fits(
                self._output, self._smaller(records[index], decisions[index])
            )
        for topic, belongs in self._routes.items():
            self._forward(topic, list(compress(records, map(belongs, decisions))))
        if self._dead_letters:
            for record, decision in zip(records, decisions, strict=True):
                if decision.cause:
                    self._send_dead_letter(self._dead_letters, record, decision.cause)

    def _send(self, topic: str, outgoing: list[Outgoing]) -> Iterator[int]:
        """Stops at each record that is too large, and yields its index."""
        index = 0
        while index < len(outgoing):
            index += self._delivery.send(topic, outgoing[index:])
            if index < len(outgoing):
                yield index
                index += 1

    def _forward(self, topic: str, records: list[Record]) -> None:
        for index in self._send(topic, copies(records)):
            self._metrics.unforwarded.inc()
            log.warning("Too large to forward: %s.", position(self._input, records[index]))
            if self._dead_letters:
                self._send_dead_letter(self._dead_letters, records[index], "too_large_to_forward")

    def _smaller(self, record: Record, decision: Decision) -> list[Outgoing]:
        """Without its headers; and if a huge key or id is the trouble, without those."""
        whole = _json(decision)
        by_position = _json(replace(decision, id=position(self._input, record)))
        return [
            (value, key, None, 0) for value in (whole, by_position) for key in (record.key, None)
        ]

    def _send_dead_letter(self, topic: str, record: Record, cause: str) -> None:
        notes: Headers = [
            ("filterd-cause", cause.encode()),
            ("filterd-position", position(self._input, record).encode()),
        ]
        letter = (record.value, record.key, [*(record.headers or ()), *notes], 0)
        if not self._delivery.send(topic, [letter]):
            self._send_first_that_fits(
                topic,
                [
                    (record.value, record.key, [*notes, ("filterd-dropped", b"headers")], 0),
                    (b"", record.key, [*notes, ("filterd-dropped", b"headers,value")], 0),
                    (b"", None, [*notes, ("filterd-dropped", b"headers,value,key")], 0),
                ],
            )

    def _send_first_that_fits(self, topic: str, forms: list[Outgoing]) -> None:
        self._metrics.oversized.labels(topic).inc()
        if not any(self._delivery.send(topic, [form]) for form in forms):
            raise FilterdError(f"The size limit of the topic {topic} is too low for any record.")


def _json(decision: Decision) -> bytes:
    return json_lines([decision]).rstrip()
