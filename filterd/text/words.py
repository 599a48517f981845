"""Folded characters to words: jieba's best path for Chinese, else runs of letters and digits."""

from typing import NamedTuple

import numpy as np

from filterd.text.arrays import F64, U32, Array
from filterd.text.chars import CODE, DIGIT, HAN, IN_WORD, ZERO
from filterd.text.compiled import inline, stage
from filterd.text.limits import MAX_CHARS
from filterd.text.table import SEED, Table, extend, look_up

LONGEST_WORD = 16
# Words up to this long are weighed at every character, which is cheaper than asking for any.
_USUAL_WORD = 4
# A prefix's value is its rank, 0 if it is no word, and above that a bit for each character that
# can follow it. The bits spare most of the look-ups that would find nothing.
RANK_BITS = 13
RANK = (1 << RANK_BITS) - 1
_FOLLOWER_BITS = 11


class Dictionary(NamedTuple):
    firsts: U32  # the prefixes of one character, by code point; the last is 0, for all beyond
    prefixes: Table  # the longer ones
    log_shares: F64  # by rank: log of the word's share of all text. Rank 1 is a count of 1.


class Lattice(NamedTuple):
    """Scratch space for the dictionary words that start at each character."""

    live: Array
    keys: Array
    values: Array
    ranks: Array
    depths: Array
    best: Array  # log-probability of the best path from here on


class Words(NamedTuple):
    starts: Array
    ends: Array
    keys: Array


def new_lattice() -> Lattice:
    return Lattice(
        np.empty(MAX_CHARS, np.uint32),
        np.empty(MAX_CHARS, np.uint64),
        np.empty(MAX_CHARS, np.uint32),
        np.empty((MAX_CHARS, LONGEST_WORD), np.uint16),
        np.empty(MAX_CHARS, np.uint8),
        np.empty(MAX_CHARS + LONGEST_WORD, np.float64),
    )


def new_words() -> Words:
    starts, ends = np.empty((2, MAX_CHARS), np.uint32)
    return Words(starts, ends, np.empty(MAX_CHARS, np.uint64))


@inline
def follower_bit(char: int) -> int:
    return 1 << RANK_BITS + ((char & 0xFF) * _FOLLOWER_BITS >> 8)


@inline
def masked(char: int) -> int:
    """All digits read alike, so that a number is known by its shape."""
    return ZERO if char & DIGIT else char


@inline
def _note(
    chars: Array, lattice: Lattice, live: int, at: int, depth: int, key: np.uint64, value: int
) -> int:
    """Record a prefix, and keep it among the live ones if the next character may follow it."""
    start, kept, end = np.uint64(at), np.uint64(live), at + depth + 1
    lattice.ranks[start, np.uint64(depth)] = value & RANK
    lattice.depths[start] = depth + 1
    lattice.live[kept], lattice.keys[kept] = at, key
    follower = chars[np.uint64(min(end, chars.size - 1))]
    goes_on = (value & follower_bit(follower) != 0) & (follower & HAN != 0) & (end < chars.size)
    return live + goes_on  # type: ignore[no-any-return]


@stage
def _find_words(dictionary: Dictionary, chars: Array, lattice: Lattice) -> None:
    """Try every start at one length before the next, so that the cache misses overlap."""
    live = 0
    for at in range(chars.size):
        value = dictionary.firsts[np.uint64(min(chars[at] & CODE, dictionary.firsts.size - 1))]
        for depth in range(_USUAL_WORD):
            lattice.ranks[at, depth] = 0
        live = _note(chars, lattice, live, at, 0, extend(SEED, chars[at]), value)
    for depth in range(1, LONGEST_WORD):
        tried, live = live, 0
        for index in range(tried):
            lattice.keys[index] = extend(lattice.keys[index], chars[lattice.live[index] + depth])
            lattice.values[index] = look_up(dictionary.prefixes, lattice.keys[index])
        for index in range(tried):
            at, key, value = lattice.live[index], lattice.keys[index], lattice.values[index]
            live = _note(chars, lattice, live, at, depth, key, value)
        if not live:
            break


@inline
def _weigh(
    dictionary: Dictionary, lattice: Lattice, at: np.uint64, depth: int, best: float, length: int
) -> tuple[float, int]:
    share = dictionary.log_shares[lattice.ranks[at, np.uint64(depth)]]
    path = share + lattice.best[at + np.uint64(depth + 1)]
    return (path if path >= best else best), (depth + 1 if path >= best else length)


@stage
def _choose_words(dictionary: Dictionary, chars: Array, lattice: Lattice) -> None:
    """Leave in `depths` the length of the best word at each character. A tie goes to the longer."""
    for past in range(chars.size, chars.size + _USUAL_WORD):
        lattice.best[past] = 0.0
    onward = 0.0
    for back in range(chars.size):
        at = np.uint64(chars.size - 1 - back)
        best, length = -np.inf, 1
        for depth in range(1, _USUAL_WORD):
            best, length = _weigh(dictionary, lattice, at, depth, best, length)
        if (chars[at] & HAN != 0) & (lattice.depths[at] > _USUAL_WORD):
            for depth in range(_USUAL_WORD, lattice.depths[at]):
                best, length = _weigh(dictionary, lattice, at, depth, best, length)
        # The lone character comes last, since it alone must wait for the step before.
        rank = max(lattice.ranks[at, 0], np.uint16(best == -np.inf))
        alone = dictionary.log_shares[rank] + onward
        lattice.depths[at] = 1 if alone > best else length
        onward = (alone if alone > best else best) if chars[at] & HAN else 0.0
        lattice.best[at] = onward


@stage
def cut(dictionary: Dictionary, chars: Array, lattice: Lattice, words: Words) -> int:
    """Fill `words`, and return how many there are."""
    everything = 0
    for at in range(chars.size):
        everything |= chars[at]
    if everything & HAN:
        _find_words(dictionary, chars, lattice)
        _choose_words(dictionary, chars, lattice)
    # Word ends are unpredictable, so every character writes a word and only the last one keeps it.
    count = start = left = 0
    key = SEED
    for at in range(chars.size):
        char = chars[at]
        following = chars[at + 1] if at + 1 < chars.size else 0
        left = (lattice.depths[at] if at == start else left) - 1
        goes_on = (
            left > 0 if char & HAN else (char & IN_WORD != 0) & (following & (IN_WORD ^ HAN) != 0)
        )
        key = extend(key, masked(char))
        words.starts[count], words.ends[count], words.keys[count] = start, at + 1, key
        count += (char & IN_WORD != 0) & (not goes_on)
        start = start if goes_on else at + 1
        key = key if goes_on else SEED
    return count
