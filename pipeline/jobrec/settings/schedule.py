"""When the DAG runs."""

from pydantic import Field

from jobrec.settings.section import Section


class ScheduleSettings(Section):
    hour: int = Field(3, ge=0, le=23)
