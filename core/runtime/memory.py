"""Hands freed memory back to the system. Allocators keep it for reuse, so a server would stay at its peak size."""

import ctypes
import sys

import pyarrow as pa

M_ARENA_MAX = -8  # from glibc's malloc.h


def share_heaps() -> None:
    """Makes all threads allocate from one heap. Call it before a server's threads start.

    Otherwise each would get a heap of its own, whose end is never given back.
    """
    _call_glibc("mallopt", M_ARENA_MAX, 1)
    pa.set_memory_pool(pa.system_memory_pool())


def give_back() -> None:
    """Returns to the system the memory that Arrow and glibc have freed but still hold."""
    pa.default_memory_pool().release_unused()
    _call_glibc("malloc_trim", 0)


def _call_glibc(name: str, *arguments: int) -> None:
    """Calls a function of the C library, on those systems that have it."""
    if sys.platform == "linux" and (function := getattr(ctypes.CDLL(None), name, None)):
        function(*arguments)
