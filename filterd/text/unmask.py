"""Undoing the disguises that only a character's neighbours can give away.

Each pass rewrites folded characters in place, and those that shorten them return the new size.
The first and the last character are spaces, so a pass may look one step either way.
"""

from filterd.text.chars import (
    CODE,
    DIGIT,
    FOREIGN,
    HAN,
    IN_WORD,
    LETTER,
    LETTER_A,
    PART,
    SPACE,
    STOP,
    TWIN_SHIFT,
    WIDE,
    ZERO,
)
from filterd.text.arrays import Array
from filterd.text.compiled import inline, stage
from filterd.text.fold import Folding
from filterd.text.table import SEED, extend, look_up

_LETTER_O = LETTER | ord("o")
# The letter that each digit stands in for. 2 and 6 are too often meant as they are.
_DIGIT_LETTERS = tuple(0 if c == "-" else LETTER | ord(c) for c in "oi-eas-tbg")
_SHORTEST_NUMERAL = 4
_LONGEST_FILLER = 3


@inline
def _run_end(chars: Array, at: int, kinds: int) -> int:
    while chars[at] & kinds:
        at += 1
    return at


@stage
def _restore_look_alikes(chars: Array, size: int) -> None:
    """Turn Cyrillic а into a, except in words that really are Russian."""
    twins = foreign = 0
    for at in range(size):
        twins += chars[at] & LETTER != 0 and chars[at] >> TWIN_SHIFT != 0
        foreign += chars[at] & FOREIGN != 0
    start = 1
    while start < size:
        end = _run_end(chars, start, LETTER)
        latin, native = False, 8 * foreign > twins
        for at in range(start, end):
            latin |= chars[at] & CODE < 128
            native |= chars[at] & FOREIGN != 0
        for at in range(start, end):
            if chars[at] >> TWIN_SHIFT and (latin or not native):
                chars[at] = LETTER_A + (chars[at] >> TWIN_SHIFT) - 1
        start = end + 1


@stage
def _close_up(chars: Array, size: int) -> int:
    """Join letters that are s p a c e d or d.o.t.t.e.d."""
    spaces = marks = 0
    for at in range(2, size - 2):
        if (
            _alone(chars, at - 1)
            and _alone(chars, at + 1)
            and chars[at - 1] & chars[at + 1] & IN_WORD
        ):
            spaces += chars[at] & SPACE != 0
            marks += chars[at] & SPACE == 0
    kept, before, dropped = 2, chars[0], False
    for at in range(2, size - 1):
        previous, char = chars[at - 1], chars[at]
        filler = not char & (IN_WORD | WIDE) and (spaces > marks) == (char & SPACE != 0)
        after_word = previous & IN_WORD and before & IN_WORD
        dropped = filler and not dropped and not after_word
        dropped = dropped and (at + 2 == size or _alone(chars, at + 1))
        chars[kept] = char
        kept += not dropped
        before = previous
    chars[kept] = chars[size - 1]
    return kept + 1


@inline
def _alone(chars: Array, at: int) -> bool:
    return not (chars[at] & IN_WORD and (chars[at - 1] | chars[at + 1]) & IN_WORD)


@stage
def _drop_fillers(chars: Array, size: int, crowded: bool) -> int:
    """Remove symbols and spaces between Chinese characters; where they crowd, any one character."""
    kept = at = 1
    while at < size:
        if chars[kept - 1] & HAN and not chars[at] & HAN:
            end = at
            while end < min(at + _LONGEST_FILLER, size - 1) and not chars[end] & (IN_WORD | STOP):
                end += 1
            end += crowded and end == at and end < size - 1
            if chars[end] & HAN:
                at = end
        chars[kept] = chars[at]
        kept += 1
        at += 1
    return kept


@stage
def _join_halves(folding: Folding, chars: Array, size: int) -> int:
    """Turn 代贝 into 贷."""
    kept = 1
    for at in range(1, size):
        whole = 0
        if chars[kept - 1] & chars[at] & PART:
            whole = look_up(folding.splits, extend(extend(SEED, chars[kept - 1]), chars[at]))
        if whole:
            chars[kept - 1] = HAN | whole & CODE
        else:
            chars[kept] = chars[at]
            kept += 1
    return kept


