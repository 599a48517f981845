"""Chromium, able to reach nothing but loopback, where every name under .test leads too."""

import shutil
from contextlib import contextmanager

from playwright.sync_api import sync_playwright

from tests.conftest import missing

_NAMES = "--host-resolver-rules=MAP *.test 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"


@contextmanager
def chromium():
    program = shutil.which("chromium") or missing("chromium is not installed")
    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(
            executable_path=program, args=[_NAMES, "--no-proxy-server"]
        ) as browser,
    ):
        yield browser


def check(page, text):
    page.get_by_label("Try a message").fill(text)
    with page.expect_response("**/console/check", timeout=120_000):
        page.get_by_role("button", name="Check").click()
    page.wait_for_selector("#result:not([inert])")
