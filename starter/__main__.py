"""Rebuild the bundled model, and show how it did on the families that were held out."""

import os
import sys
from pathlib import Path

import numpy as np

from filterd.cli.terminal import progress_bar
from filterd.model.file import STARTER, write_model
from filterd.training.lexicon.store import read_lexicon
from starter.build import all_rows, build

_FOLDERS = "CORPORA_DIR", "HOWNET_DIR", "WORDNET_DIR"


def main() -> None:
    if unset := [name for name in _FOLDERS if not os.environ.get(name)]:
        sys.exit(f"Set {', '.join(unset)}: see docs/model-card.md.")
    corpora, hownet, wordnet = (Path(os.environ[name]) for name in _FOLDERS)
    lexicons = [read_lexicon("hownet", hownet / "thunlp"), read_lexicon("wordnet", wordnet)]
    rows = all_rows(corpora)
    with progress_bar() as progress:
        model, (texts, spam, scores), _ = build(rows, lexicons, progress)
    source_of = {row.text: row.source for row in rows}
    sources = np.array([source_of[text] for text in texts])
    print(f"{'Held out':30}{'Rows':>8}{'Blocked':>9}{'From 0.5':>9}")
    for is_spam, source in sorted(set(zip(spam.tolist(), sources.tolist(), strict=True))):
        theirs = scores[(sources == source) & (spam == is_spam)]
        shares = (f"{(theirs >= least).mean():9.2%}" for least in (model.block_from, 0.5))
        print(f"{'spam' if is_spam else 'ham':5}{source:25}{theirs.size:8,}", *shares, sep="")
    print(f"Wrote model {write_model(model, STARTER).id}, {STARTER.stat().st_size / 1e6:.1f} MB.")


if __name__ == "__main__":
    main()
