"""The array types of this package."""

import numpy as np
from numpy.typing import NDArray

Bits = NDArray[np.uint64]
Bools = NDArray[np.bool_]
Flag = bool | np.bool_  # numba compiles a function anew for a literal True or False
Floats = NDArray[np.float32]
Heaps = NDArray[np.float64]
Ints = NDArray[np.int32]
Longs = NDArray[np.int64]


def read_only(array: Floats) -> Floats:
    """numba would compile once for writable arrays, and again for the others."""
    view = np.ascontiguousarray(array, np.float32).view()
    view.flags.writeable = False
    return view
