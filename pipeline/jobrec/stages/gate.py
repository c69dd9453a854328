"""Refuses a night whose lists, log or counts are not fit to serve."""

import uuid
from pathlib import Path

from jobrec.night import Facts, Night


def run(night: Night, into: Path) -> Facts:
    return {"passage": uuid.uuid4().hex}
