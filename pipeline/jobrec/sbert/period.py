"""When a large board's transformer is tuned. Tuning makes every stored vector stale, so it is done once a period."""

from datetime import date, datetime, timedelta

from jobrec.night import Night, start_of_day

# The transformer must not have seen what a rehearsal hides, even on the first night of its period.
LEFT_FOR_REHEARSALS = timedelta(weeks=2)


def period_start(night: Night, texts: int) -> date | None:
    """The first date of the night's period, or None on a board small enough to tune every night."""
    settings = night.settings.sbert
    if "sbert" not in night.settings.signals or texts <= settings.nightly_texts:
        return None
    return night.date - timedelta(days=(night.date.toordinal() - 1) % settings.period_days)


def sealed_at(night: Night, texts: int) -> datetime | None:
    """The pinned transformer learns from events before this time, and rehearsals hide only later ones."""
    start = period_start(night, texts)
    return start_of_day(start - LEFT_FOR_REHEARSALS, night.settings.timezone) if start else None
