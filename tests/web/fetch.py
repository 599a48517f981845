import json
from contextlib import closing
from http.client import HTTPConnection
from typing import NamedTuple
from urllib.parse import urlsplit

from prometheus_client.parser import text_string_to_metric_families


class Reply(NamedTuple):
    status: int
    text: str
    headers: object

    @property
    def json(self):
        return json.loads(self.text)


def fetch(method, url, body=None, headers=()):
    """With no proxy, and no exception for an error status. A dict or a list is sent as JSON."""
    parts = urlsplit(url)
    if isinstance(body, dict | list):
        body = json.dumps(body)
    with closing(HTTPConnection(parts.netloc, timeout=120)) as connection:
        connection.request(method, url.partition(parts.netloc)[2], body, dict(headers))
        response = connection.getresponse()
        return Reply(response.status, response.read().decode(), response.headers)


def get(url):
    """The status and the body."""
    return fetch("GET", url)[:2]


def post(url, body, headers=()):
    return fetch("POST", url, body, headers)


def total(url, name, **labels):
    """The sum of a metric's series that have these labels."""
    return sum(
        sample.value
        for family in text_string_to_metric_families(get(f"{url}/metrics")[1])
        for sample in family.samples
        if sample.name == name and labels.items() <= sample.labels.items()
    )
