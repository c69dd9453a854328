"""Tuned SBERT beside the two methods that it was made to replace, on the jobs that users touched next."""

from itertools import product

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from gensim.models import Word2Vec

from jobrec import ragged
from jobrec.arrays import unit_rows
from jobrec.blend.fitted import fit_ranker, open_signals
from jobrec.blend.naming import Names
from jobrec.evaluation.methods import Contest, history_only, last_job_only
from jobrec.evaluation.scoring import Score, score_lists
from jobrec.evaluation.untuned import untuned_sbert
from jobrec.history.folds import show_fold
from jobrec.history.reading import read_history
from jobrec.history.seekers import Seekers
from jobrec.night import Night
from jobrec.signals import Signal
from jobrec.signals.sbert import Sbert
from jobrec.signals.words import read_words

K = 10
# Dimensions and epochs. The best on the answers themselves is shown, which flatters Item2vec.
ITEM2VEC_GRID = list(product((32, 128), (10, 50)))


def item2vec(night: Night, jobs: int, dimensions: int, epochs: int) -> Sbert:
    """Skip-gram with sessions as sentences. It is served as SBERT is, from the mean of a user's last jobs."""
    rows = pq.read_table(night.folder("session_pairs") / "session_jobs.parquet").to_pandas()
    sessions = rows.sort_values(["session", "place"]).astype({"job_no": str}).groupby("session").job_no.agg(list)
    vectors = np.zeros((jobs, dimensions), np.float32)
    if len(sessions):
        model = Word2Vec(sessions.tolist(), vector_size=dimensions, sg=1, min_count=1, epochs=epochs, workers=1, seed=0)
        # Skip-gram vectors share one direction, which says nothing of any job.
        vectors[np.array(model.wv.index_to_key, int)] = unit_rows(model.wv.vectors - model.wv.vectors.mean(axis=0))
    return Sbert(vectors, vectors.any(axis=1))


def compare(night: Night, answers: pa.Table) -> tuple[dict[str, Score], dict[str, Score]]:
    """On all answers of users with a history, and on those that are new jobs. Trend fills no list up."""
    with night.database("index", "preference_graph") as database:
        show_fold(database, night.cutoff)
        history = read_history(database)
        ranker = fit_ranker(history, open_signals(night, "tune_head"), read_words(database), night.settings)
    contest = Contest(night, ranker, history.everyone, Names.read(night.folder("index")).job_ids)
    user_ids, seekers = contest.users(answers["user_id"])
    known = np.flatnonzero(np.diff(seekers.touches.starts))
    user_ids, seekers = user_ids.take(known), history_only(seekers.take(known))
    answers = answers.filter(pc.field("user_id").isin(user_ids))
    is_new = np.bincount(contest.everyone.touches.jobs, minlength=seekers.job_count) == 0
    catalogue = pa.table({"job_id": contest.job_ids, "new_job": is_new}).filter(seekers.mask.available)

    def lists(signal: Signal, seekers: Seekers = seekers) -> pa.Table:
        top = signal.top(seekers, K).items
        return contest.named(user_ids, ragged.starts_of(np.nonzero(top >= 0)[0], len(top)), top[top >= 0])

    grid = {str(each): lists(item2vec(night, seekers.job_count, *each)) for each in ITEM2VEC_GRID}
    tried = score_lists(grid, answers, catalogue, K)
    signals = contest.ranker.signals
    methods = {
        "SBERT, tuned": lists(signals["sbert"]),
        "SBERT, tuned, last job only": lists(signals["sbert"], last_job_only(seekers)),
        "SBERT, untuned": lists(untuned_sbert(night)),
        "MoreLikeThis, last job only": lists(signals["words"], last_job_only(seekers)),
        "MoreLikeThis, whole history": lists(signals["words"]),
        "Item2vec": grid[max(tried, key=lambda name: tried[name].ndcg.value)],
    }
    new_answers = answers.filter(pc.field("job_id").isin(contest.job_ids.filter(is_new)))
    return score_lists(methods, answers, catalogue, K), score_lists(methods, new_answers, catalogue, K)
