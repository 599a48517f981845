"""The OpenAPI description. The answers' schemas come from the types that are encoded."""

from functools import cache
from importlib.metadata import version
from typing import Any

import msgspec
from starlette.requests import Request
from starlette.responses import Response

from filterd.model.explanation import Explanation
from filterd.policy.decision import Decision
from filterd.policy.feedback.report import Receipt
from filterd.web.body import JSON, MAX_BODY_BYTES, json_response
from filterd.web.check import MAX_BATCH, Envelope

_REFERENCE = "#/components/schemas/{name}"
_STRING = {"type": "string"}
_REFUSALS = {
    "400": "Bad input. Nothing in the request was acted on.",
    "401": "The token is missing or wrong.",
    "403": "The API is off, or the request came from another site's page.",
    "413": f"Over {MAX_BODY_BYTES:,} bytes, or over {MAX_BATCH:,} messages.",
    "500": "An internal error.",
}


async def describe(_: Request) -> Response:
    return json_response(_description())


@cache
def _description() -> dict[str, Any]:
    return {
        "openapi": "3.1.0",
        "info": {"title": "filterd", "version": version("filterd")},
        # The empty choice is loopback with no token set.
        "security": [{"bearer": []}, {"basic": []}, {}],
        "paths": {
            "/v1/check": {"post": _check()},
            "/v1/feedback": {"post": _feedback()},
            "/healthz": _open("healthz", {"200": "Alive.", "503": "Stuck, and why."}),
            "/readyz": _open("readyz", {"200": "Ready.", "503": "Not ready, and why."}),
            "/metrics": _open("metrics", {"200": "Metrics for Prometheus."}),
        },
        "components": {
            "schemas": _schemas(),
            "securitySchemes": {
                "bearer": {"type": "http", "scheme": "bearer"},
                "basic": {
                    "type": "http",
                    "scheme": "basic",
                    "description": "Any user name, with the token as the password.",
                },
            },
        },
    }


def _check() -> dict[str, Any]:
    return {
        "operationId": "check",
        "summary": "Decide one message, or an array of them.",
        "parameters": [
            {
                "name": "explain",
                "in": "query",
                "description": "Add what moved each score.",
                "schema": {"type": "boolean", "default": False},
            }
        ],
        "requestBody": {"required": True, "content": _one_or_many("Message")},
        "responses": {
            "200": {
                "description": "A decision, or an array of them in the messages' order.",
                "content": _one_or_many("Decision"),
            },
            **_errors(_REFUSALS),
        },
    }


def _feedback() -> dict[str, Any]:
    unstored = "Feedback is off or full, or the report could not be stored."
    return {
        "operationId": "feedback",
        "summary": "Report a text as spam or ham, or withdraw the report about it.",
        "requestBody": {"required": True, "content": _one("Report")},
        "responses": {
            "200": {"description": "Stored, and in force here.", "content": _one("Receipt")},
            **_errors(_REFUSALS | {"413": f"Over {MAX_BODY_BYTES:,} bytes.", "503": unstored}),
        },
    }


def _errors(meanings: dict[str, str]) -> dict[str, Any]:
    return {
        code: {"description": text, "content": _one("Error")} for code, text in meanings.items()
    }


def _open(name: str, answers: dict[str, str]) -> dict[str, Any]:
    plain = {"text/plain": {"schema": _STRING}}
    responses = {code: {"description": text, "content": plain} for code, text in answers.items()}
    return {"get": {"operationId": name, "security": [], "responses": responses}}


def _schemas() -> dict[str, Any]:
    _, schemas = msgspec.json.schema_components(
        [Decision, Explanation, Envelope, Receipt], ref_template=_REFERENCE
    )
    schemas["Decision"]["properties"]["explanation"] = _named("Explanation")
    schemas["Message"] = {
        "type": "object",
        "properties": {
            "text": _STRING,
            "payload": _STRING | {"description": "Raw SMPP bytes in hex, in place of `text`."},
            **schemas.pop("Envelope")["properties"],
        },
        "anyOf": [{"required": ["text"]}, {"required": ["payload"]}],
        "examples": [{"id": "m1", "text": "无抵押贷款，当天放款", "sender": "+8613800000000"}],
    }
    schemas["Report"] = {
        "type": "object",
        "properties": {
            "text": _STRING | {"pattern": r"\S", "description": "The whole text, up to 64 KiB."},
            "label": {"enum": ["spam", "ham", "withdrawn"]},
            "category": {"type": ["string", "null"], "description": "The kind, for spam."},
            "id": _STRING | {"description": "A receipt's id, to withdraw without the text."},
        },
        "required": ["label"],
        "anyOf": [
            {"required": ["text"]},
            {"required": ["id"], "properties": {"label": {"const": "withdrawn"}}},
        ],
        "examples": [
            {"text": "老同学，新店开业，来捧个场有惊喜", "label": "spam", "category": "marketing"},
            {"text": "老同学，新店开业，来捧个场有惊喜", "label": "withdrawn"},
        ],
    }
    schemas["Error"] = {
        "type": "object",
        "properties": {"error": _STRING, "field": _STRING},
        "required": ["error"],
    }
    return schemas


def _one(name: str) -> dict[str, Any]:
    return {JSON: {"schema": _named(name)}}


def _one_or_many(name: str) -> dict[str, Any]:
    many = {"type": "array", "items": _named(name), "maxItems": MAX_BATCH}
    return {JSON: {"schema": {"oneOf": [_named(name), many]}}}


def _named(name: str) -> dict[str, str]:
    return {"$ref": _REFERENCE.format(name=name)}
