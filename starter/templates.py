"""The model-written templates, filled in."""

import re
from collections.abc import Iterator
from pathlib import Path
from random import Random
from typing import NamedTuple

from starter.slots import RESERVED, Inventor

_FOLDER = Path(__file__).with_name("templates")
_SIGNATURE = re.compile(r"^(【[^】]+】)(.+)$|^(.+)(【[^】]+】)$")
_OTHER_PUNCTUATION = str.maketrans("。【】、", ".[],")
_FILLS = 3


class Row(NamedTuple):
    text: str
    label: str
    source: str
    family: str  # held out together


def bare(text: str) -> str:
    """As `zh-spam-kinds` has its rows: without digits or punctuation."""
    return re.sub(r"[\W\d_]", "", text.replace(RESERVED, ""))


def _restyled(text: str, random: Random) -> str:
    """Senders put the signature at either end, and punctuate either way."""
    if (parts := _SIGNATURE.match(text)) and random.random() < 0.5:
        text = "".join(filter(None, reversed(parts.groups())))
    return text.translate(_OTHER_PUNCTUATION) if random.random() < 0.25 else text


def _filled(template: str, inventor: Inventor, random: Random) -> list[str]:
    """Hosts vary far more than other slots, so a template with a link is filled twice as often."""
    fills = _FILLS * (1 + ("{url}" in template))
    return [_restyled(inventor.fill(template), random) for _ in range(fills)]


def template_rows() -> Iterator[Row]:
    for path in sorted(_FOLDER.glob("*/*/*.txt")):
        language, label, _ = path.relative_to(_FOLDER).parts
        family = f"{language}/{label}/{path.stem}"
        sort = "spam" if label != "ham" else "chat" if "chat" in path.stem else "service"
        random = Random(family)
        inventor = Inventor(random, language == "zh", scam=label not in ("ham", "marketing"))
        for template in path.read_text(encoding="utf-8").splitlines():
            texts = _filled(template, inventor, random)
            if language == "zh":
                texts.append(bare(inventor.fill(template)))
            yield from (
                Row(text, label, f"{language} {sort} templates", family) for text in texts if text
            )
