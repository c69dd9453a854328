import shutil
from itertools import product

import numpy as np
import pytest
import torch
from sentence_transformers import SentenceTransformer

from benchmarks.tiny_encoder import build_tiny_encoder
from jobrec.arrays import load
from jobrec.errors import JobrecError, UnavailableError
from jobrec.history.folds import show_fold
from jobrec.sbert import transformer
from jobrec.sbert.encoding import encode
from jobrec.sbert.head import fit_head
from jobrec.sbert.pairs import Batch, read_pairs
from jobrec.sbert.siamese import auc, siamese_loss
from jobrec.sbert.store import Stored
from jobrec.signals.sbert import Sbert
from tests.planted import DAY, ago, build_night, event, ids, planted_board, table, taste_of, without


def titles_only(users_per_taste=40):
    tables = planted_board(users_per_taste)
    return {"events": tables["events"], "jobs": without(tables["jobs"], "industry", "company")}


def tuned(folder, tables, encoder, day=DAY, **settings):
    settings = {"signals": ["sbert"], "encoder": encoder} | {f"sbert.{key}": value for key, value in settings.items()}
    return build_night(folder, tables, settings, until="tune_head", day=day)


def texts(night):
    return sorted(table(night, "index", "job_texts"), key=lambda job: job["job_id"])


def job_vectors(night):
    return load(Sbert, night.folder("tune_head") / "sbert").jobs


@pytest.fixture(scope="module")
def night(tmp_path_factory, tiny_encoder):
    tables = titles_only(120)  # Enough pairs that some are held out.
    return tuned(tmp_path_factory.mktemp("sbert"), tables, tiny_encoder, learning_rate=0.003, shard_texts=50)


def lead_of_shared_sessions(vectors, jobs):
    """How much closer jobs of one taste and different titles are than jobs of different tastes."""
    vectors = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
    tastes, titles = np.array([taste_of(job) for job in jobs]), np.array([int(job[-2:]) % 2 for job in jobs])
    cosines, same_taste = vectors @ vectors.T, tastes[:, None] == tastes
    return cosines[same_taste & (titles[:, None] != titles)].mean() - cosines[~same_taste].mean()


def test_both_parts_bring_jobs_with_different_words_but_shared_sessions_closer(night, tiny_encoder):
    jobs = texts(night)
    base = SentenceTransformer(str(tiny_encoder)).encode([job["text"] for job in jobs])
    stored = Stored(night.output.transformers / night.facts("tune_sbert")["transformer"]).open()
    before_head = stored.read(np.array([job["text_key"] for job in jobs], np.uint64))

    assert lead_of_shared_sessions(base, ids(night, "job")) < 0.05
    assert lead_of_shared_sessions(before_head, ids(night, "job")) > 0.2
    assert lead_of_shared_sessions(job_vectors(night), ids(night, "job")) > 0.08  # Whitening shrinks all cosines.
    facts = night.facts("tune_head")
    assert facts["auc_base"] + 0.1 < min(facts["auc_transformer"], facts["auc_head"])


def test_the_head_learns_on_its_own(tmp_path, tiny_encoder):
    leads = [
        lead_of_shared_sessions(job_vectors(night), ids(night, "job"))
        for night in (tuned(tmp_path, titles_only(), tiny_encoder, pairs=0, head_epochs=epochs) for epochs in (0, 60))
    ]
    assert leads[0] < 0.02 and leads[1] > 0.1


def test_the_result_loads_as_a_sentence_transformer_and_gives_the_nights_vectors(night):
    model = SentenceTransformer(str(night.folder("tune_head") / "encoder"))
    vectors = model.encode([job["text"] for job in texts(night)])
    assert night.facts("tune_sbert")["shards"] == 3
    assert (vectors * job_vectors(night)).sum(axis=1).min() > 0.98


def test_the_loss_and_the_auc_match_plain_versions():
    random = np.random.default_rng(0)
    left, right, apart = random.normal(size=(4, 3)), random.normal(size=(6, 3)), random.random((4, 6)) < 0.5

    def cosine(row, column):
        return left[row] @ right[column] / np.linalg.norm(left[row]) / np.linalg.norm(right[column])

    together, others = [cosine(row, row) for row in range(4)], [cosine(*place) for place in np.argwhere(apart)]
    plain = np.mean([(value - 1) ** 2 for value in together]) + 3 * np.mean([value**2 for value in others])
    loss = siamese_loss(torch.tensor(left), torch.tensor(right), Batch(None, None, apart), 3)
    assert loss.item() == pytest.approx(plain)
    wins = np.mean([(one > other) + (one == other) / 2 for one, other in product(together, others)])
    assert auc(left, right, apart) == pytest.approx(wins, abs=1e-4)
    with pytest.raises(JobrecError, match="not a number"):
        siamese_loss(torch.tensor(left) * np.nan, torch.tensor(right), Batch(None, None, apart), 3)


