"""The one form that every dictionary is read into."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping
from typing import NamedTuple, TypeVar

import numpy as np
from scipy.sparse import csr_array

from filterd.errors import FilterdError

Node = TypeVar("Node", bound=Hashable)
Ancestors = dict[str, dict[str, int]]  # sememe -> each sememe above it -> the path's length


class Sense(NamedTuple):
    """A sense is below another if it implies all of the other's sememes."""

    first: str | None  # None where the sememes have no order
    sememes: frozenset[str]
    implied: frozenset[str]


def defined(first: str, rest: Iterable[str] = ()) -> Sense:
    """A sense with a first sememe. `rest` keeps its relation and symbol marks.

    The marks keep the patent's three sets apart, so comparing their union compares all three.
    Tagging each with the first sememe confines that comparison to senses that share it.
    """
    sememes = frozenset(f"{first} {sememe}" for sememe in (first, *rest))
    return Sense(first, sememes, sememes)


def unordered(sememes: Iterable[str], above: Ancestors) -> Sense:
    own = frozenset(sememes)
    return Sense(None, own, own.union(*(above.get(sememe, ()) for sememe in own)))


def ancestors(parents: Mapping[Node, Iterable[Node]], names: Mapping[Node, str]) -> Ancestors:
    """Shortest paths upwards. A name that several nodes share is below the ancestors of each."""
    above: Ancestors = defaultdict(dict)
    for node, name in names.items():
        found, seen, level, distance = above[name], {node}, [node], 0
        while level := [p for child in level for p in parents.get(child, ()) if p not in seen]:
            distance += 1
            seen.update(level)
            for parent in level:
                if names[parent] != name:
                    found[names[parent]] = min(distance, found.get(names[parent], distance))
    return dict(above)


class Tables(NamedTuple):
    """Sparse matrices, so that the degrees of many words are a few products."""

    senses: csr_array  # word × sense: how often the word lists the sense
    first: csr_array  # sense × first sememe: 1
    above: csr_array  # sense × first sememe: the length of the path up to it
    sememes: csr_array  # sense × sememe: 1
    implied: csr_array  # sense × sememe: 1


def tabulate(entries: Iterable[tuple[str, Sense]], above: Ancestors) -> tuple[list[str], Tables]:
    """The sorted words and their tables. The same entries give the same tables."""
    ids: dict[Sense, int] = {}
    listed: dict[str, list[int]] = defaultdict(list)
    for word, sense in entries:
        if len(word.split()) == 1:
            listed[word.strip().lower()].append(ids.setdefault(sense, len(ids)))
    if not listed:
        raise FilterdError("it has no words")
    words = sorted(listed)
    firsts = _numbered(sense.first for sense in ids if sense.first)
    sememes = _numbered(sememe for sense in ids for sememe in sense.implied)
    paths = [
        [
            (firsts[name], d)
            for name, d in above.get(sense.first or "", {}).items()
            if name in firsts
        ]
        for sense in ids
    ]
    return words, Tables(
        _matrix([[(i, 1) for i in listed[word]] for word in words], len(ids)),
        _matrix([[(firsts[s.first], 1)] if s.first else [] for s in ids], len(firsts)),
        _matrix(paths, len(firsts)),
        _matrix([[(sememes[name], 1) for name in s.sememes] for s in ids], len(sememes)),
        _matrix([[(sememes[name], 1) for name in s.implied] for s in ids], len(sememes)),
    )


def _numbered(names: Iterable[str]) -> dict[str, int]:
    return {name: i for i, name in enumerate(sorted(set(names)))}


def _matrix(rows: list[list[tuple[int, int]]], width: int) -> csr_array:
    cells = np.array([cell for row in rows for cell in row], np.int32).reshape(-1, 2)
    starts = np.cumsum([0, *map(len, rows)], dtype=np.int32)
    matrix = csr_array(
        (cells[:, 1].astype(np.int16), cells[:, 0].copy(), starts), shape=(len(rows), width)
    )
    matrix.sum_duplicates()
    return matrix
