import json
import re
import shutil

import pytest
from typer.testing import CliRunner

from filterd.cli.app import app
from filterd.errors import FilterdError
from tests.conftest import missing

MARKUP = "</blockquote><script>document.title='x'</script><img src=x>&lt;"
CONTROLS = "\u202e\x1b[2J\x00\ud83d"


@pytest.fixture
def evaluate(tmp_path, models):
    def run(rows, *options, model="blocking"):
        file = tmp_path / "messages.jsonl"
        file.write_text("".join(json.dumps({"label": y, "text": t}) + "\n" for y, t in rows))
        arguments = ["evaluate", file, "--model", models[model], *options]
        return CliRunner().invoke(app, [*map(str, arguments)], catch_exceptions=False)

    return run


@pytest.fixture
def rows(texts):
    """`size` rows labelled `label`, that read like `like`."""
    return lambda label, size, like=None: [(label, text) for text in texts(like or label, size)]


@pytest.fixture
def mixed(rows):
    right = rows("ham", 18) + rows("loan", 6) + rows("casino", 8)
    return right + rows("ham", 2, "loan") + rows("loan", 4, "casino") + rows("spam", 2, "ham")


def test_json_counts_the_mistakes_that_the_file_holds(evaluate, mixed):
    figures = json.loads(evaluate(mixed, "--json").stdout)
    assert (figures["messages"], figures["ham"], figures["spam"]) == (40, 20, 20)
    for point in figures["at_threshold"], figures["at_half"]:
        assert (point["spam_caught"]["rate"], point["ham_blocked"]["rate"]) == (0.9, 0.1)
        assert (point["errors"], point["f1"], point["mcc"]) == (4, 0.9, 0.8)
    assert [budget["most_ham_blocked"] for budget in figures["at_ham_blocked"]] == [0.01, 0.001]
    loan, casino, spam = figures["kinds"]
    assert (loan["recall"]["rate"], loan["mistaken_for"]) == (0.6, {"casino": 4})
    assert (casino["precision"]["count"], casino["precision"]["of"]) == (8, 12)
    assert (spam["caught"]["count"], spam["recall"]) == (0, None)
    assert (figures["naming"]["errors"], figures["naming"]["right"]["of"]) == (4, 18)


def test_the_terminal_shows_rates_with_intervals(evaluate, mixed):
    result = evaluate(mixed)
    assert re.search(r"Spam caught +90.00% +\[69.90%, 97.21%\] +18 of 20", result.stdout)
    assert re.search(r"loan +10 .* 60.00% .* casino \(4\)", result.stdout)
    assert "rough with under 1,000 ham" in result.stdout
    assert "rows that repeat a text" in result.stderr


@pytest.mark.parametrize(
    ("label", "like", "shown", "absent"),
    [("ham", "loan", "Ham blocked", "Spam caught"), ("spam", "ham", "Spam caught", "Ham blocked")],
)
def test_one_class_gives_only_its_own_figures(evaluate, rows, tmp_path, label, like, shown, absent):
    result = evaluate(rows(label, 5, like), "--report", tmp_path / "report.html")
    for output in result.stdout, (tmp_path / "report.html").read_text("utf-8"):
        assert shown in output
        assert not re.search(f"{absent}|MCC|Calibration|\\bnan\\b", output)
    assert re.search(r"Errors +5", result.stdout)


def test_an_unknown_word_for_ham_is_pointed_out(evaluate, rows):
    fine = rows("pessoal", 5, "ham")
    assert "--ham LABEL" in evaluate(fine).stderr
    assert re.search(r"Ham blocked .* 0 of 5", evaluate(fine, "--ham", "pessoal").stdout)


def test_a_model_that_only_names_kinds_is_judged_on_them(evaluate, rows, tmp_path):
    labelled = rows("casino", 7) + rows("loan", 3, "casino") + rows("parcel", 2, "ham")
    result = evaluate(labelled, "--json", "--report", tmp_path / "report.html", model="naming")
    figures = json.loads(result.stdout)
    assert (figures["at_threshold"], figures["naming"]["right"]["rate"]) == (None, 0.7)
    assert "left out of naming: 2" in result.stderr
    assert (tmp_path / "report.html").read_text("utf-8").count("named casino") == 3
    with pytest.raises(FilterdError, match="no label is one of them: casino, loan"):
        evaluate(rows("ham", 5), model="naming")


def test_a_text_over_the_limit_counts_as_blocked(evaluate, rows, tmp_path):
    report = tmp_path / "report.html"
    result = evaluate([*rows("ham", 3), ("ham", "home " * 20_000)], "--report", report)
    assert re.search(r"Ham blocked .* 1 of 4", result.stdout)
    assert "over 64 KiB, so not read" in report.read_text("utf-8")
    assert report.stat().st_size < 20_000


@pytest.mark.parametrize("options", [(), ("--json",)])
def test_a_label_cannot_command_the_terminal(evaluate, rows, options):
    output = evaluate(rows("a\x9b2j\u202eb", 3, "loan"), *options).stdout
    assert "u202eb" in output
    assert output.isascii()


def test_the_report_never_replaces_an_input(evaluate, mixed, models, tmp_path):
    for report in tmp_path / "messages.jsonl", models["blocking"]:
        with pytest.raises(FilterdError, match="would overwrite"):
            evaluate(mixed, "--report", report)
    with pytest.raises(FilterdError, match="a folder that exists"):
        evaluate(mixed, "--report", tmp_path / "absent" / "report.html")


def test_a_browser_shows_the_charts_and_shows_messages_as_text(evaluate, mixed, texts, tmp_path):
    from playwright.sync_api import sync_playwright

    chromium = shutil.which("chromium") or missing("chromium is not on PATH")
    pitch, report = " ".join(texts("casino", 2)), tmp_path / "report.html"
    odd = [("ham", f"{pitch} {MARKUP}{CONTROLS}"), ("<img src=y>", texts("ham", 9)[8])]
    evaluate(mixed + odd, "--report", report)
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium).new_page()
        requests = []
        page.on("request", lambda request: requests.append(request.url))
        page.goto(report.as_uri())
        assert requests == [report.as_uri()]
        assert page.locator("script, img, a").count() == 0
        for name in "Trade-off", "Scores", "Calibration":
            assert page.get_by_role("img", name=name).is_visible()
        blocked = page.locator("section", has_text="Ham blocked or flagged").locator("article")
        assert blocked.count() == 3
        mistake = blocked.filter(has_text="line 41,")
        shown = mistake.locator("blockquote").inner_text()
        assert shown == f"{pitch} {MARKUP}U+202EU+001B[2JU+0000U+D83D"
        assert set(mistake.locator("li bdi").all_inner_texts()) & set(pitch.split())
        assert page.get_by_role("rowheader", name="<img src=y>").is_visible()
        page.set_viewport_size({"width": 360, "height": 640})
        assert page.evaluate("document.documentElement.scrollWidth") == 360
