"""Texts that a great many innocent people send or need, which traffic alone must not condemn."""

import re

# In letters and digits. A Chinese character counts as three, as it does in UTF-8.
_BRIEF = 20
_NOT_IN_WORD = re.compile(r"[\W_]+")
# Real codes wear no disguise, so these read the text as it was sent.
_CODE_WORD = re.compile(
    r"(?<![a-z])(?<!promo )(?<!coupon )(?<!discount )(?<!voucher )(?<!claim )(?<!bonus )"
    r"(?:code|otp|pin|passcode|password|2fa|tac|verif[a-z]*+)(?![a-z])"
    r"|[验驗校][证證验驗]|(?:动态|動態|确认|確認|认证|認證|安全|登录|登入|随机|激活|授权|短信|密|代)[码碼]"
    r"|口令"
)
_CODE = re.compile(
    r"(?<!\d)(?:\d{4,8}|\d{3}[ -]\d{3})(?!\d)|(?<![A-Z\d])(?=[A-Z]{0,7}\d)[A-Z\d]{5,8}"
)


def is_brief(text: str) -> bool:
    """As "ok" and "新年快乐" are."""
    return len(_NOT_IN_WORD.sub("", text).encode()) < _BRIEF


def holds_code(text: str) -> bool:
    """Whether the text reads like a login code's."""
    return bool(_CODE_WORD.search(text.lower()) and _CODE.search(text))
