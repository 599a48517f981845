"""Telling from a table's first rows where its header ends and which column is which."""

import re
from collections import Counter
from dataclasses import dataclass, field

from filterd.files.delimited import Record
from filterd.files.source import Source
from filterd.files.words import EVERYDAY_WORDS, LABEL_WORDS, fold, known_columns

MAX_TITLE_ROWS = 20
MAX_LABEL_LENGTH = 40


@dataclass(frozen=True)
class Wanted:
    """What the caller needs of a file, and the columns that the user named or numbered."""

    labels: bool
    text_column: str | None = None
    label_column: str | None = None

    def chosen(self) -> dict[str, str]:
        roles = {"text": self.text_column, "label": self.label_column}
        return {role: name for role, name in roles.items() if name is not None}

    def columns(self, names: list[str]) -> dict[str, int]:
        """The position of each role among these names, the user's choices first."""
        folded = [fold(name[:200]) for name in names]
        chosen = {}
        for role, name in self.chosen().items():
            if fold(name) in folded:
                chosen[role] = folded.index(fold(name))
            elif name.isdecimal() and 0 < int(name) <= len(names):
                chosen[role] = int(name) - 1
        return chosen | {
            role: i
            for role, i in known_columns(names).items()
            if role not in self.chosen() and i not in chosen.values()
        }


@dataclass(frozen=True)
class Layout:
    columns: dict[str, int]  # role -> position; "text" is always there
    width: int
    first_line: int  # of the data
    header: list[str] = field(default_factory=list)


def is_blank(cells: list[str]) -> bool:
    return not "".join(cells).strip()


def trimmed(cells: list[str]) -> list[str]:
    end = len(cells)
    while end and not cells[end - 1].strip():
        end -= 1
    return cells[:end]


def find_header(rows: list[Record], wanted: Wanted, surely_table: bool) -> int | None:
    """The index of the row that names the columns. `rows` has no blank ones."""
    asked = {fold(name) for name in wanted.chosen().values() if not name.isdecimal()}
    for i, (_, cells) in enumerate(rows[:MAX_TITLE_ROWS]):
        names = trimmed(cells)
        below = [row for _, row in rows[i + 1 :]]
        if asked and asked <= {fold(name[:200]) for name in names}:
            return i
        if _holds_a_label(names, below):
            return None
        known = known_columns(names)
        if len(known) > 1 and (surely_table or "text" in known):
            return i
        if below and known_columns(below[0]).keys() >= {"text", "label"}:
            continue
        above = [trimmed(row) for _, row in rows[:i]]
        if (
            "text" in known
            and (surely_table or i == 0)
            and _heads(names, above, below, surely_table)
        ):
            return i
    return None


def _heads(
    names: list[str], above: list[list[str]], below: list[list[str]], surely_table: bool
) -> bool:
    """Whether a row with just one known name is a header. A message, too, can be "text"."""
    if len(names) == 1:
        # A lone "Messages" above a wider table is its title.
        narrow = sum(len(trimmed(row)) == 1 for row in below) * 2 >= len(below)
        return surely_table and len(above) < 3 and narrow
    if any(len(row) >= len(names) for row in above) or {"0", "1"} & set(names):
        return False
    if surely_table:
        return sum(len(row) >= len(names) for row in below) >= 0.9 * len(below)
    return len(below) > 1 and all(len(row) == len(names) for row in below)


def _holds_a_label(cells: list[str], below: list[list[str]]) -> bool:
    """Tells the row `spam,text` from the header `spam,text`, and from titles."""
    if len(cells) < 2:
        return False
    for i, cell in enumerate(cells):
        word = fold(cell[:MAX_LABEL_LENGTH])
        if word in {"ham", "spam", "正常", "垃圾"} and (
            word != "spam" or {"ham", "spam"} & set(_folded(below, i)) or not below
        ):
            return True
    return False


def _column(rows: list[list[str]], i: int) -> list[str]:
    return [row[i] if i < len(row) else "" for row in rows]


def _folded(rows: list[list[str]], i: int) -> list[str]:
    return [fold(cell[: MAX_LABEL_LENGTH + 1]) for cell in _column(rows, i)]


def _share(rows: list[list[str]], i: int, words: frozenset[str]) -> float:
    return sum(word in words for word in _folded(rows, i)) / len(rows)


def _width(rows: list[list[str]]) -> int:
    """The fewest cells that a good part of the rows have: more may be commas in a text."""
    counts = Counter(len(trimmed(row)) for row in rows)
    return min((n for n in counts if n > 1 and counts[n] * 10 >= len(rows)), default=1)


def has_labels(rows: list[Record]) -> bool:
    """Whether these are surely labelled rows, and not sentences with commas in them."""
    cells = [row for _, row in rows]
    split = [row for row in cells if len(row) > 1]
    if not split or len(split) * 2 <= len(cells):
        return False
    words = LABEL_WORDS - EVERYDAY_WORDS if len(split) > 2 else frozenset({"ham", "spam"})
    return any(
        _share(split, i, words) > 0.8 or (i == 0 and _share(split, i, frozenset({"ham"})) > 0.2)
        for i in range(_width(split))
    )


