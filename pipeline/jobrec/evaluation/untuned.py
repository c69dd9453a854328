"""The jobs' vectors under the base model, with neither tuning nor a head."""

import shutil

import numpy as np
import pyarrow as pa

from jobrec.arrays import columns
from jobrec.batches import batches_of
from jobrec.night import Night
from jobrec.progress import log
from jobrec.sbert.head import Head, place_jobs
from jobrec.sbert.store import Stored
from jobrec.signals.sbert import Sbert
from jobrec.stages.tune_sbert import encoder_source


def untuned_sbert(night: Night) -> Sbert:
    """The vectors stay in the night's work folder, and a second call encodes nothing."""
    stored, settings = Stored(night.work / "untuned"), night.settings.sbert
    stored.folder.mkdir(exist_ok=True)
    with night.database("index") as database:
        keys, has_text = columns(database.query("index/job_text_keys"))
        new = np.setdiff1d(keys[has_text], stored.open().keys)
        if len(new):
            from jobrec.sbert import transformer
            from jobrec.sbert.encoding import encode

            log.info("Encoding %s texts with the untuned model", f"{len(new):,}")
            model = transformer.load_base(encoder_source(night), settings.max_tokens)
            for part in batches_of(new, settings.shard_texts):
                database.view("wanted", pa.table({"text_key": part}))
                texts = database.query("index/texts").to_arrow_table()["text"].to_pylist()
                stored.add(part, encode(model, texts))
        vectors = stored.open()
        width = vectors.read(vectors.keys[:1]).shape[1]
        unchanged = Head(np.eye(width, dtype=np.float32), np.zeros(width, np.float32))
        shutil.rmtree(stored.folder / "placed", ignore_errors=True)
        return place_jobs(database, unchanged, vectors, stored.folder / "placed")
