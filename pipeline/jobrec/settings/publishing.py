"""What the gate lets through, and what is kept afterwards."""

from jobrec.settings.section import Section


class GateSettings(Section):
    pass


class KeepSettings(Section):
    work: bool = False
    """Keep a published night's work files."""
