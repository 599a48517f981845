"""Choose the peers' settings, on a part of each train.tsv that shares no opening with the rest."""

import re
import zlib
from functools import cache
from itertools import product
from operator import ne
from statistics import geometric_mean
from typing import Any

from benchmarks.corpora import SEVEN, load, subset
from benchmarks.peers import Characters, FastText, Peer, VowpalWabbit, Words
from benchmarks.tables import print_row, start_table
from filterd.files.labelled import Labelled

GRIDS: dict[type[Peer], dict[str, list[Any]]] = {
    Words: {"longest": [1, 2], "cost": [1, 3, 10], "balanced": [False, True]},
    Characters: {"longest": [2, 3], "cost": [1, 3, 10], "balanced": [False, True]},
    FastText: {"rate": [0.2, 0.5, 1.0], "epochs": [25, 100]},
    VowpalWabbit: {"loss": ["logistic", "hinge"], "rate": [0.1, 0.25, 0.5, 2], "passes": [5, 20]},
}
_MOST_ROWS = 8000


@cache
def _split(corpus: str) -> tuple[Labelled, Labelled]:
    rows = load(corpus, "train")
    rows = subset(rows, range(0, len(rows.texts), len(rows.texts) // _MOST_ROWS + 1))
    openings = (re.sub(r"[\W\d]", "", text.lower())[:12] for text in rows.texts)
    held = [zlib.crc32(opening.encode()) % 3 == 0 for opening in openings]
    kept, out = ([row for row, h in enumerate(held) if h == side] for side in (False, True))
    return subset(rows, kept), subset(rows, out)


def _errors(peer: Peer, corpus: str) -> int:
    kept, out = _split(corpus)
    return sum(map(ne, peer.fit(kept.texts, kept.labels).predict(out.texts), out.labels))


def main() -> None:
    for peer, grid in GRIDS.items():
        start_table(peer.name, "Held-out errors.", ", ".join(grid), *SEVEN, "Geometric mean")
        for values in product(*grid.values()):
            errors = [_errors(peer(**dict(zip(grid, values, strict=True))), c) for c in SEVEN]
            print_row(", ".join(map(str, values)), *errors, f"{geometric_mean(errors):.1f}")


if __name__ == "__main__":
    main()
