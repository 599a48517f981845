"""How a function becomes a kernel."""

import logging
import zlib
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core.caching import FunctionCache

F = TypeVar("F", bound=Callable[..., Any])

_PACKAGE = Path(__file__).parent.parent
# With no allocation there is no reference counting, which would cost more than the work.
_OPTIONS = {"nogil": True, "error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}


@cache
def _digest(part: str) -> int:
    """Of all that a kernel in this part of the package may call.

    numba's disk cache notices a change to a kernel's own file, but not to the kernels that it
    calls. This, in the cached name, keeps an upgrade from running stale code.
    """
    shared = [path for name in ("text", "model") for path in (_PACKAGE / name).glob("*.py")]
    own = [path for path in (_PACKAGE / part).rglob("*.py") if b".compiled " in path.read_bytes()]
    return zlib.crc32(b"".join(path.read_bytes() for path in sorted({*shared, *own})))


@cache
def _say_compiling() -> None:
    logging.getLogger(__name__).warning("Compiling for this machine, once. That can take 20 s.")


class _Cache(FunctionCache):  # type: ignore[misc]
    def load_overload(self, signature: object, context: object) -> object:
        # numba's own first imports its whole compiler, at a cost of 0.5 s and 80 MB.
        if (found := self._load_overload(signature, context)) is None:
            _say_compiling()
        return found


def kernel(function: F) -> F:
    """Compile a function that Python calls. It releases the GIL, and may not allocate."""
    part = function.__module__.removeprefix("filterd.").partition(".")[0]
    function.__qualname__ += f"_{_digest(part):08x}"
    compiled = numba.njit(function, **_OPTIONS)
    # With nowhere to write, each start compiles afresh.
    with suppress(RuntimeError):
        compiled._cache = _Cache(function)
    return cast(F, compiled)


def bound_to_types(function: F, arguments: tuple[Any, ...]) -> F:
    """A kernel that takes its arguments' types on trust, where checking them costs microseconds."""
    return cast(F, cast(Any, function).compile(tuple(map(numba.typeof, arguments))))


def stage(function: F) -> F:
    """Compile a function that only kernels call."""
    return cast(F, numba.njit(function, no_cpython_wrapper=True, **_OPTIONS))


def inline(function: F) -> F:
    """Compile a few lines into each loop that calls them."""
    return cast(F, numba.njit(function, no_cpython_wrapper=True, forceinline=True, **_OPTIONS))


def pasted(function: F) -> F:
    """Compile a long function into its one caller alone, where `inline` would optimise it twice."""
    return cast(F, numba.njit(function, inline="always", **_OPTIONS))
