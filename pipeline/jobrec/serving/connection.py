"""A session with the serving store. No error quotes its URL."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from adbc_driver_postgresql import dbapi

from jobrec.database import query_text
from jobrec.errors import JobrecError, UnavailableError
from jobrec.postgres import connect

URL_VARIABLE = "JOBREC_STORE_URL"
# Classes of SQLSTATE that no retry cures: unsupported, bad data, and missing rights or clashing names.
LASTING_FAILURES = ("0A", "22", "42")


@contextmanager
def store_cursor() -> Iterator[dbapi.Cursor]:
    """Each statement commits by itself, unless it follows a `begin`."""
    connection = connect(URL_VARIABLE, autocommit=True)
    try:
        with connection, connection.cursor() as cursor:
            # A limit that suits a site's queries would stop every load.
            cursor.executescript("set statement_timeout = 0")
            yield cursor
    except (dbapi.Error, OSError) as error:
        # Only the server's first line, since its details can quote a user's row.
        said = re.search(r"(?:ERROR|FATAL): +(.*)", str(error))
        lasting = (getattr(error, "sqlstate", None) or "").startswith(LASTING_FAILURES)
        raise (JobrecError if lasting else UnavailableError)(
            f"The store at {URL_VARIABLE} failed: {said[1] if said else 'the connection was lost'}. "
            "What it serves is whole. Put that right, and run `jobrec load` again."
        ) from None


def run(cursor: dbapi.Cursor, name: str) -> None:
    cursor.executescript(query_text(f"store/{name}"))


def ask(cursor: dbapi.Cursor, name: str) -> dict[str, Any]:
    """The one row of a query."""
    cursor.execute(query_text(f"store/{name}"))
    [row] = cursor.fetch_arrow_table().to_pylist()
    return row
