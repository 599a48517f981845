"""What the bytes of an SMPP payload say, and which part of a long message they are."""

import codecs
import re
from typing import NamedTuple

GSM = "gsm"
UTF_16 = "utf-16-be"
_BINARY = "utf-8"
_HAS_HEADER = 0x40

# GSM 03.38, a character to a byte. Python has no codec for it, and a table runs at C's speed.
_GSM_ALPHABET = (
    "@£$¥èéùìòÇ\nØø\rÅåΔ_ΦΓΛΩΠΨΣΘΞ\x1bÆæßÉ !\"#¤%&'()*+,-./0123456789:;<=>?"
    "¡ABCDEFGHIJKLMNOPQRSTUVWXYZÄÖÑÜ§¿abcdefghijklmnopqrstuvwxyzäöñüà"
).ljust(256, "\ufffd")
_GSM_ESCAPED = dict(zip("\nΛ()/<=>¡e\x1b", "\f^{}\\[~]|€ ", strict=True))
_GSM_ESCAPE = re.compile("\x1b(.?)", re.DOTALL)

_CODECS = {
    0: GSM,
    1: "ascii",
    3: "latin-1",
    5: "shift_jis",
    6: "iso8859-5",
    7: "iso8859-8",
    8: UTF_16,
    10: "iso2022_jp",
    13: "euc_jp",
    14: "euc_kr",
    15: "gb18030",  # reserved in SMPP; China's gateways use it
}
# The element that numbers the parts, and its length: an 8-bit reference, or a 16-bit one.
_NUMBERING = ((0x00, 3), (0x08, 4))


class Place(NamedTuple):
    reference: int
    total: int
    number: int


def codec_of(data_coding: int) -> str:
    if data_coding < 0x10:
        return _CODECS.get(data_coding, _BINARY)
    # The rest are GSM's own coding groups, such as 0x18 for a flash message in UCS-2.
    if data_coding < 0x80:
        return (GSM, _BINARY, UTF_16, GSM)[data_coding >> 2 & 3]
    if data_coding >= 0xF0:
        return _BINARY if data_coding & 4 else GSM
    return UTF_16 if data_coding >= 0xE0 else GSM


def text_of(payload: bytes, codec: str) -> str:
    """Malformed bytes become U+FFFD."""
    if codec != GSM:
        return payload.decode(codec, "replace")
    text, _ = codecs.charmap_decode(payload, "replace", _GSM_ALPHABET)
    # A phone shows an escape that it does not know as the plain character.
    return _GSM_ESCAPE.sub(lambda escape: _GSM_ESCAPED.get(escape[1], escape[1]), text)


def place_from(reference: int | None, total: int | None, number: int | None) -> Place | None:
    """None unless the numbers are those of one part among several."""
    if reference is None or total is None or number is None:
        return None
    return Place(reference, total, number) if 1 <= number <= total and 1 < total < 256 else None


def without_header(payload: bytes, esm_class: int | None) -> tuple[bytes, Place | None]:
    """The bytes after the user data header, and the place that it gives."""
    if esm_class is None:
        has_header = payload.startswith((b"\x05\x00\x03", b"\x06\x08\x04"))
    else:
        has_header = bool(esm_class & _HAS_HEADER)
    # A broken header is read as text, so that it hides nothing.
    if not has_header or not payload or payload[0] >= len(payload):
        return payload, None
    at, end, place = 1, payload[0] + 1, None
    while at + 2 <= end:
        element, size = payload[at : at + 2]
        start, at = at + 2, at + 2 + size
        if at > end:
            return payload, None
        if (element, size) in _NUMBERING:
            place = place_from(int.from_bytes(payload[start : at - 2]), *payload[at - 2 : at])
    return payload[end:], place
