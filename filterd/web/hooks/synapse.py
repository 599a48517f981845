"""Synapse, through the synapse-http-antispam module."""

from functools import partial
from typing import Any

from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response

from filterd.web.body import json_response, parse, read_body
from filterd.web.endpoint import Admit, Answer, Endpoint
from filterd.web.hooks.hook import NOTICE, Hook, Post, members, text
from filterd.web.hooks.markup import shown
from filterd.web.judge import Judge
from filterd.web.refusal import Refusal

_MESSAGES = ("m.room.message", "m.room.encrypted", "m.sticker")
# Clients write a mention, and the head of a reply, as links.
_MENTIONS = ("https://matrix.to/#/@", "https://matrix.to/#/%40", "https://matrix.to/#/!")


def endpoints(judge: Judge, admit: Admit) -> list[Endpoint]:
    answers: dict[str, Answer] = {
        "check_event_for_spam": partial(Hook("synapse", _read, _reply).answer, judge),
        "ping": _ping,
        # Logins, joins and the rest, which the module refuses unless they are answered.
        "{callback}": _allow,
    }
    return [
        Endpoint("POST", f"/hooks/synapse/{name}", admit, answer, _refuse)
        for name, answer in answers.items()
    ]


def _read(callback: Any) -> Post | None:
    event = members(members(callback).get("event"))
    content = members(event.get("content"))
    forms = [*_forms(content), *_forms(members(content.get("m.new_content")))]
    if event.get("type") not in _MESSAGES and not any(forms):
        return None
    return Post(forms, event.get("sender"), event.get("room_id"))


def _forms(content: dict[str, Any]) -> list[Any]:
    words, links = shown(text(content.get("formatted_body")))
    hidden = [link for link in links if not link.startswith(_MENTIONS)]
    visible = set(words.split())
    formatted = " ".join([words, *(link for link in hidden if link not in visible)])
    return [content.get("body"), formatted.strip()]


def _reply(block: bool) -> Response:
    if block:
        return json_response({"errcode": "M_FORBIDDEN", "error": NOTICE}, 403)
    return json_response({})


def _refuse(refusal: Refusal) -> Response:
    # The module blocks on any error in JSON. On one in plain text it logs, and passes the event.
    if refusal.status in (401, 403):
        return PlainTextResponse(refusal.reason, refusal.status)
    return _reply(False)


async def _ping(request: Request) -> Response:
    ping = members(parse(await read_body(request)))
    return json_response({"id": text(ping.get("id")), "status": "ok"})


async def _allow(_: Request) -> Response:
    return _reply(False)
