"""Fills the page's templates. All text from a board is escaped."""

from collections.abc import Callable
from datetime import UTC, datetime
from functools import cache

from jinja2 import ChainableUndefined, Environment, PackageLoader

from jobrec.night import Night
from jobrec.publishing.outcomes import Outcome
from jobrec.report import charts, measures
from jobrec.report.writing import tolerated

# Each with the stage that must have finished.
MEASURES: dict[str, tuple[str, Callable[[Night], object]]] = {
    "daily_events": ("extract", measures.daily_events),
    "exposure": ("score", measures.exposure),
    "similar_jobs": ("job_lists", measures.similar_jobs),
}


def render(night: Night, outcome: Outcome, **details: object) -> str:
    facts = measures.finished_stages(night)
    for name, (stage, measure) in MEASURES.items():
        # The files that stopped a night may be unreadable, and the verdict is needed all the more.
        with tolerated(f"The report's part on {name.replace('_', ' ')}"):
            details[name] = measure(night) if stage in facts else None
    page = _templates().get_template("page.html")
    return page.render(night=night, outcome=outcome, facts=facts, written=datetime.now(UTC), **details)


@cache
def _templates() -> Environment:
    templates = Environment(
        loader=PackageLoader("jobrec.report"),
        autoescape=True,
        undefined=ChainableUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.globals["charts"] = charts
    templates.filters |= {"figure": _figure, "duration": _duration}
    return templates


def _figure(value: object, spec: str = ",") -> str:
    """Any fact may be missing or null."""
    return format(value, spec) if isinstance(value, int | float) else "–"


def _duration(seconds: float) -> str:
    return f"{seconds:.1f} s" if seconds < 120 else f"{seconds / 60:,.1f} min"
