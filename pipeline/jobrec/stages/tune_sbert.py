"""Tunes the transformer, unless the same one is stored, and lists the texts that it has yet to encode."""

import hashlib
import json
import shutil
import uuid
from collections.abc import Callable
from functools import cache
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from jobrec import durable
from jobrec.arrays import Keys, columns
from jobrec.database import Database
from jobrec.history.folds import Fold, planned_folds, show_fold
from jobrec.history.tables import build_session_pairs
from jobrec.night import Facts, Night
from jobrec.progress import log
from jobrec.sbert.pairs import Pairs, read_pairs
from jobrec.sbert.period import period_start, sealed_at
from jobrec.sbert.store import Stored, claim

PAIRS_PER_STEP, DRAWN_PER_STEP = 32, 4


def run(night: Night, into: Path) -> Facts:
    texts = night.facts("index")["texts"]
    if "sbert" not in night.settings.signals or texts < 2:
        log.info("SBERT is left out: %s", "the jobs have no text" if texts < 2 else "it is not among the signals")
        return {"transformer": None, "shards": 0}
    with night.database("index") as database:

        @cache  # A pinned transformer that is stored needs none.
        def pairs() -> Pairs:
            # One transformer serves the night and its rehearsal, so it learns only from what no fold hides.
            deepest = max(planned_folds(night), default=Fold())
            show_fold(database, sealed_at(night, texts) or deepest.until(night), deepest.depth)
            build_session_pairs(database, into)
            return read_pairs(database)

        keys, has_text = columns(database.query("index/job_text_keys"))
        keys = np.unique(keys[has_text])
        stored = claim(night.output, night.work, _name(night, pairs, keys))
        if not stored.folder.exists():
            _tune(night, database, pairs(), stored)
        new = np.setdiff1d(keys, stored.open().keys, assume_unique=True)
        shards = range(0, len(new), night.settings.sbert.shard_texts)
        for shard, start in enumerate(shards):
            pq.write_table(_texts(database, new[start : start + shards.step]), into / f"texts_{shard}.parquet")
    return {"transformer": stored.folder.name, "new_texts": len(new), "shards": len(shards)} | stored.facts()


def _name(night: Night, tuning_pairs: Callable[[], Pairs], keys: Keys) -> str:
    """Changes with everything that would make a stored vector stale."""
    settings, encoder = night.settings.sbert, encoder_source(night)
    files = sorted(file for file in Path(encoder).rglob("*") if file.is_file())
    recipe: list[object] = [encoder, [(file.name, file.stat().st_size, file.stat().st_mtime_ns) for file in files]]
    recipe += [settings.model_dump(exclude={"head_epochs", "nightly_texts", "shard_texts"})]
    digest = hashlib.sha256(json.dumps(recipe).encode())
    if start := period_start(night, len(keys)):
        return f"pinned_{start}_{digest.hexdigest()[:12]}"
    pairs = tuning_pairs()
    for array in (keys, pairs.keys[pairs.training], pairs.keys[pairs.held_out], pairs.sessions.indices):
        digest.update(array.tobytes())
    return f"nightly_{night.date}_{digest.hexdigest()[:12]}"


def encoder_source(night: Night) -> str:
    """A relative folder is looked for in the board, whatever the working directory."""
    folders = (night.board / Path(night.settings.encoder).expanduser(), Path(night.settings.encoder))
    return next((str(folder.resolve()) for folder in folders if folder.is_dir()), night.settings.encoder)


def _texts(database: Database, keys: Keys) -> pa.Table:
    database.view("wanted", pa.table({"text_key": keys}))
    return database.query("index/texts").to_arrow_table()


def _tune(night: Night, database: Database, pairs: Pairs, stored: Stored) -> None:
    from jobrec.sbert import transformer
    from jobrec.sbert.encoding import encode
    from jobrec.sbert.siamese import auc

    settings = night.settings.sbert
    budget = min(settings.pairs, 3 * len(pairs.training))
    batches, test = list(pairs.batches(budget // PAIRS_PER_STEP, PAIRS_PER_STEP, DRAWN_PER_STEP)), pairs.test()
    used = np.unique([text for batch in [*batches, test] if batch for text in (*batch.left, *batch.right)]).astype(int)
    texts = dict(zip(used, _texts(database, pairs.keys[used])["text"].to_pylist(), strict=True))
    model = transformer.load_base(encoder_source(night), settings.max_tokens)

    facts: Facts = {"tuning_pairs": sum(len(batch.left) for batch in batches), "auc_base": None}
    if test:
        left, right = (encode(model, [texts[text] for text in side]) for side in (test.left, test.right))
        facts["auc_base"] = auc(left, right, test.apart)
    if batches:
        facts["losses"] = transformer.tune(model, batches, texts, settings)
    else:
        log.info("The transformer stays as it is: there are no pairs to tune it on")

    draft = Stored(stored.folder.with_name(f"draft_{uuid.uuid4().hex}"))
    try:
        transformer.save_with_head(model, settings.dimensions, draft.model)
        draft.facts_file.write_text(json.dumps(facts), encoding="utf-8")
        if test:
            np.savez(draft.test_file, left=pairs.keys[test.left], right=pairs.keys[test.right], apart=test.apart)
        for file in draft.folder.rglob("*"):
            durable.sync(file)
        draft.folder.rename(stored.folder)
    except OSError:
        # Another run may have stored the same transformer first.
        if not stored.folder.exists():
            raise
    finally:
        shutil.rmtree(draft.folder, ignore_errors=True)
