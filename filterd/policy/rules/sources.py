"""Reading the text files that rules come from, and refusing those that were not saved whole."""

import re
from collections.abc import Mapping
from pathlib import Path

from filterd.errors import FilterdError
from filterd.policy.stamps import Stamps, stamps_of

_MOST_BYTES = 64 << 20
_COMMENT = re.compile(r"^\s*#.*|\s#\s.*")
_QUOTED = re.compile(r'"[^"].*"')
_SEPARATORS = ",;\t|，；、"
_NEXT_TABLE = re.compile(r"(?:\s|#.*)*+(?:\[|\Z)")


class Sources:
    """The files that one reading opened, or tried to.

    `in_force` is the text of each as the present rules were read from it.
    """

    def __init__(self, in_force: Mapping[Path, str] | None = None) -> None:
        self._in_force = in_force or {}
        self.stamps: Stamps = {}
        self.texts: dict[Path, str] = {}

    def toml(self, path: Path) -> str:
        text = self._read(path)
        # A rule that has lost its last conditions is still valid, and matches far more.
        if not _NEXT_TABLE.match(self._lost_end(path, text)):
            raise _half_saved(path, "a table")
        return text

    def entries(self, path: Path) -> list[str]:
        """As `lines`, but not of a table, whose rows would be listed and never match."""
        entries = self.lines(path)
        rows = list(filter(_QUOTED.fullmatch, entries))
        for separator in _SEPARATORS:
            parted = [entry for entry in entries if separator in entry]
            rows = parted if 2 * len(parted) > len(entries) else rows
        if rows:
            raise FilterdError(
                f"{path} looks like a table, as in {rows[0][:80]!r}. A list has one entry a line, "
                "with no quotes or columns. If that is one entry, write it in the rule itself."
            )
        return entries

    def lines(self, path: Path) -> list[str]:
        """Without comments and blank lines."""
        lines = self._read(path).split("\n")
        bare = (_COMMENT.sub("", line) if "#" in line else line for line in lines)
        if entries := list(filter(None, map(str.strip, bare))):
            return entries
        raise FilterdError(f"{path} has no entries. To stop using a list, remove it from its rule.")

    def _read(self, path: Path) -> str:
        self.stamps |= stamps_of([path])
        try:
            if path.stat().st_size > _MOST_BYTES:
                raise FilterdError(f"{path} is over 64 MiB, the limit for rules and their lists.")
            text = path.read_text(encoding="utf-8-sig")
        except OSError as error:
            raise FilterdError(f"Cannot read {path}: {error.strerror}.") from None
        except UnicodeDecodeError:
            raise FilterdError(f"{path} is not UTF-8, or is cut short. Save it as UTF-8.") from None
        if "\0" in text:
            raise FilterdError(f"{path} holds NUL bytes: it is half-saved, or is not UTF-8.")
        if not text.endswith("\n") and text and self._lost_end(path, text)[:1] not in "\n":
            raise _half_saved(path, "a line")
        self.texts[path] = text
        return text

    def _lost_end(self, path: Path, text: str) -> str:
        before = self._in_force.get(path, "")
        return before[len(text) :] if text and before.startswith(text) else ""


def _half_saved(path: Path, where: str) -> FilterdError:
    return FilterdError(
        f"{path} looks half-saved: it is the file in force, cut off in the middle of {where}. "
        "If that was meant, add a comment at its end."
    )
