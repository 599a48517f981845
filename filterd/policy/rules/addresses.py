"""Matching senders and recipients: names as they are, and phone numbers however written."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from filterd.policy.rules.index import BadEntry, Index, Listed, build_index, mark
from filterd.text.arrays import Array
from filterd.text.chars import CODE, DIGIT, SPACE
from filterd.text.compiled import inline, kernel, stage
from filterd.text.fold import Folding
from filterd.text.perfect import code_points, keys_of
from filterd.text.table import SEED, extend

LONGEST = 256
# Calling codes of two digits (ITU-T E.164). 1 and 7 have one, and all the others three.
_TWO_DIGITS = (20, 27, *range(30, 35), 36, 39, 40, 41, *range(43, 50), *range(51, 59))
_TWO_DIGITS += (*range(60, 67), 81, 82, 84, 86, *range(90, 96), 98)
_CODE_DIGITS = tuple(1 if n // 10 in (1, 7) else 2 if n in _TWO_DIGITS else 3 for n in range(100))
# SMPP writes an international number with no plus, and few national ones are this long.
_INTERNATIONAL_DIGITS = 11
# A shorter number is a short code, which means something else in each country.
_SUBSCRIBER_DIGITS = 7

_PLUS, _ZERO, _ONE, _OPEN, _CLOSE = map(ord, "+01()")
_SEPARATORS = tuple(map(ord, "-./()"))
# As a name, or as some other number, each of these would be listed and never match.
_MANGLED = re.compile(
    r"""(?P<rounded>(?:\d[.,]\d+[Ee]\+\d+|\d{5,}\.0)$)|["']|[+\d][\d ().*-]*[,;\t，；、]"""
)


class Addresses(NamedTuple):
    """Entries are listed in each way that they can be written, so a message needs few look-ups."""

    whole: Index
    stateless: Index  # national numbers whose country is not known
    prefixes: Index
    prefix_sizes: Array  # whether any prefix has that length


def build_addresses(listed: Listed, count: int, folding: Folding, home: str | None) -> Addresses:
    """`home` is the calling code of numbers that are written without one."""
    keys: list[dict[int, Array]] = [{}, {}, {}]
    sizes: set[int] = set()
    for rule, entries in listed.items():
        whole: list[str] = []
        stateless: list[str] = []
        prefixes: list[str] = []
        spelt = _spelt([entry.removesuffix("*") for entry in entries], folding)
        for entry, address in zip(entries, spelt, strict=True):
            if not address or "*" in address or len(entry) > LONGEST:
                raise BadEntry(rule, entry, "is not an address, or the start of one and then *")
            if mangled := _MANGLED.match(entry):
                if mangled["rounded"]:
                    raise BadEntry(rule, entry, "is a number that a spreadsheet has rewritten")
                raise BadEntry(rule, entry, "must be one address, with no quotes or other columns")
            if entry.endswith("*"):
                prefixes += _prefix_forms(address, home)
                continue
            whole += _whole_forms(address, home)
            national = address.removeprefix("0")
            if not home and national.isdigit() and len(national) >= _SUBSCRIBER_DIGITS:
                stateless.append(national)
                whole += (national, f"0{national}")
        for by_rule, forms in zip(keys, (whole, stateless, prefixes), strict=True):
            by_rule[rule] = keys_of(forms)
        sizes.update(map(len, prefixes))
    prefix_sizes = np.isin(np.arange(max(sizes, default=1) + 1), [*sizes])
    return Addresses._make([*(build_index(by_rule, count) for by_rule in keys), prefix_sizes])


def _spelt(addresses: Sequence[str], folding: Folding) -> Iterator[str]:
    codes, ends = code_points(addresses)
    codes = codes.copy()
    _spell_all(folding, codes, ends, np.empty(LONGEST, np.uint32))
    text, bounds = codes.tobytes().decode("utf-32-le", "surrogatepass"), [0, *ends.tolist()]
    return (text[start:end] for start, end in pairwise(bounds))


def _is_number(address: str) -> bool:
    return address.isascii() and address.removeprefix("+").isdigit()


def _whole_forms(address: str, home: str | None) -> Iterator[str]:
    yield address
    if not _is_number(address):
        return
    if address[0] == "+":
        international = [address[1:]]
    else:
        international = [home + address.removeprefix("0")] if home else []
        abroad = address[0] > "1" or (address[0] == "1" and home in (None, "1"))
        if abroad and len(address) >= _INTERNATIONAL_DIGITS:
            international.append(address)
    for digits in international:
        cut = _CODE_DIGITS[int(digits[:2].ljust(2, "0"))]
        code, national = digits[:cut], digits[cut:]
        yield from (f"+{digits}", digits)
        if (national and code == home) or (not home and len(national) >= _SUBSCRIBER_DIGITS):
            yield from (national, f"0{national}")


