"""Invented names, numbers and links for the templates' slots."""

import re
from collections.abc import Callable
from random import Random
from string import ascii_letters, ascii_lowercase, ascii_uppercase, digits

# Every invented host is under this reserved domain, so that none can be anybody's.
RESERVED = ".example"

_PAGES = "help app track account pay bill login support info order download verify survey"
_PREFIXES = {True: "wap wap app dx t c u e 3g mall", False: "my my go app track help pay account"}
_LURES = (
    "secure security verify auth login online update alert review support help cancel payee device"
    " account access portal redelivery reschedule parcel refund claim billing my id gov"
)
_CHEAP_ENDINGS = (
    "com com com com com net info info top top xyz xyz cc vip icu cyou shop site online live life"
    " club link click buzz cfd sbs win bid tk ml ga pw ru su eu us ws biz web.app"
)
_SLOT = re.compile(r"\{(\w+)\}")
_BRAND_CHARS = (
    "华瑞泰安恒通达盛宏远嘉和顺丰源海天星云飞悦康宁锦程启明青禾润博雅联众鼎汇佳美优乐易捷万象"
)
_SURNAMES = "王李张刘陈杨黄赵吴周徐孙马朱胡郭何林高罗郑梁谢宋唐"
_CITIES = {
    True: "北京 上海 广州 深圳 杭州 成都 武汉 南京 西安 重庆 天津 苏州 长沙 郑州 青岛 厦门 沈阳",
    False: "London Leeds Dallas Denver Toronto Sydney Perth Mumbai Pune Manila Cebu Lagos Nairobi",
}
_MONTHS = "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec"


