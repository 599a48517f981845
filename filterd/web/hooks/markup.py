"""The text that a reader of HTML sees.

The standard library's parser takes quadratic time over unclosed tags. No pattern here reads
past the next `<`.
"""

import html
import re

# A tag ends at its first `>`, even a quoted one: better to read too much than to skip shown text.
_TAG = re.compile(r"</?([a-zA-Z][\w-]*+)([^<>]*+)>")
_COMMENT = re.compile(r"<!--[^<>]*+>")
_LINK = re.compile(r"""[\s/"']href\s*+=\s*+(?:"([^"]*+)"|'([^']*+)'|(\S++))""", re.IGNORECASE)
_BREAKS = re.compile(r"br|hr|p|div|li|t[dhr]|h[1-6]|blockquote|pre|summary", re.IGNORECASE)
# `html.unescape` raises on a number of over 4,300 digits.
_NUMBER = re.compile(r"&#0*([0-9]{1,8})[0-9]*+")


def shown(markup: str) -> tuple[str, list[str]]:
    """The text, and where its links lead."""
    links: list[str] = []

    def replacement(tag: re.Match[str]) -> str:
        links.extend(_unescaped("".join(link)) for link in _LINK.findall(tag[2]))
        return "\n" if _BREAKS.fullmatch(tag[1]) else ""

    return _unescaped(_TAG.sub(replacement, _COMMENT.sub("", markup))).strip(), links


def _unescaped(source: str) -> str:
    return html.unescape(_NUMBER.sub(r"&#\1", source))
