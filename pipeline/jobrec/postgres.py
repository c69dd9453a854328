"""Connects to PostgreSQL without ever quoting the URL, which holds a password."""

import os
import re

from adbc_driver_postgresql import dbapi

from jobrec.errors import JobrecError, UnavailableError

CONNECTION_FAILURES = re.compile(
    "password authentication failed|no password supplied|Connection refused|timeout expired|does not exist"
    "|could not translate host name|too many clients|starting up|no pg_hba.conf entry|SSL"
)


def connect(variable: str, *, autocommit: bool = False) -> dbapi.Connection:
    """To the server whose URL is in this environment variable."""
    if not (url := os.environ.get(variable, "").strip()):
        raise JobrecError(f"Set {variable} to the server's URL: postgresql://user:password@host/database.")
    os.environ.setdefault("PGCONNECT_TIMEOUT", "30")
    try:
        return dbapi.connect(re.sub(r"^postgresql\+\w+:", "postgresql:", url), autocommit=autocommit)
    except dbapi.Error as error:
        # The driver's own message can quote the URL.
        cause = CONNECTION_FAILURES.search(str(error))
        raise UnavailableError(
            f"Cannot connect to the PostgreSQL server at {variable}: {cause[0] if cause else 'check the URL'}."
        ) from None
