"""The page is built as a tree, never by joining strings, so no text can become markup."""

import unicodedata
from itertools import groupby
from xml.etree.ElementTree import Element


def tag(name: str, /, *children: Element | str, **attributes: object) -> Element:
    """In an attribute's name `_` stands for `-`, and `class_` for `class`."""
    names = (key.rstrip("_").replace("_", "-") for key in attributes)
    element = Element(name, dict(zip(names, map(str, attributes.values()), strict=True)))
    for child in children:
        if isinstance(child, Element):
            element.append(child)
        elif len(element):
            element[-1].tail = (element[-1].tail or "") + child
        else:
            element.text = (element.text or "") + child
    return element


def _unseen(char: str) -> bool:
    return unicodedata.category(char) in ("Cc", "Cf", "Cs", "Co", "Zl", "Zp") and char != "\n"


def quoted(text: str) -> Element:
    """Someone else's text, set apart. What a browser would obey or hide shows as its code."""
    parts: list[Element | str] = []
    for unseen, chars in groupby(text, _unseen):
        run = "".join(chars)
        parts += [tag("kbd", f"U+{ord(char):04X}") for char in run] if unseen else [run]
    return tag("bdi", *parts)