def _prefix_forms(prefix: str, home: str | None) -> Iterator[str]:
    yield prefix
    if not (home and _is_number(prefix)):
        return
    if not prefix.startswith("+"):
        yield f"+{home}{prefix.removeprefix('0')}"
        # It may be international. The code stays on, since a national number can open so too.
        if prefix.startswith(home):
            yield f"+{prefix}"
    elif prefix.startswith(f"+{home}") and (national := prefix[len(home) + 1 :]):
        yield from (national, f"0{national}")


@stage
def spell(folding: Folding, codes: Array, spelt: Array) -> tuple[int, bool]:
    """Write a number as its digits, after a plus for + or 00; a name with A to Z in lower case.

    Names are not folded, since another user could take a name that folds alike. Returns the size,
    and whether it is a number.
    """
    size, number = 0, True
    for at in range(min(codes.size, LONGEST)):
        char = folding.chars[codes[at]] if codes[at] < folding.chars.size else CODE
        if char & DIGIT or (char == _PLUS and size == 0):
            # As in +44 (0)20 7946 0000.
            optional = char & CODE == _ZERO and size > 0 and at + 1 < codes.size
            if not (optional and codes[at - 1] == _OPEN and codes[at + 1] == _CLOSE):
                spelt[size] = char & CODE
                size += 1
            if size == 2 and spelt[0] == _ZERO and spelt[1] == _ZERO:
                spelt[0], size = _PLUS, 1
        elif char and not char & SPACE and char not in _SEPARATORS:
            number = False
            break
    if number and size:
        return size, True
    size = min(codes.size, LONGEST)
    for at in range(size):
        spelt[at] = codes[at] + (0x20 if 0x41 <= codes[at] <= 0x5A else 0)
    return size, False


@kernel
def _spell_all(folding: Folding, codes: Array, ends: Array, spelt: Array) -> None:
    """In place, since spelling never lengthens."""
    start = kept = 0
    for address in range(ends.size):
        size, _ = spell(folding, codes[start : ends[address]], spelt)
        for at in range(size):
            codes[kept + at] = spelt[at]
        start, kept = ends[address], kept + size
        ends[address] = kept


@inline
def _mark_prefixes(
    addresses: Addresses, key: np.uint64, size: int, spelt: Array, met: Array
) -> None:
    """`key` has `size` characters already, and `spelt` has the rest."""
    for code in spelt[: addresses.prefix_sizes.size - 1 - size]:
        key, size = extend(key, code), size + 1
        if addresses.prefix_sizes[size]:
            mark(addresses.prefixes, key, met)


@inline
def _key_of(spelt: Array) -> np.uint64:
    key = SEED
    for code in spelt:
        key = extend(key, code)
    return key


@kernel
def find_addresses(
    addresses: Addresses,
    folding: Folding,
    codes: Array,
    ends: Array,
    spelt: Array,
    keys: Array,
    met: Array,
) -> None:
    """`keys` is two zeros for each message."""
    start = 0
    for message in range(ends.size):
        size, number = spell(folding, codes[start : ends[message]], spelt)
        start = ends[message]
        if not size:
            continue
        keys[message, 0] = _key_of(spelt[:size])
        _mark_prefixes(addresses, SEED, 0, spelt[:size], met[message])
        plus = int(spelt[0] == _PLUS)
        if not number or size < (_SUBSCRIBER_DIGITS if plus else _INTERNATIONAL_DIGITS):
            continue
        # China's mobile and service numbers are this long too, and open with 1 as America's do.
        if spelt[0] > _ONE:
            _mark_prefixes(addresses, extend(SEED, _PLUS), 1, spelt[:size], met[message])
        if spelt[0] != _ZERO:
            opening = 10 * (spelt[plus] - _ZERO) + spelt[plus + 1] - _ZERO
            national = spelt[plus + _CODE_DIGITS[opening % 100] : size]
            keys[message, 1] = _key_of(national)
    # The large tables come last and all at once, so that their cache misses overlap.
    for message in range(ends.size):
        mark(addresses.whole, keys[message, 0], met[message])
        mark(addresses.stateless, keys[message, 1], met[message])