def is_regular(rows: list[Record], wanted: Wanted) -> bool:
    """Whether nearly all rows have several cells, one of them a label or a number."""
    cells = [row for _, row in rows]
    split = [row for row in cells if len(row) > 1]
    if not split or len(split) < 0.9 * len(cells):
        return False
    if (
        not (wanted.labels or wanted.chosen())
        and len(split) < 20
        and _share(split, 0, EVERYDAY_WORDS)
    ):
        return False  # "No, thanks"
    return bool(wanted.chosen()) or any(
        (len(split) > 2 and _is_numbers(_column(split, i)))
        or (_is_labels(split, i) and (wanted.labels or len({len(row) for row in split}) == 1))
        for i in range(_width(split))
    )


def _is_numbers(column: list[str]) -> bool:
    return all(re.fullmatch(r"\s*[A-Za-z+_-]*\d[\w:/. -]{0,36}", cell, re.ASCII) for cell in column)


def _is_labels(rows: list[list[str]], i: int) -> bool:
    words = [word for word in _folded(rows, i) if word]
    return bool(words) and (
        _share(rows, i, LABEL_WORDS) > 0.5
        or (max(map(len, words)) <= MAX_LABEL_LENGTH and len(set(words)) * 2 <= len(words))
    )


def find_layout(source: Source, rows: list[Record], header: int | None, wanted: Wanted) -> Layout:
    """Assign the columns. Raises FilterdError rather than guess between equals."""
    if header is None:
        header, start = _unnamed_start(rows)
    else:
        start = header + 1
    for line, _ in rows[: start if header is None else header]:
        source.note("skipped as a title", line)
    data = [row for _, row in rows[start:]]
    names = [] if header is None else trimmed(rows[header][1])
    width = len(names) or _width(data)
    columns = wanted.columns(names or [""] * width)
    listing = f"its columns are {', '.join(names)}" if names else "it has no header"
    for role, name in wanted.chosen().items():
        if role not in columns:
            raise source.error(f"has no column {name!r}; {listing}")
    named = len(columns)
    if "label" not in columns and data:
        found = _label_columns(data, [i for i in range(width) if i not in columns.values()])
        if len(found) == 1 and (width > 1 or "text" in columns):
            columns["label"] = found[0]
    if "text" not in columns:
        found = _text_columns(data, [i for i in range(width) if i not in columns.values()])
        if len(found) != 1:
            raise source.error(
                f"cannot tell which column has the text ({listing}); "
                "give its name or number with --text-column"
            )
        columns["text"] = found[0]
    if wanted.labels and "label" not in columns:
        others = [i for i in range(width) if i != columns["text"]]
        if names or len(others) != 1 or _is_numbers(_column(data, others[0])):
            raise source.error(
                f"cannot tell which column has the labels ({listing}); "
                "give its name or number with --label-column"
            )
        columns["label"] = others[0]
    if len(columns) > named and width > 1 and (names or width > 2):
        source.note(
            ", ".join(
                f"{role} from column {columns[role] + 1}"
                for role in (("text", "label") if wanted.labels else ("text",))
            )
        )
    first_line = rows[start - 1][0] + 1 if start else 1
    return Layout(columns, width, first_line, names)


def _unnamed_start(rows: list[Record]) -> tuple[int | None, int]:
    """With no known column name: the index of the header, if any, and of the first data row."""
    cells = [trimmed(row) for _, row in rows]
    width = _width(cells)
    start = next((i for i, row in enumerate(cells[:MAX_TITLE_ROWS]) if len(row) >= width), 0)
    if any(fold(cell[:64]) in LABEL_WORDS for row in cells[:start] for cell in row):
        start = 0  # a row with a cell missing is no title
    first, below = cells[start], cells[start + 1 :]
    if width > 1 and below and all(re.fullmatch(r"\s*\w[\w ()/-]{0,23}", cell) for cell in first):
        odd_label = any(
            _share(below, i, LABEL_WORDS) == 1 and fold(first[i]) not in LABEL_WORDS
            for i in range(min(width, len(first)))
        )
        if odd_label and all(len(cell.split()) < 3 for cell in first):
            return start, start + 1
    return None, start


def _label_columns(rows: list[list[str]], free: list[int]) -> list[int]:
    shares = {i: _share(rows, i, LABEL_WORDS) for i in free}
    if (best := max(shares.values(), default=0)) > 0 and (
        found := [i for i in free if shares[i] == best and (best >= 0.5 or _is_labels(rows, i))]
    ):
        return found
    return [i for i in free if _is_labels(rows, i)] if len(free) == 2 else []


def _text_columns(rows: list[list[str]], free: list[int]) -> list[int]:
    """The columns that have nearly as many letters as any."""
    distinct = {i: "".join({cell[:1000] for cell in _column(rows, i)}) for i in free}
    letters = {i: len(re.sub(r"[\W\d]", "", distinct[i]).encode()) for i in free}
    most = max(letters.values(), default=0)
    return [i for i in free if letters[i] * 2 >= most]
