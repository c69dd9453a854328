"""Turns published lists into rows of the store, each of which holds a stretch of one list as arrays."""

import hashlib
from io import BufferedReader

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import parquet

from jobrec.errors import JobrecError
from jobrec.publishing.revision import File
from jobrec.schemas import LISTS

# Few enough for the socket to hold, so that the server works on one batch while the next is packed.
ROWS_AT_ONCE = 16_384
# Short rows fill their pages, and are never compressed, even with long ids.
LONGEST_STRETCH = 32
KEY_COLUMNS = ("owner", "value")
ARRAY_COLUMNS = ("ranks", "job_ids", "scores", "reasons", "reason_job_ids", "reason_attributes", "reason_values")


def packed_lists(content: BufferedReader, file: File, side: int) -> pa.RecordBatchReader:
    """The file's lists, once it has proved to be the one that was published."""
    if hashlib.file_digest(content, "sha256").hexdigest() != file.sha256:
        raise JobrecError(
            f"{content.name} differs from its checksum, so the store keeps what it had. "
            "Restore the file, or run its date again."
        )
    schema = LISTS[file.table]
    batches = parquet.ParquetFile(content).iter_batches(ROWS_AT_ONCE, columns=schema.names, use_threads=False)
    packed_schema = _pack(pa.RecordBatch.from_pylist([], schema), file.table, side).schema
    return pa.RecordBatchReader.from_batches(packed_schema, (_pack(batch, file.table, side) for batch in batches))


def _pack(batch: pa.RecordBatch, table: str, side: int) -> pa.RecordBatch:
    """The columns before `rank` name a list. The store's views join its stretches up again."""
    first_array = batch.schema.names.index("rank")
    keys, arrays = batch.columns[:first_array], batch.columns[first_array:]
    is_first = np.arange(len(batch)) % LONGEST_STRETCH == 0
    for key in keys:
        is_first[1:] |= pc.not_equal(key[1:], key[:-1]).to_numpy(zero_copy_only=False)
    firsts = np.flatnonzero(is_first)
    offsets = pa.array(np.append(firsts, len(batch)), pa.int32())
    return pa.record_batch(
        {
            "side": pa.repeat(pa.scalar(side, pa.int16()), len(firsts)),
            "list": pa.repeat(table, len(firsts)),
            **{name: key.take(firsts) for name, key in zip(KEY_COLUMNS, keys, strict=False)},
            **{
                name: pa.ListArray.from_arrays(offsets, values)
                for name, values in zip(ARRAY_COLUMNS, arrays, strict=False)
            },
        }
    )
