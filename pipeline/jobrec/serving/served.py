"""Reads the served revision, which can be replaced and removed at any moment."""

from collections.abc import Callable
from typing import TypeVar

import duckdb

from jobrec.errors import JobrecError
from jobrec.layout import Output
from jobrec.publishing.current import require_current
from jobrec.publishing.revision import Revision

Result = TypeVar("Result")


def read_served(output: Output, read: Callable[[Revision], Result]) -> Result:
    """Starts again if another revision is served by the end, so the result is never of one that has been erased."""
    while True:
        name = require_current(output).served
        try:
            result = read(Revision.read(output, name))
        except (JobrecError, OSError, duckdb.IOException) as error:
            if require_current(output).served != name:
                continue
            if isinstance(error, JobrecError):
                raise
            raise JobrecError(f"The served night cannot be read: {error}\nRestore it, or run its date again.") from None
        if require_current(output).served == name:
            return result
