"""Makes the whole night visible at once."""

from datetime import timedelta
from pathlib import Path

from jobrec.errors import JobrecError
from jobrec.night import Facts, Night, start_of_day
from jobrec.progress import log
from jobrec.publishing.contents import PARTS, Part
from jobrec.publishing.current import Current, commit, locked, read_current
from jobrec.publishing.identities import remember_identities
from jobrec.publishing.pruning import within_retention
from jobrec.publishing.revision import Draft, Revision
from jobrec.publishing.runs import write_run
from jobrec.publishing.trimming import trimmer
from jobrec.publishing.upkeep import follow_commit

TOUCH_DAYS = 14
"""How far back a night tells of first touches: the longest delay of an event, or gap in the nights, that is made up."""


def run(night: Night, into: Path) -> Facts:
    output = night.output
    draft = _assemble(night, into)
    with locked(output):
        before = current = read_current(output)
        if current is None or not _holds(night, current, draft):
            # Someone may have been erased since extract.
            with trimmer(output, night.settings.memory_gib) as trim:
                trim.erase_from(draft)
                remember_identities(output, trim.database, night.folder("extract") / "identities.parquet")
            name = draft.install().name
            current = current.with_night(name) if current else Current({night.date: name}, name)
            current = within_retention(output, current, night.settings.keep)
            commit(output, before, current)
        follow_commit(output, current)
    _announce(night, current)
    return {"revision": current.history.get(night.date), "served": current.history.get(night.date) == current.served}


def _assemble(night: Night, into: Path) -> Draft:
    """The slow part, so it takes no lock. Files come in as hard links."""
    draft = Draft(night.output, into / "revision", night.date, night.facts("gate")["passage"])
    for part in PARTS.values():
        if part.stage != "publish":
            _collect(night, draft, part)
    with night.database("extract") as database:
        database.query("publish/jobs").write_parquet(str(into / "jobs.parquet"), compression="zstd")
        days = range(1, min(TOUCH_DAYS, night.settings.history_days) + 1)
        day_starts = [start_of_day(night.date - timedelta(back), night.settings.timezone) for back in days]
        database.build("publish/first_touches", into, day_starts=day_starts)
    rejected_rows = sum(file.rows or 0 for file in draft.files.values() if file.table == "rejected")
    write_run(night, into / "runs.parquet", rejected_rows)
    for table in ("jobs", "first_touches", "runs"):
        draft.add(table, f"{table}.parquet", into / f"{table}.parquet")
    return draft


def _collect(night: Night, draft: Draft, part: Part) -> None:
    for shard in night.shards(part.stage):
        folder = night.folder(part.stage, shard)
        if part.view:
            night.facts(part.stage, shard)
        table, other = folder / f"{part.name}.parquet", folder / part.name
        if table.exists():
            draft.add(part.name, table.name if shard is None else f"{part.name}.{shard}.parquet", table)
        elif part.view:
            raise JobrecError(f"{table} is missing. Run the night again from extract.")
        for file in (other, *sorted(other.rglob("*"))):
            if file.is_file():
                draft.add(part.name, file.relative_to(folder).as_posix(), file)


def _holds(night: Night, current: Current, draft: Draft) -> bool:
    """Whether an earlier try of this task got as far as the commit."""
    name = current.history.get(night.date)
    return name is not None and Revision.read(night.output, name).origin == draft.origin


def _announce(night: Night, current: Current) -> None:
    if night.date not in current.history:
        log.warning("%s is not kept: it is older than keep.published_days allows", night.date)
    elif current.held:
        log.warning("Published %s. A rollback holds %s until `jobrec release`", night.date, current.run_date)
    else:
        log.info("Published %s in %s. Serving %s", night.date, night.output.root, current.run_date)
