"""What the policy answers, and its JSON form."""

import json
from collections.abc import Sequence
from typing import Literal

import msgspec

from filterd.policy.message import Cause, Id

Action = Literal["block", "pass"]


class Decision(msgspec.Struct, gc=False, omit_defaults=True):
    id: Id | None
    action: Action
    score: float
    review: bool
    category: str | None
    reason: str
    model: str
    # Only on a flagged text that comes from many senders: an id that its near-duplicates share.
    campaign: str | None = None
    # Only in shadow mode: the action that would have been taken.
    shadow: Action | None = None
    # Only on a decision about an unreadable record.
    cause: Cause | None = None
    position: str | None = None


_encoder = msgspec.json.Encoder()


def json_lines(decisions: Sequence[Decision]) -> bytes:
    """One JSON object a decision, each ending in a line feed."""
    try:
        return _encoder.encode_lines(decisions)
    except UnicodeEncodeError:
        return b"".join(map(_json_line, decisions))


def _json_line(decision: Decision) -> bytes:
    try:
        return _encoder.encode_lines([decision])
    except UnicodeEncodeError:
        # Half a surrogate pair in an id has no UTF-8 form. It goes back as the escape it came as.
        return json.dumps(msgspec.to_builtins(decision), separators=(",", ":")).encode() + b"\n"
