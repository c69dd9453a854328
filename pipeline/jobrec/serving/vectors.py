"""The folder `vectors/` of a revision: what scoring needs to know of jobs. docs/serving.md describes it.

Other programs and later releases read it. So each file is named here, and none follows from the fields of a type.
"""

import json
import os
import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from pyarrow import parquet

from jobrec.arrays import Ints, mapped
from jobrec.blend.naming import Names
from jobrec.blend.ranker import Ranker
from jobrec.errors import JobrecError
from jobrec.settings import Settings
from jobrec.settings.models import RuleSettings
from jobrec.signals import Signal
from jobrec.signals.covisits import Covisits
from jobrec.signals.jme import Jme
from jobrec.signals.sbert import Sbert
from jobrec.signals.trend import Trend
from jobrec.signals.words import Words
from jobrec.sparse import Sparse
from jobrec.topk import Mask, Rows

FORMAT_VERSION = 1
SPARSE_FILES = ("starts", "columns", "weights", "size")


@dataclass(frozen=True)
class Vectors:
    job_ids: NDArray[np.object_]
    """In ascending order. A job's number is its place here."""
    tags: list[tuple[str, str]]
    signals: dict[str, Signal]
    trend: Trend
    mask: Mask
    """For no user in particular."""
    originals: Ints
    companies: Ints
    top_k: int
    rules: RuleSettings

    def job_numbers(self, job_ids: list[str]) -> Ints:
        """-1 for an id that the night does not know."""
        wanted = np.array(job_ids, object)
        places = np.minimum(self.job_ids.searchsorted(wanted), len(self.job_ids) - 1)
        return np.where(self.job_ids[places] == wanted, places, -1).astype(np.int32)


def write_vectors(folder: Path, ranker: Ranker, mask: Mask, names: Names, settings: Settings) -> None:
    arrays: dict[str, NDArray[Any]] = {
        "listable": mask.available,
        "originals": ranker.traits.originals,
        "companies": ranker.traits.companies,
        "heat": ranker.trend.heat,
        "trending": ranker.trend.order,
    }
    for name, rows in ("job_tags", mask.item_tags), ("job_demands", mask.item_demands):
        arrays |= {f"{name}.starts": rows.starts, f"{name}.columns": rows.values}
    matrices: dict[str, Sparse] = {}
    for name, signal in ranker.signals.items():
        if isinstance(signal, Sbert | Jme):
            arrays[name] = signal.jobs
        elif isinstance(signal, Covisits):
            matrices["covisits"] = signal.neighbours
        elif isinstance(signal, Words):
            matrices |= {"job_terms": signal.job_terms, "tag_terms": signal.tag_terms, "postings": signal.postings}
    for name, matrix in matrices.items():
        arrays |= {f"{name}.{file}": getattr(matrix, file) for file in SPARSE_FILES}

    folder.mkdir()
    for name, array in arrays.items():
        _store(array, folder / f"{name}.npy")
    parquet.write_table(pa.table({"job_id": names.job_ids}), folder / "job_ids.parquet", compression="zstd")
    tags = pa.table({"attribute": names.attributes, "value": names.values})
    parquet.write_table(tags, folder / "tags.parquet", compression="zstd")
    about = {
        "format_version": FORMAT_VERSION,
        "signals": list(ranker.signals),
        "top_k": settings.top_k,
        "company_cap": settings.rules.company_cap,
        "company_cap_ranks": settings.rules.company_cap_ranks,
    }
    (folder / "about.json").write_text(json.dumps(about, indent=1), encoding="utf-8")


def _store(array: NDArray[Any], file: Path) -> None:
    """An array that is mapped from an earlier stage's file takes no room a second time."""
    if isinstance(source := array.base, np.memmap) and source.filename and source.shape == array.shape:
        try:
            os.link(source.filename, file)
        except OSError:
            shutil.copyfile(source.filename, file)
    else:
        np.save(file, array)


def read_vectors(folder: Path) -> Vectors:
    about = json.loads((folder / "about.json").read_bytes())
    if about["format_version"] > FORMAT_VERSION:
        raise JobrecError(f"{folder} has format {about['format_version']}, which is too new. Upgrade jobrec.")

    def array(name: str) -> NDArray[Any]:
        return mapped(folder / f"{name}.npy")

    def rows(name: str) -> Rows:
        return Rows(array(f"{name}.starts"), array(f"{name}.columns"))

    def matrix(name: str) -> Sparse:
        return Sparse(**{file: array(f"{name}.{file}") for file in SPARSE_FILES})

    trend = Trend(array("heat"), array("trending"))

    def signal(name: str) -> Signal:
        if name == "sbert":
            return Sbert(jobs := array(name), np.asarray(jobs.any(axis=1)))
        if name == "jme":
            return Jme.of((jobs := array(name))[:0], jobs)
        if name == "words":
            return Words(matrix("job_terms"), matrix("tag_terms"), matrix("postings"))
        return Covisits(matrix(name)) if name == "covisits" else trend

    tags = parquet.ParquetFile(folder / "tags.parquet").read()
    mask = Mask.of(array("listable"), Rows.empty(0))._replace(
        item_tags=rows("job_tags"),
        item_demands=rows("job_demands"),
        tag_groups=np.array(tags["attribute"].combine_chunks().dictionary_encode().indices, np.int32),
    )
    return Vectors(
        job_ids=parquet.ParquetFile(folder / "job_ids.parquet").read()["job_id"].to_numpy(),
        tags=list(zip(tags["attribute"].to_pylist(), tags["value"].to_pylist(), strict=True)),
        signals={name: signal(name) for name in about["signals"]},
        trend=trend,
        mask=mask,
        originals=array("originals"),
        companies=array("companies"),
        top_k=about["top_k"],
        rules=RuleSettings(company_cap=about["company_cap"], company_cap_ranks=about["company_cap_ranks"]),
    )
