"""The console, in a real browser."""

import json
import re
from contextlib import ExitStack

import pytest
from playwright.sync_api import expect
from starlette.responses import HTMLResponse

from filterd.policy.message import Message
from filterd.stream.metrics import StreamMetrics
from filterd.web.server import serving
from tests.web.browser import check, chromium
from tests.web.fetch import get, post
from tests.web.sites import CHINESE_SPAM, CODE, HAM, SPAM, TOKEN, free_port, site_with

LURE = "Hello neighbour, shall we walk round the lake on Sunday and talk about the garden?"
MARKUP = '<img src=x onerror="document.title=1"><script>document.title=1</script>&amp;'
RULES = """
thresholds.gambling = 0.7
rule = [
    {name = "biscuits", action = "block", keywords = ["snickerdoodle", "macaroon"]},
    {name = "our-bank", action = "allow", senders = ["95588"]},
]
"""

expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser():
    with chromium() as running:
        yield running


@pytest.fixture
def start(tmp_path):
    with ExitStack() as stack:
        reports = {"feedback_file": str(tmp_path / "reports.jsonl")}
        yield lambda **settings: stack.enter_context(site_with(**reports | settings))


@pytest.fixture
def visit(browser, start):
    """Any script error, and anything that the page's own policy refuses, fails the test."""
    faults = []

    def note(message):
        if message.type == "error" and "Failed to load resource" not in message.text:
            faults.append(message.text)

    with ExitStack() as stack:

        def opened(url, **options):
            page = stack.enter_context(browser.new_context(**options)).new_page()
            page.on("pageerror", faults.append)
            page.on("console", note)
            page.goto(url)
            return page

        yield opened
    assert not faults


def send(site, *texts):
    messages = [{"text": text, "sender": f"+4477009{n:05}"} for n, text in enumerate(texts)]
    return post(f"{site.url}/v1/check", messages).json


def test_a_message_gets_its_decision_with_the_causes_marked(start, visit):
    site = start()
    page = visit(site.url)
    for text, words in (
        ("😀 Cl4im your pr1ze", {"Cl4im", "pr1ze"}),
        ("😀 无抵*押代贝款", {"抵*押", "代贝款"}),
    ):
        check(page, text)
        assert page.locator("#marked").text_content() == text
        assert words & {*page.locator("#marked mark.spam").all_text_contents()}
        [score] = site.service.policy.model.score([text])
        expect(page.locator("#score")).to_have_text(f"{score:.1%}")
    for text, verdict in ((SPAM, "Block"), (CODE, "Pass")):
        check(page, text)
        expect(page.locator("#verdict")).to_have_text(verdict)
    assert site.total("filterd_decisions_total") == 0

    loaded = page.evaluate("performance.getEntriesByType('resource').map(entry => entry.name)")
    assert {url.partition("/console/")[0] for url in loaded} == {site.url}


def test_a_report_changes_the_decision_until_it_is_withdrawn(start, visit, tmp_path):
    site = start()
    page = visit(site.url)
    check(page, LURE)
    page.get_by_label("Try a message").fill("typed since, and never checked")
    page.get_by_label("Kind of spam").select_option("fraud")
    page.get_by_role("button", name="Report as spam").click()
    expect(page.locator("#verdict")).to_have_text("Block")
    expect(page.locator("#reason")).to_have_text("by a report")
    assert json.loads((tmp_path / "reports.jsonl").read_text())["category"] == "fraud"
    expect(page.locator("#report-note")).to_contain_text("blocked")
    expect(page.locator("#in-use")).to_contain_text("1 spam, 0 ham")
    assert send(site, LURE)[0]["reason"] == "feedback"
    page.get_by_role("button", name="Withdraw").click()
    expect(page.locator("#reason")).to_contain_text("by the model")

    check(page, SPAM)
    page.get_by_role("button", name="Report as ham").click()
    expect(page.locator("#verdict")).to_have_text("Pass")


def test_the_model_and_the_rules_are_shown_and_so_is_a_refused_file(start, visit, tmp_path):
    (rules := tmp_path / "rules.toml").write_text(RULES)
    site = start(rules=str(rules), feedback_file=None)
    page = visit(site.url)
    for fact in (*site.service.in_use().values(), "gambling from 70%"):
        expect(page.locator("#in-use")).to_contain_text(fact)
    send(site, "one macaroon", "two macaroon")
    first = page.locator("#rules tr").first.locator("td")
    expect(first).to_have_text(["biscuits", "block", "keywords (2)", "2"])

    check(page, "Have a SNICKERD00DLE with your tea")
    expect(page.locator("#reason")).to_contain_text("by the rule biscuits")
    expect(page.locator("#marked mark")).to_have_text(["SNICKERD00DLE"])
    expect(page.get_by_role("button", name="Report as spam")).to_be_disabled()
    expect(page.locator("#report-note")).to_contain_text("feedback_topic")
    page.get_by_text("Sender, recipient and channel").click()
    page.get_by_label("Sender").fill("95588")
    check(page, SPAM)
    expect(page.locator("#verdict")).to_have_text("Pass")

    rules.write_text("")
    expect(page.locator("#warnings")).to_contain_text("The new rules file was refused")


