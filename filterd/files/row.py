"""One message, as a file gave it."""

import msgspec


class Row(msgspec.Struct, gc=False):
    line: int  # where the row starts, from 1
    text: str
    id: str | int | None = None
    sender: str | None = None
    recipient: str | None = None
    channel: str | None = None
    label: str | None = None  # as written; only when labels were asked for
