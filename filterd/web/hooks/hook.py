"""What the hooks share: a post in several forms is one message, with one decision."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

from starlette.requests import Request
from starlette.responses import Response

from filterd.policy.message import Message, Unreadable
from filterd.web.body import read_body
from filterd.web.hooks.sender_json import parsed
from filterd.web.judge import Judge
from filterd.web.refusal import Refusal

# The sender sees this. It gives no score to tune the next attempt by.
NOTICE = "This message was refused as spam."


class Post(NamedTuple):
    """Senders write what they like, so each value may be anything."""

    forms: list[Any]  # each text that some reader would be shown
    sender: Any
    recipient: Any


class Hook(NamedTuple):
    channel: str
    read: Callable[[Any], Post | None]  # None for a callback that is about no message
    reply: Callable[[bool], Response]  # given whether to block

    async def answer(self, judge: Judge, request: Request) -> Response:
        body = await read_body(request)
        return self.reply(await judge.work(partial(self._blocks, judge), body))

    def _blocks(self, judge: Judge, body: bytes) -> bool:
        try:
            callback = parsed(body.decode(errors="replace"))
        except ValueError:
            raise Refusal(400, "The body is not JSON.") from None
        post = self.read(callback)
        if post is None:
            return False
        envelope: dict[str, Any] = {
            "sender": text(post.sender) or None,
            "recipient": text(post.recipient) or None,
            "channel": self.channel,
        }
        forms = dict.fromkeys(filter(None, map(text, post.forms)))
        messages = [Message(form, **envelope) for form in forms]
        # A picture or an encrypted message has no text, but rules that need none still hold.
        message = _worst(judge, messages) or Unreadable("", **envelope, cause="no_text")
        [decision] = judge.decide([message])
        if decision.reason != "unreadable":
            judge.service.count([decision])
        return decision.action == "block"


def _worst(judge: Judge, forms: list[Message]) -> Message | None:
    """Chosen under the reports, but without traffic state, which must see the post once."""
    if len(forms) < 2:
        return forms[0] if forms else None
    ranks = [
        ((decision.shadow or decision.action) == "block", decision.score)
        for decision in judge.service.policy.preview(forms)
    ]
    return forms[ranks.index(max(ranks))]


def text(value: Any) -> str:
    return value if isinstance(value, str) else ""


def members(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def items(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []
