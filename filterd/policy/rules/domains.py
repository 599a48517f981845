"""Finding the hosts of links, and the listed domains that they lie in.

Hosts are folded but not unmasked: g00gle.example is not google.example.
"""

import re
from typing import NamedTuple

import idna

from filterd.policy.rules.index import BadEntry, Index, Listed, build_index, mark
from filterd.text.arrays import Array
from filterd.text.chars import CODE, DIGIT, HAN, LETTER, SPACE, STOP
from filterd.text.compiled import inline, kernel, stage
from filterd.text.fold import Folding, fold
from filterd.text.perfect import keys_of
from filterd.text.table import SEED, extend

# A domain, as it stands in lists: alone, as *.domain, or as a link with no path.
_ENTRY = re.compile(r"(?:https?://)?(?:\*?\.)?([^\s/:*@]+?)\.?/?")
_HOST = re.compile(r"[a-z0-9_-]{1,63}(?:\.[a-z0-9_-]{1,63})*")
_DOT, _WIDE_DOT, _HYPHEN, _UNDERSCORE, _AT, _SLASH = map(ord, ".。-_@/")


class Domains(NamedTuple):
    listed: Index  # of domains spelt backwards, so that one walk passes each parent of a host
    blocking: Array  # the set of rules that one link satisfies; one that allows needs them all


def build_domains(listed: Listed, count: int, blocking: Array) -> tuple[Domains, Listed]:
    """Also a pattern for each domain that is written beyond ASCII, where folding would blur it."""
    keys: dict[int, Array] = {}
    patterns: dict[int, list[str]] = {}
    for rule, entries in listed.items():
        hosts = []
        for entry in entries:
            host = entry if _HOST.fullmatch(entry) else _host_of(rule, entry)
            hosts.append(host[::-1])
            if not entry.isascii() and "xn--" in host:
                # A pattern finds one link, and cannot tell that the message has no other.
                if not blocking[rule >> 3] >> (rule & 7) & 1:
                    raise BadEntry(rule, entry, f"can be allowed only in its ASCII form, {host}")
                spelt = idna.decode(host).replace(".", r"\.")
                edge = r"[^\p{Latin}\p{Cyrillic}\p{Greek}0-9.-]"
                patterns.setdefault(rule, []).append(rf"(?i)(^|\.|{edge}){spelt}(\.?$|\.\s|{edge})")
        keys[rule] = keys_of(hosts)
    return Domains(build_index(keys, count), blocking), patterns


def _host_of(rule: int, entry: str) -> str:
    found = _ENTRY.fullmatch(entry.lower())
    host = found[1] if found else ""
    try:
        host = host if host.isascii() else idna.encode(host, uts46=True).decode()
    except UnicodeError:
        host = ""
    if not _HOST.fullmatch(host):
        raise BadEntry(rule, entry, "is not a domain, such as shop.example")
    return host


@inline
def _in_label(char: int) -> bool:
    # Thai, kana and the like run up against a link with no space, as Chinese does.
    code = char & CODE
    return (char & (LETTER | DIGIT) != 0 and code < 0xE00) or code in (_HYPHEN, _UNDERSCORE)


@inline
def _is_dot(char: int) -> bool:
    return (char & CODE == _DOT) | (char & CODE == _WIDE_DOT)


@stage
def _host_around(chars: Array, dot: int, floor: int) -> tuple[int, int, int]:
    """The start of the host, its end, and how many labels it has."""
    start, end, labels, dotted = dot, dot, 1, False
    while start > floor and _in_label(chars[start - 1]):
        start -= 1
    # A browser takes 。 for a dot, but after a plain dot it is the end of a sentence.
    while _is_dot(chars[end]) and _in_label(chars[end + 1]):
        if dotted and chars[end] & CODE == _WIDE_DOT:
            break
        dotted, labels, end = chars[end] & CODE == _DOT, labels + 1, end + 1
        while _in_label(chars[end]):
            end += 1
    # Dashes and underscores around a link are punctuation.
    while start < end and not chars[start] & (LETTER | DIGIT):
        start += 1
    while start < end and not chars[end - 1] & (LETTER | DIGIT):
        end -= 1
    return start, end, labels


@stage
def _mark_parents(index: Index, chars: Array, start: int, end: int, met: Array) -> None:
    key = SEED
    for at in range(end - 1, start - 1, -1):
        key = extend(key, _DOT if _is_dot(chars[at]) else chars[at])
        if at == start or _is_dot(chars[at - 1]):
            mark(index, key, met)


@stage
def _search(domains: Domains, chars: Array, size: int, met: Array, own: Array, all_: Array) -> None:
    all_[:] = 0xFF
    end, path_end = 1, 0
    for at in range(2, size - 2):
        if not _is_dot(chars[at]) or at < end:
            continue
        # As in 赌场.example, which is a link too, though only its ending can be read here.
        after_han = chars[at - 1] & HAN != 0 and chars[at] & CODE == _DOT
        if not ((after_han or _in_label(chars[at - 1])) and _in_label(chars[at + 1])):
            continue
        start, end, labels = _host_around(chars, at, end)
        own[:] = 0
        _mark_parents(domains.listed, chars, start, end, own)
        # A name in a link's path, or before an @, is not where the link leads. 3.50 is no link.
        named = chars[end - 1] & chars[end - 2] & LETTER != 0 or labels == 4
        leads = named and start >= path_end and chars[end] & CODE != _AT
        for column in range(met.size):
            met[column] |= own[column] if leads else own[column] & domains.blocking[column]
            if leads:
                all_[column] &= own[column]
        if leads and chars[end] & CODE == _SLASH:
            path_end = end
            while not chars[path_end] & (SPACE | STOP | HAN):
                path_end += 1
    for column in range(met.size):
        met[column] &= all_[column] | domains.blocking[column]


@kernel
def find_domains(
    domains: Domains,
    folding: Folding,
    data: bytes,
    lengths: Array,
    chars: Array,
    spare: Array,
    met: Array,
) -> None:
    """`spare` has room for two sets of rules."""
    at = 0
    for text in range(lengths.size):
        at, size = fold(folding, data, at, lengths[text], chars)
        _search(domains, chars, size, met[text], spare[0], spare[1])
