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
from starter.slots import RESERVED
from starter.templates import Row, template_rows

OPTIONS = Options(min_messages=5, min_support=8, min_confidence=0.3, term_weight=0.25)
CAUTION = 0.0


def all_rows(corpora: Path, without: Collection[str] = ()) -> list[Row]:
    rows = [*template_rows(), *corpus_rows(corpora)]
    # The reserved ending would tell a template from a real message, so the model never sees it.
    return [
        row._replace(text=row.text.replace(RESERVED, ""))
        for row in rows
        if row.source not in without
    ]


def build(
    rows: Sequence[Row], lexicons: Sequence[Lexicon], progress: Progress = unreported
) -> Trained:
    labelled = Labelled([row.text for row in rows], [row.label for row in rows])
    groups = {row.text: zlib.crc32(row.family.encode()) for row in rows}
    return train(labelled, OPTIONS, lexicons=lexicons, groups=groups, progress=progress)
