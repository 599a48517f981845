import pytest

from filterd.policy.policy import Policy
from filterd.settings import Settings
from tests.policy.stated_model import StatedModel


@pytest.fixture(scope="session")
def ruled(tmp_path_factory):
    """A policy under the rules in a TOML text."""
    path = tmp_path_factory.mktemp("rules") / "rules.toml"

    def policy(toml, **settings):
        path.write_text(toml, encoding="utf-8")
        return Policy.from_settings(Settings(rules=str(path), **settings), StatedModel())

    return policy
