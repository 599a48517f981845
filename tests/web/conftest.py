import pytest

from tests.web.sites import site_with


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    reports = tmp_path_factory.mktemp("feedback") / "reports.jsonl"
    with site_with(tencent_app_id=1400000001, feedback_file=str(reports)) as running:
        yield running


@pytest.fixture
def broken_policy(site, monkeypatch):
    def fail(messages, *_):
        raise RuntimeError(messages[0].text)

    monkeypatch.setattr(site.service.policy, "decide_at_once", fail)
