"""Texts that a great many innocent people send or need, which traffic alone must not condemn."""

import re

# In letters and digits. A Chinese character counts as three, as it does in UTF-8.
_BRIEF = 20
_LONGEST_WITH_CODE = 1000
_NOT_IN_WORD = re.compile(r"[\W_]+")
# Real codes wear no disguise, so these read the text as it was sent. Each branch opens with a
# plain character, which lets the engine skip ahead.
_CODE_WORD = re.compile(
    r"code(?<!promo code)(?<!coupon code)(?<!discount code)(?<!voucher code)(?<!claim code)"
    r"(?<!bonus code)(?<!postcode)|otp|pin(?<![a-z]pin)(?![a-z])|password|2fa|verif"
    r"|码(?<!号码)(?<!维码)(?<!扫码)(?<!优惠码)(?<!邀请码)(?<!数码)|碼(?<!號碼)|口令"
)
_CODE = re.compile(
    r"(?<!\d)(?:\d{4,8}|\d{3}[ -]\d{3})(?!\d)|(?<![A-Z\d])(?=[A-Z]{0,7}\d)[A-Z\d]{5,8}(?![A-Z\d])"
)


def is_brief(text: str) -> bool:
    """As "ok" and "新年快乐" are."""
    return len(_NOT_IN_WORD.sub("", text).encode()) < _BRIEF


def holds_code(text: str) -> bool:
    """Whether the text reads like a login code's."""
    return len(text) <= _LONGEST_WITH_CODE and bool(
        _CODE_WORD.search(text.lower()) and _CODE.search(text)
    )
