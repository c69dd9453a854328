"""Failures that an operator can act on. The command line prints them without a traceback."""


class JobrecError(Exception):
    """Running again will not help: the board, a setting or the request must change."""

    exit_code = 2


class UnavailableError(JobrecError):
    """Something outside jobrec is down or late, so a retry may succeed."""

    exit_code = 75  # EX_TEMPFAIL
