"""How a board's own files map onto jobrec's tables."""

from jobrec.settings.section import Section


class InputSettings(Section):
    pass
