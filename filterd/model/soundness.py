"""What the kernels take on trust. They check no bounds, so a model is checked once, on loading."""

import numpy as np

from filterd.model.expansion import MOST_PATTERNS_A_WORD, PATTERN_KINDS, Expansion
from filterd.model.head import Head
from filterd.model.model import Card
from filterd.model.scorer import Scorer
from filterd.text import chars
from filterd.text.arrays import Array
from filterd.text.reader import Reader
from filterd.text.table import VALUE, Table
from filterd.text.words import RANK

MOST_BITS = 24
_LARGEST_NUMBER = 1e30


def _require(holds: object, what: str) -> None:
    if not holds:
        raise ValueError(f"bad {what}")


def _within(values: Array, low: float, high: float) -> bool:
    return not values.size or bool(low <= values.min() and values.max() <= high)


def _check_table(table: Table, largest: int) -> None:
    _require(table.pilots.size and table.entries.size, "table size")
    _require(_within(table.entries & VALUE, 0, largest), "table value")


def _check_reader(reader: Reader) -> None:
    table, several, splits = reader.folding
    _require(0 <= reader.bits <= MOST_BITS, "number of slots")
    _require(several.shape[1] <= 4, "longest fold")
    _require(_within(table[table & chars.SEVERAL != 0] & chars.CODE, 0, len(several) - 1), "fold")
    for entries in (table, several):
        _require(_within(np.bitwise_count(entries & (chars.IN_WORD | chars.SPACE)), 0, 1), "kind")
        _require(not np.any((entries & chars.PART != 0) & (entries & chars.HAN == 0)), "half")
    _require(reader.dictionary.log_shares.size == RANK + 1, "dictionary")
    _require(reader.dictionary.firsts.size, "dictionary")
    _check_table(splits, chars.CODE)
    _check_table(reader.dictionary.prefixes, int(VALUE))
    _check_table(reader.sounds.by_spelling, 0xFFFF)


def _check_expansion(expansion: Expansion, words: int) -> None:
    rows, starts = expansion.rights.size, expansion.starts.astype(np.int64)
    _check_table(expansion.vocabulary, words)
    _require(0 <= expansion.terms <= words and starts.size == words + 2, "vocabulary")
    _require(_within(np.diff(starts), 0, MOST_PATTERNS_A_WORD), "pattern index")
    _require(starts[expansion.terms + 1] == 0 and starts[-1] == rows, "pattern index")
    _require(len(expansion.others) == expansion.kinds.size == rows, "number of patterns")
    _require(_within(expansion.rights, 1, expansion.terms), "right side")
    _require(_within(expansion.others, 1, words), "left side")
    _require(_within(expansion.kinds, 0, len(PATTERN_KINDS) - 1), "kind of pattern")
    _require(0 < expansion.alpha < 100 and 0 < expansion.ceiling <= _LARGEST_NUMBER, "term value")


def _check_head(head: Head, classes: int, slots: int, terms: int) -> None:
    _require(
        all(v.size == classes for v in (head.steps, head.biases, head.slopes, head.offsets)),
        "classes",
    )
    if not classes:
        return
    _require(head.surface.shape == (slots, classes), "surface weights")
    _require(head.terms.shape == (terms + 1, classes + 1), "term weights")
    _require(head.terms[:, 0].min() >= 0, "energy")
    positive = np.append(head.slopes, [head.surface_floor, head.term_floor])
    _require(_within(positive, 1 / _LARGEST_NUMBER, _LARGEST_NUMBER), "slope or floor")
    for numbers in (head.terms, head.steps, head.biases, head.offsets):
        _require(_within(numbers, -_LARGEST_NUMBER, _LARGEST_NUMBER), "weight")


def check_sound(scorer: Scorer, card: Card) -> None:
    """Raises ValueError if scoring could read out of bounds, or give a score that is no number."""
    _check_reader(scorer.reader)
    _check_expansion(scorer.expansion, len(card.words))
    kinds, slots, terms = len(card.kinds), 1 << scorer.reader.bits, scorer.expansion.terms
    _check_head(scorer.spam, min(scorer.spam.biases.size, 1), slots, terms)
    _check_head(scorer.kinds, kinds, slots, terms)
    _require(scorer.code_matrix.shape in ((0, 0), (kinds, kinds)), "code matrix")
    long, narrowest, toll, rate, doubt_below = scorer.windowing
    _require(0 < narrowest <= long < 1 << 31, "window")
    _require(0 < toll <= _LARGEST_NUMBER and 0 <= rate <= _LARGEST_NUMBER, "allowance")
    _require(abs(doubt_below) <= _LARGEST_NUMBER, "allowance")
    _require(0 < card.block_from <= 1, "threshold")
