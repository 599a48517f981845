"""Finding keywords in text as the scorer reads it."""

from typing import NamedTuple

import numpy as np

from filterd.policy.rules.index import BadEntry, Index, Listed, build_index, mark
from filterd.text.arrays import Array
from filterd.text.chars import CODE, DIGIT, HAN, IN_WORD, LETTER, SPACE
from filterd.text.compiled import inline, kernel, stage
from filterd.text.fold import batch_of, fold
from filterd.text.limits import MAX_CHARS
from filterd.text.perfect import prefix_keys
from filterd.text.reader import Page, Reader, read_chars
from filterd.text.table import SEED, extend, scaled

LONGEST = 200
_OPENS = 1 << 31  # on a code in a `Sheet.line`: a word may begin here, and so end just before


class Keywords(NamedTuple):
    listed: Index
    # A Bloom filter, small enough to stay in cache. A key's word has a bit in its low half if a
    # keyword begins so, and one in its high half if a keyword ends there.
    sieve: Array


class Sheet(NamedTuple):
    """Scratch space for one thread."""

    plain: Array  # the text, folded but not unmasked
    line: Array
    # The matches under way: where each has come to, and its key so far.
    places: Array
    keys: Array


def new_sheet() -> Sheet:
    return Sheet(
        *(np.empty(MAX_CHARS, kind) for kind in (np.uint32, np.uint32, np.uint32, np.uint64))
    )


def build_keywords(listed: Listed, count: int, reader: Reader, page: Page) -> Keywords:
    sheet, whole, prefixes = new_sheet(), {}, []
    for rule, entries in listed.items():
        if len(longest := max(entries, key=len)) > LONGEST:
            raise BadEntry(rule, longest, f"is over {LONGEST} characters")
        # Closing up s p a c e d letters can take the gap between two words with it.
        forms = [*entries, *(entry.replace(" ", "") for entry in entries if " " in entry)]
        data, lengths = batch_of(forms)
        codes, ends = np.empty(4 * len(data), np.uint32), np.empty(2 * len(forms), np.int64)
        _spell(reader, data, lengths, page, sheet, codes, ends)
        sizes = np.diff(ends, prepend=0)
        if not sizes[::2].all():
            raise BadEntry(rule, forms[sizes[::2].argmin()], "has nothing that can be seen")
        prefixes.append(prefix_keys(codes[: ends[-1]], ends))
        whole[rule] = prefixes[-1][ends - 1]
    sieve = np.zeros(sum(keys.size for keys in prefixes) // 3 + 4096, np.uint32)
    _fill(sieve, np.concatenate(prefixes), np.concatenate([*whole.values()]))
    return Keywords(build_index(whole, count), sieve)


@inline
def _beginning_bit(key: np.uint64) -> int:
    return 1 << (np.int64(key) & 15)  # type: ignore[return-value]


@inline
def _ending_bit(key: np.uint64) -> int:
    return _beginning_bit(key >> np.uint64(4)) << 16


@kernel
def _fill(sieve: Array, prefixes: Array, whole: Array) -> None:
    for key in prefixes:
        sieve[scaled(key, sieve.size)] |= _beginning_bit(key)
    for key in whole:
        sieve[scaled(key, sieve.size)] |= _ending_bit(key)


@inline
def _word_kind(char: int) -> int:
    """LETTER or DIGIT; but 0 in Thai, kana and the other scripts that do not space their words."""
    code = char & CODE
    return char & (LETTER | DIGIT) if (code < 0xE00) | (code >> 9 == 0xF) else 0


@stage
def _lay_out(chars: Array, size: int, line: Array) -> int:
    """Copy the codes to the line, less the spaces at the ends and beside Chinese characters."""
    for at in range(1, size - 1):
        kind = _word_kind(chars[at])
        opens = (kind == 0) | (kind != _word_kind(chars[at - 1]))
        line[at] = chars[at] & CODE | (_OPENS if opens else 0)
    kept = 0
    for at in range(1, size - 1):
        line[kept] = line[at]
        kept += (chars[at] & SPACE == 0) | ((chars[at - 1] | chars[at + 1]) & HAN == 0)
    line[kept] = _OPENS
    return kept


@stage
def _search(keywords: Keywords, chars: Array, size: int, sheet: Sheet, met: Array) -> None:
    """Grow all the matches a character at a time, so that no look-up waits for another."""
    line, places, keys, sieve = sheet.line, sheet.places, sheet.keys, keywords.sieve
    size = _lay_out(chars, size, line)
    alive = 0
    for at in range(size):
        places[alive], keys[alive] = at, SEED
        alive += (line[at] & _OPENS != 0) & (line[at] & CODE != 0x20)
    while alive:
        kept = 0
        for match in range(alive):
            key, end = extend(keys[match], line[places[match]]), places[match] + 1
            bits = sieve[scaled(key, sieve.size)]
            if bits & _ending_bit(key) and line[end] & _OPENS:
                mark(keywords.listed, key, met)
            places[kept], keys[kept] = end, key
            kept += (bits & _beginning_bit(key) != 0) & (end < size)
        alive = kept


@inline
def _tally(chars: Array, size: int) -> tuple[int, int]:
    """A sum that changes when a letter does, and HAN if any character is Chinese."""
    total = kinds = 0
    for at in range(size):
        total += chars[at] & CODE if chars[at] & IN_WORD else 0
        kinds |= chars[at]
    return total, kinds & HAN


@kernel
def _spell(
    reader: Reader, data: bytes, lengths: Array, page: Page, sheet: Sheet, codes: Array, ends: Array
) -> None:
    """Each keyword's codes twice: as folded, and unmasked too if it is Chinese.

    Unmasking a Latin keyword would make another word of it, as 4d becomes ad.
    """
    at = end = 0
    for keyword in range(lengths.size):
        _, unmasked = read_chars(reader, data, at, lengths[keyword], page)
        at, plain = fold(reader.folding, data, at, lengths[keyword], sheet.plain)
        unmasked = unmasked if _tally(sheet.plain, plain)[1] else 0
        for form, (chars, size) in enumerate(((sheet.plain, plain), (page.chars, unmasked))):
            for place in range(min(_lay_out(chars, size, sheet.line), codes.size - end)):
                codes[end] = sheet.line[place]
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
        _, plain = fold(reader.folding, data, at, lengths[text], sheet.plain)
        at, size = read_chars(reader, data, at, lengths[text], page)
        _search(keywords, page.chars, size, sheet, met[text])
        # Unmasking can also spoil a keyword that is plainly there: casino88 becomes casinobb.
        total, chinese = _tally(sheet.plain, plain)
        if total != _tally(page.chars, size)[0] or (size != plain and not chinese):
            _search(keywords, sheet.plain, plain, sheet, met[text])
