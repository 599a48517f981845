"""Degree(A, B): how strongly one word is a hypernym of the other."""

from collections.abc import Collection, Iterator

import numpy as np
from scipy.sparse import csr_array, diags_array

from filterd.training.lexicon.inflection import lemmas
from filterd.training.lexicon.senses import Tables

DELTA = 1.0
# A degree that is exactly at a threshold must not miss it by a rounding error.
_DIGITS = 9
_WORDS_AT_ONCE = 256


class Lexicon:
    """Words are in lower case. An English word that is not listed is read as its lemma."""

    def __init__(self, name: str, edition: str, words: list[str], tables: Tables) -> None:
        self.name = name
        self.edition = edition
        self.words = words
        self.tables = tables
        self._rows = {word: row for row, word in enumerate(words)}
        self._shares = csr_array(diags_array(1 / tables.senses.sum(axis=1)) @ tables.senses)
        self._nearness = tables.above.astype(np.float64)
        self._nearness.data = DELTA / (self._nearness.data + DELTA)

    def related(
        self, words: Collection[str], min_degree: float
    ) -> Iterator[tuple[str, str, float]]:
        """(A word of the lexicon, one of `words`, their degree), for each pair from `min_degree`.

        A degree is the mean over all pairs of senses, from 0 to 1, and is symmetric.
        Sorted by the second word, then the first. The first has letters and digits only, and is
        never the second. Pairs of degree 0 are left out.
        """
        rows = {word: row for word in sorted(words) if (row := self._row(word)) is not None}
        asked = list(rows)
        single = np.array([word.isalnum() for word in self.words])
        listed = np.array(self.words, object)
        by_sense = self._shares.T.tocsr()
        for start in range(0, len(asked), _WORDS_AT_ONCE):
            batch = np.array(asked[start : start + _WORDS_AT_ONCE], object)
            shares = self._shares[[rows[word] for word in batch]]
            senses = np.unique(shares.indices)
            found = (shares[:, senses] @ self._sense_degrees(senses) @ by_sense).tocoo()
            degrees = found.data.round(_DIGITS)
            kept = np.flatnonzero((degrees >= min_degree) & single[found.col])
            kept = kept[np.lexsort((found.col[kept], found.row[kept]))]
            left, right = listed[found.col[kept]], batch[found.row[kept]]
            other = left != right
            yield from zip(left[other], right[other], degrees[kept[other]].tolist(), strict=True)

    def _sense_degrees(self, senses: np.ndarray) -> csr_array:
        """The degree of each of these senses with every sense."""
        tables, nearness = self.tables, self._nearness
        by_path = nearness[senses] @ tables.first.T + tables.first[senses] @ nearness.T
        sizes = np.diff(tables.sememes.indptr)
        below = (tables.implied[senses] @ tables.sememes.T).tocoo()
        below.data = below.data == sizes[below.col]
        over = (tables.sememes[senses] @ tables.implied.T).tocoo()
        over.data = over.data == sizes[senses][over.row]
        below.eliminate_zeros()
        over.eliminate_zeros()
        nested = (below.tocsr() + over.tocsr()).tocoo()
        pair = sizes[senses][nested.row], sizes[nested.col]
        nested.data = np.minimum(*pair) / np.maximum(*pair)
        return by_path + nested.tocsr()

    def _row(self, word: str) -> int | None:
        if word in self._rows:
            return self._rows[word]
        return next((self._rows[lemma] for lemma, _ in lemmas(word) if lemma in self._rows), None)
