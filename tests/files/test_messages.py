import os
import sys
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import pytest

from filterd.errors import FilterdError
from filterd.files import source
from filterd.files.messages import Row, read_messages


def rows_of(path, **options):
    return [row for batch in read_messages(path, **options) for row in batch]


def texts_of(path, **options):
    return [row.text for row in rows_of(path, **options)]


@pytest.mark.parametrize("name", ["a.txt", "a.csv", "a"])
@pytest.mark.parametrize(
    "lines",
    [
        ["Hi, Tom", "Sorry, I am late", "Well, fine"],
        ["No, thanks"],
        ["Sorry, message", "ok", "see you"],
        ['"Hello" he said', 'a 5" nail', '"open'],
        ["one; two", "three; four", "a\ttab"],
        ["你好,在吗", "好的,明天见", "验证码1234,请勿泄露"],
        ["{wink} hi", "[1] a note", "a\u2028b\x0bc\x85d\0"],
    ],
)
def test_a_message_a_line_is_not_taken_for_a_table(saved, name, lines):
    assert texts_of(saved("\n".join(lines), name)) == lines


def test_answers_are_not_labels(saved):
    lines = ["Yes, at six", "No, at seven", "Ok, fine", "Yes, good"]
    assert texts_of(saved("\n".join(lines), "a.txt")) == lines


@pytest.mark.parametrize("header", ["", "text\n", "Inbox\n\n短信内容\n"])
def test_one_column_saved_by_a_spreadsheet(saved, header):
    path = saved(header + 'hi\n"a, ""b""\nc"\nbye\n')
    assert texts_of(path) == ["hi", 'a, "b"\nc', "bye"]


def test_rows_have_their_line_and_fields(saved):
    assert rows_of(saved("a\n\n  \nb\n", "a.txt")) == [Row(1, "a"), Row(4, "b")]
    path = saved("ID,From,To,Body\nm1,ann,bo,hi\n,,bo,\n")
    assert rows_of(path) == [Row(2, "hi", "m1", "ann", "bo"), Row(3, "", None, None, "bo")]
    path = saved('{"id": 7, "text": "\\ud83d", "sender": 10086, "recipient": null, "label": []}')
    assert rows_of(path) == [Row(1, "\ud83d", 7, "10086")]


@pytest.mark.parametrize("form", ["{}\n", 'label,text\nham,"{}"\n', "ham\t{}\n", '{{"text":"{}"}}'])
def test_a_very_long_text_is_a_row(saved, form):
    text = "贷款 loan " * 200_000
    assert texts_of(saved(form.format(text))) == [text]


def test_a_line_past_the_limit_is_refused(saved, monkeypatch):
    monkeypatch.setattr(source, "MAX_ROW_BYTES", 1 << 20)
    with pytest.raises(FilterdError, match="a line of over 1 MiB"):
        rows_of(saved("a" * (3 << 20)))


@pytest.mark.parametrize("encoding", ["utf-8", "gbk", "utf-16"])
@pytest.mark.parametrize("delimiter", ",\t")
@pytest.mark.parametrize("size", range(40, 47))
def test_blocks_may_end_anywhere(saved, monkeypatch, encoding, delimiter, size):
    monkeypatch.setattr(source, "BLOCK_BYTES", size)
    content = "label,text\r\n" + "ham,ok\r\n" * 9 + 'ham,"上午的会议\r\n改到""下午"""\r\n' * 9
    rows = rows_of(saved(content.replace(",", delimiter), encoding=encoding))
    assert [row.text for row in rows] == ["ok"] * 9 + ['上午的会议\n改到"下午"'] * 9
    assert [row.line for row in rows] == [*range(2, 11), *range(11, 29, 2)]


def test_rows_before_a_bad_one_arrive(saved):
    batches = read_messages(saved('{"text": "a"}\n{"text": "b"}\noops\n'))
    assert [row.text for row in next(batches)] == ["a", "b"]
    with pytest.raises(FilterdError, match="line 3"):
        next(batches)


def test_a_slow_pipe_gives_each_line_as_it_comes(monkeypatch):
    reading, writing = os.pipe()
    with (
        os.fdopen(reading) as stdin,
        ThreadPoolExecutor(1) as pool,
        os.fdopen(writing, "wb", buffering=0) as pipe,
    ):
        monkeypatch.setattr(sys, "stdin", stdin)
        batches = read_messages("-")
        for number, text in enumerate(["No, thanks", '"open', "低息贷款"], 1):
            pipe.write(f"{text}\n".encode())
            assert pool.submit(next, batches).result(timeout=20) == [Row(number, text)]


def test_memory_does_not_grow_with_the_file(saved, monkeypatch):
    monkeypatch.setattr(source, "BLOCK_BYTES", 1 << 14)
    path = saved(f"ham\t{'see you soon ' * 30}\n" * 20_000)
    steps = []
    tracemalloc.start()
    count = sum(map(len, read_messages(path, progress=lambda *step: steps.append(step[1:]))))
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert (count, steps[-1]) == (20_000, (7_900_000, 7_900_000))
    assert peak < 1_000_000


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(FilterdError, match=r"cannot read .*absent: No such file"):
        rows_of(str(tmp_path / "absent"))


@pytest.mark.parametrize("encoding", ["utf-8", "gbk", "utf-16"])
@pytest.mark.parametrize("text", ["你好", "对啊对啊", "ok\0", "★☆★ 加Ｖ ★☆★"])
def test_one_short_line_is_enough_to_decode(saved, text, encoding):
    assert texts_of(saved(text + "\n", "a.txt", encoding)) == [text]