def test_traffic_is_shown_live_and_by_default_without_its_text(start, visit):
    site = start(block_from=1.0, block_campaigns=True)
    page = visit(site.url)
    expect(page.locator("#total")).to_have_text("0")
    *_, last = decisions = send(site, *[HAM] * 70, *[CHINESE_SPAM] * 30)
    blocked = sum(decision["action"] == "block" for decision in decisions)
    assert last["reason"] == "campaign"
    expect(page.locator("#blocked")).to_have_text(f"{blocked}.0%")
    expect(page.locator("#rate")).to_have_text(re.compile("^[1-9]"))
    expect(page.locator("#total")).to_have_text("100")
    expect(page.locator("#categories li")).to_have_text([f"{last['category']}30"])
    expect(page.locator("#campaigns")).to_contain_text(last["campaign"])

    lag = StreamMetrics(site.service.registry).lag
    lag.labels(0).set(1200)
    lag.labels(1).set(34)
    expect(page.locator("#lag")).to_have_text("1,234")

    told = [json.loads(get(f"{site.url}/console/{name}")[1]) for name in ("status", "recent")]
    assert not re.search("lunch|daikuan|贷款|4477009", f"{told}{page.content()}")


def test_text_that_is_turned_on_stays_text_and_can_be_reported(start, visit):
    site = start(console_text=True, block_from=1.0)
    text = f"{MARKUP}\r\n{CHINESE_SPAM}"
    send(site, HAM, *[text] * 30)
    page = visit(site.url)
    expect(page.locator("#campaigns")).to_contain_text(MARKUP)
    expect(page.locator("#recent li")).to_have_count(30)
    page.locator("#recent button").first.click()
    expect(page.locator("#verdict")).to_have_text("Pass, for review")
    assert page.locator("#marked").text_content() == text
    page.get_by_role("button", name="Report as ham").click()
    expect(page.locator("#reason")).to_contain_text("by a report")
    assert send(site, text)[0]["reason"] == "feedback"
    assert (page.title(), page.locator("main img, main script").count()) == ("filterd", 0)


def test_awkward_texts_are_shown_plainly_and_fit_a_phone(start, visit):
    page = visit(start(shadow=True).url, viewport={"width": 360, "height": 740})
    expect(page.locator("#warnings")).to_contain_text("Shadow mode")
    check(page, "fr\u2062ee \u202etxt 👩\u200d💻")
    assert page.locator("#marked").text_content() == "fr‹U+2062›ee ‹U+202E›txt 👩\u200d💻"
    check(page, "w" * 200 + "好" * 22_000)
    expect(page.locator("#verdict")).to_have_text("Would block")
    expect(page.locator("#reason")).to_contain_text("too long")
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_an_outage_is_shown_and_the_page_recovers(start, visit):
    port = free_port()
    with site_with(port) as site:
        page = visit(site.url)
        check(page, HAM)
    expect(page.locator("#connection")).to_have_text("filterd does not answer.")
    page.get_by_role("button", name="Check").click()
    expect(page.locator("#check-error")).to_have_text("filterd does not answer.")
    expect(page.locator("#result")).to_be_hidden()
    start(port=port)
    expect(page.locator("#connection")).to_have_text("Live")


def test_the_browser_asks_for_the_token_and_that_raises_no_alert(start, visit):
    site = start(api_token=TOKEN, listen="0.0.0.0:1")
    url = site.url.replace("127.0.0.1", "filterd.test")
    refused = visit(url, http_credentials={"username": "me", "password": "a guess"})
    expect(refused.locator("body")).to_contain_text("The token is missing or wrong")
    page = visit(url, http_credentials={"username": "me", "password": TOKEN})
    check(page, SPAM)
    page.get_by_role("button", name="Report as ham").click()
    expect(page.locator("#verdict")).to_have_text("Pass")
    assert site.total("filterd_http_failures_total") == 0


# Chromium names the site that a request comes from in one way to loopback, and in another to a
# name under plain HTTP.
@pytest.mark.parametrize(("host", "token"), [("127.0.0.1", None), ("filterd.test", TOKEN)])
def test_another_site_can_neither_report_nor_frame_the_page(browser, start, host, token):
    site = start(api_token=token)
    url = site.url.replace("127.0.0.1", host)
    report = json.dumps({"text": LURE, "label": "spam", "rest": ""})
    other = f"""
        <iframe src="{url}/"></iframe>
        <form method="post" enctype="text/plain" action="{url}/v1/feedback">
            <input name='{report[:-2]}' value='"}}'><button>Send</button>
        </form>"""
    with (
        serving(HTMLResponse(other), "127.0.0.1:0") as elsewhere,
        browser.new_context(http_credentials={"username": "me", "password": TOKEN}) as context,
    ):
        page = context.new_page()
        page.goto(url)
        expect(page.locator("#connection")).to_have_text("Live")
        page.goto(elsewhere.replace("127.0.0.1", "other.test"))
        assert page.frames[1].title() != "filterd"
        options = {"method": "POST", "mode": "no-cors", "credentials": "include", "body": report}
        page.evaluate("(call) => fetch(...call).catch(() => {})", [f"{url}/v1/feedback", options])
        page.get_by_role("button").click()
        expect(page.locator("body")).to_contain_text("another site's page")
    assert site.total("filterd_http_failures_total", path="/v1/feedback", status="403") == 2
    assert site.service.policy.preview([Message(LURE)])[0].reason == "model"
