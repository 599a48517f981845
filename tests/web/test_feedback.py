import pytest

from tests.web.fetch import post
from tests.web.sites import SPAM, site_with

LURE = "Hello neighbour, shall we walk round the lake on Sunday and talk about the garden?"


def decided(site, text):
    decision = post(f"{site.url}/v1/check", {"text": text}).json
    return decision["action"], decision["reason"]


def report(site, **fields):
    return post(f"{site.url}/v1/feedback", fields)


@pytest.mark.parametrize(
    ("text", "label", "before", "after"),
    [
        (LURE, "spam", "pass", "block"),
        (f"{LURE} \ud83d", "spam", "pass", "block"),
        (SPAM, "ham", "block", "pass"),
    ],
    ids=["spam", "half a surrogate pair", "ham"],
)
def test_a_report_decides_at_once_and_after_a_restart_until_withdrawn(
    tmp_path, text, label, before, after
):
    reports = str(tmp_path / "reports.jsonl")
    with site_with(feedback_file=reports) as site:
        assert decided(site, text) == (before, "model")
        assert report(site, text=text, label=label).json["label"] == label
        assert decided(site, text) == (after, "feedback")
    with site_with(feedback_file=reports) as site:
        assert decided(site, text) == (after, "feedback")
        assert report(site, text=text, label="withdrawn").json["covers"] == "nothing"
        assert decided(site, text) == (before, "model")


@pytest.mark.parametrize(
    ("body", "field"),
    [
        ({"label": "spam"}, "text"),
        ({"text": LURE * 1000, "label": "spam"}, "text"),
        ({"text": LURE, "label": ["spam"]}, "label"),
        ({"text": LURE, "label": "spam", "category": 5}, "category"),
        (LURE.encode(), None),
    ],
)
def test_a_bad_report_is_named_and_neither_kept_nor_logged(site, caplog, body, field):
    reply = post(f"{site.url}/v1/feedback", body)
    assert (reply.status, reply.json.get("field")) == (400, field)
    assert not any(site.service.feedback.counts().values())
    assert "neighbour" not in reply.text + caplog.text


def test_with_nowhere_to_keep_it_a_report_is_refused():
    with site_with() as site:
        reply = report(site, text=LURE, label="spam")
    assert reply.status == 503
    assert "feedback_topic" in reply.json["error"]
