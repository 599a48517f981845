"""From a record's bytes to a message. No bytes make it raise."""

import json
import math
import re
from collections.abc import Callable, Iterable
from typing import Annotated, Any

import msgspec

from filterd.policy import smpp
from filterd.policy.message import Cause, Id, Message, Part, Unreadable
from filterd.settings import Fields, Format

_STRING = r'"(?:[^"\\]|\\.)*+"'
# The members that open an object, as far as they are plain values and whole.
_OPENING_MEMBERS = re.compile(
    rf"\s*+\{{(?:\s*+{_STRING}\s*+:\s*+(?:{_STRING}|[\w.+-]++)\s*+[,}}])++", re.DOTALL
)
_SALVAGED_CHARACTERS = 4096
# The usual record has text and is no part of a longer message. Any other fails these types, and
# takes the slower way.
_USUAL_FIELDS: list[Any] = [
    ("text", Annotated[str, msgspec.Meta(min_length=1)]),
    *((field.name, field.type, None) for field in msgspec.structs.fields(Message)[1:]),
    ("sar_total_segments", None, None),
]


class Decoder:
    def __init__(self, record_format: Format, fields: Fields) -> None:
        names = msgspec.structs.asdict(fields)
        self._paths = {field: path.split(".") for field, path in names.items()}
        usual = {field: names[field] for field, *_ in _USUAL_FIELDS}
        self._strict: Callable[[bytes], Message]
        if record_format == "text":
            self._strict = _plain_text
        elif all(map(str.isidentifier, usual.values())) and len(set(usual.values())) == len(usual):
            # Under the producer's own field names, so that msgspec fills it in one step.
            renamed: Any = msgspec.defstruct(
                "Message", _USUAL_FIELDS, bases=(Message,), rename=usual
            )
            self._strict = msgspec.json.Decoder(renamed).decode
        else:
            self._strict = lambda value: self.read(msgspec.json.decode(value))

    def decode(self, values: Iterable[bytes]) -> list[Message]:
        """A message, or an `Unreadable`, for each value."""
        strict = self._strict
        messages = []
        for value in values:
            try:
                messages.append(strict(value))
            except (ValueError, RecursionError):
                messages.append(self._lenient(value))
        return messages

    def _lenient(self, value: bytes) -> Message:
        # An unreadable record passes, so a flaw that a sender can cause must not make one: invalid
        # UTF-8, half a surrogate pair, a raw control character. The standard parser takes those.
        source = value.decode("utf-8-sig", "replace")
        try:
            return self.read(json.loads(source, strict=False))
        except ValueError:
            return self._unreadable(_salvage(source), "not_json")
        except RecursionError:
            return self._unreadable(_salvage(source), "too_deep")

    def read(self, document: Any) -> Message:
        """The message in a record that is already parsed."""
        if not isinstance(document, dict):
            return self._unreadable({}, "not_an_object")
        text = _follow(document, self._paths["text"])
        if text is None or text == "":
            payload = _follow(document, self._paths["payload"])
            if payload is not None and (text is None or isinstance(payload, str)):
                return self._from_payload(document, payload)
        if not isinstance(text, str):
            return self._unreadable(document, "no_text" if text is None else "text_not_a_string")
        if place := self._stated_place(document):
            # As UTF-16, so that the halves of a surrogate pair in two parts meet again.
            units = text.encode(smpp.UTF_16, "surrogatepass")
            envelope = self._envelope(document)
            return Part(text, *envelope, place=place, payload=units, codec=smpp.UTF_16)
        return Message(text, *self._envelope(document))

    def _from_payload(self, document: Any, digits: Any) -> Message:
        try:
            payload = bytes.fromhex(digits)
        except (TypeError, ValueError):
            return self._unreadable(document, "payload_not_hex")
        stated = _follow(document, self._paths["data_coding"])
        data_coding = 0 if stated is None else _as_integer(stated)
        if data_coding is None or not -128 <= data_coding <= 255:
            return self._unreadable(document, "bad_data_coding")
        # Java writes a byte over 127 as a negative number.
        codec = smpp.codec_of(data_coding & 0xFF)
        payload, place = smpp.without_header(payload, self._integer(document, "esm_class"))
        text, envelope = smpp.text_of(payload, codec), self._envelope(document)
        if place := place or self._stated_place(document):
            return Part(text, *envelope, place=place, payload=payload, codec=codec)
        return Message(text, *envelope)

    def _stated_place(self, document: Any) -> smpp.Place | None:
        if total := self._integer(document, "sar_total_segments"):
            reference = self._integer(document, "sar_msg_ref_num")
            return smpp.place_from(reference, total, self._integer(document, "sar_segment_seqnum"))
        return None

    def _integer(self, document: Any, field: str) -> int | None:
        return _as_integer(_follow(document, self._paths[field]))

    def _unreadable(self, document: Any, cause: Cause) -> Unreadable:
        return Unreadable("", *self._envelope(document), cause=cause)

    def _envelope(self, document: Any) -> tuple[Id | None, str | None, str | None, str | None]:
        return (
            _as_id(_follow(document, self._paths["id"])),
            _as_address(_follow(document, self._paths["sender"])),
            _as_address(_follow(document, self._paths["recipient"])),
            _as_address(_follow(document, self._paths["channel"])),
        )


def _plain_text(value: bytes) -> Message:
    return Message(value.decode("utf-8", "replace"))


def _salvage(source: str) -> Any:
    """What can be read at the start of broken JSON. A gateway is waiting on the id there."""
    opening = _OPENING_MEMBERS.match(source, 0, _SALVAGED_CHARACTERS)
    try:
        return json.loads(opening[0][:-1] + "}", strict=False) if opening else {}
    except ValueError:
        return {}


def _follow(value: Any, path: list[str]) -> Any:
    for step in path:
        if isinstance(value, dict):
            value = value.get(step)
        elif isinstance(value, list) and step.isdecimal() and int(step) < len(value):
            value = value[int(step)]
        else:
            return None
    return value


def _as_id(value: Any) -> Id | None:
    usable = type(value) in (str, int) or (type(value) is float and math.isfinite(value))
    return value if usable else None


def _as_address(value: Any) -> str | None:
    # Gateways often write a phone number as a JSON number.
    return str(value) if type(value) in (str, int) else None


def _as_integer(value: Any) -> int | None:
    if type(value) is str and value.isdecimal() and len(value) < 10:
        return int(value)
    return value if type(value) is int else None
