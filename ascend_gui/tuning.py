"""Settings of the allocator and the garbage collector that make long jobs faster."""

import atexit
import gc
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache


@cache
def keep_freed_memory() -> None:
    """Free one large block. glibc then reuses smaller ones, so temporary arrays cause no page faults."""
    bytes(30 << 20)


@contextmanager
def rare_garbage_collection() -> Iterator[None]:
    """Imports and traces are many small objects that stay alive. Scanning them costs a fifth of a long run."""
    usual = gc.get_threshold()
    gc.set_threshold(200_000)
    atexit.unregister(gc.freeze)  # once is enough
    atexit.register(gc.freeze)
    try:
        yield
    finally:
        gc.set_threshold(*usual)
