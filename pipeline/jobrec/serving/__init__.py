"""Takes a published night to a site: into PostgreSQL, to visitors who came after it, and to those who ask why."""

from jobrec.serving.recommender import Recommender, VisitorList

__all__ = ["Recommender", "VisitorList"]
