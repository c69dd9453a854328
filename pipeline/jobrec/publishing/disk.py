"""Says so when the disk is full, whichever library met it."""

import errno
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager

from jobrec.errors import JobrecError, UnavailableError
from jobrec.layout import Output

# DuckDB, Arrow and safetensors raise errors of their own, with the system's words in them.
SIGNS = (os.strerror(errno.ENOSPC), os.strerror(errno.EDQUOT))
# torch and NumPy may only say that a write fell short.
NEXT_TO_NOTHING = 1 << 20


@contextmanager
def explaining_full_disk(output: Output) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        if isinstance(error, UnavailableError) or not _is_from_full_disk(error, output):
            raise
        raise UnavailableError(
            f"The disk of {output.root} is full. What is served is whole. Free some space and run this again; "
            "keep.published_days limits the history."
        ) from None


def _is_from_full_disk(error: Exception, output: Output) -> bool:
    if any(sign in f"{error} {error.__context__}" for sign in SIGNS):
        return True
    if isinstance(error, JobrecError) or not output.root.exists():
        return False
    usage = shutil.disk_usage(output.root)
    return usage.free < NEXT_TO_NOTHING < usage.total
