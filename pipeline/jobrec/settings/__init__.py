from jobrec.settings.loading import load_settings
from jobrec.settings.model import Settings

__all__ = ["Settings", "load_settings"]
