"""Array types, and storage of named tuples of arrays as files that are mapped rather than read."""

from pathlib import Path
from typing import Any, TypeVar, get_type_hints

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from jobrec.topk import Rows
from jobrec.topk.arrays import Bools, Floats, Ints, Longs

__all__ = [
    "Bools",
    "Bytes",
    "Floats",
    "Ints",
    "Keys",
    "Longs",
    "columns",
    "load",
    "mapped",
    "rows_of",
    "save",
    "unit_rows",
]

LARGE_FILE = 512 << 20
Bytes = NDArray[np.uint8]
Keys = NDArray[np.uint64]
Bundle = TypeVar("Bundle", bound=tuple[Any, ...])


def save(bundle: Any, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for name, part in bundle._asdict().items():
        if isinstance(part, tuple):
            save(part, folder / name)
        else:
            np.save(folder / f"{name}.npy", part)


def mapped(file: Path) -> NDArray[Any]:
    """Small files are copy-on-write, which spares numba a second compilation. Only read-only ones can exceed memory."""
    return np.asarray(np.load(file, "r" if file.stat().st_size > LARGE_FILE else "c"))


def load(kind: type[Bundle], folder: Path) -> Bundle:
    parts = (
        load(part, folder / name) if hasattr(part, "_fields") else mapped(folder / f"{name}.npy")
        for name, part in get_type_hints(kind).items()
    )
    return kind(*parts)


def columns(relation: Any) -> list[Any]:
    """Each column of a query, none of them with nulls, as an array."""
    table: pa.Table = relation.to_arrow_table()
    return [np.require(column.to_numpy(), requirements="W") for column in table.columns]


def rows_of(relation: Any, size: int) -> Rows:
    """A query's two columns as `size` rows: the first column says which row, and the second is the value."""
    owners, values = columns(relation)
    return Rows.of(owners, values, size)


def unit_rows(vectors: Floats) -> Floats:
    """Scale each row to length one. A row of zeros stays."""
    return vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), np.float32(1e-12))
