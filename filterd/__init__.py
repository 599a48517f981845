"""A streaming spam filter for SMS and chat."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from os import PathLike

    from filterd.model.model import Model


def load(path: str | PathLike[str] | None = None) -> Model:
    """Open a model file, or the bundled starter model. Raises FilterdError on a bad file."""
    # Imported here so that `filterd --help` does not wait for numba.
    from filterd.model.file import read_model

    return read_model(path)
