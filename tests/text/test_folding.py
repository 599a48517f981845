import string
import unicodedata

import pytest

from tests import samples

LOWER = string.ascii_lowercase


def styled(first, letters=LOWER):
    """Unicode's styled alphabets are runs of code points."""
    return swapped(letters, "".join(chr(ord(first) + step) for step in range(len(letters))))


def swapped(plain, disguised):
    return lambda text: text.lower().translate(str.maketrans(plain, disguised))


def unaccented(text):
    return "".join(c for c in unicodedata.normalize("NFD", text) if not unicodedata.combining(c))


TYPOGRAPHIC = {
    "capitals": str.upper,
    "zero-width spaces": "\u200b".join,
    "joiners": "\u200d\u2060\u2062\u2068".join,
    "soft hyphens": "\xad".join,
    "byte order marks": "\ufeff".join,
    "direction marks": lambda text: "\u202e" + "\u200f".join(text) + "\u202c",
    "variation selectors": "\ufe0f\U000e0100".join,
    "tags": "\U000e0041".join,
    "Hangul fillers": "\u3164".join,
    "controls": "\0\x1b".join,
    "struck through": "\u0336".join,
    "other spaces": lambda text: f"\n{text}\t".replace(" ", "\xa0\u3000"),
    "full width": styled("！", "".join(map(chr, range(0x21, 0x7F)))),
    "bold": styled("𝐚"),
    "bold script": styled("𝓪"),
    "monospace": styled("𝚊"),
    "circled": styled("ⓐ"),
    "bracketed": styled("⒜"),
    "squared": styled("🄰"),
    "black circled": styled("🅐"),
    "black squared": styled("🅰"),
    "flag letters": styled("🇦"),
    "small capitals": swapped(LOWER, "ᴀʙᴄᴅᴇꜰɢʜɪᴊᴋʟᴍɴᴏᴘꞯʀꜱᴛᴜᴠᴡxʏᴢ"),
    "accents": swapped("aeioucn", "áëîøüçñ"),
    "Cyrillic": swapped("aceijopsxy", "асеіјорѕху"),
    "Cyrillic capitals": swapped("abcehikmoptx", "АВСЕНІКМОРТХ"),
    "Greek": swapped("aiopv", "αιορν"),
    "Greek capitals": swapped("abehikmnoptxyz", "ΑΒΕΗΙΚΜΝΟΡΤΧΥΖ"),
    "bold digits": styled("𝟎", string.digits),
    "Arabic digits": styled("٠", string.digits),
    "circled digits": swapped(string.digits, "⓪①②③④⑤⑥⑦⑧⑨"),
    "black digits": swapped(string.digits, "⓿❶❷❸❹❺❻❼❽❾"),
    "raised digits": swapped(string.digits, "⁰¹²³⁴⁵⁶⁷⁸⁹"),
    "keycaps": lambda text: "".join(c + "\ufe0f\u20e3" * c.isdigit() for c in text),
    "traditional": swapped("贷当请联经现奖点击链领饺吗无", "貸當請聯經現獎點擊鏈領餃嗎無"),
    "radicals and circles": swapped("金大小心子中", "⾦⼤⼩⼼⼦㊥"),
}


@pytest.mark.parametrize("name", TYPOGRAPHIC)
def test_a_typographic_disguise_leaves_the_score_unchanged(name):
    plain = [*samples.HAM, *samples.PRIZE, *samples.LOAN, samples.PARAGRAPH * 3 + samples.PRIZE[0]]
    disguised = list(map(TYPOGRAPHIC[name], plain))
    assert disguised != plain
    assert samples.model().score(disguised).tolist() == samples.model().score(plain).tolist()


@pytest.mark.parametrize(
    ("disguised", "plain"),
    [
        ("貸欵", "贷款"),
        ("代贝款", "贷款"),
        ("低息贷*款，当天放 款", "低息贷款,当天放款"),
        ("无 抵 押 贷 款", "无抵押贷款"),
        ("无,抵,押,贷,款", "无抵押贷款"),
        ("贷💰💰款", "贷款"),
        ("电话一三八零零壹贰叁", "电话13800123"),
        ("f r e e  p r i z e", "free prize"),
        ("claim your p.r.i.z.e now", "claim your prize now"),
        ("fr33 pr1ze, ca5h l0an", "free prize, cash loan"),
        ("win 5oo pounds", "win 500 pounds"),
    ],
)
def test_a_disguise_is_undone(read, disguised, plain):
    assert read(disguised)[0] == plain


@pytest.mark.parametrize(
    ("text", "folded"),
    [
        ("Привет! Я уже дома, а ты с нами?", "привет! я уже дома, а ты с нами?"),
        ("ОН СКОРО ПРИДЁТ, А МЫ ЖДЁМ", "он скоро придёт, а мы ждём"),
        ("Купи хлеб и сахар в Lidl", "купи хлеб и сахар в lidl"),
        ("Přijdu v pět a s kamarádem, žádný spěch", "prijdu v pet a s kamaradem, zadny spech"),
        ("İyi akşamlar, yarın IŞIK'ta görüşürüz", "iyi aksamlar, yarin isik'ta gorusuruz"),
        ("明日は雨ですが、カフェに行きましょう。", "明日は雨ですが、カフェに行きましょう。"),
        ("佢哋今晚唔得，我喺屋企等你食嘢", "佢哋今晚唔得,我喺屋企等你食嘢"),
        ("Your code is 493017. It expires at 10am", "your code is 493017. it expires at 10am"),
        ("你好，我一会儿到，三点见", "你好,我一会儿到,三点见"),
        ("女子 看 日月", "女子看日月"),
        ("so good 😀🎉", "so good 😀🎉"),
    ],
)
def test_ordinary_text_survives(read, text, folded):
    assert unaccented(read(text)[0]) == unaccented(folded)


@pytest.mark.parametrize(
    ("written", "usual"),
    [
        ("ﾌﾟﾚｾﾞﾝﾄ", "プレゼント"),
        (unicodedata.normalize("NFD", "ありがとう"), "ありがとう"),
        (unicodedata.normalize("NFD", "Новый приз ещё ждёт"), "Новый приз ещё ждёт"),
        (unicodedata.normalize("NFD", "Καλημέρα φίλε"), "Καλημέρα φίλε"),
        (unicodedata.normalize("NFD", "Chúc mừng bạn"), "Chúc mừng bạn"),
    ],
    ids=["half-width kana", "kana", "Russian", "Greek", "Vietnamese"],
)
def test_a_letter_reads_alike_whether_or_not_its_mark_is_written_apart(read, written, usual):
    assert read(written) == read(usual)


@pytest.mark.parametrize(
    "text",
    [
        "Привет! Я уже дома, а ты с нами? Купи хлеб и сахар",
        "Přijdu v pět a s kamarádem, žádný spěch",
        "İyi akşamlar, yarın okulda görüşürüz",
        "明日は雨ですが、カフェに行きましょう。",
        "佢哋今晚唔得，我喺屋企等你食嘢",
        "😀🎉🎂",
    ],
)
def test_an_unknown_language_is_not_blocked_at_any_length(text):
    model = samples.model()
    assert model.score([text, f"{text} " * 30]).max() < model.block_from
