"""filterd's HTTP side on a free loopback port, and texts that any usable model gets right."""

from contextlib import contextmanager
from types import SimpleNamespace
from typing import NamedTuple

from filterd.policy.service import Service
from filterd.settings import Settings
from filterd.web.app import create_app
from filterd.web.server import serving
from tests.broker.apache import free_ports
from tests.web.fetch import total

SPAM = "Congratulations! You have won a $1000 prize. Claim it now at http://win-prize.example.com"
CHINESE_SPAM = "无抵押贷款，当天放款，黑户可做，额度高利息低，加微信 daikuan888 办理"
HAM = "Are we still on for lunch tomorrow?"
CODE = "【云杉银行】您的验证码是482913，5分钟内有效，请勿告诉他人。"
TOKEN = "correct-horse-battery"


class Site(NamedTuple):
    url: str
    service: Service

    @property
    def address(self):
        return "127.0.0.1", int(self.url.rpartition(":")[2])

    def total(self, name, **labels):
        return total(self.url, name, **labels)


@contextmanager
def site_with(port=0, **values):
    """The app believes `listen`, but the port that is opened is always on loopback."""
    settings = Settings(**values)
    health = SimpleNamespace(why_dead=lambda: None, why_unready=lambda: "starting")
    with (
        Service(settings) as service,
        serving(create_app(service, health, settings), f"127.0.0.1:{port}") as url,
    ):
        yield Site(url, service)


def free_port():
    return free_ports(1)[0]
