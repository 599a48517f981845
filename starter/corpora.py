"""The public corpora that the starter may learn from, less what tells them apart."""

import html
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from random import Random

from filterd.files.labelled import read_labelled
from starter.slots import Inventor
from starter.templates import Row

CORPORA = (
    "uci-sms",
    "youtube-comments",
    "ph-inbox",
    "en-codes",
    "en-phishing",
    "en-marketing",
    "en-personal",
    "zh-personal",
    "zh-qq-groups",
    "zh-spam-kinds",
    "zh-disguised",
    "zh-contest",
)
# A carrier's advertisements read like its notices, which must pass.
_LEFT_OUT = "carrier-ad"
_MOST_A_TEMPLATE = 3
# Their links lead to honest firms, whose notices have the same ones.
_ADVERTISERS = "en-marketing", "zh-contest"

_KINDS = {
    "bank-phishing": "phishing",
    "other-phishing": "phishing",
    "financial-fraud": "fraud",
    "other-fraud": "fraud",
    "escort": "adult",
    "fake-invoice": "invoice",
    "other-ad": "marketing",
    "real-estate": "marketing",
    "retail": "marketing",
}
# Most corpora say only "spam". Where its words make a row's kind plain, it is given one.
_GAMBLING = r"casino|\bspins?\b|\bbet\b|jackpot|\bslots?\b|deposit bonus|棋牌|彩金|真人|百家乐"
_KIND_RULES = {
    "en-marketing": [("", "marketing")],
    "en-phishing": [(_GAMBLING, "gambling"), ("account|verif|parcel|package|card", "phishing")],
    "ph-inbox": [(f"{_GAMBLING}|bonus", "gambling"), ("account|verif|parcel", "phishing")],
    "uci-sms": [
        ("prize|won|award", "fraud"),
        ("sex|xxx|dating", "adult"),
        ("tone|offer", "marketing"),
    ],
    "zh-disguised": [(r"\.(?:com|cc|cn|co|vip|net)", "gambling"), ("", "fraud")],
    "zh-contest": [("发票", "invoice"), ("贷款|抵押", "loan"), ("折|优惠|光临", "marketing")],
}
_MASKS = {
    "#": "n",
    "decimal": "amount",
    "time": "time",
    "date": "date",
    "name": "name",
    "email": "email",
    "url": "url",
}
_MASK = re.compile(f"<({'|'.join(_MASKS)})>", re.IGNORECASE)
_TAG = re.compile(r"</?(?:br|a|b|i|span)\b[^>]*>")
_MASKED_DIGITS = re.compile(r"(?<![a-wyz])x+(?![a-wyz])")
_SIGNATURE = re.compile("【[^】]{2,8}】")
_LINK = re.compile(r"(?:https?://)?(?:[a-z0-9-]+\.)+[a-z]{2,7}(?![a-z])(?:/[!-~]*)?", re.IGNORECASE)


def _institutions() -> tuple[re.Pattern[str], dict[str, str]]:
    lines = Path(__file__).with_name("institutions.txt").read_text(encoding="utf-8").splitlines()
    rows = [line.split() for line in lines if not line.startswith("#")]
    slots = {name: slot for slot, *names in rows for name in names}
    return re.compile(
        f"(?<![a-z./-])(?:{'|'.join(slots)})(?![a-z-]|\\.[a-z])", re.IGNORECASE | re.ASCII
    ), slots


_INSTITUTION, _INSTITUTION_SLOTS = _institutions()


def opening(text: str) -> str:
    """What the messages of one template share."""
    letters = re.sub(r"[\W\d_]", "", _LINK.sub("", text).lower())
    return letters[: 24 if letters.isascii() else 12]


def unmasked(corpus: str, text: str, inventor: Inventor, random: Random) -> str:
    """As it might have been sent."""
    text = _TAG.sub(" ", html.unescape(text))
    text = _MASK.sub(lambda mask: inventor.fill(f"{{{_MASKS[mask[1].lower()]}}}"), text)
    if corpus == "zh-contest":
        text = _MASKED_DIGITS.sub(lambda run: _number(len(run[0]), inventor, random), text)
    return text


def _number(length: int, inventor: Inventor, random: Random) -> str:
    return inventor.phone() if length == 11 else "".join(random.choices("0011234567889", k=length))


def _anonymous(text: str, inventor: Inventor) -> str:
    """Without the real names that legitimate messages have too, but our templates lack."""
    text = _INSTITUTION.sub(
        lambda name: inventor.fill(f"{{{_INSTITUTION_SLOTS[name[0].lower()]}}}"), text
    )
    return _SIGNATURE.sub(lambda _: f"【{inventor.brand()}】", text)


def _sentences(fragments: list[str], random: Random) -> Iterator[str]:
    """`zh-contest` has its ham cut at every comma, and its spam whole."""
    while fragments:
        count = random.choice((1, 1, 2, 3, 4))
        yield "，".join(fragments[-count:]) + random.choice(["", "", "。", "！"])
        del fragments[-count:]


def _kind(corpus: str, text: str, label: str) -> str:
    rules = _KIND_RULES.get(corpus, []) if label == "spam" else []
    matches = (kind for pattern, kind in rules if re.search(pattern, text, re.IGNORECASE))
    return next(matches, _KINDS.get(label, label))


def corpus_rows(folder: Path) -> Iterator[Row]:
    for corpus in CORPORA:
        labelled = read_labelled([str(folder / corpus / "train.tsv")])
        rows = list(zip(labelled.texts, labelled.labels, strict=True))
        random, openings = Random(corpus), Counter[str]()
        inventor = Inventor(random, chinese=corpus.startswith("zh"))
        if corpus == "zh-contest":
            ham = _sentences([text for text, label in rows if label == "ham"], random)
            rows = [(text, "ham") for text in ham] + [row for row in rows if row[1] != "ham"]
        for text, label in rows:
            openings[family := opening(text)] += 1
            if label == _LEFT_OUT or (label != "ham" and openings[family] > _MOST_A_TEMPLATE):
                continue
            kind = _kind(corpus, text, label)
            text = _anonymous(unmasked(corpus, text, inventor, random), inventor)
            if corpus in _ADVERTISERS:
                text = _LINK.sub(lambda _, inventor=inventor: inventor.url(), text)
            yield Row(text, kind, corpus, family)
