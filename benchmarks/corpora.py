"""The public corpora: a folder for each under CORPORA_DIR, with train.tsv and test.tsv."""

import os
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from filterd.files.labelled import Labelled, read_labelled

SEVEN = (
    "uci-sms",
    "youtube-comments",
    "zh-inbox",
    "zh-qq-groups",
    "zh-game-chat",
    "zh-contest",
    "zh-spam-kinds",
)
# It has no ham, so its errors are errors of kind.
KINDS_ONLY = "zh-spam-kinds"


def path_of(corpus: str, file: str) -> Path:
    if not os.environ.get("CORPORA_DIR"):
        raise SystemExit("set CORPORA_DIR to the folder that holds the corpora")
    path = Path(os.environ["CORPORA_DIR"], corpus, file)
    if not path.is_file():
        raise SystemExit(f"{path} is missing")
    return path


@cache
def load(corpus: str, split: str) -> Labelled:
    """`split` is "train" or "test". Callers share the result, so they must not change it."""
    return read_labelled([str(path_of(corpus, f"{split}.tsv"))])


def subset(labelled: Labelled, rows: Iterable[int]) -> Labelled:
    rows = list(rows)
    return Labelled([labelled.texts[row] for row in rows], [labelled.labels[row] for row in rows])
