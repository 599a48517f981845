"""Bytes to numbered lines of text."""

import codecs
import io
from collections.abc import Iterator

from charset_normalizer import from_bytes

from filterd.errors import FilterdError
from filterd.files.source import Source

Runs = Iterator[tuple[int, list[str]]]  # lines without their ends, and the number of the first

ENCODINGS = ["utf_8", "utf_16", "gb18030", "cp1252"]
UNMARKED_UTF_16 = ["utf_16_le", "utf_16_be"]
_ASCII = bytes(range(1, 128))


def read_lines(source: Source, blocks: Iterator[bytes], encoding: str | None) -> Runs:
    """An invalid byte becomes U+FFFD, and the first gets a note."""
    newlines = io.IncrementalNewlineDecoder(None, translate=True)
    number, unfinished, noted = 1, "", False
    for text, damaged in _decode(source, blocks, encoding):
        text = unfinished + newlines.decode(text)
        if "\ufeff" in text:  # files joined with `cat` have a mark at each seam
            text = text.removeprefix("\ufeff").replace("\n\ufeff", "\n")
        if damaged and not noted:
            noted = True
            source.note(
                "has a byte that could not be decoded, and later lines may too; "
                "if the text looks wrong, name its --encoding",
                number + text.count("\n", 0, text.index("\ufffd")),
            )
        *lines, unfinished = text.split("\n")
        if lines:
            yield number, lines
            number += len(lines)
    if unfinished:
        yield number, [unfinished]


def _decode(
    source: Source, blocks: Iterator[bytes], given: str | None
) -> Iterator[tuple[str, bool]]:
    """Each block's text, and whether it had invalid bytes."""
    encoding = given or "utf_8"
    try:
        "a".encode(encoding)
    except LookupError:
        raise FilterdError(f"{given!r} is not a text encoding; try utf-8 or gbk") from None
    decoder = codecs.getincrementaldecoder(encoding)("replace")
    shown = 0
    for block in blocks:
        # A stream may begin with any amount of ASCII, which says nothing.
        if not given and not encoding.startswith("utf_16"):
            sample = _sample(block)
            if (evidence := _evidence(sample)) > shown:
                shown = evidence
                if (found := _encoding_of(sample)) != encoding:
                    encoding = found
                    decoder = codecs.getincrementaldecoder(encoding)("replace")
                    source.note(f"read as {codecs.lookup(encoding).name}")
        try:
            text = decoder.decode(block)
        except UnicodeError as error:
            raise source.error(f"is not {encoding}: {error}") from None
        yield text, text.count("\ufffd") > block.count("\ufffd".encode())
    text = decoder.decode(b"", final=True)
    yield text, "\ufffd" in text


def _sample(block: bytes) -> bytes:
    """The line that says most about the encoding.

    charset-normalizer rules an encoding out for one invalid byte anywhere in what it is shown.
    """
    if b"\0" in block:  # lines of UTF-16 cannot be cut apart as bytes
        return block[: len(block) & ~1]
    return b"" if block.isascii() else max(block.splitlines(), key=_evidence)


def _evidence(data: bytes) -> int:
    return len(data.translate(None, _ASCII))


def _encoding_of(sample: bytes) -> str:
    # Nearly any bytes are valid UTF-16, but the real thing has a NUL in each line end.
    candidates = ENCODINGS + UNMARKED_UTF_16 if sample.count(0) > 1 else ENCODINGS
    # Spam is messy on purpose, so no amount of mess may rule UTF-8 out.
    matches = from_bytes(sample, cp_isolation=candidates, threshold=1e9, preemptive_behaviour=False)
    names = [match.encoding for match in matches] or ["utf_8"]
    return "utf_8" if "utf_8" in names and not names[0].startswith("utf_16") else names[0]
