"""Parsing JSON that a sender wrote. A hook passes what it cannot parse, so all JSON must."""

import json
import re
from functools import partial
from typing import Any

_DEEPEST = 32
_STRING_OR_BRACKET = re.compile(r'"(?:[^"\\]|\\.)*+"?|(?P<open>[\[{])|(?P<close>[\]}])', re.DOTALL)
# `int` refuses a number of over 4,300 digits.
_loads = partial(json.loads, strict=False, parse_int=float)


def parsed(source: str) -> Any:
    """Raises ValueError if it is not JSON."""
    try:
        return _loads(source)
    except RecursionError:
        return _loads(_shallow(source))


def _shallow(source: str) -> str:
    """With null for whatever lies deeper than any text that is shown."""
    kept, depth, start = [], 0, 0
    for token in _STRING_OR_BRACKET.finditer(source):
        if token.lastgroup == "open":
            depth += 1
            if depth == _DEEPEST:
                kept += [source[start : token.start()], "null"]
                start = len(source)
        elif token.lastgroup == "close":
            if depth == _DEEPEST:
                start = token.end()
            depth -= 1
    return "".join([*kept, source[start:]])
