"""POST /v1/check."""

import asyncio
import re
from typing import Any

import msgspec
from starlette.requests import Request
from starlette.responses import Response

from filterd.policy.decision import Decision, json_lines
from filterd.policy.decoding import Decoder
from filterd.policy.message import Id, Message, Unreadable
from filterd.settings import Fields
from filterd.web.body import JSON, json_response, parse, read_body
from filterd.web.judge import Judge
from filterd.web.refusal import Refusal

MAX_BATCH = 1000

_ARRAY = re.compile(rb"(?:\xef\xbb\xbf)?\s*+\[")
_SWITCH = {"": True, "true": True, "1": True, "false": False, "0": False}
# The field at fault, and what is wrong with it.
_FAULTS = {
    "no_text": ("text", "is missing"),
    "text_not_a_string": ("text", "must be a string"),
    "payload_not_hex": ("payload", "must be a string of hex bytes"),
    "bad_data_coding": ("data_coding", "must be a byte's number"),
}


class Envelope(msgspec.Struct, gc=False):
    """The optional fields. The decoder passes over a bad one, but a caller can be told."""

    id: Id | None = None
    sender: str | int | None = None
    recipient: str | int | None = None
    channel: str | int | None = None
    data_coding: str | int | None = None
    esm_class: str | int | None = None
    sar_msg_ref_num: str | int | None = None
    sar_total_segments: str | int | None = None
    sar_segment_seqnum: str | int | None = None


# The `fields` and `format` settings describe a topic. The API has one shape everywhere.
_decoder = Decoder("json", Fields())
_items = msgspec.json.Decoder(list[msgspec.Raw])
_envelopes = msgspec.json.Decoder(Envelope | list[Envelope])
_FIELDS = msgspec.structs.fields(Envelope)


async def check(judge: Judge, request: Request) -> Response:
    explain = bool(request.scope["query_string"]) and _wants_explanation(request)
    body = await read_body(request)
    batch = bool(_ARRAY.match(body))
    if explain or not judge.is_quick(body):
        return await asyncio.to_thread(_answer_alone, judge, body, batch, explain)
    return _plain(await judge.in_company(messages_in(body, batch)), batch)


def _wants_explanation(request: Request) -> bool:
    try:
        return _SWITCH[request.query_params.get("explain", "false").lower()]
    except KeyError:
        raise Refusal(400, "`explain` must be true or false.", "explain") from None


def _answer_alone(judge: Judge, body: bytes, batch: bool, explain: bool) -> Response:
    messages = messages_in(body, batch)
    decisions = judge.decide_and_count(messages)
    if not explain:
        return _plain(decisions, batch)
    model = judge.service.policy.model
    answers = msgspec.to_builtins(decisions)
    for answer, message in zip(answers, messages, strict=True):
        answer["explanation"] = msgspec.to_builtins(model.explain(message.text))
    return json_response(answers if batch else answers[0])


def _plain(decisions: list[Decision], batch: bool) -> Response:
    objects = json_lines(decisions)[:-1].replace(b"\n", b",")
    return Response(b"[%b]" % objects if batch else objects, media_type=JSON)


def messages_in(body: bytes, batch: bool) -> list[Message]:
    """Raises Refusal."""
    try:
        records = list(map(bytes, _within_limit(_items.decode(body)))) if batch else [body]
        _envelopes.decode(body)
    except (ValueError, RecursionError):
        # Either there is a field to name, or a text has a flaw that only the slow parser takes.
        documents = _within_limit(parse(body)) if batch else [parse(body)]
        for index, document in enumerate(documents):
            _check_envelope(document, index if batch else None)
        messages = list(map(_decoder.read, documents))
    else:
        messages = _decoder.decode(records)
    if Unreadable in map(type, messages):
        for index, message in enumerate(messages):
            if isinstance(message, Unreadable):
                fault = _FAULTS.get(message.cause, ("", f"is unreadable: {message.cause}"))
                raise _bad_field(index if batch else None, *fault)
    return messages


def _within_limit(items: list[Any]) -> list[Any]:
    if len(items) > MAX_BATCH:
        raise Refusal(413, f"The array is over the limit of {MAX_BATCH:,} messages.")
    return items


def _check_envelope(document: Any, index: int | None) -> None:
    if not isinstance(document, dict):
        raise _bad_field(index, "", "must be an object with a `text`")
    for field in _FIELDS:
        try:
            msgspec.convert(document.get(field.name), field.type)
        except msgspec.ValidationError:
            number = "a number" if field.name == "id" else "an integer"
            raise _bad_field(index, field.name, f"must be a string or {number}") from None


def _bad_field(index: int | None, name: str, problem: str) -> Refusal:
    path = name if index is None else f"[{index}].{name}".rstrip(".")
    return Refusal(400, f"{f'`{path}`' if path else 'The message'} {problem}.", path or None)
