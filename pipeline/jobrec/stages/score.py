"""Takes one shard of users through to their final lists."""

from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from jobrec.arrays import Ints
from jobrec.blend.candidates import Candidates
from jobrec.blend.fitted import open_ranker
from jobrec.blend.naming import Names
from jobrec.history.seekers import Seekers
from jobrec.night import Facts, Night
from jobrec.schemas import LISTS


def run(night: Night, into: Path, shard: int) -> Facts:
    settings, index = night.settings, night.folder("index")
    ranker, everyone = open_ranker(night)
    names = Names.read(index)
    listed = pq.read_table(index / "listed_users.parquet").slice(shard * settings.shard_users, settings.shard_users)
    users, user_ids = listed["user_no"].to_numpy(), listed["user_id"].combine_chunks()

    def recommend(batch: Ints, seekers: Seekers, candidates: Candidates) -> pa.Table:
        lists = ranker.recommend(seekers, settings.top_k, settings.rules, candidates)
        return names.recommendations(user_ids.take(batch), lists)

    rows = 0
    with pq.ParquetWriter(into / "recommendations.parquet", LISTS["recommendations"], compression="zstd") as file:
        for table in ranker.in_batches(recommend, everyone.take(users), settings.top_k, "scoring"):
            file.write_table(table)
            rows += len(table)
    return {"users": len(users), "rows": rows}
