"""Addresses to listen on."""

import re
from ipaddress import ip_address

from filterd.errors import FilterdError


def split_address(listen: str) -> tuple[str, int]:
    """The host, without brackets, and the port."""
    parts = re.fullmatch(r"(?:\[(.+)\]|([^:]+)):([0-9]{1,5})", listen)
    if not parts or int(parts[3]) > 65535:
        raise FilterdError(f"Cannot listen on {listen}: give HOST:PORT, as in 127.0.0.1:9464.")
    return parts[1] or parts[2], int(parts[3])


def is_loopback(host: str) -> bool:
    """No name but localhost counts: whoever owns any other can point it anywhere."""
    try:
        return host.lower() == "localhost" or ip_address(host).is_loopback
    except ValueError:
        return False
