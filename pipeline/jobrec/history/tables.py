"""The tables that are built from the known events, for the night and again for each rehearsal."""

from pathlib import Path

from jobrec.database import Database


def build_session_pairs(database: Database, into: Path) -> dict[str, int]:
    database.build("sessions/session_jobs", into)
    return {"pairs": database.build("sessions/session_pairs", into)}


def build_graphs(database: Database, into: Path) -> dict[str, int]:
    return {
        "touches": database.build("history/behaviour_combinations", into),
        "triples": database.build("history/preference_graph", into),
    }
