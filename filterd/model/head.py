"""A linear classifier over surface features and terms, with a sigmoid for each class."""

from typing import Any, NamedTuple

import numpy as np

from filterd.text.arrays import F64, Array, F64Rows, I16Rows
from filterd.text.compiled import inline, stage

ENERGY_BITS = 5
ENERGY = (1 << ENERGY_BITS) - 1


class Head(NamedTuple):
    """A feature has a weight for each class, and an energy: its squared length.

    Each block adds its weights over its length, which comes from its energy. A term's energy is
    its column 0. A surface feature's is in the low bits of each weight, so that a class's table is
    small enough to stay in the cache.
    """

    surface: I16Rows
    terms: F64Rows
    surface_floor: float  # energy that every text has, so that a few features cannot fill a block
    term_floor: float
    steps: F64  # what 1 is worth in a surface weight
    biases: F64
    slopes: F64  # log-odds = slope * margin + offset
    offsets: F64


def unpacked(entries: Array) -> tuple[Array, Array]:
    """The weights and the energies of some surface entries."""
    return entries >> ENERGY_BITS, entries & ENERGY


@inline
def _surface_sums(head: Head, column: int, slots: Array) -> tuple[int, int]:
    both = energy = 0
    for index in range(slots.size):
        entry = head.surface[slots[index], np.uint64(column)]
        both += entry
        energy += entry & ENERGY
    return both - energy >> ENERGY_BITS, energy


@inline
def surface_length(energy: Any) -> Any:
    """Energy to the power 5/8, which makes fewer errors than its root."""
    root = np.sqrt(energy)
    return root * np.sqrt(np.sqrt(root))


@inline
def surface_margin(head: Head, column: int, weight: float, energy: float) -> float:
    return head.steps[column] * weight / surface_length(energy + head.surface_floor)  # type: ignore[no-any-return]


@stage
def margin(head: Head, column: int, slots: Array, terms: Array, totals: Array) -> float:
    weight, energy = 0.0, head.term_floor
    for index in range(terms.size):
        energy += head.terms[terms[index], 0] * totals[index] ** 2
        weight += head.terms[terms[index], column + 1] * totals[index]
    surface_weight, surface_energy = _surface_sums(head, column, slots)
    surface = surface_margin(head, column, surface_weight, surface_energy)
    return surface + weight / np.sqrt(energy) + head.biases[column]  # type: ignore[no-any-return]


@inline
def log_odds(head: Head, column: int, margin: float) -> float:
    return head.slopes[column] * margin + head.offsets[column]  # type: ignore[no-any-return]
