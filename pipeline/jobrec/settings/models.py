"""How the signals learn, and how their lists are blended."""

from jobrec.settings.section import Section


class SbertSettings(Section):
    pass


class JmeSettings(Section):
    pass
