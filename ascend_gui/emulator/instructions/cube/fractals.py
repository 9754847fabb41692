"""The cube's buffers: how a matrix lies in them, and the plain move between two matrices."""

from functools import lru_cache

from ascend_gui.emulator.machine.checks import require_one_dtype, require_record, require_tensors
from ascend_gui.emulator.machine.core import current_core, misalignment
from ascend_gui.emulator.machine.memory import Access, Region
from ascend_gui.emulator.machine.patterns import Strided
from ascend_gui.tensors.layouts import Layout

FRACTAL_BYTES = 512
L0_BYTES = 64 << 10  # of L0A and of L0B, on every chip


@lru_cache(maxsize=128)
def in_fractals(format: str, rows: int, columns: int, c0: int) -> Strided:
    return Strided.of(Layout.of(format, (rows, columns), c0))


def require_load_operands(dst: Region, src: Region, params: object, *kinds: type) -> None:
    require_tensors(dst, src)
    require_one_dtype(dst, src)
    require_record("params", params, *kinds)
    if dst.memory.name in ("L0A", "L0B") and dst.address % FRACTAL_BYTES:
        raise misalignment(dst, FRACTAL_BYTES)


def move(target: Access, source: Access, *arguments: object) -> None:
    """Records and does a copy between patterns of one shape. Between two dtypes it rounds to nearest."""
    current_core().issue((target,), (source,), *arguments)
    raw, old, new = source.read(), source.region.dtype, target.region.dtype
    target.write(raw if old is new else new.encode(old.decode(raw)), source.defined())
