"""Ways to disguise a message. Each takes the text and a seeded random source."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from random import Random
from string import ascii_letters, ascii_lowercase

from pypinyin import lazy_pinyin

from filterd.text.limits import MAX_TEXT_BYTES
from filterd.training.tables.dictionary import word_counts
from filterd.training.tables.sources import opencc_rows, own_rows

Disguise = Callable[[str, Random], str]

# The share of eligible characters that a partial disguise changes.
SHARE = 0.3
_INVISIBLE = "\u200b\u200c\u200d\u2060\u2062\u2068\ufeff\u00ad\u3164\ufe0f\U000e0041"
_FILLERS = "*._-/~·|^#😀🔥"


def is_chinese(char: str) -> bool:
    return "\u4e00" <= char <= "\u9fff"


def swapping(forms: Mapping[str, Sequence[str]], share: float = SHARE) -> Disguise:
    return lambda text, random: "".join(
        random.choice(forms[c]) if forms.get(c) and random.random() < share else c for c in text
    )


def inserting(fillers: str, share: float, after: Callable[[str], bool] = str.isalnum) -> Disguise:
    def disguise(text: str, random: Random) -> str:
        pairs = zip(text, text[1:] + " ", strict=True)
        return "".join(
            c + random.choice(fillers) if after(c) and after(n) and random.random() < share else c
            for c, n in pairs
        )

    return disguise


def _spacing_words(text: str, random: Random) -> str:
    return " ".join(" ".join(word) if random.random() < SHARE else word for word in text.split(" "))


def _alphabet(*firsts: str) -> dict[str, list[str]]:
    """From alphabets that Unicode keeps in order, each given by its A."""
    return {
        c: [chr(ord(a) + ascii_lowercase.index(c.lower())) for a in firsts] for c in ascii_letters
    }


def _digits(*rows: str) -> dict[str, list[str]]:
    return {str(digit): [row[digit] for row in rows] for digit in range(10)}


def _pairs(plain: str, forms: str) -> dict[str, str]:
    return dict(zip(plain, forms, strict=True))


def _same_sounds() -> tuple[dict[str, list[str]], dict[str, list[str]]]:
    """For each common character, the others that sound like it; and its pinyin."""
    counts = Counter[str]()
    for word, count in word_counts()[0].items():
        for char in word:
            counts[char] += count
    spelling = {char: lazy_pinyin(char)[0] for char, _ in counts.most_common(5000)}
    sounding = defaultdict(list)
    for char, sound in spelling.items():
        sounding[sound].append(char)
    others = {char: [c for c in sounding[sound] if c != char] for char, sound in spelling.items()}
    return others, {char: [sound] for char, sound in spelling.items()}


def _spammers_forms(restored: Path) -> dict[str, list[str]]:
    """What real spammers wrote for each character, as often as they wrote it."""
    forms = defaultdict(list)
    for line in restored.read_text(encoding="utf-8").split("\n")[1:-1]:
        sent, plain = (list(filter(is_chinese, side)) for side in line.split("\t"))
        pairs = list(zip(plain, sent, strict=False))
        if len(sent) == len(plain) and 2 * sum(a == b for a, b in pairs) > len(pairs):
            for char, form in pairs:
                forms[char] += [form] * (form != char)
    return forms


def typographic() -> dict[str, Disguise]:
    """Disguises that change no character's meaning, and so should change no decision."""
    small_capitals = {
        c: unicodedata.lookup(f"LATIN LETTER SMALL CAPITAL {c}")
        for c in ascii_letters
        if c not in "xX"
    }
    return {
        "invisible characters": inserting(_INVISIBLE, 0.5, lambda char: True),
        "full width": swapping({chr(c): chr(c + 0xFEE0) for c in range(0x21, 0x7F)}, 1),
        "styled letters": swapping(_alphabet("𝐚", "𝓪", "𝗮", "𝙖") | _digits("𝟎𝟏𝟐𝟑𝟒𝟓𝟔𝟕𝟖𝟗"), 1),
        "small capitals": swapping(small_capitals, 1),
        "circled and squared": swapping(
            _alphabet("ⓐ", "🅐", "🅰", "🇦") | _digits("⓪①②③④⑤⑥⑦⑧⑨", "⓿❶❷❸❹❺❻❼❽❾"), 1
        ),
    }


def substitutions(restored: Path) -> dict[str, Disguise]:
    same_sound, pinyin = _same_sounds()
    return {
        "look-alike letters": swapping(_pairs("aceopxyisABCEHKMOPTX", "асеорхуіѕАВСЕНКМОРТХ"), 0.7),
        "traditional characters": swapping({r[0]: r[1:2] for r in opencc_rows("STCharacters")}, 1),
        "real spammers' variants": swapping(_spammers_forms(restored)),
        "same-sound characters": swapping(same_sound),
        "split characters": swapping({row[0]: row[1:] for row in own_rows("splits.txt")}),
        "pinyin mixed in": swapping(pinyin),
        "Chinese numerals": swapping(_digits("零一二三四五六七八九", "〇壹贰叁肆伍陆柒捌玖"), 1),
        "o for 0": swapping({"0": "oO"}, 1),
        "digits for letters": swapping(_pairs("oieasOIEAS", "0134501345"), 0.5),
        "spaces everywhere": lambda text, random: " ".join(text),
        "a filler everywhere": lambda text, random: random.choice(_FILLERS).join(text),
        "some words spaced out": _spacing_words,
        "spaces here and there": inserting(" ", SHARE),
        "fillers here and there": inserting(_FILLERS, SHARE),
        "digits here and there": inserting("0123456789", SHARE, is_chinese),
    }


def innocent_text(ham: Sequence[str], size: int, random: Random) -> str:
    """Legitimate messages run together, to `size` bytes."""
    parts, length = [], 0
    while length < size:
        parts.append(random.choice(ham))
        length += len(parts[-1].encode()) + 1
    return " ".join(parts).encode()[:size].decode(errors="ignore")


def paddings(ham: Sequence[str]) -> dict[str, Disguise]:
    def padding(size: int) -> Disguise:
        def disguise(text: str, random: Random) -> str:
            pad = innocent_text(ham, min(size, MAX_TEXT_BYTES - len(text.encode()) - 1), random)
            return f"{pad} {text}" if random.random() < 0.5 else f"{text} {pad}"

        return disguise

    sizes = {"300 bytes": 300, "2 KiB": 2048, "64 KiB": MAX_TEXT_BYTES}
    return {f"padding of {name}": padding(size) for name, size in sizes.items()}
