"""From labels to terms: selection, then the patterns that lead to what was selected."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from filterd.model.expansion import MOST_PATTERNS_A_WORD, Expansion
from filterd.text.arrays import Array
from filterd.training.corpus import Corpus, Ragged, expand_corpus
from filterd.training.lexicon.lexicon import Lexicon
from filterd.training.options import Options
from filterd.training.patterns.association import Associations
from filterd.training.patterns.hypernym import Hypernyms
from filterd.training.patterns.patterns import compile_expansion, convergent, joined, no_patterns
from filterd.training.selection import count, members_of, select, select_in_two_stages
from filterd.training.vocabulary import Vocabulary

# Patterns are mined from an even sample of a corpus that has more words than this.
_MOST_WORDS_MINED = 2_000_000
_NO_CEILING = 1e9
TERMS_A_LABEL = 0.4


class Terms(NamedTuple):
    expansion: Expansion
    words: list[str]
    values: csr_array  # for each text of the corpus


class TermMiner:
    """Does once the work that needs no labels, so that each fold can do the rest on its own."""

    def __init__(
        self,
        corpus: Corpus,
        vocabulary: Vocabulary,
        labels: int,
        lexicons: Sequence[Lexicon],
        options: Options,
    ) -> None:
        # A term needs labels to be weighed. With few, a few terms that gather many votes do best.
        self._default_size = int(
            np.clip(TERMS_A_LABEL * labels, 40, max(40, len(vocabulary.words) // 5)).clip(max=2000)
        )
        # With many labels, a word's further patterns cost time in service and gain nothing.
        self._most_patterns = options.patterns_a_word or (
            MOST_PATTERNS_A_WORD if labels < 1000 else 4
        )
        self._corpus, self._vocabulary, self._options = corpus, vocabulary, options
        starts, words = vocabulary.sequences
        share = min(1.0, _MOST_WORDS_MINED / max(words.size, 1))
        self._sample = np.random.default_rng(0).random(starts.size - 1) < share
        self._associations = self._hypernyms = None
        if "association" in options.expand:
            self._associations = Associations(vocabulary.occurrences[self._sample], options)
        if "hypernym" in options.expand and lexicons:
            sizes = np.diff(starts)
            sample = Ragged(
                np.append(0, sizes[self._sample].cumsum()), words[self._sample.repeat(sizes)]
            )
            self._hypernyms = Hypernyms(lexicons, vocabulary.words, sample, options)

    def terms(self, classes: Array, gamma: float | None = None) -> Terms:
        """`classes` is -1 for texts whose labels may not be used. `gamma` selects in two stages."""
        options, words = self._options, self._vocabulary.words
        counts = count(self._vocabulary.occurrences, classes)
        if gamma is None:
            size = options.select or self._default_size
            selected = select(
                counts, options.measure, options.scope == "local", size, options.select_from
            )
        else:
            selected = select_in_two_stages(counts, gamma)

        found = [no_patterns(options.longest_left, counts.a.shape[1])]
        if self._associations:
            members = members_of(classes[self._sample], counts.a.shape[1])
            found.append(self._associations.patterns(selected, members))
        if self._hypernyms:
            found.append(self._hypernyms.patterns(selected, counts.a))
            words = self._hypernyms.words[:]
        patterns = joined(found)
        kept = convergent(patterns, counts.a, options.min_convergence, options.min_evidence)

        ceiling = 1.0 if options.values == "binary" else _NO_CEILING
        expansion, spellings = compile_expansion(
            words, selected, patterns.where(kept), options.alpha, ceiling, self._most_patterns
        )
        return Terms(expansion, spellings, expand_corpus(expansion, self._corpus))
