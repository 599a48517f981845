import pytest
from jsonschema import Draft202012Validator
from openapi_spec_validator import validate

from tests.web.fetch import fetch, get, post
from tests.web.sites import HAM, SPAM


@pytest.fixture(scope="module")
def description(site):
    return fetch("GET", f"{site.url}/openapi.json").json


def validator(description, part):
    """Stricter than the description: a field that an answer has and it lacks is a fault."""
    schemas = {
        name: schema if name == "Message" else schema | {"additionalProperties": False}
        for name, schema in description["components"]["schemas"].items()
    }
    schema = part["content"]["application/json"]["schema"]
    return Draft202012Validator(schema | {"components": {"schemas": schemas}})


def test_it_is_valid_openapi(description):
    validate(description)


@pytest.mark.parametrize("query", ["", "?explain=true"])
@pytest.mark.parametrize(
    ("body", "status"),
    [
        ({"text": SPAM}, 200),
        ({"text": HAM * 30, "id": 1.5, "sender": 95588, "recipient": None, "channel": "a"}, 200),
        ([{"text": HAM, "id": "a"}, {"text": "a" * 70_000, "id": 7}], 200),
        ({"payload": "4f60597d", "data_coding": 8, "sar_total_segments": 2}, 200),
        ([], 200),
        ({}, 400),
        ({"text": 5}, 400),
        ([{"text": HAM, "sender": 1.5}], 400),
        ([[]], 400),
        ([{"text": ""}] * 1001, 413),
    ],
)
def test_it_agrees_with_the_server(site, description, body, status, query):
    operation = description["paths"]["/v1/check"]["post"]
    reply = post(f"{site.url}/v1/check{query}", body)
    assert reply.status == status
    assert validator(description, operation["requestBody"]).is_valid(body) == (status == 200)
    validator(description, operation["responses"][str(status)]).validate(reply.json)


@pytest.mark.parametrize(
    ("body", "status"),
    [
        ({"text": HAM, "label": "ham"}, 200),
        ({"text": SPAM, "label": "spam", "category": "fraud"}, 200),
        ({"text": SPAM, "label": "withdrawn"}, 200),
        ({"id": "0" * 64, "label": "withdrawn"}, 200),
        ({"id": "0" * 64, "label": "spam"}, 400),
        ({"text": " ", "label": "spam"}, 400),
        ({"text": SPAM, "label": "junk"}, 400),
        ({"text": SPAM}, 400),
        ([], 400),
    ],
)
def test_it_agrees_with_the_server_on_feedback(site, description, body, status):
    operation = description["paths"]["/v1/feedback"]["post"]
    reply = post(f"{site.url}/v1/feedback", body)
    assert reply.status == status
    assert validator(description, operation["requestBody"]).is_valid(body) == (status == 200)
    validator(description, operation["responses"][str(status)]).validate(reply.json)


def test_its_examples_and_its_other_paths_work(site, description):
    for schema, path in (("Message", "/v1/check"), ("Report", "/v1/feedback")):
        for example in description["components"]["schemas"][schema]["examples"]:
            assert post(site.url + path, example).status == 200
    for path in ("/healthz", "/readyz", "/metrics"):
        assert str(get(site.url + path)[0]) in description["paths"][path]["get"]["responses"]