@inline
def _is_numeral(char: int) -> bool:
    return (char & DIGIT != 0) | ((char & HAN != 0) & (char >> TWIN_SHIFT != 0))


@stage
def _restore_numbers(chars: Array, size: int) -> None:
    """Turn 一三八零 into 1380."""
    start = 1
    for end in range(1, size):
        if _is_numeral(chars[end]):
            continue
        if end - start >= _SHORTEST_NUMERAL:
            for at in range(start, end):
                if chars[at] & HAN:
                    chars[at] = ZERO + (chars[at] >> TWIN_SHIFT) - 1
        start = end + 1


@stage
def _restore_word(chars: Array, start: int, end: int) -> None:
    """Turn fr33 into free, and 5oo into 500. Leave 10am, rs150 and 2day."""
    digits = ohs = leading = trailing = 0
    spelt = True
    for at in range(start, end):
        if chars[at] & DIGIT:
            digits += 1
            trailing += 1
            leading += at == start + leading
            spelt &= _DIGIT_LETTERS[(chars[at] - ZERO) % 10] != 0 and trailing < 4
        else:
            ohs += chars[at] == _LETTER_O
            trailing = 0
    if digits + ohs == end - start:
        if leading and end - start > 2:
            for at in range(start, end):
                chars[at] = ZERO if chars[at] == _LETTER_O else chars[at]
    elif spelt and (leading < 2 or leading < digits) and (trailing < 3 or trailing < digits):
        for at in range(start, end):
            if chars[at] & DIGIT:
                chars[at] = _DIGIT_LETTERS[(chars[at] - ZERO) % 10]


@stage
def _restore_words(chars: Array, size: int) -> None:
    start = 1
    for at in range(1, size):
        if at >= start and (chars[at - 1] | chars[at]) & (LETTER | DIGIT) == LETTER | DIGIT:
            start = at
            while chars[start - 1] & (LETTER | DIGIT):
                start -= 1
            end = _run_end(chars, at, LETTER | DIGIT)
            _restore_word(chars, start, end)
            start = end + 1


@stage
def unmask(folding: Folding, chars: Array, size: int) -> int:
    """Run the passes that a text needs. The loops that decide have no branches, so cost little."""
    spread = twins = everything = 0
    for at in range(size):
        everything |= chars[at]
        twins |= chars[at] if chars[at] & LETTER else 0
    for at in range(size - 8):
        gaps = chars[at] | chars[at + 2] | chars[at + 4] | chars[at + 6] | chars[at + 8]
        spread |= ~gaps & IN_WORD == IN_WORD and _four_singles(chars, at + 1)
    if spread:
        size = _close_up(chars, size)
    if twins >> TWIN_SHIFT:
        _restore_look_alikes(chars, size)
    if everything & HAN:
        size = _unmask_chinese(folding, chars, size)
    if everything & LETTER and everything & DIGIT:
        _restore_words(chars, size)
    return size


@inline
def _four_singles(chars: Array, at: int) -> bool:
    return bool(
        (chars[at] & IN_WORD != 0)
        & (chars[at + 2] & IN_WORD != 0)
        & (chars[at + 4] & IN_WORD != 0)
        & (chars[at + 6] & IN_WORD != 0)
    )


@stage
def _unmask_chinese(folding: Folding, chars: Array, size: int) -> int:
    han = wedged = loose = halves = numerals = 0
    for at in range(size - 2):
        first, second, third = chars[at], chars[at + 1], chars[at + 2]
        han += second & HAN != 0
        wedged += first & ~second & third & HAN != 0
        loose |= (first & HAN != 0) & (second & (IN_WORD | STOP) == 0)
        halves |= first & second
        numerals |= (second >> TWIN_SHIFT != 0) & (_is_numeral(first) | _is_numeral(third))
    crowded = wedged >= 4 and 4 * wedged >= han
    if loose or crowded:
        size = _drop_fillers(chars, size, crowded)
    if loose or crowded or halves & PART:
        size = _join_halves(folding, chars, size)
    if loose or crowded or numerals:
        _restore_numbers(chars, size)
    return size
