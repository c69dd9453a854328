"""Says why a job is on a user's served list, or what kept it off."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path
from typing import Any

from jobrec.database import Database
from jobrec.errors import JobrecError
from jobrec.layout import Output
from jobrec.publishing.revision import Revision, date_of
from jobrec.serving.profiles import ranker_of, seeker_of
from jobrec.serving.replay import Part, Replay
from jobrec.serving.rules import Finding, broken_rules
from jobrec.serving.served import read_served
from jobrec.serving.vectors import read_vectors

REASONS = {
    "similar_job": "it is like {reason_job_id}, which the user looked at",
    "viewed_together": "others viewed it together with {reason_job_id}, which the user looked at",
    "wish": "it matches the user's wish {reason_attribute} = {reason_value}",
    "trending": "many have looked at it lately",
    "new_job": "it was posted lately",
    "history": "it fits the user's history and wishes as a whole",
    "filler": "nothing speaks for it, but the list had room",
}
NOT_KEPT = "no_details", "No more is known, because only the newest nights keep their models (keep.models)."
OTHER_RELEASE = "no_details", "Another release of jobrec scored this night. Scores are explained from the next one on."


@dataclass
class Explanation:
    run_date: date
    rank: int | None = None
    findings: list[Finding] = field(default_factory=list)
    parts: list[Part] = field(default_factory=list)

    def __str__(self) -> str:
        place = f"is at rank {self.rank} of" if self.rank else "is not on"
        lines = [f"The job {place} the user's list for {self.run_date}.", *(text for _, text in self.findings)]
        if self.parts:
            lines += ["", f"{'Signal':<12}{'Its rank':>9}{'Effect':>10}{'Share':>7}"]
            lines += [
                f"{name:<12}{rank or '-':>9}{effect:>+10.4f}{share:>7.0%}" for name, rank, effect, share in self.parts
            ]
        return "\n".join(lines)


def explain(output: Output, user_id: str, job_id: str) -> Explanation:
    with Database() as database:
        database.set(user_id=user_id, job_id=job_id)
        return read_served(output, lambda revision: _Inquiry(output, revision, database, job_id).answer())


class _Inquiry:
    def __init__(self, output: Output, revision: Revision, database: Database, job_id: str) -> None:
        self.output, self.revision, self.database, self.job_id = output, revision, database, job_id
        self.folder = output.revisions / revision.name
        self.result = Explanation(date_of(revision.name))

    def answer(self) -> Explanation:
        result, has_models = self.result, bool(self.revision.paths(self.output, "profiles"))
        listed = self._rows("user", self.revision.paths(self.output, "recommendations"))
        profiles = self._rows("user", [self.folder / "profiles" / "users.parquet"] * has_models)
        unlisted = self._rows("user", [self.folder / "profiles" / "unlisted_users.parquet"] * has_models)
        if not (listed or profiles or unlisted):
            raise JobrecError(
                f"The night of {result.run_date} has no list for this user. Check the id. The user may be newer than "
                "the night, have no wish and no event within history_days, be erased, or be an anonymous id whose "
                "list is under its account. `jobrec recommend` needs no known user."
            )
        result.findings += self._closing()
        if unlisted:
            result.findings.append(("beyond_max_users", "The user has no list: max_users others were active later."))
        for row in (row for row in listed if row["job_id"] == self.job_id):
            result.rank = row["rank"]
            reason = REASONS.get(row["reason"], "").format_map(row)
            result.findings.append(("listed", f"Its score is {row['score']:.4g}. Reason ({row['reason']}): {reason}."))
        if result.rank or not result.findings:
            result.findings += self._retrace(profiles[0]) if profiles else [NOT_KEPT]
        return result

    def _closing(self) -> list[Finding]:
        jobs = self._rows("job", self.revision.paths(self.output, "jobs"))
        if not jobs:
            raise JobrecError(
                f"The night of {self.result.run_date} does not know the job {self.job_id}. Check the id. The job may "
                "have been posted since, be missing from the jobs table, or have closed with no event in history_days."
            )
        if closed_at := jobs[0]["closed_at"]:
            return [("closed", f"It was closed before the night, as of {closed_at:%Y-%m-%d %H:%M} UTC.")]
        if self._rows("job", self.revision.paths(self.output, "closed_jobs")):
            return [("closed", "It has closed since the night, and a refresh or a rollback took it off all lists.")]
        return []

    def _retrace(self, profile: dict[str, Any]) -> list[Finding]:
        vectors = read_vectors(self.folder / "vectors")
        user, [job] = seeker_of(profile, vectors), vectors.job_numbers([self.job_id]).tolist()
        if broken := list(broken_rules(user, job, vectors)):
            return broken
        if (ranker := ranker_of(profile, vectors, self.folder / "profiles")) is None:
            return [OTHER_RELEASE] if self.result.rank else [("no_rule", "No rule forbids it."), OTHER_RELEASE]
        replay = Replay(ranker, user, vectors)
        self.result.parts = replay.parts(job)
        return [] if self.result.rank else [replay.why_not(job)]

    def _rows(self, of: str, files: Sequence[Path]) -> list[dict[str, Any]]:
        if not files:
            return []
        self.database.view("source", files)
        return self.database.query(f"serving/rows_of_{of}").to_arrow_table().to_pylist()
