"""How a board's own files map onto jobrec's tables."""

from typing import Annotated, Literal, Self
from zoneinfo import available_timezones

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from jobrec.settings.section import Section


def _known_zone(name: str) -> str:
    zones = {zone.lower(): zone for zone in available_timezones() - {"localtime"}}
    if name.strip().lower() not in zones:
        raise ValueError(f"{name!r} is not a time zone: use a name such as Asia/Tokyo or America/Los_Angeles")
    return zones[name.strip().lower()]


def _known_encoding(name: str) -> str:
    try:
        "a".encode(name)
    except LookupError:
        raise ValueError(f"{name!r} is not an encoding: use a name such as utf-8, cp932, cp1252 or utf-16") from None
    return name


def _whole_date(pattern: str) -> str:
    if not ("%y" in pattern.lower() and ("%d" in pattern or "%-d" in pattern)):
        raise ValueError(f"{pattern!r} is not a date format: write it like '%d/%m/%Y %H:%M'")
    return pattern


def _printable(paths: tuple[str, ...]) -> tuple[str, ...]:
    if any(character < " " for path in paths for character in path):
        raise ValueError("a backslash between double quotes starts an escape: put a Windows path in single quotes")
    return paths


_Lowered = BeforeValidator(lambda value: value.strip().lower() if isinstance(value, str) else value)
_Texts = Annotated[tuple[str, ...], BeforeValidator(lambda value: [value] if isinstance(value, str) else value)]
TimeZone = Annotated[str, AfterValidator(_known_zone)]


class Reading(Section):
    """Set under `[input]` for every table, or under one table for it alone."""

    encoding: Annotated[str, AfterValidator(_known_encoding)] | None = None
    date_format: Annotated[str, AfterValidator(_whole_date)] | None = None
    timezone: TimeZone | None = None
    """Of times that are written without an offset. The default is the board's."""
    backslash_escapes: bool | None = None
    """A quote inside a CSV field is written \\", as Spark and MySQL do."""


class TableSource(Reading):
    path: Annotated[_Texts, AfterValidator(_printable)] = ()
    """Files, folders or patterns, from the board's folder."""
    format: Annotated[Literal["csv", "json", "parquet"], _Lowered] | None = None
    """For files whose names do not tell."""
    query: str | None = None
    """DuckDB SQL. With `path`, it runs once for each file, which it reads as `getvariable('file')`."""
    postgres: str | None = None
    """SQL for the server at JOBREC_SOURCE_URL."""
    columns: dict[str, str] = Field(default_factory=dict)
    """jobrec's name of a column = the board's."""

    @model_validator(mode="after")
    def _one_source(self) -> Self:
        if self.postgres and (self.path or self.query):
            raise ValueError("postgres goes with neither path nor query")
        return self


class JobsSource(TableSource):
    attributes: _Texts = ()
    """More columns that count as attributes."""


class InputSettings(Reading):
    event_names: dict[str, Annotated[Literal["view", "favorite", "apply", "dismiss", "ignore"], _Lowered]] = Field(
        default_factory=dict
    )
    """The board's name of an event = jobrec's. `"*"` stands for every other name."""
    placeholder_ids: _Texts = ()
    """More ids that stand for nobody in particular."""
    max_rejected_share: float = Field(default=0.05, ge=0, le=1)

    events: TableSource = TableSource()
    jobs: JobsSource = JobsSource()
    job_attributes: TableSource = TableSource()
    preferences: TableSource = TableSource()
    job_requirements: TableSource = TableSource()
    user_attributes: TableSource = TableSource()
    blocked_companies: TableSource = TableSource()
    identities: TableSource = TableSource()

    def source(self, table: str, board_timezone: str) -> TableSource:
        """A table's settings, with what it leaves unsaid filled in."""
        own: TableSource = getattr(self, table)
        filled: dict[str, object] = {"encoding": "utf-8", "timezone": board_timezone}
        for section in (self, own):
            filled |= section.model_dump(include=set(Reading.model_fields), exclude_none=True)
        return own.model_copy(update=filled)
