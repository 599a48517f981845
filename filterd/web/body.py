"""Reading a request's body, and writing an answer's."""

import json
from typing import Any

from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response

from filterd.web.refusal import Refusal

MAX_BODY_BYTES = 4 * 1024 * 1024
JSON = "application/json"


async def read_body(request: Request) -> bytes:
    """Refuses a long body unread if its length is stated, and else as soon as it is too long."""
    _within_limit(int(request.headers.get("content-length", 0)))
    chunks, size = [], 0
    try:
        async for chunk in request.stream():
            _within_limit(size := size + len(chunk))
            chunks.append(chunk)
    except ClientDisconnect:
        raise Refusal(400, "The client left before it had sent the body.") from None
    return b"".join(chunks)


def _within_limit(size: int) -> None:
    if size > MAX_BODY_BYTES:
        raise Refusal(413, f"The body is over the limit of {MAX_BODY_BYTES:,} bytes.")


def parse(body: bytes) -> Any:
    """JSON, with any flaw that a text can bring: bad UTF-8, half a surrogate pair, a raw NUL."""
    try:
        return json.loads(body.decode("utf-8-sig", "replace"), strict=False)
    except json.JSONDecodeError as error:
        raise Refusal(400, f"The body is not JSON. {error}.") from None
    except (RecursionError, ValueError):
        raise Refusal(400, "The body nests too deep, or holds an endless number.") from None


def json_response(document: Any, status: int = 200) -> Response:
    # In ASCII, which can carry half a surrogate pair.
    return Response(json.dumps(document, separators=(",", ":")), status, media_type=JSON)
