"""Copies of some rows, in the disguises that no rule can undo."""

import re
from collections.abc import Iterator, Sequence
from random import Random

from pypinyin import lazy_pinyin

from starter.templates import Row

_SHARE_OF_ROWS, _SHARE_OF_CHARACTERS = 0.08, 0.3


def _broken_up(text: str, random: Random) -> str:
    """With sp aces or m.arks in si de its words."""
    fillers = random.choice([" ", " ", " ", ".-_*"])
    return re.sub(
        r"(?<=\w)(?=\w)",
        lambda _: random.choice(fillers) * (random.random() < _SHARE_OF_CHARACTERS),
        text,
    )


def _in_pinyin(text: str, random: Random) -> str:
    return re.sub(
        "[\u4e00-\u9fff]",
        lambda char: lazy_pinyin(char[0])[0] if random.random() < _SHARE_OF_CHARACTERS else char[0],
        text,
    )


def disguised(rows: Sequence[Row]) -> Iterator[Row]:
    """Chinese ham gets pinyin too, so that Latin letters in a notice do not count against it."""
    random = Random(0)
    for row in rows:
        if random.random() >= _SHARE_OF_ROWS:
            continue
        if row.source == "en spam templates":
            yield row._replace(text=_broken_up(row.text, random), source="en spam, broken up")
        elif row.source.startswith("zh") and row.source != "zh-disguised":
            source = f"zh {'ham' if row.label == 'ham' else 'spam'}, in pinyin"
            yield row._replace(text=_in_pinyin(row.text, random), source=source)
