"""Array types, and storage of named tuples of arrays as files that are mapped rather than read."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any, TypeVar, get_type_hints

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from jobrec.topk import Rows
from jobrec.topk.arrays import Bools, Floats, Ints, Longs

__all__ = ["Bools", "Floats", "Ints", "Longs"]  # of the kernel, passed on

ROWS_AT_ONCE = 50_000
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


def save_rows(file: Path, shape: tuple[int, int], parts: Iterable[Floats]) -> None:
    """Write a matrix that need not fit in memory."""
    with file.open("wb") as stream:
        np.lib.format.write_array_header_1_0(stream, {"descr": "<f4", "fortran_order": False, "shape": shape})
        for part in parts:
            stream.write(np.ascontiguousarray(part, "<f4").data)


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


def unit_rows(vectors: Floats, out: Floats | None = None) -> Floats:
    """Scale each row to length one. A row of zeros stays."""
    lengths = np.sqrt(np.einsum("ij,ij->i", vectors, vectors))
    return np.divide(vectors, np.maximum(lengths, np.float32(1e-12))[:, None], out=out)
