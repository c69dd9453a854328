"""Numbers users, jobs, attribute values and words; cuts sessions; and plans the rehearsal."""

from pathlib import Path

from jobrec.database import query_text
from jobrec.errors import JobrecError
from jobrec.history.folds import MOST_WEEKS, plan_folds
from jobrec.night import Facts, Night
from jobrec.sbert.period import sealed_at

TABLES = (
    "index/job_texts",
    "index/job_index",
    "index/reposts",
    "index/user_index",
    "index/listed_users",
    "sessions/sessions",
    "index/crawlers",
    "index/tags",
    "index/job_tags",
    "index/wish_periods",
    "index/rule_tags",
    "index/old_seen",
)
WORD_TABLES = ("index/job_words", "index/terms", "index/job_terms", "index/tag_terms")


def run(night: Night, into: Path) -> Facts:
    settings = night.settings
    with night.database("extract") as database:
        database.set(
            rehearsal_weeks=MOST_WEEKS, max_users=settings.max_users, max_training_users=settings.max_training_users
        )
        for table in TABLES:
            database.build(table, into)
        facts = database.row("index/counts")
        if not facts["open_jobs"]:
            raise JobrecError(f"jobs: no job is open on {night.date}. Check the columns posted_at and closed_at.")
        if "words" in settings.signals:
            database.connection.execute(query_text("index/words"))
            for table in WORD_TABLES:
                database.build(table, into)
            (into / "job_words.parquet").unlink()
        return facts | {"folds": plan_folds(database, into, sealed_at(night, facts["texts"]))}
