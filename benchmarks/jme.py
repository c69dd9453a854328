"""Times JME beside the paper's recipe in plain torch, to the same quality on each user's hidden last job."""

import argparse
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import torch
from torch.linalg import vector_norm

from benchmarks.processes import in_a_process
from benchmarks.scale import END
from jobrec import ragged
from jobrec.allocation import keep_freed_memory
from jobrec.arrays import columns
from jobrec.database import Database
from jobrec.demo import generate_board
from jobrec.history.folds import show_fold
from jobrec.history.reading import History, read_history
from jobrec.history.tables import build_graphs
from jobrec.jme.fitting import fit_jme
from jobrec.night import Night
from jobrec.runner import begin_night, run_stages
from jobrec.signals.jme import Jme

K = 100
BATCH, DIMENSIONS, STEPS_BETWEEN_CHECKS = 64, 64, 500


@contextmanager
def without_last_jobs(night: Night) -> Iterator[tuple[Database, History]]:
    keep_freed_memory()
    with night.database("index") as database, TemporaryDirectory() as folder:
        show_fold(database, night.cutoff, depth=1)
        build_graphs(database, Path(folder))
        yield database, read_history(database)


def quality(database: Database, history: History, jme: Jme) -> float:
    """nDCG@100 over all open jobs."""
    users, jobs = columns(database.connection.view("last_jobs").filter("depth = 1").select("user_no, job_no"))
    ranks = np.nonzero(jme.top(history.everyone.take(users), K).items == jobs[:, None])[1]
    return float((1 / np.log2(ranks + 2)).sum() / len(users))


def papers_curve(night: Night, learning_rate: float, seconds: float) -> list[tuple[float, float]]:
    """Seconds of training and quality so far, with Xavier's start, batches of 64 and Adam on whole tables."""
    torch.manual_seed(0)
    with without_last_jobs(night) as (database, history):
        touches, users, jobs = history.everyone.touches, len(history.everyone.users), history.everyone.job_count
        is_job, heads, relations, tags = columns(database.connection.view("preference_graph"))
        entities = users + jobs
        acts = np.stack([ragged.owners(touches.starts), touches.behaviours, users + touches.jobs], axis=1)
        facts = np.stack([heads + users * is_job, relations, entities + tags], axis=1)
        acts, facts = torch.from_numpy(acts).long(), torch.from_numpy(facts).long()
        sizes = entities, int(facts[:, 2].max()) + 1, 8, int(relations.max()) + 1
        tables = [torch.nn.init.xavier_uniform_(torch.empty(size, DIMENSIONS)).requires_grad_() for size in sizes]
        by_acts, by_facts, behaviours, kinds = tables
        optimiser = torch.optim.Adam(tables, learning_rate, fused=True)

        def step() -> None:
            user, behaviour, job = acts[torch.randint(len(acts), (BATCH,))].T
            head, relation, tag = facts[torch.randint(len(facts), (BATCH,))].T
            other_head, _, other_tag = facts[torch.randint(len(facts), (BATCH,))].T
            new_head, other = torch.rand(BATCH) < 0.5, torch.randint(users, entities, (BATCH,))
            corrupted = [torch.where(new_head, other_head, head), torch.where(new_head, tag, other_tag)]
            u, v, w = by_acts[torch.stack([user, job, other])]
            e_u, e_v, e_w, h, t, h_other, t_other = by_facts[torch.stack([user, job, other, head, tag, *corrupted])]
            b, r = behaviours[behaviour], kinds[relation]
            triples = [
                (1, u + b - v, u + b - w),
                (1, h + r - t, h_other + r - t_other),
                (1.5 - vector_norm(b, dim=1).sigmoid(), u + e_u - v - e_v, u + e_u - w - e_w),
            ]
            optimiser.zero_grad()
            losses = (margin + vector_norm(near, dim=1) - vector_norm(far, dim=1) for margin, near, far in triples)
            sum(loss.relu().sum() for loss in losses).backward()
            optimiser.step()

        curve, spent = [], 0.0
        while spent < seconds:
            started = time.perf_counter()
            for _ in range(STEPS_BETWEEN_CHECKS):
                step()
            spent += time.perf_counter() - started
            vectors = (by_acts + by_facts[:entities]).detach().numpy()
            curve.append((spent, quality(database, history, Jme.of(vectors[:users], vectors[users:]))))
    return curve


def popularity_alone(night: Night) -> float:
    """A control: jobrec's score holds a prior on popularity, which needs no training."""
    with without_last_jobs(night) as (database, history):
        everyone = history.everyone
        counts = np.bincount(everyone.touches.jobs, minlength=everyone.job_count).astype(np.float32)
        users, jobs = (np.ones((size, 1), np.float32) for size in (len(everyone.users), everyone.job_count))
        return quality(database, history, Jme.of(users, jobs, counts))


def own_fit(night: Night, max_epochs: int) -> tuple[float, float]:
    """The seconds and the quality of a whole fit, from reading the graph to the stored vectors."""
    with without_last_jobs(night) as (database, history), TemporaryDirectory() as folder:
        warm_up = night.settings.jme.model_copy(update={"max_epochs": 1, "max_touches": 1000})
        fit_jme(database, history, warm_up, Path(folder, "warm_up"))
        started, settings = time.perf_counter(), night.settings.jme.model_copy(update={"max_epochs": max_epochs})
        jme, _ = fit_jme(database, history, settings, Path(folder, "jme"))
        return time.perf_counter() - started, quality(database, history, jme)


def main(events: int, learning_rate: float, seconds: float) -> None:
    with TemporaryDirectory() as folder:
        size = {"users": events // 50, "jobs": events // 20, "events": events}
        night = begin_night(generate_board(Path(folder, "board"), days=14, end=END, **size), Path(folder, "out"), END)
        run_stages(night, until="index")
        paper = in_a_process(papers_curve, night, learning_rate, seconds)
        # Its last per cent is not waited for, since that may be chance.
        target = 0.99 * max(reached for _, reached in paper.result)
        theirs = next(spent for spent, reached in paper.result if reached >= target)
        most = night.settings.jme.max_epochs
        fits = (in_a_process(own_fit, night, epochs) for epochs in (1, 2, 4, 8, most))
        ours = next((fit for fit in fits if fit.result[1] >= target), None)
        control = popularity_alone(night)
        whole = in_a_process(own_fit, night, most)
    print(f"Training JME on {events:,} generated events, to an nDCG@{K} of {target:.4f}")
    print(f"  popularity alone reaches {control:.4f}")
    if theirs > 0.7 * seconds:
        print("  the paper's recipe was still improving: with more --seconds, the target would be higher")
    print(f"  the paper's recipe {theirs:7.1f} s{paper.peak_gib:5.1f} GiB at peak, of {seconds:.0f} s allowed")
    for name, fit in ("jobrec", ours), ("left to stop itself", whole):
        if fit:
            spent, reached = fit.result
            print(f"  {name:19}{spent:7.1f} s{fit.peak_gib:5.1f} GiB at peak, {reached:.4f}, {theirs / spent:.0f}x")
        else:
            print("  jobrec does not reach it")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--events", type=int, default=200_000)
    parser.add_argument("--learning-rate", type=float, default=0.005, help="of the paper's recipe")
    parser.add_argument("--seconds", type=float, default=90, help="for the paper's recipe")
    main(**vars(parser.parse_args()))
