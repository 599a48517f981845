import itertools
import json
import logging
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from filterd.errors import FilterdError
from filterd.policy.feedback import ledger
from filterd.policy.feedback.report import BadReport, Unstored, decode, encode, report_from
from filterd.policy.feedback.store import Entry
from filterd.policy.service import Service
from filterd.settings import Settings
from tests.broker.topics import eventually

FORMAT_1 = Path(__file__).with_name("format-1.jsonl")
SPAM = "Your parcel is held, pay at http://a.example"
BLOCKED, PASSES = ("block", "feedback"), ("pass", "model")


def line(text, label="spam"):
    return json.dumps({"text": text, "label": label}) + "\n"


def test_format_1_opens(replica):
    """The file is never to be changed. A new format gets a file of its own."""
    desk = replica(FORMAT_1)
    assert (desk.counts(), desk.refused) == ({"spam": 2, "ham": 1}, 0)
    assert desk.says(SPAM) == BLOCKED
    assert desk.says("0.95 loan 您的还款日是明天\n请保持余额充足 \ud83d") == ("pass", "feedback")
    assert desk.says("This report was a mistake, and is withdrawn") == PASSES


def test_format_1_is_what_is_written():
    lines = FORMAT_1.read_bytes().splitlines()
    assert [encode(decode(each)) for each in lines] == lines


def test_reports_reach_another_process_survive_a_restart_and_are_private(replica, path):
    one, other = replica(), replica()
    assert not path.exists()
    one.report(SPAM, "spam")
    eventually(lambda: other.says(SPAM) == BLOCKED, 5)
    assert (replica().says(SPAM), path.stat().st_mode & 0o777) == (BLOCKED, 0o600)
    other.withdraw(SPAM)
    eventually(lambda: one.says(SPAM) == PASSES, 5)
    assert replica().says(SPAM) == PASSES


def test_reports_at_the_same_moment_are_all_kept(replica):
    desks = [replica(), replica()]
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda n: desks[n % 2].report(f"{SPAM}/{n} " * 200, "spam"), range(40)))
    restarted = replica()
    assert (restarted.counts()["spam"], restarted.refused) == (40, 0)


def test_a_torn_or_newer_line_is_named_and_costs_no_other_report(replica, path, caplog):
    path.parent.mkdir()
    newer = '{"version": 2, "label": "spam", "text": "private"}\n'
    path.write_text("\ufeff" + line(SPAM).replace("\n", "\r\n\r\n") + newer + '{"text": "priv')
    replica().report(f"{SPAM}/2", "spam")
    caplog.clear()
    restarted = replica()
    assert (restarted.counts()["spam"], restarted.refused) == (2, 2)
    assert f"Line 3 of {path}: `version` is from a newer filterd" in caplog.text
    assert f"Line 4 of {path}: The report is not JSON" in caplog.text
    assert "priv" not in caplog.text.replace(str(path), "")


def test_an_edited_file_is_followed_and_a_spoilt_one_changes_nothing(replica, path):
    desk = replica()
    desk.report(SPAM, "spam")
    path.write_text(line(f"{SPAM}/2").strip())
    eventually(lambda: [desk.says(SPAM), desk.says(f"{SPAM}/2")] == [PASSES, BLOCKED], 5)
    (draft := path.with_name("draft")).write_text(line(SPAM), encoding="utf-16")
    draft.replace(path)
    eventually(lambda: desk.failing, 5)
    assert desk.says(f"{SPAM}/2") == BLOCKED
    with pytest.raises(FilterdError, match="is not UTF-8"):
        replica()


def test_a_report_that_cannot_be_written_is_refused_and_not_in_force(replica, path):
    desk = replica()
    path.mkdir(parents=True)
    with pytest.raises(Unstored, match="Is a directory"):
        desk.report(SPAM, "spam")
    assert desk.says(SPAM) == PASSES


def test_when_full_it_refuses_until_reports_are_withdrawn(replica, monkeypatch):
    monkeypatch.setattr(ledger, "MOST_BYTES", 4000)
    desk = replica()
    for n in range(3):
        desk.report(f"{SPAM}/{n}", "spam")
    with pytest.raises(Unstored, match="no room"):
        desk.report(SPAM, "spam")
    for n in range(2):
        desk.withdraw(f"{SPAM}/{n}")
    desk.report(SPAM, "spam")
    assert replica().counts() == {"spam": 2, "ham": 0}


def test_without_a_store_a_report_is_refused():
    with Service(Settings()) as service, pytest.raises(Unstored, match="feedback_topic"):
        service.feedback.report(SPAM, "spam")


def test_reports_are_in_the_metrics_and_never_in_the_log(path, caplog):
    caplog.set_level(logging.INFO)
    with Service(Settings(feedback_file=str(path))) as service:
        service.feedback.report(SPAM, "spam")
    assert service.registry.get_sample_value("filterd_feedback_reports", {"label": "spam"}) == 1
    assert "parcel" not in caplog.text


@pytest.mark.parametrize(
    ("document", "field"),
    [
        ([], None),
        ({"text": "a"}, "label"),
        ({"text": "a", "label": ["spam"]}, "label"),
        ({"label": "spam"}, "text"),
        ({"text": " \n", "label": "ham"}, "text"),
        ({"text": "贷" * 22000, "label": "spam"}, "text"),
        ({"label": "withdrawn", "id": "m1"}, "text"),
        ({"text": "a", "label": "spam", "version": "1"}, "version"),
        ({"text": "a", "label": "ham", "category": "loan"}, "category"),
        ({"text": "a", "label": "spam", "category": "Not Spam"}, "category"),
        ({"text": "a", "label": "spam", "category": "=1+1"}, "category"),
        ({"text": "a", "label": "spam", "category": "a\x1b[2J"}, "category"),
    ],
)
def test_a_bad_report_names_its_field(document, field):
    with pytest.raises(BadReport) as caught:
        report_from(document)
    assert caught.value.field == field


@given(st.text(st.characters() | st.just("\ud83d")).filter(str.strip))
def test_any_text_is_stored_on_one_line_and_read_back(text):
    report = report_from({"text": text, "label": "spam"})
    (stored,) = encode(report).splitlines()
    assert decode(stored) == report


def test_replicas_agree_in_whatever_order_they_read_the_partitions():
    spam, ham, withdrawn = (
        report_from({"text": SPAM, "label": label}) for label in ("spam", "ham", "withdrawn")
    )
    entries = [
        Entry("a", spam, 3),
        Entry("b", ham, 3),
        Entry("c", withdrawn, 2),
        Entry("d", ham, 1),
    ]
    for order in itertools.permutations(entries):
        book = ledger.Ledger()
        for entry in order:
            book.enter(entry)
        in_force = [list(book)]
        for slot in "abcd":
            book.enter(Entry(slot, None))
            in_force.append(list(book))
        assert in_force == [[spam], [ham], [], [ham], []]
