"""Where a text leads its reader: links, numbers to call, and accounts to add.

It errs toward finding too much, which only keeps a report from covering a copy.
"""

import re
import unicodedata
from collections.abc import Callable

# Each pattern starts only at the edge of a run, so the time is linear.
_HAN = r"[\u3400-\u9fff]"
# Chinese runs up against a link with no space, so it is no part of one in other letters.
_LABEL, _LETTER = r"[^\W\u2e80-\U0010ffff]", r"[^\W\d\u2e80-\U0010ffff]"
_LINK = re.compile(
    rf"(?<!{_LABEL})[a-zA-Z]++://[^\s\u3000-\u9fff]++"
    rf"|(?<!{_LABEL}|-)(?:{_LABEL}|-)++(?:\.|。(?=[a-z])|\[\.\]|\(\.\)){_LETTER}{{2}}[!-~]*+"
    rf"|(?<!{_HAN}){_HAN}++\.(?:[a-z]{{2}}|中国|公司|网络|网址|在线)[!-~]*+"
)
_SPELT_LINK = re.compile(
    r"(?<![a-z\d])[a-z\d]++ ?(?:dot|点|\.|。) ?(?:com|net|org|cn|top|xyz|cc|vip|info|ly)(?![a-z])"
)
_ACCOUNT = re.compile(
    r"(?:@|(?:微信|[微薇威]|扣扣|(?<![a-z])(?:vx|wx|v|qq?|tg|wechat|telegram|whatsapp)(?![a-z]))"
    r"[号群信]?[\W_]{0,3}+)([a-z\d][a-z\d_-]{3,}+)"
)
_DATE_OR_TIME = re.compile(
    r"(?<![\d./-])(?:(?:20\d\d([-/.])\d\d?\1\d\d?|\d\d?([-/.])\d\d?\2(?:20)?\d\d)(?![-/.]?\d)"
    r"|\d\d?:\d\d(?::\d\d)?(?!\d))"
)
# Seven digits or more, as a phone's; or a short code that the reader is told to write to or call.
_NUMBER = re.compile(
    r"\d(?:[ ().*_~-]{0,2}+\d){6,}+"
    r"|(?:\bto|\bcall|\btext|\btxt|\bsms|拨打|致电|电话|[到至])\W{0,2}+(\d{5,6})(?!\d)"
)
_AROUND_LINK = ".,;:!?)]>\"'"


def contacts_in(text: str, fold: Callable[[str], str]) -> frozenset[str]:
    """Links come from the text as sent, since folding would turn g00gle into google."""
    plain = unicodedata.normalize("NFKC", text.replace("，", "、"))
    if not plain.isprintable():
        plain = "".join(c for c in plain if unicodedata.category(c) != "Cf")
    found = {link.rstrip(_AROUND_LINK) for link in _LINK.findall(plain)}
    folded = fold(_DATE_OR_TIME.sub("、", plain))
    found.update(_SPELT_LINK.findall(folded), _ACCOUNT.findall(folded))
    for number in _NUMBER.finditer(folded):
        found.add("".join(filter(str.isdigit, number[0])))
    return frozenset(found)
