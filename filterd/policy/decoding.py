"""From a record's bytes to a message. No bytes make it raise."""

import json
import math
import re
from collections.abc import Callable, Iterable
from typing import Any

import msgspec

from filterd.policy.message import Cause, Id, Message, Unreadable
from filterd.settings import Fields, Format

_STRING = r'"(?:[^"\\]|\\.)*+"'
# The members that open an object, as far as they are plain values and whole.
_OPENING_MEMBERS = re.compile(
    rf"\s*+\{{(?:\s*+{_STRING}\s*+:\s*+(?:{_STRING}|[\w.+-]++)\s*+[,}}])++", re.DOTALL
)
_SALVAGED_CHARACTERS = 4096


class Decoder:
    def __init__(self, record_format: Format, fields: Fields) -> None:
        names = msgspec.structs.asdict(fields)
        self._paths = {field: path.split(".") for field, path in names.items()}
        self._strict: Callable[[bytes], Message]
        if record_format == "text":
            self._strict = _plain_text
        elif all(map(str.isidentifier, names.values())) and len(set(names.values())) == len(names):
            self._strict = msgspec.json.Decoder(_renamed_message(names)).decode
        else:
            self._strict = lambda value: self._pick(msgspec.json.decode(value))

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
            return self._pick(json.loads(source, strict=False))
        except ValueError:
            return self._unreadable(_salvage(source), "not_json")
        except RecursionError:
            return self._unreadable(_salvage(source), "too_deep")

    def _pick(self, document: Any) -> Message:
        if not isinstance(document, dict):
            return self._unreadable({}, "not_an_object")
        text = _follow(document, self._paths["text"])
        if not isinstance(text, str):
            return self._unreadable(document, "no_text" if text is None else "text_not_a_string")
        return Message(text, *self._envelope(document))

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


def _renamed_message(names: dict[str, str]) -> Any:
    """`Message` under the producer's own field names, so that msgspec fills it in one step."""
    fields = [(field.name, field.type, field.default) for field in msgspec.structs.fields(Message)]
    return msgspec.defstruct("Message", fields, bases=(Message,), rename=names)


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
