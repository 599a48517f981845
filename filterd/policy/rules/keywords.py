"""Finding keywords in text as the scorer reads it.

Text and keywords are cut into the same tokens, and a keyword is a run of them. A token is a word, a
number, a symbol, or one character of a script that does not space its words. Spaces are none.
"""

from typing import NamedTuple

import numpy as np

from filterd.policy.rules.index import BadEntry, Index, Listed, build_index, mark
from filterd.text.arrays import Array
from filterd.text.chars import CODE, DIGIT, HAN, IN_WORD, LETTER, SPACE
from filterd.text.compiled import inline, kernel, stage
from filterd.text.fold import batch_of, fold
from filterd.text.limits import MAX_CHARS
from filterd.text.reader import Page, Reader, read_chars
from filterd.text.table import MULTIPLIER, SEED, mix, scaled

LONGEST = 200
_ONE = np.uint32(1)


class Keywords(NamedTuple):
    listed: Index
    # A Bloom filter, small enough to stay in cache. A key's word has bits in its low half if a
    # keyword goes on from there, and in its high half if one ends there.
    sieve: Array


class Sheet(NamedTuple):
    """Scratch space for one thread."""

    plain: Array  # the text, folded but not unmasked
    tokens: Array  # their hashes
    # The matches under way: each one's next token, and its key so far.
    places: Array
    keys: Array


def new_sheet() -> Sheet:
    return Sheet(
        *(np.empty(MAX_CHARS, kind) for kind in (np.uint32, np.uint64, np.uint32, np.uint64))
    )


