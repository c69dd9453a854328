"""How the DAG runs. The DAG file cannot import this, so it repeats the defaults, and a test holds them equal."""

from datetime import date

from pydantic import Field, field_validator

from jobrec.settings.section import Section


class ScheduleSettings(Section):
    hour: int = Field(default=3, ge=0, le=23)
    marker: str = ""
    """A file to wait for, relative to the board. Its path holds `{date}` or `{yesterday}`."""
    marker_hours: float = Field(default=6, gt=0, le=1000)
    task_hours: float = Field(default=6, gt=0, le=1000)
    shards_at_once: int = Field(default=2, gt=0, le=1000)
    pool: str = ""
    """The Airflow pool of all tasks."""

    @field_validator("marker")
    @classmethod
    def _one_a_day(cls, marker: str) -> str:
        try:
            paths = {marker.format(date=day, yesterday=day) for day in (date(2026, 3, 1), date(2026, 3, 2))}
        except (LookupError, AttributeError, TypeError, ValueError):
            paths = set()
        if marker and len(paths) < 2:
            raise ValueError("name the day with {date} or {yesterday}, as in exports/{yesterday:%Y%m%d}/_SUCCESS")
        return marker
