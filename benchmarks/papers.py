"""Test the claims of the two papers on boards given by path, each on the last run date of its answers."""

import json
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from benchmarks import jme_protocol as protocol
from benchmarks import next_job
from benchmarks.boards import board_parser, figure, print_table, read_answers
from benchmarks.jme_protocol import Split
from benchmarks.kept_nights import kept_night
from jobrec.arrays import Floats, unit_rows
from jobrec.evaluation.results import interval
from jobrec.night import Night

RECIPES = {"jobrec": "JME, jobrec's recipe", "paper": "JME, the paper's recipe"}
COMBINATIONS = ("v", "f", "vf", "a", "va", "fa", "vfa")
Model = Callable[[Split, int], Floats]


def kept(file: Path, compute: Callable[..., Any], *arguments: Any) -> Any:
    """A long run can be stopped and taken up again."""
    if not file.exists():
        file.write_text(json.dumps(compute(*arguments), default=np.ndarray.tolist))
    return json.loads(file.read_text())


def variants(night: Night, auxiliary: list[str]) -> Iterator[tuple[str, Model, Callable[[Split], Split]]]:
    """The models, and the ablations that take something away on this board."""
    removals = [[name] for name in auxiliary] + ([auxiliary] if len(auxiliary) > 1 else [])
    models = {label: protocol.jme(night, recipe) for recipe, label in RECIPES.items()}
    for label, model in (models | {"MF-BPR": protocol.bpr, "Popularity": protocol.popularity}).items():
        yield label, model, lambda split: split
        if auxiliary:
            yield f"{label}; held-out jobs wholly hidden", model, Split.without_traces
        for names in removals if label in models else []:
            missing = " or ".join(f"{name}s" for name in names)
            yield f"{label}; no {missing}", model, lambda split, names=names: split.without(*names)
    for recipe, label in RECIPES.items() if night.facts("preference_graph")["triples"] else []:
        yield f"{label}; no preference graph", protocol.jme(night, recipe, graph=False), lambda split: split


def report_jme(name: str, night: Night, seeds: int, least_events: int) -> None:
    events, target = protocol.read_events(night, least_events)
    split = cache(lambda seed: protocol.split(events, target, seed))
    if events.empty or not len(split(0).test.users) or not len(split(0).validation.users):
        print(f"{name}: too few events for JME's protocol. Try --least-events 0.\n")
        return
    folder = night.work / f"papers_{least_events}"
    folder.mkdir(exist_ok=True)
    auxiliary = [kind for kind in ("view", "favorite") if kind != target and (events.event_type == kind).any()]

    def run(model: Model, change: Callable[[Split], Split], seed: int) -> list[float]:
        return protocol.judge(split(seed).test, model(change(split(seed)), seed))

    rows = []
    for label, model, change in sorted(variants(night, auxiliary), key=lambda variant: variant[0].partition(";")[0]):
        runs = np.array([kept(folder / f"{label} {seed}.json", run, model, change, seed) for seed in range(seeds)])
        mrr, *ndcg = map(figure, runs.mean(axis=0))
        rows.append([label, f"{mrr} ± {figure(runs[:, 0].std(ddof=min(1, seeds - 1)))}", *ndcg])
    title = (
        f"{name}: {events.user_no.nunique():,} users, {events.job_no.nunique():,} jobs, {len(events):,} events. "
        f"The last {target} of {len(split(0).test.users):,} users is held out; {_traced(split(0)):.0%} of those jobs "
        f"stay in their user's history. Means of {seeds} seeds, ± the standard deviation."
    )
    print_table(title, ["Model", "MRR", *(f"nDCG@{cut}" for cut in protocol.CUTS)], rows)
    for recipe in RECIPES if auxiliary else []:
        fits = [
            kept(folder / f"vectors {recipe} {seed}.json", protocol.behaviour_vectors, night, split(seed), recipe, seed)
            for seed in range(seeds)
        ]
        _print_vectors(f"{name}: behaviour vectors of {RECIPES[recipe]}", *map(np.array, zip(*fits, strict=True)))


def _traced(split: Split) -> float:
    held_out = pd.MultiIndex.from_arrays(split.test[:2])
    return held_out.isin(pd.MultiIndex.from_frame(split.training[protocol.PAIR])).mean()


def _print_vectors(title: str, vectors: np.ndarray, counts: np.ndarray) -> None:
    """Both are by seed and combination. One that never occurs is untrained, and is left out."""
    norms, used = np.linalg.norm(vectors, axis=2), np.flatnonzero(counts.min(axis=0))
    cosines = np.mean([units @ units.T for units in map(unit_rows, vectors)], axis=0)
    rows = (
        [COMBINATIONS[at], f"{counts[:, at].mean():,.0f}", f"{norms[:, at].mean():.2f} ± {norms[:, at].std():.2f}"]
        + [f"{cosine:.2f}" for cosine in cosines[at, used]]
        for at in used
    )
    print_table(title, ["", "Pairs", "Norm", *(f"cos {COMBINATIONS[at]}" for at in used)], rows)


def report_sbert(name: str, night: Night, answers: pa.Table) -> None:
    if not night.facts("tune_head").get("head_pairs"):
        print(f"{name}: there are no session pairs with text to tune SBERT on.\n")
        return
    overall, new_jobs = next_job.compare(night, answers)
    rows = (
        [
            method,
            interval(score.ndcg),
            interval(score.ndcg_difference, "+") if place else "",
            figure(new_jobs[method].ndcg.value) if new_jobs else "",
            f"{score.coverage.value:.0%}",
            f"{score.new_job_share:.0%}",
        ]
        for place, (method, score) in enumerate(overall.items())
    )
    users, new_users = (max((score.users for score in each.values()), default=0) for each in (overall, new_jobs))
    title = f"{name}: the next jobs of {users:,} users with a history; {new_users:,} of them went to a new job"
    print_table(title, ["Method", "nDCG@10", "Against the first", "On new jobs", "Coverage", "New jobs listed"], rows)


def main(arguments: list[str] | None = None) -> None:
    parser = board_parser(__doc__)
    parser.add_argument("--only", choices=("jme", "sbert"), help="one of the two papers")
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--least-events", type=int, default=5, help="of a user or job in JME's protocol")
    options = parser.parse_args(arguments)
    for board, file in options.board:
        run_date, answers = read_answers(file).popitem()
        until = "preference_graph" if options.only == "jme" else "tune_head"
        night = kept_night(board, run_date, options.work, options.set, until)
        if options.only != "sbert":
            report_jme(night.board.name, night, options.seeds, options.least_events)
        if options.only != "jme":
            report_sbert(night.board.name, night, answers)


if __name__ == "__main__":
    main()
