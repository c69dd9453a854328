"""The dates on which an operator has overruled the gate. They are not settings, so a task's retry sees them."""

import json
from datetime import date
from typing import Literal

from jobrec import durable
from jobrec.layout import Output
from jobrec.publishing.current import locked

Overruling = Literal["once", "new_normal"]


def read_overrulings(output: Output) -> dict[date, Overruling]:
    if not output.overrulings.exists():
        return {}
    return {date.fromisoformat(day): kind for day, kind in json.loads(output.overrulings.read_bytes()).items()}


def overrule(output: Output, run_date: date, kind: Overruling | None) -> None:
    """None takes an overruling back."""
    with locked(output):
        overrulings = {**read_overrulings(output), run_date: kind}
        text = json.dumps({str(day): kind for day, kind in sorted(overrulings.items()) if kind}, indent=1)
        durable.write_text(output.overrulings, text)


def normal_since(overrulings: dict[date, Overruling], run_date: date) -> date | None:
    """The last date, up to this one, that was accepted as the new normal."""
    return max((day for day, kind in overrulings.items() if kind == "new_normal" and day <= run_date), default=None)
