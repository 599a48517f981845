import pytest

from filterd.policy.feedback import file
from filterd.policy.feedback.feedback import Feedback
from filterd.policy.message import Message
from filterd.policy.policy import Policy
from filterd.settings import Settings
from tests.policy.stated_model import StatedModel


class Replica(Feedback):
    """A policy on the stated model, under the reports in a file."""

    def __init__(self, path, **settings):
        self.policy = Policy.from_settings(Settings(**settings), StatedModel())
        super().__init__(file.FileStore(str(path)), self.policy.coverage)

    def says(self, text, sender=None):
        (decision,) = self.policy.decide_at_once([Message(text, sender=sender)], 0)
        return decision.action, decision.reason


@pytest.fixture
def path(tmp_path):
    return tmp_path / "state" / "reports.jsonl"


@pytest.fixture
def replica(path, monkeypatch):
    """Starts one."""
    monkeypatch.setattr(file, "_LOOK_SECONDS", 0.002)
    started = []

    def start(source=path, **settings):
        started.append(Replica(source, **settings).__enter__())
        return started[-1]

    yield start
    for each in started:
        each.__exit__()
