import csv
import io
import json

import openpyxl
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from filterd.errors import FilterdError
from filterd.files.labelled import Reading, read_labelled
from filterd.files.messages import read_messages

ENGLISH = [
    ("ham", "Sorry, I'll call later"),
    ("spam", '"WIN" a £900 prize; call now'),
    ("ham", "text"),
    ("spam", "Cheap loans\nno checks"),
    ("ham", "Your code is 4821"),
]
CHINESE = [
    ("ham", "今晚一起吃饭吗"),
    ("spam", '低息贷款,"当天"放款'),
    ("ham", "您的验证码是4821，请勿泄露"),
    ("spam", "代开發票\n加微信"),
    ("ham", "好的"),
]
SHAPES = {
    "header": lambda rows: [("label", "text"), *rows],
    "no header": lambda rows: rows,
    "text first": lambda rows: [(" Message", "CLASS "), *(row[::-1] for row in rows)],
    "text first, no header": lambda rows: [row[::-1] for row in rows],
    "unknown header": lambda rows: [("verdict", "words"), *rows],
    "empty columns": lambda rows: [("v1", "v2", "", ""), *((*row, "", "") for row in rows)],
    "title": lambda rows: [("Messages",), (), ("Saved", "today"), ("label", "text"), *rows],
    "title, no header": lambda rows: [("March inbox",), *rows],
    "blank rows": lambda rows: [(), ("label", "text"), *rows[:2], ("", ""), (" ",), *rows[2:], ()],
    "two files joined": lambda rows: [("label", "text"), *rows[:2], ("label", "text"), *rows[2:]],
    "numbered, no header": lambda rows: [(i, *row) for i, row in enumerate(rows)],
    "extra columns": lambda rows: [
        ("", "type", "remark", "text", "label"),
        *((i, "sms", "a long remark " * 9, text, label) for i, (label, text) in enumerate(rows)),
    ],
    "a column named spam": lambda rows: [
        ("text", "spam"),
        *((text, int(label == "spam")) for label, text in rows),
    ],
    "Chinese header": lambda rows: [
        ("短信内容", "标签"),
        *((text, {"ham": "正常", "spam": "垃圾"}[label]) for label, text in rows),
    ],
}


def table(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue()


def workbook(**sheets):
    book = openpyxl.Workbook(write_only=True)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(data := io.BytesIO())
    return data.getvalue()


def rows_of(path, **options):
    labelled = read_labelled([path], **options)
    return list(zip(labelled.labels, labelled.texts, strict=True))


def texts_of(path):
    return [row.text for batch in read_messages(path) for row in batch]


@pytest.mark.parametrize("rows", [ENGLISH, CHINESE], ids=["English", "Chinese"])
@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("delimiter", [",", ";", "\t", "xlsx"])
def test_any_table_gives_the_clean_rows(saved, rows, shape, delimiter):
    cells = SHAPES[shape](rows)
    content = workbook(a=cells) if delimiter == "xlsx" else table(cells, delimiter=delimiter)
    assert rows_of(saved(content)) == rows
    assert texts_of(saved(content)) == [text for _, text in rows]


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    ("rows", "encoding"),
    [(CHINESE, "gbk"), (ENGLISH, "cp1252")]
    + [
        (rows, encoding)
        for rows in (ENGLISH, CHINESE)
        for encoding in ("utf-8-sig", "utf-16", "utf-16-le", "utf-16-be")
    ],
)
def test_encodings_and_line_ends(saved, rows, encoding, line_end):
    content = table([("label", "text"), *rows], lineterminator="\n").replace("\n", line_end)
    assert rows_of(saved(content, encoding=encoding)) == rows


@pytest.mark.parametrize("rows", [ENGLISH, CHINESE], ids=["English", "Chinese"])
@pytest.mark.parametrize("stray", [b"\xff", b"\xe9", b"\x92"])
def test_a_stray_byte_spoils_one_character(saved, rows, stray):
    labelled = read_labelled([saved(b"ham,hi\nham,it" + stray + b"s\n" + table(rows).encode())])
    assert labelled.texts == ["hi", "it\ufffds", *(text for _, text in rows)]
    assert "line 2: has a byte that could not be decoded" in labelled.notes[0]


