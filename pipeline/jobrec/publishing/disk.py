"""Says so when the disk is full, whichever library met it."""

import errno
import os
from collections.abc import Iterator
from contextlib import contextmanager

from jobrec.errors import UnavailableError
from jobrec.layout import Output

# DuckDB, Arrow and safetensors raise errors of their own, with the system's words in them.
SIGNS = (os.strerror(errno.ENOSPC), os.strerror(errno.EDQUOT))


@contextmanager
def explaining_full_disk(output: Output) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        if not any(sign in f"{error} {error.__context__}" for sign in SIGNS) or isinstance(error, UnavailableError):
            raise
        raise UnavailableError(
            f"The disk of {output.root} is full. What is served is whole. Free some space and run this again; "
            "keep.published_days limits the history."
        ) from None
