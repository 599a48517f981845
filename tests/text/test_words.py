import random
import re

import jieba
import pytest

from tests import samples

CHINESE = re.compile("[\u4e00-\u9fd5]+")


@pytest.fixture(scope="module")
def tokenizer(tmp_path_factory):
    tokenizer = jieba.Tokenizer()
    tokenizer.tmp_dir = str(tmp_path_factory.mktemp("jieba"))
    tokenizer.initialize()
    return tokenizer


def assert_cut_as_jieba_cuts(read, tokenizer, texts):
    compared = 0
    for text in texts:
        folded, words = read(text)
        expected = [w for run in CHINESE.findall(folded) for w in tokenizer.cut(run, HMM=False)]
        assert list(filter(CHINESE.fullmatch, words)) == expected
        compared += len(expected)
    assert compared > len(texts)


@pytest.mark.parametrize("name", ["zh-inbox", "zh-qq-groups", "zh-disguised", "zh-contest"])
def test_words_of_real_messages_are_jieba_s(read, tokenizer, corpora, name):
    texts = [text for _, text in samples.corpus_rows(corpora / name / "train.tsv")]
    assert_cut_as_jieba_cuts(read, tokenizer, texts[:: len(texts) // 2500 + 1])


def test_words_of_random_text_are_jieba_s(read, tokenizer):
    chance = random.Random(0)
    pieces = list(filter(CHINESE.fullmatch, tokenizer.FREQ))  # words and their prefixes
    characters = [chr(code) for code in range(0x4E00, 0x9FD6)]
    texts = [
        "".join(chance.choices(source, k=chance.randint(1, 20)))
        for source in (
            pieces,
            characters,
            "中国人民大学生活动物的一不是有",
            [*pieces[:99], *"a1，"],
        )
        for _ in range(1000)
    ]
    longest = sorted(pieces, key=len)[-300:]
    assert_cut_as_jieba_cuts(read, tokenizer, [*texts, *longest, "哈" * 21_000])


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("Don't be late, OK?", "don t be late ok"),
        ("加QQ领取500元红包", "加 qq 领取 500 元 红包"),
        ("Привет, как дела?", "привет как дела"),
        ("مرحبا بكم", "مرحبا بكم"),
        ("नमस्ते दुनिया", "नमस्ते दुनिया"),
        ("안녕하세요 여러분", "안녕하세요 여러분"),
        ("😀 ... !", ""),
        ("", ""),
    ],
)
def test_other_words_are_runs_of_letters_and_digits(read, text, words):
    assert read(text)[1] == words.split()


@pytest.mark.parametrize(
    ("ham", "spam"),
    [
        ("мама ужин дома поезд завтра школа собака", "выигрыш приз кредит скидка бонус займ акция"),
        ("أمي عشاء البيت قطار غدا مدرسة حديقة", "جائزة ربحت قرض خصم مجانا عرض اتصل"),
        ("माँ खाना घर रेल कल स्कूल बगीचा", "इनाम जीत ऋण छूट मुफ़्त ऑफर लॉटरी"),
        ("엄마 저녁 우리집 기차 내일 학교 강아지", "당첨 대출 할인 무료 경품 이벤트 광고"),
        ("แม่ ข้าวเย็น บ้าน รถไฟ พรุ่งนี้ โรงเรียน สวน", "รางวัล เงินกู้ ส่วนลด ฟรี โบนัส สมัคร ด่วน"),
        (
            "ごはん あした おうち でんしゃ ねこ さんぽ ありがとう",
            "プレゼント ローン セール ボーナス クリック カジノ タダ",
        ),
    ],
    ids=["Russian", "Arabic", "Hindi", "Korean", "Thai", "Japanese"],
)
def test_any_script_can_be_trained(ham, spam):
    chance = random.Random(0)
    # Thai and Japanese are written without spaces.
    gap = "" if ham[0] in "แご" else " "
    rows = [
        (label, gap.join(chance.sample(words.split(), 4)))
        for _ in range(60)
        for label, words in (("ham", ham), ("spam", spam))
    ]
    new = [row for row in rows[100:] if row not in rows[:100]]
    scores = samples.trained_on(rows[:100]).model.score([text for _, text in new])
    assert [label for label, _ in new] == ["spam" if score > 0.5 else "ham" for score in scores]
