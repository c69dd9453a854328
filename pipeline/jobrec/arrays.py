"""Array types, and storage of named tuples of arrays as files that are mapped rather than read."""

from pathlib import Path
from typing import Any, TypeVar, get_type_hints

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from jobrec.topk.arrays import Bools, Floats, Ints, Longs

__all__ = ["Bools", "Bytes", "Floats", "Ints", "Longs", "columns", "load", "save", "unit_rows"]

Bytes = NDArray[np.uint8]
Bundle = TypeVar("Bundle", bound=tuple[Any, ...])


def save(bundle: Any, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for name, part in bundle._asdict().items():
        if isinstance(part, tuple):
            save(part, folder / name)
        else:
            np.save(folder / f"{name}.npy", part)


def load(kind: type[Bundle], folder: Path) -> Bundle:
    # Copy-on-write, because numba would compile everything a second time for read-only arrays.
    parts = (
        load(part, folder / name) if hasattr(part, "_fields") else np.asarray(np.load(folder / f"{name}.npy", "c"))
        for name, part in get_type_hints(kind).items()
    )
    return kind(*parts)


def columns(relation: Any) -> list[Any]:
    """Each column of a query, none of them with nulls, as an array."""
    table: pa.Table = relation.to_arrow_table()
    return [np.require(column.to_numpy(), requirements="W") for column in table.columns]


def unit_rows(vectors: Floats) -> Floats:
    """Scale each row to length one. A row of zeros stays."""
    return vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), np.float32(1e-12))
