"""The model-written templates, filled in."""

import re
from collections.abc import Iterator
from pathlib import Path
from random import Random
from typing import NamedTuple

from starter.slots import Inventor

_FOLDER = Path(__file__).with_name("templates")
_SIGNATURE = re.compile(r"^(【[^】]+】)(.+)$|^(.+)(【[^】]+】)$")
_OTHER_PUNCTUATION = str.maketrans("。【】、", ".[],")
K = dict(fills=4, bare=1, spamfills=3)


class Row(NamedTuple):
    text: str
    label: str
    source: str
    family: str  # held out together


def bare(text: str) -> str:
    """As `zh-spam-kinds` has its rows: without digits or punctuation."""
    return re.sub(r"[\W\d_]", "", text)


def _restyled(text: str, random: Random) -> str:
    """Senders put the signature at either end, and punctuate either way."""
    if (parts := _SIGNATURE.match(text)) and random.random() < 0.5:
        text = "".join(filter(None, reversed(parts.groups())))
    return text.translate(_OTHER_PUNCTUATION) if random.random() < 0.25 else text


def template_rows() -> Iterator[Row]:
    for path in sorted(_FOLDER.glob("*/*/*.txt")):
        language, label, _ = path.relative_to(_FOLDER).parts
        family = f"{language}/{label}/{path.stem}"
        random = Random(family)
        inventor = Inventor(random, chinese=language == "zh")
        for template in path.read_text(encoding="utf-8").splitlines():
            texts = [
                _restyled(inventor.fill(template), random)
                for _ in range(K["fills" if label == "ham" else "spamfills"])
            ]
            if language == "zh" and K["bare"]:
                texts.append(bare(inventor.fill(template)))
            source = f"{language} {'chat' if 'chat' in path.stem and label == 'ham' else 'service' if label == 'ham' else 'spam'} templates"
            yield from (Row(text, label, source, family) for text in texts)
