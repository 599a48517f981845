"""POST /v1/feedback."""

import msgspec
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import Response

from filterd.policy.feedback.report import BadReport, Unstored
from filterd.policy.service import Service
from filterd.web.body import json_response, parse, read_body
from filterd.web.refusal import Refusal


async def feedback(service: Service, request: Request) -> Response:
    body = await read_body(request)
    try:
        # Not in the loop's own threads: checks need those while a report waits for Kafka.
        receipt = await run_in_threadpool(lambda: service.feedback.submit(parse(body)))
    except BadReport as error:
        raise Refusal(400, str(error), error.field) from None
    except Unstored as error:
        raise Refusal(503, str(error)) from None
    return json_response(msgspec.to_builtins(receipt))
