"""What the policy is asked about."""

from typing import Literal

import msgspec

from filterd.policy.smpp import Place

Id = str | int | float
# A closed set, so that a cause can stand in a log or a label without quoting the record.
Cause = Literal[
    "not_json",
    "too_deep",
    "not_an_object",
    "no_text",
    "text_not_a_string",
    "payload_not_hex",
    "bad_data_coding",
]


class Message(msgspec.Struct, gc=False):
    text: str
    id: Id | None = None
    sender: str | None = None
    recipient: str | None = None
    channel: str | None = None


class Part(Message, kw_only=True):
    """One part of a long message. Its text is its own; its bytes are kept for joining."""

    place: Place
    payload: bytes
    codec: str


class Continued(Message):
    """A long message that was judged before, with fewer parts. Limits have counted it."""


class Unreadable(Message, kw_only=True):
    """A record that is no message. Its text is empty; the rest is whatever could be read."""

    cause: Cause
    position: str | None = None
