"""Surface features: n-grams, words, sounds and shapes, each hashed to a slot of the weights.

A feature counts once however often it occurs. Each remembers where it first began, so that an
explanation can credit a word with it.
"""

from typing import NamedTuple

import numpy as np

from filterd.text.arrays import U16, Array
from filterd.text.chars import CODE, DIGIT, HAN, IN_WORD, LETTER, SPACE
from filterd.text.compiled import inline, stage
from filterd.text.limits import MAX_CHARS
from filterd.text.links import next_host, traits
from filterd.text.table import MULTIPLIER, SEED, Table, extend, look_up, mix
from filterd.text.words import Words, masked

# The place of a feature of the whole text, such as its length.
EVERYWHERE = MAX_CHARS
MOST_FEATURES = 12 * MAX_CHARS

_WORD, _WORD_PAIR, _FIRST, _LAST, _SOUNDS, _NUMBER, _SHAPE, _SIZE, _HOST = (
    np.uint64(salt) << np.uint64(56) for salt in range(1, 10)
)
_LONGEST_SYLLABLE = 6
_MOST_HOSTS, _TRAIT_COPIES = 4, 3
_SEEN_BYTES = 1 << 13
# Longer numbers are known by their length and first two digits, so that none is learnt whole.
_LONGEST_WHOLE_NUMBER = 5


class Sounds(NamedTuple):
    by_code: U16  # a Chinese character's syllable, from 1
    by_spelling: Table


class Features(NamedTuple):
    """Scratch space."""

    hashes: Array  # every occurrence
    origins: Array  # the place of each
    emitted: Array  # of one number: how many there are
    slots: Array  # without the repeats
    seen: Array  # a bit for each value of a hash's top 16


def new_features() -> Features:
    hashes, origins, slots = np.empty((3, MOST_FEATURES), np.uint32)
    return Features(hashes, origins, np.zeros(1, np.int64), slots, np.empty(_SEEN_BYTES, np.uint8))


@inline
def _emit(features: Features, count: int, key: np.uint64, place: int) -> int:
    features.hashes[np.uint64(count)] = key * MULTIPLIER >> np.uint64(32)
    features.origins[np.uint64(count)] = place
    return count + 1


@inline
def _code(chars: Array, at: int) -> np.uint32:
    return np.uint32(masked(chars[np.uint64(at)]) & CODE)


@inline
def _grow(gram: np.uint32, code: np.uint32) -> np.uint32:
    """A 32-bit hash, so that the n-gram loop runs on wide vectors."""
    return np.uint32(np.uint32(gram ^ gram >> np.uint32(15) ^ code) * np.uint32(0x9E3779B1))


@inline
def _is_plain(chars: Array, at: int) -> bool:
    return (chars[at] | chars[at + 1] | chars[at + 2]) & CODE < 128  # type: ignore[no-any-return]


@stage
def _grams(chars: Array, features: Features) -> int:
    """Two n-grams a character: 4 and 5 long in ASCII, where one says little, else 1 and 2."""
    size = max(chars.size - 2, 0)
    short, long = features.hashes, features.hashes[size:]
    for at in range(size):
        long[at] = _grow(_grow(np.uint32(1), _code(chars, at + 1)), _code(chars, at + 2))
        short[at] = _grow(long[at], _code(chars, at))
    for at in range(size - 1):
        four = _grow(short[at], _code(chars, at + 3))
        short[at] = four if _is_plain(chars, at) else short[at]
    for at in range(size - 2):
        five = _grow(short[at], _code(chars, at + 4))
        long[at] = five if _is_plain(chars, at) else long[at]
    for at in range(size):
        one = _grow(np.uint32(1), _code(chars, at + 1))
        short[at] = short[at] if _is_plain(chars, at) else one
    for row in range(2):
        places = features.origins[row * size :]
        for at in range(size):
            places[at] = at + 1
    return 2 * size


@stage
def _hosts(chars: Array, words: Words, total: int, features: Features, count: int) -> int:
    """A trait is emitted several times, to hold its own among hundreds of n-grams."""
    first = 0
    for _ in range(_MOST_HOSTS):
        host = next_host(chars, words, total, first)
        if host.last == total:
            break
        start, first = words.starts[host.first] + 0, host.last + 1
        for which, trait in enumerate(traits(chars, words, host)):
            for copy in range(_TRAIT_COPIES):
                count = _emit(features, count, mix(_HOST, trait << 8 | which << 4 | copy), start)
        for at in range(start, words.starts[host.last] - 3):
            count = _emit(features, count, _HOST ^ np.uint64(features.hashes[at]), at)
    return count


@stage
def _words(words: Words, total: int, linked: bool, features: Features, count: int) -> int:
    """A word beside a link is a feature of its own: "account" says far more there."""
    previous = _FIRST
    for word in range(total):
        key = words.keys[word]
        count = _emit(features, count, key ^ (_HOST if linked else _WORD), words.starts[word])
        count = _emit(features, count, mix(previous, _WORD_PAIR) ^ key, words.starts[word])
        previous = key
    return _emit(features, count, previous ^ _LAST, words.starts[total - 1]) if total else count