def pairs_of(night):
    with night.database("index", "session_pairs") as database:
        show_fold(database, night.cutoff)
        return read_pairs(database)


def test_negatives_are_drawn_when_every_pair_is_positive_and_never_shared_a_session(tmp_path):
    jobs = [{"job_id": f"j{number:02}", "title": f"title {number}"} for number in range(40)]
    events = [event("u", f"j{number:02}", ago(1, number)) for number in range(20)]
    night = build_night(tmp_path, {"jobs": jobs, "events": events}, until="session_pairs")
    pairs = pairs_of(night)
    in_session = np.isin(
        pairs.keys, np.array([job["text_key"] for job in table(night, "index", "job_index")[:20]], "u8")
    )

    [batch] = pairs.batches(1, 32, 8)

    assert batch.apart.any()
    assert (batch.apart == ~in_session[batch.right]).all()


def test_collapsed_vectors_stop_the_night(night):
    pairs = pairs_of(night)
    with pytest.raises(JobrecError, match="nearly the same vector"):
        fit_head(pairs, np.ones((len(pairs.keys), 8), np.float32), night.settings.sbert)


def test_a_pinned_transformer_encodes_only_new_text_and_never_serves_a_stale_vector(tmp_path, tiny_encoder):
    tables, encoder = titles_only(), shutil.copytree(tiny_encoder, tmp_path / "encoder")
    pinned = {"nightly_texts": 10, "period_days": 7, "pairs": 64}
    first = tuned(tmp_path, tables, encoder, **pinned).facts("tune_sbert")
    tables["jobs"][0]["title"] = "a title never seen"
    tables["jobs"].insert(0, {"job_id": "a-new-first-id", "title": "welder"})

    night = tuned(tmp_path, tables, encoder, day=DAY.replace(day=3), **pinned)

    second = night.facts("tune_sbert")
    assert first["tuning_pairs"] == 64
    assert (second["transformer"], second["new_texts"]) == (first["transformer"], 2)
    fresh = SentenceTransformer(str(night.folder("tune_head") / "encoder")).encode(["welder", "a title never seen"])
    assert (fresh * job_vectors(night)[:2]).sum(axis=1).min() > 0.98

    next_period = tuned(tmp_path, tables, encoder, day=DAY.replace(day=9), **pinned).facts("tune_sbert")
    other_encoder = tuned(tmp_path, tables, build_tiny_encoder(encoder, seed=1), **pinned).facts("tune_sbert")
    assert len({facts["transformer"] for facts in (first, next_period, other_encoder)}) == 3
    assert other_encoder["new_texts"] == next_period["new_texts"] > 100


def test_title_and_attributes_survive_a_long_description(tmp_path, tiny_encoder):
    jobs = [
        {"job_id": f"j{number}", "title": title, "location": place, "description": "the same words " * 2000}
        for number, (title, place) in enumerate(product(["nurse", "chef"], ["leeds", "osaka"]))
    ]
    night = tuned(tmp_path, {"jobs": jobs, "events": [event("u", "j0", ago(1))]}, tiny_encoder)
    cosines = job_vectors(night) @ job_vectors(night).T
    assert cosines[~np.eye(4, dtype=bool)].max() < 0.9


def test_an_encoder_that_cannot_be_had_says_how_to_point_to_a_folder(monkeypatch, tmp_path):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    with pytest.raises(UnavailableError, match="point the setting `encoder` to its folder"):
        transformer.load_base("nobody/no-such-model", 128)
    with pytest.raises(JobrecError, match="not a SentenceTransformer folder"):
        transformer.load_base(str(tmp_path / "missing"), 128)


def test_the_default_encoder_matches_japanese_with_english_and_then_needs_no_hub(night, monkeypatch):
    name = type(night.settings)().encoder
    transformer.load_base(name, 128)
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    model = transformer.load_base(name, 128)
    english = encode(model, ["Hospital nurse", "Truck driver", "Software engineer"])
    japanese = encode(model, ["病院の看護師", "トラック運転手", "ソフトウェアエンジニア"])
    assert model.similarity(english, japanese).argmax(dim=1).tolist() == [0, 1, 2]
