"""Refuses a night whose lists, log or counts are not fit to serve."""

import shlex
import uuid
from collections import Counter
from datetime import timedelta
from pathlib import Path

from jobrec.gate import comparison, lists, volume
from jobrec.night import Facts, Night
from jobrec.progress import log
from jobrec.publishing.contents import PARTS
from jobrec.publishing.outcomes import RefusedError
from jobrec.publishing.overrulings import normal_since, read_overrulings
from jobrec.schemas import LISTS


def run(night: Night, into: Path) -> Facts:
    files = {table: _files(night, table) for table in LISTS}
    with night.database("index", "extract") as database:
        database.build("gate/open_jobs", into)
        database.query("gate/touches").create_view("touches")
        faults = lists.faults(database, files, night.board / "expectations" / "lists", into / "summaries")
        measures = lists.measure(database)
        doubts = lists.doubts(measures, night.settings, database.count("open_jobs"))
        daily = database.query("gate/daily_events").to_arrow_table().to_pylist()
    if faults := faults + lists.seen_jobs(measures):
        raise _refusal(night, faults, "Faulty lists cannot be overruled.")

    week_by_type: Counter[str] = Counter()
    for row in daily:
        week_by_type[row["event_type"]] += row["events"] if night.date - row["day"] <= timedelta(days=7) else 0
    overrulings = read_overrulings(night.output)
    since = normal_since(overrulings, night.date)
    doubts = comparison.not_yet_accepted(night, since, doubts)
    doubts += volume.findings(daily, night.date, night.settings.gate.min_volume, since)
    baseline = comparison.baseline(night, since)
    if baseline:
        doubts += comparison.findings(night, *baseline, week_by_type)

    overruling = overrulings.get(night.date)
    if doubts and not overruling:
        command = shlex.join(["jobrec", "overrule", "--date", str(night.date), "--output", str(night.output.root)])
        advice = f"Fix the board and run the night again. If the night is right as it is, first run\n  {command}\n"
        raise _refusal(night, doubts, advice + "with --new-normal if the change is here to stay.")
    for doubt in doubts:
        log.warning("Overruled: %s", doubt)
    return {
        "passage": uuid.uuid4().hex,
        "users_with_list": measures["users_with_list"],
        "overruled": overruling if doubts or overruling == "new_normal" else None,
        "overruled_findings": doubts,
        "compared_with": baseline[0] if baseline else None,
        "week_by_type": week_by_type,
    }


def _files(night: Night, table: str) -> list[Path]:
    stage = PARTS[table].stage
    for shard in night.shards(stage):
        night.facts(stage, shard)
    return [night.folder(stage, shard) / f"{table}.parquet" for shard in night.shards(stage)]


def _refusal(night: Night, findings: list[str], advice: str) -> RefusedError:
    heading = f"The gate refused the night of {night.date}. What is served has not changed."
    return RefusedError("\n".join([heading, *(f"- {text}" for text in findings), advice]))