@inline
def _syllable(sounds: Sounds, chars: Array, at: int) -> tuple[int, int]:
    """The longest syllable that the letters from here spell, and where it ends."""
    key, sound, end = SEED, 0, at
    for last in range(at, min(at + _LONGEST_SYLLABLE, chars.size)):
        if not chars[last] & LETTER:
            break
        key = extend(key, chars[last])
        found = look_up(sounds.by_spelling, key)
        if found:
            sound, end = found, last + 1
    return sound, end


@stage
def _sounds(sounds: Sounds, chars: Array, features: Features, count: int) -> int:
    """Pairs of syllables, as characters or in pinyin, across all that lies between."""
    previous = at = 0
    while at < chars.size:
        char, sound, end = chars[at], 0, at + 1
        if char & HAN and char & CODE < sounds.by_code.size:
            sound = sounds.by_code[char & CODE] + 0
        elif char & LETTER:
            sound, end = _syllable(sounds, chars, at)
            while not sound and end < chars.size and chars[end] & LETTER:
                end += 1
        if sound:
            count = _emit(features, count, mix(_SOUNDS, previous << 16 | sound), at)
            previous = sound
        at = end
    return count


@inline
def _number(chars: Array, start: int, end: int, features: Features, count: int) -> int:
    key = mix(_NUMBER, min(end - start, 14))
    count = _emit(features, count, key, start)
    key = extend(key, chars[start])
    count = _emit(features, count, key, start)
    for at in range(start + 1, end if end - start <= _LONGEST_WHOLE_NUMBER else start + 2):
        key = extend(key, chars[at])
    return _emit(features, count, key, start)


@stage
def _shapes(chars: Array, features: Features, count: int) -> int:
    """The text as a row of runs and marks, which is how links, prices and numbers show."""
    # The runs' ends go where the slots will, as a list made without a branch.
    ends, runs = features.slots, 0
    for at in range(1, chars.size):
        ends[runs] = at
        runs += chars[at - 1] & chars[at] & IN_WORD == 0
    shape, start = np.uint64(0), 0
    for run in range(runs):
        end, char = ends[run] + 0, chars[start]
        symbol = char & IN_WORD if char & IN_WORD else char & CODE
        if char & DIGIT:
            symbol += min(end - start, 12)
            count = _number(chars, start, end, features, count)
        shape = shape << np.uint64(21) | np.uint64(symbol)
        count = _emit(features, count, mix(_SHAPE, shape << np.uint64(22)), start)
        count = _emit(features, count, mix(_SHAPE, shape << np.uint64(1)), start)
        count = _emit(features, count, mix(_SHAPE, symbol), start) - (char & (IN_WORD | SPACE) != 0)
        start = end
    return count


@inline
def _size(features: Features, count: int, what: int, amount: int, steps: float) -> int:
    step = int(np.log2(np.float32(amount + 1)) * steps)
    return _emit(features, count, mix(_SIZE, what << 8 | step), EVERYWHERE)


@stage
def _sizes(chars: Array, features: Features, count: int) -> int:
    han = letters = digits = marks = 0
    for at in range(chars.size):
        han += chars[at] & HAN != 0
        letters += chars[at] & LETTER != 0
        digits += chars[at] & DIGIT != 0
        marks += chars[at] & (IN_WORD | SPACE) == 0
    count = _size(features, count, 0, chars.size, 2.0)
    count = _size(features, count, 1, chars.size * 7 // 5, 1.0)
    for what, amount in enumerate((han, letters, digits, marks)):
        count = _size(features, count, 2 + what, amount, 1.5)
    return count


@stage
def _distinct(features: Features, total: int, bits: int) -> int:
    """Drop repeats. The filter fits the fastest cache, and so drops 1 in 500 others too."""
    count, features.emitted[0] = np.uint64(0), total
    for index in range(_SEEN_BYTES):
        features.seen[index] = 0
    for index in range(total):
        key = features.hashes[index]
        byte, bit = np.uint32(key >> 19), key >> 16 & 7
        seen = features.seen[byte]
        features.seen[byte] = seen | 1 << bit
        features.slots[count] = key >> 32 - bits
        count += np.uint64(~seen >> bit & 1)
    return np.int64(count)  # type: ignore[return-value]


@stage
def surface(
    sounds: Sounds,
    bits: int,
    chars: Array,
    words: Words,
    total: int,
    features: Features,
) -> int:
    """Fill `features.slots` and return how many there are."""
    grams = _grams(chars, features)
    count = _hosts(chars, words, total, features, grams)
    count = _words(words, total, count > grams, features, count)
    count = _shapes(chars, features, count)
    everything = 0
    for at in range(chars.size):
        everything |= chars[at]
    if everything & HAN:
        count = _sounds(sounds, chars, features, count)
    count = _sizes(chars, features, count)
    return _distinct(features, count, bits)