def test_a_named_encoding_is_used(saved):
    path = saved("ham,привет\nspam,кредит\n", encoding="koi8-r")
    assert rows_of(path, encoding="koi8-r") == [("ham", "привет"), ("spam", "кредит")]
    with pytest.raises(FilterdError, match="'base64' is not a text encoding"):
        rows_of(path, encoding="base64")


@pytest.mark.parametrize(
    "texts",
    [
        ['"Hi there"', "ok", "fine"],
        ['"Hi, there"', "ok, then", "fine"],
        ['"Hi" she said', "ok", "fine"],
        ['"it opens', "ok", 'it closes"'],
        ['"never closed', "ok", "fine"],
        ["ok", "fine", '"never closed'],
        ['"a ""b"" c"', "ok", 'a 5" nail'],
        ["a\ttab", "ok", "fine"],
    ],
)
def test_a_quote_in_unquoted_tsv_is_an_ordinary_character(saved, texts):
    content = "label\ttext\n" + "".join(f"ham\t{text}\n" for text in texts)
    assert read_labelled([saved(content, "a.tsv")]).texts == texts


@pytest.mark.parametrize(
    "content",
    [
        'ham\t"hi, you"\nspam\twin\n',
        '"label"\t"text"\n"ham"\t"hi, you"\n"spam"\t"win"\n',
        'label\ttext\nham\t"hi, you"\nspam\t"win"\n',
        "label,text\nham,hi, you\nspam,win\n",
        "ham,hi, you\nspam,win\n",
        'label, text\nham, "hi, you"\nspam, win\n',
        'ham,"hi, you"\nspam, win\n',
        'sep=;\nlabel;text\nham;hi, you\nspam;"win"',
        '{"label": 0, "text": "hi, you"}\n\n{"text": "win", "label": true, "more": []}\n',
    ],
)
def test_other_ways_to_write_two_rows(saved, content):
    assert rows_of(saved(content, "a.txt")) == [("ham", "hi, you"), ("spam", "win")]


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.lists(st.tuples(st.sampled_from(["ham", "spam"]), st.text("a贷 ,;\t\n\"'\\\0\u2028😀"))),
    st.sampled_from([",", ";", "\t", "json"]),
)
def test_what_a_library_writes_is_read_back(saved, rows, delimiter):
    rows = [*CHINESE, *((label, f"<{text}") for label, text in rows)]
    if delimiter == "json":
        lines = (json.dumps({"label": a, "text": b}, ensure_ascii=False) for a, b in rows)
        content = "\n".join(lines)
    else:
        content = table([("label", "text"), *rows], delimiter=delimiter)
    assert rows_of(saved(content)) == rows


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=300)
@given(
    st.lists(st.sampled_from([*',;\t\n\r" {}\0贷1', "ham", "spam", "text", "label"]), max_size=14),
    st.sampled_from(["a.csv", "a.tsv", "a.txt"]),
)
def test_any_file_gives_labelled_rows_or_an_error_that_names_it(saved, parts, name):
    path = saved("".join(parts), name)
    try:
        outcome = all(label for label, _ in rows_of(path))
    except FilterdError as error:
        outcome = str(error).startswith(path)
    assert outcome


def test_every_corpus_gives_exactly_its_rows(corpora):
    paths = [*corpora.glob("*/t*.tsv"), corpora / "uci-sms/SMSSpamCollection"]
    assert len(paths) > 20
    for path in paths:
        lines = path.read_bytes().decode().split("\n")[path.suffix == ".tsv" : -1]
        rows = [tuple(line.split("\t")) for line in lines]
        assert rows_of(str(path)) == rows, path
        assert texts_of(str(path)) == [text for _, text in rows], path


