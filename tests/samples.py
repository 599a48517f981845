"""Invented messages, and small models trained on them once for all the tests."""

import random
from functools import cache
from itertools import product

from filterd.files.labelled import Labelled
from filterd.training.options import options_from
from filterd.training.train import train

# A message is one phrase from each of its label's three lists.
ENGLISH = {
    "ham": (
        "hi love|morning mate|sorry dad|hey sis|thanks gran|okay then|evening all|well done",
        "dinner is in the oven|the train is late again|shall we walk the dog after lunch"
        "|the kids fell asleep in the car|bring the blue umbrella home|football starts after tea"
        "|my lecture finished early|the garden needs some rain",
        "see you tonight|talk tomorrow|sleep well|tell mum for me|back home soon",
    ),
    "prize": (
        "Congratulations!|WINNER!|Lucky customer:|Final notice:|Good news!|Urgent!",
        "you have won a cash prize|claim your jackpot reward|a free voucher prize awaits"
        "|your lottery ticket won 5000 pounds|collect a free cruise reward",
        "call 09098790123 now|visit win.example.com|text CLAIM to 80082|reply YES to claim",
    ),
    "loan": (
        "Approved:|Need money?|Fast funds:|Bad credit?|Special offer:|Dear applicant,",
        "instant loan, low interest|borrow 2000 with no credit check|clear your debt with a loan"
        "|payday loan in minutes|credit limit raised, zero interest",
        "apply at cash.example.net|call 09098790456 now|text LOAN to 60060|reply YES to apply",
    ),
}
CHINESE = {
    "ham": (
        "妈妈|老张|亲爱的|小王|姐姐|同学们|爷爷|老师好",
        "晚上回家吃饭吗|我已经到车站了|明天一起去图书馆|孩子今天有点咳嗽|周末去爬山怎么样"
        "|会议改到下午三点|记得带雨伞出门|冰箱里还有饺子",
        "路上小心|早点休息|到了告诉我|等你回来|明天见",
    ),
    "prize": (
        "恭喜您|幸运用户|最后通知|特大喜讯|尊敬的会员|紧急通知",
        "您已获得现金大奖|免费领取豪华奖品|您的号码抽中头奖|充值即送彩金红包|注册领取中奖礼包",
        "请点击链接领奖|详情咨询客服热线|回复数字马上领取|登录网站兑换奖金",
    ),
    "loan": (
        "急需资金|正规平台|无需担保|专业办理|额度已批|资金周转",
        "无抵押贷款当天放款|低息贷款额度高|信用贷款手续简单|凭身份证快速借款|小额贷款利息低",
        "请联系王经理办理|详情咨询客服热线|添加微信马上申请|点击链接申请额度",
    ),
}

HAM = ["hey dad, the dog is in the garden, see you after tea", "姐姐，周末回家吃饺子吗，路上小心"]
PRIZE = ["Claim your free jackpot prize, call 09098790999 now", "恭喜您抽中现金大奖，点击链接领取"]
LOAN = ["Instant payday loan, no credit check, apply now", "无抵押低息贷款，当天放款，请联系经理"]
PARAGRAPH = (
    "morning mate, the train is late again and my lecture finished early. shall we walk the dog"
    " after lunch, or is dinner in the oven? the kids fell asleep in the car, so tell mum for me. "
)
AWKWARD = [
    "",
    " ",
    "a",
    "7",
    "款",
    "!",
    "😀",
    "\0",
    "\ud83d",
    "\ude00",
    "\u200b",
    "½ ﷺ ㍿",
    "a\nb\tc",
]
TEXTS = [*HAM, *PRIZE, *LOAN, *AWKWARD, PARAGRAPH * 4, PARAGRAPH * 3 + PRIZE[0], HAM[1] * 20]


def rows(*languages, each=60):
    """(label, text), with twice as much ham as each kind of spam."""
    chance, found = random.Random(0), []
    for language in languages or (ENGLISH, CHINESE):
        for label, lists in language.items():
            phrases = list(product(*(part.split("|") for part in lists)))
            chosen = chance.sample(phrases, each * 2 if label == "ham" else each)
            found += [(label, (" " if language is ENGLISH else "，").join(p)) for p in chosen]
    chance.shuffle(found)
    return found


def without_kinds(pairs):
    return [(label if label == "ham" else "spam", text) for label, text in pairs]


def labelled(pairs):
    return Labelled([text for _, text in pairs], [label for label, _ in pairs])


def trained_on(pairs, recipe=None, *, unlabelled=(), lexicons=(), base=None, **options):
    chosen = options_from(recipe, **options)
    return train(labelled(pairs), chosen, unlabelled=unlabelled, lexicons=lexicons, base=base)


@cache
def model(recipe=None, **options):
    """Of both languages, with the kinds `loan` and `prize`."""
    return trained_on(rows(), recipe, **options).model


def write_tsv(path, pairs):
    lines = (f"{label}\t{text}\n" for label, text in [("label", "text"), *pairs])
    path.write_text("".join(lines), encoding="utf-8")
    return path


def corpus_rows(path):
    lines = path.read_text(encoding="utf-8").split("\n")[1:]
    return [tuple(line.split("\t", 1)) for line in lines if line]
