"""Keeping each key's decisions in order while the policy holds one of its records back."""

import math
from collections.abc import Sequence

from filterd.policy.decision import Decision
from filterd.stream.client import Record


class KeyOrder:
    def __init__(self) -> None:
        self._waiting: list[tuple[Record, Decision]] = []

    def waiting(self) -> list[Record]:
        """Records that are decided, but stand behind a held record of their key."""
        return [record for record, _ in self._waiting]

    def release(
        self, records: Sequence[Record], decisions: Sequence[Decision], held: Sequence[Record]
    ) -> tuple[list[Record], list[Decision]]:
        """Take new decisions, and return all those whose turn has come."""
        first_held: dict[tuple[int, bytes], int] = {}
        for record in held:
            if record.key is not None:
                line = record.partition, record.key
                first_held[line] = min(record.offset, first_held.get(line, record.offset))
        pairs = [*self._waiting, *zip(records, decisions, strict=True)]
        pairs.sort(key=lambda pair: pair[0].offset)
        self._waiting, ready, answers = [], [], []
        for record, decision in pairs:
            if record.offset > first_held.get((record.partition, record.key), math.inf):  # type: ignore[arg-type]
                self._waiting.append((record, decision))
            else:
                ready.append(record)
                answers.append(decision)
        return ready, answers

    def __bool__(self) -> bool:
        return bool(self._waiting)