def test_labels_are_read_whatever_their_spelling(saved):
    written = ["Loan", "Loan", "LOAN", "Not_Spam", " ＨＡＭ ", "0.0", "TRUE", "垃圾短信", "otp"]
    path = saved(table([("label", "text"), *((label, "hi") for label in written)]))
    labelled = read_labelled([path], ham=["OTP", "typo"])
    assert labelled.labels == ["loan"] * 3 + ["ham"] * 3 + ["spam"] * 2 + ["ham"]
    assert next(iter(labelled.readings.items())) == ("Loan", Reading("loan", 2))
    assert labelled.notes == ["no row has the --ham label 'typo'"]


@pytest.mark.parametrize(
    ("content", "ham", "labels"),
    [
        ("-1,hello\n1,win\n", [], ["ham", "spam"]),
        ("1,hello\n0,win\n", ["1"], ["ham", "spam"]),
        ("0,hello\n1,text\n0,fine\n", [], ["ham", "spam", "ham"]),
        ("loan,cheap money today\ncasino,spin the wheel\n", [], ["loan", "casino"]),
    ],
)
def test_other_codings(saved, content, ham, labels):
    assert read_labelled([saved(content)], ham=ham).labels == labels


def test_places_and_notes_name_file_and_line(saved):
    first = saved('Inbox\nlabel,text\nham,"a\nb"\n\nham,c\n', "a.csv")
    second = saved("spam\td\n", "b.tsv")
    labelled = read_labelled([first, second])
    assert labelled.places == [(first, 3), (first, 6), (second, 1)]
    assert str(labelled.places[2]) == f"{second}, line 1"
    assert labelled.notes == [f"{first}, line 1: skipped as a title"]


@pytest.mark.parametrize(("text", "label"), [("After", "second"), ("4", "2")])
def test_columns_can_be_named_or_numbered(saved, text, label):
    path = saved("first,second,before,after\nham,spam,one text,two text\nham,ham,red,blue\n")
    rows = rows_of(path, text_column=text, label_column=label)
    assert rows == [("spam", "two text"), ("ham", "blue")]
    with pytest.raises(FilterdError, match="no column 'body'; its columns are first, second"):
        rows_of(path, text_column="body")


def test_every_sheet_of_messages_is_read(saved):
    header = ("label", "text")
    book = workbook(about=[("By us",)], a=[header, (0, 4821)], b=[header, (True, "=) win")])
    labelled = read_labelled([saved(book, "a.xlsx")])
    assert (labelled.labels, labelled.texts) == (["ham", "spam"], ["4821", "=) win"])
    assert "sheet about: skipped" in labelled.notes[0]


@pytest.mark.parametrize(
    ("content", "problem"),
    [
        ("", "has no messages"),
        ("label,text\n", "has no messages"),
        ("hello\nhow are you\n", "each row needs a label and a text"),
        ("id,text\n7,hello\n8,there\n", "which column has the labels"),
        ("ham,one text,two text\nspam,red wine,blue sky\n", "which column has the text"),
        ("label,text\nham,a\n,b\n", "line 3: has no label"),
        ("label,text\nham,a\nand more\n", "line 3: ends before column 2"),
        ("text,label\na,ham\nb, c,ham\n", "line 3: has 3 cells"),
        ('label,text\nham,a\nham,"b\nham,c\n', "line 3: opens a quote that is never closed"),
        ('label,text\nham,"b\nham,"c"\n', "line 2: has a misplaced quote"),
        ('{"label": 0, "text": "a"}\n{"label": 0, "te', "line 2: is not a whole JSON object"),
        ('{"label": 0, "words": "a"}', "line 1: has no 'text' field"),
        ('{"label": 0, "text": null}', "line 1: the 'text' field is not text"),
        ('[\n {\n  "text": "a"\n }\n]', "not JSON Lines"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1", "save it as xlsx"),
        (b"PK\3\4cut short", "not a readable xlsx file"),
    ],
)
def test_a_bad_file_is_refused_with_the_cause(saved, content, problem):
    with pytest.raises(FilterdError, match=problem):
        read_labelled([saved(content)])
