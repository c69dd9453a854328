"""The folder `profiles/` of a revision: what the night knew of each user, and its blend, for `jobrec explain`.

A user is one Parquet row, so that an erasure finds all of them. Jobs and tags are numbered as in `vectors/`.
"""

from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
from pyarrow import parquet

from jobrec import arrays
from jobrec.arrays import Floats
from jobrec.blend.model import Blend
from jobrec.blend.ranker import Ranker
from jobrec.blend.traits import Traits
from jobrec.history.seekers import Seekers, Touches
from jobrec.serving.vectors import Vectors
from jobrec.signals.jme import Jme
from jobrec.topk import Rows

USERS_AT_ONCE = 20_000
BLEND_FOLDER = "blend_93b205308eca"
"""Trees mean nothing without the very features that they learned from. Rename this if one changes its meaning."""


def write_profiles(folder: Path, ranker: Ranker, everyone: Seekers, listed: pa.Table, unlisted: pa.Table) -> None:
    folder.mkdir()
    jme = ranker.signals.get("jme")
    vectors = jme.users if isinstance(jme, Jme) else np.empty((len(everyone.users), 0), np.float32)

    def profiles(users: pa.Table) -> pa.Table:
        numbers = users["user_no"].to_numpy()
        return pa.table({"user_id": users["user_id"], **_columns(everyone.take(numbers), vectors[numbers])})

    schema = profiles(listed.slice(0, 0)).schema
    with parquet.ParquetWriter(folder / "users.parquet", schema, compression="zstd", use_dictionary=False) as file:
        for start in range(0, len(listed), USERS_AT_ONCE):
            file.write_table(profiles(listed.slice(start, USERS_AT_ONCE)))
    parquet.write_table(unlisted, folder / "unlisted_users.parquet", compression="zstd")
    blend = folder / BLEND_FOLDER
    arrays.save(ranker.traits, blend / "traits")
    arrays.save(ranker.blend, blend / "blend")
    if isinstance(jme, Jme):
        arrays.save(jme._replace(users=jme.users[:0], jobs=jme.jobs[:0]), blend / "jme")


def _columns(seekers: Seekers, vectors: Floats) -> dict[str, pa.Array]:
    touches, mask = seekers.touches, seekers.mask
    lists = {
        "jobs": (touches.starts, touches.jobs),
        "behaviours": (touches.starts, touches.behaviours),
        "days_since_last": (touches.starts, touches.days_since_last),
        "days_since_first": (touches.starts, touches.days_since_first),
        "dismissed": seekers.dismissed,
        "excluded": mask.excluded,
        "wishes": seekers.wishes,
        "required": mask.required,
        "blocked": mask.blocked,
        "held": mask.query_tags,
        "jme": (np.arange(len(vectors) + 1) * vectors.shape[1], vectors.ravel()),
    }
    return {name: pa.ListArray.from_arrays(starts, values) for name, (starts, values) in lists.items()}


def seeker_of(profile: dict[str, Any], vectors: Vectors) -> Seekers:
    """The user of one row, as user 0."""

    def rows(name: str) -> Rows:
        return Rows(np.array([0, len(profile[name])]), np.array(profile[name], np.int32))

    ages = (np.array(profile[name], np.float32) for name in ("days_since_last", "days_since_first"))
    touches = Touches(*rows("jobs"), np.array(profile["behaviours"], np.uint8), *ages)
    mask = vectors.mask._replace(
        excluded=rows("excluded"), required=rows("required"), blocked=rows("blocked"), query_tags=rows("held")
    )
    return Seekers(np.zeros(1, np.int32), touches, rows("wishes"), rows("dismissed"), mask)


def ranker_of(profile: dict[str, Any], vectors: Vectors, folder: Path) -> Ranker | None:
    """The night's ranker, knowing only this user. None if its blend learned from other features than today's."""
    if not (blend := folder / BLEND_FOLDER).exists():
        return None
    signals = dict(vectors.signals)
    if isinstance(jme := signals.get("jme"), Jme):
        user = np.array([profile["jme"]], np.float32)
        signals["jme"] = arrays.load(Jme, blend / "jme")._replace(users=user, jobs=jme.jobs)
    return Ranker(signals, vectors.trend, arrays.load(Traits, blend / "traits"), arrays.load(Blend, blend / "blend"))
