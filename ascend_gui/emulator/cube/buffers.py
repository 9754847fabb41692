"""The cube's buffers: how a matrix lies in them, and the plain move between two matrices."""

from functools import lru_cache

from ascend_gui.emulator.core import current_core
from ascend_gui.emulator.memory import Access
from ascend_gui.emulator.patterns import Strided
from ascend_gui.tensors.layouts import Layout

FRACTAL_BYTES = 512
L0_BYTES = 64 << 10  # of L0A and of L0B, on every chip


@lru_cache(maxsize=128)
def in_fractals(format: str, rows: int, columns: int, c0: int) -> Strided:
    return Strided.of(Layout.of(format, (rows, columns), c0))


def move(instruction: str, target: Access, source: Access, *arguments: object) -> None:
    """Record and do a copy between patterns of one shape. Between two dtypes it rounds to nearest."""
    current_core().issue(instruction, (target,), (source,), *arguments)
    raw, old, new = source.read(), source.region.dtype, target.region.dtype
    target.write(raw if old is new else new.encode(old.decode(raw)), source.defined())
