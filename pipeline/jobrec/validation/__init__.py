"""Great Expectations suites, run inside DuckDB on Parquet files."""

from jobrec.validation.results import Result, SuitesFailedError
from jobrec.validation.suites import run_suites

__all__ = ["Result", "SuitesFailedError", "run_suites"]
