"""The folding table: Unicode's forms, OpenCC's characters, look-alikes, and our own variants."""

import json
import re
import unicodedata
from functools import cache

import numpy as np

from filterd.text import chars
from filterd.text.fold import Folding
from filterd.text.perfect import table_from
from filterd.training.tables.dictionary import word_counts
from filterd.training.tables.sources import opencc_rows, own_rows, package_file

# Past the last Chinese character come only tags, variation selectors and private use.
CODE_POINTS = 0x33480
_LONGEST_FOLD = 4
# Two characters that jieba has seen together this often are a word, not a split character.
_ORDINARY_COUNT = 20

_HAN = re.compile(
    "[\u2e80-\u2fdf\u3007\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U0003347f]"
)
# What draws nothing, or only decorates, without being a format character: fillers, blank Braille,
# variation selectors, accents, overlays and skin tones.
_UNSEEN = re.compile(
    "[\u115f\u1160\u3164\uffa0\u2800\u17b4\u17b5\u180b-\u180f\ufe00-\ufe0f\ufe20-\ufe2f\ufffc"
    "\u0300-\u036f\u0483-\u0489\u1ab0-\u1aff\u1dc0-\u1dff\u20d0-\u20ff\U0001f3fb-\U0001f3ff\U0001d159]"
    "|[\u3099\u309a]"
)
# The styled letters that NFKC leaves alone or wraps in brackets: ᴀ 🅰 🇦 ⒜ ł ı.
_STYLED = re.compile(
    r"(?:LATIN (?:SMALL |CAPITAL )?LETTER (?:SMALL CAPITAL |DOTLESS |SCRIPT )?"
    r"|INDICATOR SYMBOL LETTER )"
    r"([A-Z])(?: WITH (?!SMALL).*)?$"
)
_PUNCTUATION = str.maketrans("‘’‚′“”„‐‑‒–—―−⁄∕", "''''\"\"\"-------//")
_STOPS = ",;:!?。、"
_NUMERALS = ("零〇", "一壹幺", "二贰", "三叁", "四肆", "五伍", "六陆", "七柒", "八捌", "九玖")


@cache
def _simplified() -> dict[int, str]:
    """Traditional and variant characters, to the simplified one."""
    plain = {row[0]: row[1] for row in opencc_rows("TSCharacters") if row[0] not in row[1:]}
    counts, _ = word_counts()
    # Japanese and regional forms give way only where they are not everyday characters too.
    for name in ("JPShinjitaiCharacters", "TWVariantsRev", "HKVariantsRev"):
        for variant, *forms in opencc_rows(name):
            form = plain.get(forms[-1], forms[-1])
            if counts.get(variant, 0) < min(_ORDINARY_COUNT, counts.get(form, 0)):
                plain.setdefault(variant, form)
    for name in ("TWVariants", "HKVariants"):
        for form, variant, *_ in opencc_rows(name):
            if form in plain and counts.get(variant, 0) < _ORDINARY_COUNT:
                plain.setdefault(variant, plain[form])
    for form, variants in own_rows("variants.txt"):
        plain.update({v: form for v in variants if v not in plain})
    return {ord(variant): plain.get(form, form) for variant, form in plain.items()}


def fold_char(char: str) -> str:
    """What one character reads as, whatever its neighbours."""
    category = unicodedata.category(char)
    if char.isspace():
        return " "
    if category in ("Cc", "Cf", "Cs", "Co") or _UNSEEN.match(char):
        return ""
    numeral = category in ("Nd", "No") and "IDEOGRAPH" not in unicodedata.name(char)
    if numeral and (number := unicodedata.numeric(char)) in range(100):
        return str(int(number))
    folded = unicodedata.normalize("NFKC", char)
    if not folded.isascii() or folded.startswith("("):
        if styled := _STYLED.search(unicodedata.name(char, "")):
            return styled[1].lower()
        folded = folded[1:-1] if folded.startswith("(") and len(folded) > 2 else folded
    # A mark is dropped whether it is written apart or as one with its letter.
    folded = _UNSEEN.sub("", unicodedata.normalize("NFD", folded.casefold()))
    folded = unicodedata.normalize("NFC", folded).translate(_PUNCTUATION).translate(_simplified())
    return folded[: min(_LONGEST_FOLD, 2 * len(char.encode()))]


def _look_alikes() -> dict[str, str]:
    """Letters of other scripts, to the Latin letter that they pass for."""
    path = package_file("confusable_homoglyphs", "confusables.json")
    confusables = json.loads(path.read_text(encoding="utf-8"))
    twins: dict[str, str] = {}
    for latin in "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz":
        twins |= {twin["c"]: latin.lower() for twin in confusables.get(latin, [])}
    return twins | {twin: row[0] for row in own_rows("look-alikes.txt") for twin in row[1]}


def _splits() -> dict[str, str]:
    counts, _ = word_counts()
    rows = own_rows("splits.txt")
    folded = {"".join(map(fold_char, pair)): fold_char(row[0]) for row in rows for pair in row[1:]}
    return {pair: whole for pair, whole in folded.items() if counts.get(pair, 0) < _ORDINARY_COUNT}


def _entry(char: str) -> int:
    """A folded character with its kind."""
    if _HAN.match(char):
        kind = chars.HAN
    elif "0" <= char <= "9":
        kind = chars.DIGIT
    elif unicodedata.category(char)[0] in "LM":
        kind = chars.LETTER if char.isascii() else chars.LETTER | chars.FOREIGN
    else:
        kind = chars.SPACE if char == " " else chars.STOP if char in _STOPS else 0
    return kind | ord(char)


@cache
def build_folding() -> Folding:
    twins, splits = _look_alikes(), _splits()
    marks = dict.fromkeys("".join(splits), chars.PART)
    for digit, numerals in enumerate(_NUMERALS):
        marks |= {c: marks.get(c, 0) | (digit + 1) << chars.TWIN_SHIFT for c in numerals}

    table = np.zeros(CODE_POINTS, np.uint32)
    several = [[0] * _LONGEST_FOLD]
    for code in range(CODE_POINTS):
        char = chr(code)
        entries = [_entry(c) | marks.get(c, 0) for c in fold_char(char)]
        if len(entries) > 1:
            table[code] = chars.SEVERAL | len(several)
            several.append(entries + [0] * (_LONGEST_FOLD - len(entries)))
        elif entries and entries[0] & chars.FOREIGN and char in twins:
            twin = ord(twins[char]) - ord("a") + 1
            table[code] = entries[0] ^ chars.FOREIGN | twin << chars.TWIN_SHIFT
        elif entries:
            table[code] = entries[0]
    wholes = table_from({pair: ord(whole) for pair, whole in splits.items()})
    return Folding(table, np.array(several, np.uint32), wholes)
