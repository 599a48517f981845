"""A report, and its stored form: one JSON object, in a file's line or a Kafka record's value."""

import hashlib
import json
import re
from typing import Any, Literal

import msgspec

from filterd.errors import FilterdError
from filterd.files import words
from filterd.text.limits import MAX_TEXT_BYTES

# Every later release must read each version that was ever written.
VERSION = 1

Label = Literal["spam", "ham"]
Reach = Literal["nothing", "flagged", "exact", "similar"]

_LONGEST_CATEGORY = 64
_ID = re.compile("[0-9a-f]{64}")


class Report(msgspec.Struct, frozen=True, gc=False):
    id: str
    label: Label | None  # None withdraws the report with this id
    text: str = ""
    category: str | None = None


class Receipt(msgspec.Struct, frozen=True):
    id: str
    label: Label | None
    covers: Reach
    note: str


class BadReport(FilterdError):
    """Its text never quotes the message."""

    def __init__(self, field: str | None, problem: str) -> None:
        super().__init__(f"`{field}` {problem}." if field else f"The report {problem}.")
        self.field = field


class Unstored(FilterdError):
    """A report that is in order could not be kept."""


def report_from(document: Any) -> Report:
    """From parsed JSON. Raises BadReport."""
    if not isinstance(document, dict):
        raise BadReport(None, "must be an object with a `text` and a `label`")
    version, label = document.get("version", VERSION), document.get("label")
    if version != VERSION:
        newer = type(version) is int and version > VERSION
        raise BadReport("version", "is from a newer filterd" if newer else f"must be {VERSION}")
    if label not in ("spam", "ham", "withdrawn"):
        raise BadReport("label", "must be spam, ham or withdrawn")
    if label == "withdrawn" and "text" not in document and _ID.fullmatch(str(document.get("id"))):
        return Report(document["id"], None)
    text = document.get("text")
    if not isinstance(text, str) or not (text := text.strip()):
        raise BadReport("text", "must be a string that is not empty")
    data = text.encode("utf-8", "surrogatepass")
    if len(data) > MAX_TEXT_BYTES:
        raise BadReport("text", f"is over the limit of {MAX_TEXT_BYTES // 1024} KiB")
    id = hashlib.sha256(data).hexdigest()
    if label == "withdrawn":
        return Report(id, None)
    return Report(id, label, text, _checked_category(document.get("category"), label))


def _checked_category(category: object, label: str) -> str | None:
    if category is None or category == "":
        return None
    if label == "ham":
        raise BadReport("category", "is only for spam")
    # It becomes a label in a training file, and a kind that a terminal shows.
    if not (
        isinstance(category, str)
        and len(category) <= _LONGEST_CATEGORY
        and category[0].isalpha()
        and category.isprintable()
    ):
        problem = f"must be a name of up to {_LONGEST_CATEGORY} characters that opens with a letter"
        raise BadReport("category", problem)
    if words.fold(category) in words.HAM_WORDS:
        raise BadReport("category", "must name a kind of spam, and this word means ham")
    return category


def decode(value: bytes) -> Report:
    """Raises BadReport."""
    try:
        document = json.loads(value.decode("utf-8-sig"))
    except UnicodeDecodeError:
        raise BadReport(None, "is not UTF-8") from None
    except (ValueError, RecursionError):
        raise BadReport(None, "is not JSON") from None
    return report_from(document)


def encode(report: Report) -> bytes:
    # A withdrawal has no text, so that compaction leaves none behind.
    fields: dict[str, object] = {"version": VERSION, "label": report.label or "withdrawn"}
    fields |= {"text": report.text} if report.label else {"id": report.id}
    if report.category:
        fields["category"] = report.category
    return json_bytes(fields)


def json_bytes(fields: object) -> bytes:
    # Half a surrogate pair has no UTF-8 form, and Python's escape for it is also JSON's.
    return json.dumps(fields, ensure_ascii=False).encode("utf-8", "backslashreplace")
