"""Hands freed memory back to the system. Allocators keep it for reuse, so a server would stay at its peak size."""

import ctypes
import sys

import pyarrow as pa


def give_back() -> None:
    pa.default_memory_pool().release_unused()
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):  # glibc alone has it
        trim(0)
