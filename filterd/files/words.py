"""The words that people use for labels and for the names of columns."""

import re
import unicodedata
from functools import lru_cache

HAM = "ham"
SPAM = "spam"


@lru_cache(maxsize=4096)
def fold(word: str) -> str:
    """One spelling for `Not_Spam.`, `not spam` and `ＮＯＴ-ＳＰＡＭ`; and for `1.0` and `1`."""
    word = unicodedata.normalize("NFKC", word).casefold().strip().removeprefix("__label__")
    word = re.sub(r"(?<=\d)\.0+$", "", word.strip("\"'.。:*`\0\u200b"))
    return re.sub(r"(?<=\w)[\s_-]+", "", word).strip()


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


# These can open an ordinary message too ("No, thanks"), so they prove nothing about a file's shape.
EVERYDAY_WORDS = _words("no n ok good clean safe yes y bad 否 是 不是")
HAM_WORDS = _words(
    "ham 0 false no n ok good clean safe normal notspam nonspam nospam legit legitimate benign "
    "genuine pass 否 不是 正常 正常短信 正常消息 正常信息 正常邮件 正常簡訊 普通 普通短信 合法 "
    "非垃圾 非垃圾短信 非垃圾消息 非垃圾信息 非垃圾邮件 不是垃圾 不是垃圾短信"
)
SPAM_WORDS = _words(
    "spam 1 true yes y bad junk block 是 垃圾 垃圾短信 垃圾消息 垃圾信息 垃圾邮件 垃圾簡訊"
)
LABEL_WORDS = HAM_WORDS | SPAM_WORDS

# For each role, the likeliest name comes first.
COLUMN_NAMES = {
    "text": "text messagetext smstext messagebody smsbody messagecontent content body message sms "
    "msg comment commenttext texts messages sentence tweet v2 短信内容 消息内容 信息内容 文本内容 "
    "评论内容 聊天内容 内容 文本 正文 短信 消息 信息 评论 簡訊內容 內容 簡訊 訊息",
    "label": "label labels isspam spam class target category kind type tag y v1 "
    "标签 是否垃圾 是否垃圾短信 是否为垃圾短信 类别 分类 类型 标注 标记 短信类型 標籤 類別 分類",
    "id": "id messageid msgid smsid commentid 消息id 短信id 编号 序号 編號",
    "sender": "sender from senderid author 发送者 发送方 发送人 发件人 发信人 发送号码 主叫",
    "recipient": "recipient to receiver recipientid "
    "接收者 接收方 接收人 收件人 收信人 接收号码 被叫",
    "channel": "channel 通道 渠道",
}


def known_columns(names: list[str]) -> dict[str, int]:
    """The position of each role that these column names fill."""
    # Reversed, so that the first of two equal names wins.
    positions = {fold(name): i for i, name in reversed(list(enumerate(names))) if len(name) < 64}
    return {
        role: found[0]
        for role, known in COLUMN_NAMES.items()
        if (found := [positions[name] for name in known.split() if name in positions])
    }
