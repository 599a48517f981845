"""Who may use anything but metrics and health."""

import base64
import hmac
import logging
import re
from functools import lru_cache

from starlette.requests import Request

from filterd.errors import FilterdError
from filterd.settings import Settings
from filterd.web.address import is_loopback, split_address
from filterd.web.refusal import Refusal

log = logging.getLogger(__name__)


class Gate:
    def __init__(self, settings: Settings) -> None:
        self._token = secret(settings.api_token, "api_token")
        self._on_loopback = is_loopback(split_address(settings.listen)[0])
        if not (self._token or self._on_loopback):
            log.warning("The API is off: on %s it needs FILTERD_API_TOKEN.", settings.listen)

    def admit(self, request: Request) -> None:
        """Raises Refusal."""
        headers = request.headers
        # Before the token, which a browser that has been given it adds to any page's request.
        if request.method == "POST" and _from_another_site(request):
            raise Refusal(403, "Requests from another site's page are refused.")
        if self._token:
            if not hmac.compare_digest(_token_in(headers.get("authorization", "")), self._token):
                raise Refusal(401, "The token is missing or wrong.")
        elif not self._on_loopback:
            raise Refusal(403, "The API is off: beyond loopback it needs the setting api_token.")
        # DNS rebinding makes another site's page same-origin with us, but under that site's name.
        elif not _names_loopback(headers.get("host", "localhost")):
            raise Refusal(403, "Without api_token, Host must be localhost or a loopback address.")


def secret(value: str | None, setting: str) -> bytes | None:
    """A token less the line break that a secret file ends with."""
    if value is not None and not value.strip():
        raise FilterdError(f"The setting {setting} is blank.")
    return None if value is None else value.strip().encode(errors="surrogateescape")


def _from_another_site(request: Request) -> bool:
    """Only browsers send these headers, and a page cannot forge them."""
    headers = request.headers
    if site := headers.get("sec-fetch-site"):
        return site not in ("same-origin", "none")
    origin = headers.get("origin")
    return origin is not None and origin.partition("://")[2] != headers.get("host")


def _token_in(authorization: str) -> bytes:
    scheme, _, credentials = authorization.encode("latin-1").partition(b" ")
    match scheme.lower():
        case b"bearer":
            return credentials.strip()
        case b"basic":
            # What a client sends that takes only a URL: http://anyone:TOKEN@host/
            try:
                return base64.b64decode(credentials).partition(b":")[2]
            except ValueError:
                return b""
    return b""


@lru_cache(maxsize=16)
def _names_loopback(host: str) -> bool:
    return is_loopback(re.sub(r":[0-9]*$", "", host).strip("[]"))
