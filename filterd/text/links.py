"""Finding hosts among words. A scam and the notice that it copies may differ only there."""

from typing import NamedTuple

from filterd.text.arrays import Array
from filterd.text.chars import CODE, DIGIT, HAN, LETTER
from filterd.text.compiled import inline
from filterd.text.words import Words

_DOT, _HYPHEN, _SLASH = map(ord, ".-/")
_LONGEST_ENDING = 7


class Host(NamedTuple):
    """Words joined by dots and hyphens. In a text without one, `last` is past the words."""

    first: int
    last: int
    hyphens: int


@inline
def _joint(chars: Array, words: Words, word: int) -> int:
    """The mark that alone parts a word from the one before, or 0."""
    start = words.starts[word] + 0
    alone = (start == words.ends[word - 1] + 1) & ((chars[start] | chars[start - 2]) & HAN == 0)
    return chars[start - 1] & CODE if alone else 0


@inline
def _is_ending(chars: Array, words: Words, word: int) -> bool:
    start, end = words.starts[word], words.ends[word]
    return bool(2 <= end - start <= _LONGEST_ENDING and chars[start] & chars[end - 1] & LETTER)


@inline
def next_host(chars: Array, words: Words, total: int, first: int) -> Host:
    """The first host from word `first` on."""
    hyphens, dotted = 0, False
    for word in range(first + 1, total + 1):
        joint = _joint(chars, words, word) if word < total else 0
        if (joint == _DOT) | (joint == _HYPHEN):
            hyphens, dotted = hyphens + (joint == _HYPHEN), joint == _DOT
        elif dotted and _is_ending(chars, words, word - 1):
            return Host(first, word - 1, hyphens)
        else:
            first, hyphens, dotted = word, 0, False
    return Host(total, total, 0)


@inline
def traits(chars: Array, words: Words, host: Host) -> tuple[int, ...]:
    """Small numbers that say what sort of host it is, whatever its name."""
    start, end = words.starts[host.first] + 0, words.ends[host.last] + 0
    digits = 0
    for at in range(start, end):
        digits += chars[at] & DIGIT != 0
    ending = int(words.keys[host.last] % 0xFFFFFB)
    path = chars[min(end, chars.size - 1)] & CODE == _SLASH
    dots = host.last - host.first - host.hyphens
    closes = int(end + 3 >= chars.size)
    return (
        ending,
        2 * ending + path,
        min(host.hyphens, 2),
        (end - start) // 3,
        min(digits, 1),
        dots,
        closes,
    )
