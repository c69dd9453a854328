"""Takes a published night to a site: into PostgreSQL, to visitors who came after it, and to those who ask why."""

from typing import TYPE_CHECKING

__all__ = ["Recommender", "VisitorList"]

if TYPE_CHECKING:
    from jobrec.serving.recommender import Recommender, VisitorList
else:

    def __getattr__(name):
        """Imported on first use, so that `jobrec load` does not pay for the kernel."""
        if name not in __all__:
            raise AttributeError(name)
        from jobrec.serving import recommender

        return getattr(recommender, name)
