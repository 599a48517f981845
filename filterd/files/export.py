"""Writing messages to a file that `train` reads, and that a spreadsheet takes for text."""

import csv
import json
import tempfile
from collections.abc import Iterable, Sequence
from pathlib import Path

from filterd.errors import FilterdError

# A spreadsheet would run a cell that opens with one of these, even after blanks.
_FORMULA_SIGNS = tuple("=+-@＝＋－＠")


def check_name(path: Path) -> None:
    if path.suffix.lower() not in (".csv", ".jsonl"):
        raise FilterdError(f"Cannot tell how to write {path}. End its name in .csv or .jsonl.")
    if not path.parent.is_dir():
        raise FilterdError(f"Cannot write {path}: there is no folder {path.parent}.")


def write_rows(path: Path, names: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    """Replaces the file in one step. Only its owner may read it, since messages are private."""
    is_csv = path.suffix.lower() == ".csv"
    with tempfile.TemporaryDirectory(dir=path.parent) as folder:
        draft = Path(folder, path.name)
        draft.touch(0o600)
        # Without a byte order mark, Excel reads a CSV file in the local code page.
        encoding = "utf-8-sig" if is_csv else "utf-8"
        with draft.open("w", encoding=encoding, errors="replace", newline="") as file:
            if is_csv:
                table = csv.writer(file, quoting=csv.QUOTE_ALL)
                table.writerow(names)
                table.writerows(map(_as_text, row) for row in rows)
            else:
                for row in rows:
                    record = dict(zip(names, row, strict=True))
                    file.write(json.dumps(record, ensure_ascii=False) + "\n")
        draft.replace(path)


def _as_text(cell: str) -> str:
    # A NUL would make the file look binary, or like UTF-16.
    cell = cell.replace("\0", "")
    return f"'{cell}" if cell.lstrip().startswith(_FORMULA_SIGNS) else cell
