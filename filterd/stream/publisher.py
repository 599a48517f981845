"""Writing decisions and dead letters, cut down where they would not fit."""

from collections.abc import Sequence
from operator import attrgetter, length_hint

from msgspec.structs import replace

from filterd.policy.decision import Decision, json_lines
from filterd.settings import Settings
from filterd.stream.client import Client, Headers, Outgoing, Record, TooLarge, Undelivered
from filterd.stream.metrics import StreamMetrics

_key = attrgetter("key")
_headers = attrgetter("headers")


def position(topic: str, record: Record) -> str:
    return f"{topic}:{record.partition}:{record.offset}"


class Publisher:
    def __init__(self, client: Client, settings: Settings, metrics: StreamMetrics) -> None:
        self._client = client
        self._settings = settings
        self._metrics = metrics

    def publish(self, records: Sequence[Record], decisions: Sequence[Decision]) -> None:
        """Queue each record's decision, in order. Delivery is for the caller to await."""
        topic = self._settings.output_topic
        # One call encodes them all. JSON has no raw line feed, so the cut is safe.
        values = json_lines(decisions).split(b"\n")
        remaining = iter(values)
        outgoing = zip(remaining, map(_key, records), map(_headers, records), strict=False)
        while True:
            try:
                self._client.send(topic, outgoing)
                break
            except TooLarge:
                index = len(values) - length_hint(remaining) - 1
                self._send_first_that_fits(topic, self._smaller(records[index], decisions[index]))
        if self._settings.dead_letter_topic:
            for record, decision in zip(records, decisions, strict=True):
                if decision.cause:
                    self._send_dead_letter(self._settings.dead_letter_topic, record, decision)

    def _smaller(self, record: Record, decision: Decision) -> list[Outgoing]:
        """Without its headers; and if a huge key or id is the trouble, without those."""
        whole = _json(decision)
        by_position = _json(replace(decision, id=position(self._settings.input_topic, record)))
        return [
            (whole, record.key, None),
            (whole, None, None),
            (by_position, record.key, None),
            (by_position, None, None),
        ]

    def _send_dead_letter(self, topic: str, record: Record, decision: Decision) -> None:
        notes: Headers = [
            ("filterd-cause", f"{decision.cause}".encode()),
            ("filterd-position", f"{decision.position}".encode()),
        ]
        try:
            letter = (record.value, record.key, [*(record.headers or ()), *notes])
            self._client.send(topic, iter([letter]))
        except TooLarge:
            self._send_first_that_fits(
                topic,
                [
                    (record.value, record.key, [*notes, ("filterd-dropped", b"headers")]),
                    (b"", record.key, [*notes, ("filterd-dropped", b"headers,value")]),
                    (b"", None, [*notes, ("filterd-dropped", b"headers,value,key")]),
                ],
            )

    def _send_first_that_fits(self, topic: str, forms: list[Outgoing]) -> None:
        self._metrics.oversized.labels(topic).inc()
        for form in forms:
            try:
                return self._client.send(topic, iter([form]))
            except TooLarge:
                continue
        raise Undelivered(topic, "its size limit is too low for any record")


def _json(decision: Decision) -> bytes:
    return json_lines([decision]).rstrip()
