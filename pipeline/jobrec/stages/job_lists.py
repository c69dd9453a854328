"""Makes the lists that belong to no user, and the files that `jobrec recommend` and `jobrec explain` read."""

from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from jobrec import ragged
from jobrec.arrays import Ints, columns
from jobrec.blend.fitted import open_ranker
from jobrec.blend.naming import Names
from jobrec.errors import JobrecError
from jobrec.night import Facts, Night
from jobrec.schemas import LISTS
from jobrec.serving.profiles import write_profiles
from jobrec.serving.vectors import write_vectors
from jobrec.similar.defaults import default_lists
from jobrec.similar.jobs import covered_jobs, find_similar


def run(night: Night, into: Path) -> Facts:
    settings, names = night.settings, Names.read(night.folder("index"))
    ranker, everyone = open_ranker(night)
    with night.database("extract", "index") as database:
        [open_jobs] = columns(database.query("index/open_jobs"))
        [tags] = columns(database.query("index/attribute_tags", attribute=settings.rules.default_list_by))
        listed = database.connection.view("listed_users").to_arrow_table()
        unlisted = database.query("serving/unlisted_users").to_arrow_table()
    if settings.rules.default_list_by and not len(tags):
        known = ", ".join(names.attributes.unique().to_pylist()[:20]) or "none"
        raise JobrecError(
            f"rules.default_list_by: no job has the attribute {settings.rules.default_list_by}. Known: {known}."
        )

    def write_default(table: str, tags: Ints | None) -> None:
        starts, jobs = default_lists(ranker, everyone.mask, tags, settings.top_k, settings.rules)
        keys = (
            []
            if tags is None
            else [each.take(tags[ragged.owners(starts)]) for each in (names.attributes, names.values)]
        )
        rows = [*keys, ragged.places(starts) + 1, names.job_ids.take(jobs), ranker.trend.heat[jobs]]
        pq.write_table(pa.table(rows, schema=LISTS[table]), into / f"{table}.parquet", compression="zstd")

    write_default("default_list", None)
    write_default("default_list_by_attribute", tags)

    write_vectors(into / "vectors", ranker, everyone.mask, names, settings)
    write_profiles(into / "profiles", ranker, everyone, listed, unlisted)

    covered = covered_jobs(ranker, open_jobs, settings.max_similar_jobs)
    with pq.ParquetWriter(into / "similar_jobs.parquet", LISTS["similar_jobs"], compression="zstd") as file:
        for jobs, starts, similar, scores in find_similar(ranker, everyone.mask, covered, settings.similar_k):
            job_ids = names.job_ids.take(np.repeat(jobs, np.diff(starts)))
            rows = [job_ids, ragged.places(starts) + 1, names.job_ids.take(similar), scores]
            file.write_table(pa.table(rows, schema=LISTS["similar_jobs"]))
    return {"similar_jobs_covered": len(covered), "similar_jobs_left_out": len(open_jobs) - len(covered)}
