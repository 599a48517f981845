"""Tencent IM's webhooks before a one-to-one or a group message is sent."""

import hashlib
import hmac
import re
import time
from functools import partial
from typing import Any

from starlette.requests import Request
from starlette.responses import Response

from filterd.settings import Settings
from filterd.web.access import secret
from filterd.web.body import json_response
from filterd.web.endpoint import Admit, Endpoint
from filterd.web.hooks.hook import NOTICE, Hook, Post, items, members, text
from filterd.web.judge import Judge
from filterd.web.refusal import Refusal

_COMMANDS = ("C2C.CallbackBeforeSendMsg", "Group.CallbackBeforeSendMsg")
_TEXT_FIELDS = {"TIMTextElem": "Text", "TIMLocationElem": "Desc"}
# A signature covers the time and not the body, so one that has leaked must soon be worthless.
_FRESH_SECONDS = 300


def endpoints(judge: Judge, admit: Admit, settings: Settings) -> list[Endpoint]:
    token = secret(settings.tencent_token, "tencent_token")

    def admit_tencent(request: Request) -> None:
        if token:
            _check_signature(request, token)
        else:
            admit(request)
        if settings.tencent_app_id is None:
            raise Refusal(403, "This hook is off: it needs the setting tencent_app_id.")
        if request.query_params.get("SdkAppid") != str(settings.tencent_app_id):
            raise Refusal(403, "SdkAppid differs from the setting tencent_app_id.")

    answer = partial(Hook("tencent", _read, _reply).answer, judge)
    return [Endpoint("POST", "/hooks/tencent", admit_tencent, answer, _refuse)]


def _check_signature(request: Request, token: bytes) -> None:
    signed_at = request.query_params.get("RequestTime", "")
    expected = hashlib.sha256(token + signed_at.encode()).hexdigest()
    signed = hmac.compare_digest(request.query_params.get("Sign", "").encode(), expected.encode())
    if not (signed and re.fullmatch(r"[0-9]{1,12}", signed_at)):
        raise Refusal(403, "Sign is missing, or was not made with the setting tencent_token.")
    if abs(time.time() - int(signed_at)) > _FRESH_SECONDS:
        raise Refusal(403, f"RequestTime is over {_FRESH_SECONDS} s from this machine's clock.")


def _read(callback: Any) -> Post | None:
    message = members(callback)
    if message.get("CallbackCommand") not in _COMMANDS:
        return None
    # Elements are shown run together, so a word may be split across two.
    words = "".join(
        text(members(element.get("MsgContent")).get(field))
        for element in map(members, items(message.get("MsgBody")))
        if (field := _TEXT_FIELDS.get(text(element.get("MsgType"))))
    )
    recipient = message.get("To_Account") or message.get("GroupId")
    return Post([words], message.get("From_Account"), recipient)


def _reply(block: bool) -> Response:
    code, words = (1, NOTICE) if block else (0, "")
    return json_response({"ActionStatus": "OK", "ErrorInfo": words, "ErrorCode": code})


def _refuse(refusal: Refusal) -> Response:
    if refusal.status in (401, 403):
        failure = {"ActionStatus": "FAIL", "ErrorInfo": refusal.reason, "ErrorCode": 0}
        return json_response(failure, refusal.status)
    return _reply(False)
