"""How the copies of one text differ: a spammer's, and a bank's."""

import re
from random import Random
from string import ascii_lowercase, digits

from benchmarks.disguising import inserting, is_chinese

_NAMES = re.findall(
    r"\w+",
    "Aisha Ben Carlos Chloe Deepak Elena Farid Grace Hannah Ivan Jamal Katherine Liam Maria "
    "Nguyen Olivia Patrick Rosa Samuel Tomasz Uma Victor Wendy Yusuf",
)
_SURNAMES = "王李张刘陈杨黄赵吴周徐孙马朱胡郭何林"
_GIVEN = "伟芳娜敏静丽强磊军洋勇艳杰涛明超霞平刚"
_LINK = re.compile(r"(?:https?://)?[a-z0-9-]+(?:\.[a-z0-9-]+)*\.[a-z]{2,4}/[!-~]*|www\.[!-~]+")
_fillers = inserting("*._-~·😀", 0.04)


def with_other_numbers(text: str, chance: Random) -> str:
    return re.sub("[0-9]", lambda _: chance.choice(digits), text)


def has_wording(text: str) -> bool:
    """Whether a dozen letters, or four Chinese characters, are left beside links and numbers."""
    words = re.sub(r"[a-z]*\d[a-z\d]*|[\w-]+\.[a-z]{2}[!-~]*|https?:", "", text.lower(), flags=re.A)
    return len("".join(filter(str.isalpha, words)).encode()) >= 12


def mutated(text: str, chance: Random) -> str:
    """With another name, other numbers, another link, fillers and a random tag, all at once."""

    def word(size: int) -> str:
        return "".join(chance.choices(ascii_lowercase + digits, k=size))

    if any(map(is_chinese, text)):
        given = "".join(chance.choices(_GIVEN, k=chance.randint(1, 2)))
        greeting = f"{chance.choice(_SURNAMES)}{given}，"
    else:
        greeting = f"{chance.choice(_NAMES)}, "
    link = f" http://{word(7)}.{chance.choice(['com', 'net', 'top'])}/{word(5)} "
    pieces = _LINK.split(with_other_numbers(text, chance))
    body = link.join(piece and _fillers(piece, chance) for piece in pieces)
    return f"{greeting}{body} {word(4)}"
