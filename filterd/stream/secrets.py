"""Keeping passwords out of a client's complaints, which may quote the option at fault."""

import re

from filterd.settings import Settings

_SECRET_OPTION = re.compile(r"password|secret|passphrase|key_pem|(jaas|oauthbearer)_config")
# A compound option is quoted from wherever its parser stopped, so each piece is hidden.
_PIECE = re.compile(r"""[^\s="';,]+""")


def without_secrets(text: str, settings: Settings) -> str:
    pieces = {
        piece
        for options in (settings.kafka, settings.consumer, settings.producer)
        for name, value in options.items()
        if _SECRET_OPTION.search(name)
        for piece in _PIECE.findall(str(value))
    }
    for piece in sorted(pieces, key=len, reverse=True):
        text = re.sub(rf"(?<!\w){re.escape(piece)}(?!\w)", "***", text)
    return text
