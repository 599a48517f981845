"""OpenIM's webhooks before a single or a group message is sent."""

from functools import partial
from typing import Any

from starlette.requests import Request
from starlette.responses import Response

from filterd.web.body import json_response
from filterd.web.endpoint import Admit, Endpoint
from filterd.web.hooks.hook import NOTICE, Hook, Post, items, members, text
from filterd.web.hooks.sender_json import parsed
from filterd.web.judge import Judge
from filterd.web.refusal import Refusal

_COMMANDS = ("callbackBeforeSendSingleMsgCommand", "callbackBeforeSendGroupMsgCommand")
# Text, a mention, a location, a quote, rich text and Markdown.
_WRITTEN = (101, 106, 109, 114, 117, 118)
# A picture, a voice, a video, a file, merged messages, a card, a custom message and a sticker.
_UNWRITTEN = (102, 103, 104, 105, 107, 108, 110, 115)
# The first of the codes that OpenIM leaves to webhooks.
_SPAM = 20001


def endpoints(judge: Judge, admit: Admit) -> list[Endpoint]:
    async def answer(request: Request) -> Response:
        # One URL gets every webhook that is enabled.
        if request.path_params["command"] not in _COMMANDS:
            return _reply(False)
        return await check(request)

    check = partial(Hook("openim", _read, _reply).answer, judge)
    return [Endpoint("POST", "/hooks/openim/{command}", admit, answer, _refuse)]


def _read(callback: Any) -> Post | None:
    message = members(callback)
    kind = message.get("contentType")
    if kind not in _WRITTEN + _UNWRITTEN:
        return None
    forms = [_text(text(message.get("content")))] if kind in _WRITTEN else []
    return Post(forms, message.get("sendID"), message.get("recvID") or message.get("groupID"))


def _text(content: str) -> str:
    """The content is the sender's own JSON, which the server has not looked at."""
    try:
        element = parsed(content)
    except ValueError:
        element = None
    if not isinstance(element, dict):
        # A client may still show it.
        return content
    words = list(map(text, _values(element, "content", "text", "description")))
    for entities in _values(element, "messageentitylist"):
        words += [text(url) for entity in items(entities) for url in _values(entity, "url")]
    return " ".join(filter(None, words))


def _values(element: Any, *names: str) -> list[Any]:
    # Clients parse with Go, which matches names in any letter case.
    return [value for name, value in members(element).items() if name.casefold() in names]


def _reply(block: bool) -> Response:
    return _answer(1, _SPAM, NOTICE) if block else _answer(0, 0, "")


def _refuse(refusal: Refusal) -> Response:
    # OpenIM ignores the status, and fails the message on a body that it cannot parse.
    return _answer(0, 0, refusal.reason, refusal.status if refusal.status in (401, 403) else 200)


def _answer(next_code: int, code: int, words: str, status: int = 200) -> Response:
    return json_response(
        {"actionCode": 0, "errCode": code, "errMsg": words, "errDlt": "", "nextCode": next_code},
        status,
    )
