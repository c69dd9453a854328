"""What is told of an expectation: counts and row positions, never a value, which could be a user's id."""

from typing import TypedDict

from jobrec.errors import JobrecError


class Result(TypedDict):
    table: str
    expectation: str
    column: str | None
    description: str | None
    severity: str
    """Only `critical` stops the night."""
    success: bool
    unexpected_count: int | None
    observed: float | None
    """For an expectation on a whole column or table, such as its row count."""
    rows: list[int]
    """The first few failing rows of the table, from 1."""


def describe(result: Result) -> str:
    text = ".".join(filter(None, (result["table"], result["column"]))) + f" fails {result['expectation']}"
    if result["unexpected_count"]:
        text += f" in {result['unexpected_count']:,} rows"
    if result["rows"]:
        text += f" (first at {', '.join(map(str, result['rows']))})"
    if result["observed"] is not None:
        text += f" (found {result['observed']:,})"
    return f"{text}. {result['description'] or ''}".strip()


class SuitesFailedError(JobrecError):
    """A critical expectation failed. `results` holds every result, the passed ones too."""

    def __init__(self, results: list[Result]) -> None:
        failures = [describe(one) for one in results if not one["success"] and one["severity"] == "critical"]
        super().__init__("\n  ".join(["Validation failed:", *failures]))
        self.results = results
