"""How long work says where it is."""

from collections.abc import Callable

# The step's name, the work done, and the whole if it is known.
Progress = Callable[[str, float, float | None], None]


def unreported(step: str, done: float, total: float | None) -> None:
    """The progress of work that nobody watches."""
