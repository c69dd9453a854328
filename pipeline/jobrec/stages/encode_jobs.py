"""Runs one shard of new texts through the transformer, and stores their vectors."""

from pathlib import Path

import pyarrow.parquet as pq

from jobrec.night import Facts, Night
from jobrec.sbert import transformer
from jobrec.sbert.encoding import encode
from jobrec.sbert.store import Stored


def run(night: Night, into: Path, shard: int) -> Facts:
    stored = Stored(night.output.transformers / night.facts("tune_sbert")["transformer"])
    texts = pq.read_table(night.folder("tune_sbert") / f"texts_{shard}.parquet")
    model = transformer.load_without_head(stored.model)
    stored.add(texts["text_key"].to_numpy(), encode(model, texts["text"].to_pylist()))
    return {"texts": len(texts)}
