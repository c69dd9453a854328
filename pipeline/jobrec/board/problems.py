"""What is wrong enough with a board to stop the night. Each function gives a message, or nothing."""

from typing import Any

from jobrec.board.parser import IGNORED, MALFORMED, PLACEHOLDER
from jobrec.board.tables import NEEDED_TABLES
from jobrec.night import Facts, Night

FEW_ROWS = 5
LEAST_KNOWN_SHARE = 0.01
ADVICE = {
    "unknown event_type": 'Map the names under [input.event_names], those of no interest to "ignore".',
    "unreadable required": "Write true or false.",
    "unreadable": "Set date_format under [input.{table}], such as '%d/%m/%y %H:%M'.",
    "no user_id": "Map the column under [input.{table}.columns]. Give visitors their cookie's id, or `anonymous`.",
    "no ": "If the column has another name, give it under [input.{table}.columns].",
    "rounded": "A spreadsheet or a float column has lost digits: export ids as text.",
    MALFORMED: "Each row needs as many fields as the header, or to be one JSON object.",
}

Tally = list[dict[str, Any]]


def unclear_dates(table: str, order: dict[str, int]) -> str | None:
    fix = f"Set date_format under [input.{table}] in jobrec.toml: '%d/%m/%Y' or '%m/%d/%Y'."
    if order["day_first"] and order["month_first"]:
        return f"{table}: {order['day_first']:,} dates have the day first and {order['month_first']:,} the month. {fix}"
    if order["either"] and not order["day_first"] and not order["month_first"]:
        return f"{table}: {order['either']:,} dates like 03/04/2026 could have the day or the month first. {fix}"
    return None


def too_many_rejected(table: str, tally: Tally, limit: float) -> str | None:
    judged = [group for group in tally if not group["later"] and group["reason"] not in (IGNORED, PLACEHOLDER)]
    if table == "events":
        # An event name that was retired years ago says nothing about tonight.
        judged = [group | {"rows": group["rows"] - group["old_rows"]} for group in judged]
    faults = [group for group in judged if group["reason"] and group["rows"]]
    rows, rejected = (sum(group["rows"] for group in groups) for groups in (judged, faults))
    if rejected <= limit * rows or (rejected <= FEW_ROWS and 2 * rejected <= rows and limit):
        return None
    reasons = "; ".join(f"{group['reason']}: {group['rows']:,}, first at {place(group)}" for group in faults)
    advice = next((text for sign, text in ADVICE.items() if sign in faults[0]["reason"]), "")
    return (
        f"{table}: {rejected:,} of {rows:,} rows cannot be used, over input.max_rejected_share of {limit:.0%} "
        f"({reasons}). {advice.format(table=table)} `jobrec check --rejected FILE` saves such rows."
    )


def place(group: dict[str, Any]) -> str:
    file, position = group["first"].values()
    return f"row {position} of {file}"


def nothing_usable(table: str, tally: Tally, night: Night) -> str | None:
    if table not in NEEDED_TABLES or any(not group["reason"] and not group["later"] for group in tally):
        return None
    if not tally:
        return f"The table {table} is empty. Check that its export has finished."
    fates = ", ".join(f"{group['rows']:,} {group['reason'] or 'dated later'}" for group in tally)
    return f"The table {table} has no usable row before {night.date} ({fates})."


def log_too_old(facts: Facts, night: Night) -> str | None:
    if facts["rows"]["events"] or not facts["last_event"]:
        return None
    return (
        f"The table events has no row in the {night.settings.history_days} days before {night.date}: the log is stale, "
        f"and ends on {facts['last_event']:%Y-%m-%d}. Check the export, the run date and history_days."
    )


def ids_differ(match: dict[str, Any]) -> str | None:
    """Many unknown jobs are normal where closed ones are deleted. Hardly any known one, or many near misses, is not."""
    fix = "Make job_id the same in both, if need be with a query under [input.events]."
    if match["lookalikes"] > max(match["listed"], match["events"] / 4):
        in_log, in_table = match["example"]
        return (
            f"events.job_id and jobs.job_id are written differently: {match['lookalikes']:,} of the newest "
            f"{match['events']:,} events say {in_log!r} or the like where jobs says {in_table!r}. {fix}"
        )
    if match["known"] < LEAST_KNOWN_SHARE * match["events"]:
        return (
            f"events.job_id does not match jobs.job_id: {match['known']:,} of the newest {match['events']:,} events "
            f"name a job that is in the jobs table or the archive. {fix}"
        )
    return None
