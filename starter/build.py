"""Training the starter model."""

import zlib
from collections.abc import Collection, Sequence
from pathlib import Path

from filterd.files.labelled import Labelled
from filterd.progress import Progress, unreported
from filterd.training.lexicon.lexicon import Lexicon
from filterd.training.options import Options
from filterd.training.train import Trained, train
from starter.corpora import corpus_rows
from starter.disguised import disguised
from starter.slots import RESERVED
from starter.templates import Row, template_rows

OPTIONS = Options(
    min_messages=5, min_support=8, min_confidence=0.4, patterns_a_word=2, term_weight=0.25
)

# How far from the boundary each source's ham and spam should lie, where 1 is usual. Real messages
# outrank templates, and service messages outrank advertisements.
_HAM_GOALS = {
    "zh service templates": 2.2,
    "en service templates": 2.0,
    "other service templates": 2.5,
    **dict.fromkeys(["ph-inbox", "en-codes"], 3.0),
    **dict.fromkeys(["en-personal", "uci-sms"], 2.0),
    **dict.fromkeys(["zh-personal", "zh chat templates", "en chat templates"], 1.6),
}
_SPAM_GOALS = {
    "zh-disguised": 2.2,
    "zh spam, in pinyin": 1.4,
    "zh-contest": 1.4,
    "zh spam templates": 1.4,
    "en-phishing": 3.2,
    "uci-sms": 3.5,
    "ph-inbox": 1.6,
    "en spam templates": 1.2,
}


def all_rows(corpora: Path, without: Collection[str] = ()) -> list[Row]:
    # The reserved ending would tell a template from a real message, so the model never sees it.
    rows = [
        row._replace(text=row.text.replace(RESERVED, ""))
        for row in (*template_rows(), *corpus_rows(corpora))
        if row.source not in without
    ]
    return [*rows, *disguised(rows)]


def goal_of(row: Row) -> float:
    return (_HAM_GOALS if row.label == "ham" else _SPAM_GOALS).get(row.source, 1.0)


def build(
    rows: Sequence[Row], lexicons: Sequence[Lexicon], progress: Progress = unreported
) -> Trained:
    labelled = Labelled([row.text for row in rows], [row.label for row in rows])
    groups = {row.text: zlib.crc32(row.family.encode()) for row in rows}
    goals = {row.text: goal_of(row) for row in rows}
    return train(
        labelled, OPTIONS, lexicons=lexicons, groups=groups, goals=goals, progress=progress
    )
