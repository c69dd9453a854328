"""What the gate lets through, and what is kept afterwards."""

from pydantic import Field

from jobrec.settings.section import Section


class GateSettings(Section):
    min_volume: float = Field(default=0.25, ge=0, le=1)
    """The least share of its weekday's usual events that yesterday may have. 0 turns the checks of the log off."""
    max_drop: float = Field(default=0.5, ge=0, le=1)
    """The largest share of jobs, users or rehearsal quality that may go since the last night."""
    min_coverage: float = Field(default=0.9, ge=0, le=1)
    """The least share of the users who are due a list that must have one."""


class KeepSettings(Section):
    work: bool = False
    """Keep a published night's work files, as long as a failed night's."""
    work_days: int = Field(default=3, ge=1, le=36_500)
    """How long a failed night's work files wait for a retry."""
    models: int = Field(default=2, ge=1)
    """How many of the newest nights keep their encoder and vectors. The served night always does."""
    published_days: int | None = Field(default=None, ge=1, le=36_500)
    """Remove published nights that are this many days older than the newest. By default all are kept."""
