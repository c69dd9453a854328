"""How this package's functions are compiled and cached."""

import contextlib
import hashlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

from numba import njit

Function = TypeVar("Function", bound=Callable[..., Any])

_SOURCES = b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py")))
_VERSION = hashlib.sha256(_SOURCES).hexdigest()[:8]


def compiled(function: Function, **options: Any) -> Function:
    """Compile with numba, without the GIL, and keep the machine code for later processes."""
    # numba notices a change only in a function's own file, not in the files of the functions that it calls.
    function.__qualname__ += f"_{_VERSION}"
    dispatcher: Any = njit(nogil=True, error_model="numpy", **options)(function)
    with contextlib.suppress(RuntimeError):  # no folder is writable, so each process compiles
        dispatcher.enable_caching()
    return dispatcher


def hot(function: Function) -> Function:
    """Compile a loop that allocates nothing, so that it need not count references to its arrays."""
    return compiled(function, _nrt=False)


def inlined(function: Function) -> Function:
    """Compile a step of such a loop."""
    return compiled(function, _nrt=False, forceinline=True)
