"""Undoing the disguises that only a character's neighbours can give away.

Each pass rewrites folded characters in place, and those that shorten them return the new size.
The first and the last character are spaces, so a pass may look one step either way.
"""

from filterd.text.arrays import Array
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
from filterd.text.compiled import inline, stage
from filterd.text.fold import Folding
from filterd.text.table import SEED, extend, look_up

_LETTER_O = LETTER | ord("o")
# The letter that each digit stands in for. 2 and 6 are too often meant as they are.
_DIGIT_LETTERS = tuple(0 if c == "-" else LETTER | ord(c) for c in "oi-eas-tbg")
_SHORTEST_NUMERAL = 3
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
def _drop_wedges(chars: Array, size: int, crowded: bool) -> int:
    """Remove a space inside a number; and, where they crowd, a mark inside any word."""
    kept = 1
    for at in range(1, size - 1):
        before, char, after = chars[kept - 1], chars[at], chars[at + 1]
        chars[kept] = char
        kept += not (
            _parts_digits(before, char, after) or (crowded and _is_wedge(before, char, after))
        )
    chars[kept] = chars[size - 1]
    return kept + 1


@inline
def _parts_digits(before: int, char: int, after: int) -> bool:
    return (before & after & DIGIT != 0) & (char & SPACE != 0)


@inline
def _is_wedge(before: int, char: int, after: int) -> bool:
    return (before & IN_WORD != 0) & (after & IN_WORD != 0) & (char & (IN_WORD | SPACE | STOP) == 0)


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


@inline
def _restore_zeros(chars: Array, start: int, end: int) -> None:
    """Turn 5oo into 500, and 15op into 150p."""
    first, digits = start, 0
    for at in range(start, end + 1):
        if chars[at] & DIGIT or chars[at] == _LETTER_O:
            digits += chars[at] != _LETTER_O
            continue
        if digits > 1 or (digits and (at - first > 2 or at - first == end - start)):
            for zero in range(first, at):
                chars[zero] = ZERO if chars[zero] == _LETTER_O else chars[zero]
        first, digits = at + 1, 0


@inline
def _restore_letters(chars: Array, start: int, end: int) -> None:
    """Turn fr33 into free. Leave 10am, rs150 and 2day."""
    digits = leading = trailing = 0
    spelt = True
    for at in range(start, end):
        trailing = trailing + 1 if chars[at] & DIGIT else 0
        if trailing:
            digits += 1
            leading += at == start + leading
            spelt &= _DIGIT_LETTERS[(chars[at] - ZERO) % 10] != 0 and trailing < 4
    if spelt and (leading < 2 or leading < digits) and (trailing < 3 or trailing < digits):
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
            _restore_zeros(chars, start, end)
            _restore_letters(chars, start, end)
            start = end + 1


@inline
def _is_spread(chars: Array, size: int) -> bool:
    """Whether four characters in a row stand alone."""
    spread = False
    for at in range(size - 8):
        gaps = chars[at] | chars[at + 2] | chars[at + 4] | chars[at + 6] | chars[at + 8]
        first = min(chars[at + 1] & IN_WORD, chars[at + 3] & IN_WORD)
        second = min(chars[at + 5] & IN_WORD, chars[at + 7] & IN_WORD)
        spread |= (gaps & IN_WORD == 0) & (min(first, second) != 0)
    return spread


@inline
def _unmask_chinese(folding: Folding, chars: Array, size: int) -> int:
    han = wedged = loose = 0
    for at in range(size - 2):
        before, char, after = chars[at], chars[at + 1], chars[at + 2]
        han += char & HAN != 0
        # A lone digit is far rarer than a comma between two characters of ordinary text.
        wedged += (before & ~char & after & HAN != 0) * (3 if char & DIGIT else 1)
        loose |= (
            (before & HAN != 0) & (char & (IN_WORD | STOP) == 0) & (after & (LETTER | DIGIT) == 0)
        )
    crowded = wedged >= 12 and 3 * wedged >= han
    if loose or crowded:
        size = _drop_fillers(chars, size, crowded)
    halves = numerals = 0
    for at in range(size - 2):
        before, char, after = chars[at], chars[at + 1], chars[at + 2]
        halves |= before & char
        three = _is_numeral(before) & _is_numeral(char) & _is_numeral(after)
        numerals |= three & ((before | char | after) & HAN != 0)
    if numerals:
        _restore_numbers(chars, size)
    return _join_halves(folding, chars, size) if halves & PART else size


@stage
def unmask(folding: Folding, chars: Array, size: int) -> int:
    """Run the passes that a text needs. The loops that decide have no branches, so cost little."""
    if _is_spread(chars, size):
        size = _close_up(chars, size)
    everything = twins = in_words = wedges = parted = 0
    for at in range(size - 2):
        before, char, after = chars[at], chars[at + 1], chars[at + 2]
        everything |= char
        twins |= char if char & LETTER else 0
        in_words += char & IN_WORD != 0
        wedges += _is_wedge(before, char, after)
        parted |= _parts_digits(before, char, after)
    crowded = wedges >= 6 and 6 * wedges >= in_words
    if crowded or parted:
        size = _drop_wedges(chars, size, crowded)
    if twins >> TWIN_SHIFT:
        _restore_look_alikes(chars, size)
    if everything & HAN:
        size = _unmask_chinese(folding, chars, size)
    if everything & LETTER and everything & DIGIT:
        _restore_words(chars, size)
    return size
