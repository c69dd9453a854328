"""Keeps freed memory at hand. Asking the system for its tensors anew takes a third of a training step's time."""

import ctypes
import platform

# From glibc's malloc.h.
M_TOP_PAD, M_MMAP_THRESHOLD = -2, -3


def keep_freed_memory() -> None:
    if platform.libc_ver()[0] == "glibc":
        mallopt = ctypes.CDLL(None).mallopt
        mallopt(M_TOP_PAD, 128 << 20)
        mallopt(M_MMAP_THRESHOLD, 32 << 20)
