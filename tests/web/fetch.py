from contextlib import closing
from http.client import HTTPConnection
from urllib.parse import urlsplit


def get(url):
    """The status and the body, with no proxy and no exception for an error status."""
    parts = urlsplit(url)
    with closing(HTTPConnection(parts.netloc, timeout=30)) as connection:
        connection.request("GET", parts.path)
        response = connection.getresponse()
        return response.status, response.read().decode()
