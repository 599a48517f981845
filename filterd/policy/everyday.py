"""Texts that a great many innocent people send or need, which traffic alone must not condemn."""

import re

# In letters and digits. A Chinese character counts as three, as it does in UTF-8.
_BRIEF = 20
_LONGEST_WITH_CODE = 1000
_NOT_IN_WORD = re.compile(r"[\W_]+")
# Real codes wear no disguise, so these read the text as it was sent.
_CODE_WORDS = (
    *("code", "otp", "pin", "password", "2fa", "verif", "enter ", "码", "碼", "口令"),
    *("security key", "one-time token", " to log in", " to sign in", "用于登录"),
)
_OTHER_SENSES = re.compile(
    r"(?:promo|coupon|discount|voucher|claim|bonus|post) ?code|[a-z]pin|pin[a-z]|enter (?!\d)"
    r"|(?:[号號维維扫掃数數]|优惠|邀请)[码碼]|(?<!\d) to (?:log|sign) in"
)
_CODE = re.compile(
    r"(?<!\d)(?:\d{4,8}|\d{3}[ -]\d{3})(?!\d)|(?<![A-Z\d])(?=[A-Z]{0,7}\d)[A-Z\d]{5,8}(?![A-Z\d])"
)
_SIX_DIGITS = re.compile(r"(?<!\d)\d{3}[ -]?\d{3}(?!\d)")


def is_brief(text: str) -> bool:
    """As "ok" and "新年快乐" are."""
    return len(_NOT_IN_WORD.sub("", text).encode()) < _BRIEF


def holds_code(text: str) -> bool:
    """Whether the text reads like a login code's."""
    if len(text) > _LONGEST_WITH_CODE or not _has_code_word(lowered := text.lower()):
        return False
    return _has_code_word(_OTHER_SENSES.sub("|", lowered)) and bool(_CODE.search(text))


def may_hold_code(text: str) -> bool:
    """Whether it has a number of the usual length, in whatever words or language."""
    return bool(_SIX_DIGITS.search(text))


def _has_code_word(text: str) -> bool:
    return any(map(text.__contains__, _CODE_WORDS))
