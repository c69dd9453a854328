"""What an evaluation found, as a table to read and as JSON."""

import json
from dataclasses import dataclass
from datetime import date

from jobrec.evaluation.bootstrap import Estimate
from jobrec.evaluation.scoring import Score


@dataclass(frozen=True)
class Evaluation:
    run_date: date
    days: int
    k: int
    complete: bool
    counts: dict[str, int]
    groups: dict[str, dict[str, Score]]
    """For each group of answers, each method's score."""
    notices: list[str]

    def as_json(self) -> str:
        groups = {
            group: {method: _plain(score) for method, score in scores.items()} for group, scores in self.groups.items()
        }
        return json.dumps(vars(self) | {"run_date": str(self.run_date), "groups": groups}, indent=2) + "\n"

    def as_text(self) -> str:
        counts = self.counts
        return "\n".join(
            [
                f"The lists of {self.run_date}, scored on {self.days} days. First {self.k} places; 95% intervals.",
                f"{counts['users']:,} users touched {counts['findable']:,} jobs that a list could have held. Left out: "
                f"{counts['not_open']:,} not open at the start, {counts['seen']:,} touched before.",
                f"{counts['new_jobs']:,} of the {counts['open_jobs']:,} open jobs "
                f"({counts['new_jobs'] / counts['open_jobs']:.1%}) are new: they had no event yet.",
                "",
                *self._table(),
                *([""] if self.notices else []),
                *self.notices,
            ]
        )

    def _table(self) -> list[str]:
        rows = [["", "nDCG", "MRR", "recall", "coverage", "new jobs", "nDCG against the first"]]
        for group, scores in self.groups.items():
            for place, (method, score) in enumerate(scores.items()):
                if not place:
                    rows.append([f"{group}: {score.users:,} users", *[""] * 6])
                metrics = map(interval, (score.ndcg, score.mrr, score.recall, score.coverage))
                difference = interval(score.ndcg_difference, "+") if place else ""
                rows.append([f"  {method}", *metrics, f"{score.new_job_share:.1%}".rjust(8), difference])
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        return ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]


def interval(estimate: Estimate, sign: str = "") -> str:
    value, low, high = (f"{number:{sign}.3f}".replace("0.", ".") for number in estimate)
    return f"{value} ({low} {high})"


def _plain(score: Score) -> dict[str, object]:
    return {name: part._asdict() if isinstance(part, Estimate) else part for name, part in score._asdict().items()}