class Inventor:
    def __init__(self, random: Random, chinese: bool, scam: bool = False) -> None:
        self._random, self._chinese, self._scam = random, chinese, scam

    def fill(self, template: str) -> str:
        """A brand that a template names twice is the same both times."""
        names: dict[str, str] = {}

        def value(slot: re.Match[str]) -> str:
            invent: Callable[[], str] = getattr(self, slot[1])
            same = slot[1] in ("bank", "brand", "carrier", "courier", "airline")
            return names.setdefault(slot[1], invent()) if same else invent()

        return _SLOT.sub(value, template)

    def _one(self, *choices: str) -> str:
        return self._random.choice(choices)

    def _some(self, alphabet: str, fewest: int, most: int = 0) -> str:
        return "".join(
            self._random.choices(alphabet, k=self._random.randint(fewest, most or fewest))
        )

    def _shaped(self, *shapes: str) -> str:
        """One of the shapes, with a digit for each #."""
        return re.sub("#", lambda _: self._one(*digits), self._one(*shapes))

    def _latin(self) -> str:
        syllables = (self._one(*"bcdfghklmnprstvwz") + self._one(*"aeiou") for _ in range(3))
        return "".join(syllables)[self._random.randint(0, 1) : self._random.randint(4, 6)]

    def _firm(self, chinese: str, english: str) -> str:
        if self._chinese:
            return self._some(_BRAND_CHARS, 2) + self._one(*chinese.split("|"))
        name = (
            self._latin().title()
            if self._random.random() < 0.7
            else self._some(ascii_uppercase, 3, 4)
        )
        return name + self._one(*english.split("|"))

    def bank(self) -> str:
        return self._firm("银行|银行|银行|农商银行|银行信用卡|金融", " Bank||| Credit Union|Pay")

    def carrier(self) -> str:
        return self._firm("移动|联通|电信|通信", "|| Mobile|Tel")

    def courier(self) -> str:
        return self._firm("快递|速运|物流|速递", "|| Express| Post")

    def airline(self) -> str:
        return self._firm("航空", " Air| Airways| Airlines")

    def brand(self) -> str:
        return self._firm("||||网|科技|商城|生活|在线|团购|旅行|支付", "")

    def name(self) -> str:
        if self._chinese:
            return self._one(*_SURNAMES) + self._some(_BRAND_CHARS, 1, 2)
        return self._latin().title()

    def city(self) -> str:
        return self._one(*_CITIES[self._chinese].split())

    def place(self) -> str:
        if self._chinese:
            return self._firm(self._shaped("路##号|大厦#楼|广场|小区东门|花园#栋|街###号|中心"), "")
        return self._shaped("## ", "### ", "") + self._firm("", " St| Road| Ave| Mall| Centre")

    def code(self) -> str:
        return self._shaped("######", "######", "######", "####", "#####", "########")

    def last4(self) -> str:
        return self._shaped("####")

    def ref(self) -> str:
        mixed = self._some(ascii_uppercase + digits * 2, 6, 12)
        return self._one(mixed, self._some(ascii_uppercase, 1, 3) + self._some(digits, 4, 12))

    def digits(self) -> str:
        return self._some(digits, 8, 16)

    def n(self) -> str:
        return str(
            self._one(*map(str, [*range(1, 10), *range(1, 10), *range(10, 61, 5), 12, 24, 48]))
        )

    def amount(self) -> str:
        first = self._one(*digits[1:])
        return first + self._shaped(
            "#", "##", "00", "000", "#.##", "##.##", "##.00", "###.##", ",###.##", "#,###.00"
        )

    def date(self) -> str:
        year, month, day = (
            self._random.randint(*span) for span in ((2012, 2027), (1, 12), (1, 28))
        )
        shared = f"{year}-{month:02}-{day:02}", f"{month:02}/{day:02}"
        if self._chinese:
            return self._one(
                *shared,
                *[f"{month}月{day}日", f"{month:02}月{day:02}日"] * 2,
                f"{year}年{month}月{day}日",
            )
        name = _MONTHS.split()[month - 1]
        return self._one(
            *shared,
            f"{day} {name}",
            f"{name} {day}",
            f"{day:02}-{name}-{year % 100}",
            f"{day:02}/{month:02}/{year}",
        )

    def time(self) -> str:
        hour, minute = self._random.randint(0, 23), self._random.randint(0, 59)
        local = (
            f"{hour}时{minute:02}分"
            if self._chinese
            else f"{hour % 12 + 1}:{minute:02}{self._one('am', ' PM')}"
        )
        return self._one(
            local,
            f"{hour:02}:{minute:02}",
            f"{hour:02}:{minute:02}",
            f"{hour:02}:{minute:02}:{59 - minute:02}",
        )

    def phone(self) -> str:
        if self._chinese:
            return self._shaped("13#########", "15#########", "18#########", "17#########")
        return self._shaped(
            "07#########", "09#########", "+1##########", "###-###-####", "04########", "9#########"
        )

    def hotline(self) -> str:
        if self._chinese:
            return self._shaped(
                "95###", "95###", "100##", "400#######", "400-###-####", "0##-########", "1010####"
            )
        return self._shaped(
            "1-800-###-####",
            "0800 ### ####",
            "1800#######",
            "(8##) ###-####",
            "03## ### ####",
            "13 ## ##",
        )

    def short(self) -> str:
        return (
            self._shaped("100##", "1065####", "106#######")
            if self._chinese
            else self._shaped("###", "####", "#####")
        )

    def _domain(self) -> str:
        endings = (
            "com com com com cn cn cn com.cn net gov.cn"
            if self._chinese
            else "com com com com com com co.uk gov org in com.ph com.au net me io co page.link"
        )
        initials = self._some(ascii_lowercase, 2, 4)
        # Chinese institutions often go by their hotline's number.
        local = self._shaped("100##", "95###", "1##", "12###") if self._chinese else initials
        suffix = self._one("bank", "pay", "app", "mobile", "online", self._some(digits, 2, 3))
        name = self._one(self._latin(), self._latin(), self._latin() + suffix, initials, local)
        return f"{name}.{self._one(*endings.split())}{RESERVED}"

    def _lure(self) -> str:
        """A host as scams register them: official words strung together, or a cheap ending."""
        words = [self._latin(), *self._random.sample(_LURES.split(), self._random.randint(1, 2))]
        self._random.shuffle(words)
        name = self._one(
            "-".join(words),
            "".join(words),
            f"{self._latin()}.com-{self._some(ascii_lowercase, 3, 6)}",
            self._some(ascii_lowercase, 4, 7),
            self._some(ascii_lowercase + digits, 4, 7),
        )
        return f"{name}.{self._one(*_CHEAP_ENDINGS.split())}{RESERVED}"

    def url(self) -> str:
        name, token = self._latin(), self._some(ascii_letters + digits, 5, 8)
        scheme = self._one("", "http://", "https://")
        if self._scam and self._random.random() < 0.6:
            return scheme + self._lure() + self._one("", "", "/", f"/{token}", f"/{name[:2]}")
        if self._random.random() < 0.2:
            shortener = (
                self._one("t.cn", "t.cn", "url.cn", "dwz.cn")
                if self._chinese
                else self._one("bit.ly", f"{name[:3]}.to", f"{name[:4]}.co", f"{name[:3]}.ee")
            )
            return f"{scheme}{shortener}{RESERVED}/{token}"
        path = self._one(
            "",
            "",
            f"/{token}",
            f"/{name[0]}/{token}",
            f"/{name}",
            f"/{name}?id={token}",
            f"/{self._one(*_PAGES.split())}",
        )
        return (
            scheme
            + self._one("", "", "www.", "m.", f"{self._one(*_PREFIXES[self._chinese].split())}.")
            + self._domain()
            + path
        )

    def email(self) -> str:
        return f"{self._latin()}@{self._domain()}"

    def handle(self) -> str:
        return (
            self._latin() + self._some(digits, 0, 5)
            if self._random.random() < 0.7
            else self._some(digits, 9)
        )