def build_keywords(listed: Listed, count: int, reader: Reader, page: Page) -> Keywords:
    sheet, whole, beginnings = new_sheet(), {}, []
    for rule, entries in listed.items():
        if len(longest := max(entries, key=len)) > LONGEST:
            raise BadEntry(rule, longest, f"is over {LONGEST} characters")
        # Closing up s p a c e d letters can take the gap between two words with it.
        forms = [*entries, *(entry.replace(" ", "") for entry in entries if " " in entry)]
        data, lengths = batch_of(forms)
        keys, ends = np.empty(4 * len(data), np.uint64), np.empty(2 * len(forms), np.int64)
        _spell(reader, data, lengths, page, sheet, keys, ends)
        sizes = np.diff(ends, prepend=0)
        if not sizes[::2].all():
            raise BadEntry(rule, forms[sizes[::2].argmin()], "has nothing that can be seen")
        whole[rule] = keys[ends - 1]
        beginnings.append(np.delete(keys[: ends[-1]], ends - 1))
    begun, ended = (
        np.unique_counts(np.concatenate(k)).values for k in (beginnings, [*whole.values()])
    )
    sieve = np.zeros(max(begun.size, ended.size) // 2 + 1024, np.uint32)
    _fill(sieve, begun, ended)
    return Keywords(build_index(whole, count), sieve)


@inline
def _bits_of(key: np.uint64) -> int:
    low = np.int64(key)
    return 1 << (low & 15) | 1 << (low >> 4 & 15) | 1 << (low >> 8 & 15)  # type: ignore[return-value]


@kernel
def _fill(sieve: Array, begun: Array, ended: Array) -> None:
    for key in begun:
        sieve[scaled(key, sieve.size)] |= _bits_of(key)
    for key in ended:
        sieve[scaled(key, sieve.size)] |= _bits_of(key) << 16


@inline
def _word_kind(char: int) -> int:
    """LETTER or DIGIT; but 0 in Thai, kana and the other scripts that do not space their words."""
    code = char & CODE
    return char & (LETTER | DIGIT) if (code < 0xE00) | (code >> 9 == 0xF) else 0


@inline
def _cut(chars: Array, size: int, sheet: Sheet) -> int:
    """Fill `sheet.tokens`, and return their number. No branch depends on the text."""
    # The counts are unsigned, which spares each index a test for a negative.
    tokens, goes_on, count, token = sheet.tokens, sheet.places, np.uint64(0), np.uint64(0)
    for at in range(size - 1):
        kind = _word_kind(chars[at])
        goes_on[at] = (kind != 0) & (kind == _word_kind(chars[at + 1]))
    for at in range(size - 1):
        tokens[count] = token = token * MULTIPLIER + np.uint64(chars[at] & CODE)
        count += np.uint64((goes_on[at] | chars[at] & SPACE) == 0)
        token &= -np.uint64(goes_on[at])
    return np.int64(count)  # type: ignore[return-value]


@stage
def _search(keywords: Keywords, chars: Array, size: int, sheet: Sheet, met: Array) -> None:
    """Grow all the matches a token at a time, so that no look-up waits for another."""
    tokens, places, keys, sieve = sheet.tokens, sheet.places, sheet.keys, keywords.sieve
    alive = count = _cut(chars, size, sheet)
    for at in range(count):
        places[at], keys[at] = at, SEED
    while alive:
        kept = np.uint64(0)
        for match in range(alive):
            key, end = mix(keys[match], tokens[places[match]]), places[match] + _ONE
            word, bits = sieve[scaled(key, sieve.size)], _bits_of(key)
            if word >> 16 & bits == bits:
                mark(keywords.listed, key, met)
            places[kept], keys[kept] = end, key
            kept += np.uint64((word & bits == bits) & (end < count))
        alive = np.int64(kept)  # type: ignore[assignment]


@inline
def _tally(chars: Array, size: int) -> tuple[int, int]:
    """A sum that changes when a letter does, and HAN if any character is Chinese."""
    total = kinds = 0
    for at in range(size):
        total += chars[at] & CODE if chars[at] & IN_WORD else 0
        kinds |= chars[at]
    return total, kinds & HAN


@inline
def _wears_no_mask(data: bytes, start: int, end: int) -> bool:
    """Whether it is ASCII with no digits, in which unmasking changes no letter."""
    masks = 0
    for at in range(np.uint64(start), np.uint64(end)):
        masks |= (data[at] >= 0x80) | ((data[at] >= 0x30) & (data[at] <= 0x39))
    return not masks


@kernel
def _spell(
    reader: Reader, data: bytes, lengths: Array, page: Page, sheet: Sheet, keys: Array, ends: Array
) -> None:
    """Each keyword's key after each token, twice: as folded, and unmasked too if it is Chinese.

    Unmasking a Latin keyword would make another word of it, as 4d becomes ad.
    """
    at = end = 0
    for keyword in range(lengths.size):
        _, unmasked = read_chars(reader, data, at, lengths[keyword], page)
        at, plain = fold(reader.folding, data, at, lengths[keyword], sheet.plain)
        unmasked = unmasked if _tally(sheet.plain, plain)[1] else 0
        for form, (chars, size) in enumerate(((sheet.plain, plain), (page.chars, unmasked))):
            key = SEED
            for place in range(min(_cut(chars, size, sheet), keys.size - end)):
                keys[end] = key = mix(key, sheet.tokens[place])
                end += 1
            ends[2 * keyword + form] = end


@kernel
def find_keywords(
    keywords: Keywords,
    reader: Reader,
    data: bytes,
    lengths: Array,
    page: Page,
    sheet: Sheet,
    met: Array,
) -> None:
    at = 0
    for text in range(lengths.size):
        start = at
        at, size = read_chars(reader, data, start, lengths[text], page)
        _search(keywords, page.chars, size, sheet, met[text])
        if size == lengths[text] + 2 and _wears_no_mask(data, start, at):
            continue
        # Unmasking can also spoil a keyword that is plainly there: casino88 becomes casinobb.
        _, plain = fold(reader.folding, data, start, lengths[text], sheet.plain)
        total, chinese = _tally(sheet.plain, plain)
        if total != _tally(page.chars, size)[0] or (size != plain and not chinese):
            _search(keywords, sheet.plain, plain, sheet, met[text])
