"""uvicorn's fast HTTP protocol, with two gaps closed."""

import re

from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

MAX_HEAD_BYTES = 64 * 1024

_UPGRADE = re.compile(rb"\r\nupgrade:[^\r]*", re.IGNORECASE)


class Connection(HttpToolsProtocol):
    _in_body = False
    # The parser keeps headers without limit, and before anyone has shown a token.
    _head_bytes = 0

    def data_received(self, data: bytes | memoryview) -> None:
        data = bytes(data)
        # Java's client offers an upgrade to HTTP/2 by default, and the parser then drops the body.
        if not self._in_body and (offer := _UPGRADE.search(data, 0, data.find(b"\r\n\r\n"))):
            data = data[: offer.start()] + data[offer.end() :]
        self._head_bytes += len(data)
        super().data_received(data)
        if self._head_bytes > MAX_HEAD_BYTES and not self.transport.is_closing():
            self.send_400_response("The headers are too long.")

    def on_headers_complete(self) -> None:
        self._in_body = True
        super().on_headers_complete()

    def on_body(self, body: bytes) -> None:
        self._head_bytes = 0
        super().on_body(body)

    def on_message_complete(self) -> None:
        self._in_body, self._head_bytes = False, 0
        super().on_message_complete()
