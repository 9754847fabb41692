"""How the Matmul API finds a matrix in a tensor: by its format, and in a batch by its layout."""

from enum import IntEnum
from typing import NamedTuple

from ascend_gui.emulator.instructions.cube.microscaling import SCALED_RUN
from ascend_gui.emulator.kernel.tensors import TPosition
from ascend_gui.emulator.machine.core import fault
from ascend_gui.emulator.machine.declaring import CPP_NAMES, public
from ascend_gui.emulator.machine.memory import Region
from ascend_gui.emulator.machine.patterns import Axis, Strided
from ascend_gui.i18n import _
from ascend_gui.tensors.dtypes import BLOCK_BYTES, DType
from ascend_gui.tensors.layouts import FRACTAL_ROWS
from ascend_gui.tensors.shapes import round_up


@public
class CubeFormat(IntEnum):
    ND = ROW_MAJOR = 0
    NZ = 1
    ZN = 2
    ZZ = 3
    NN = 4
    ND_ALIGN = 5
    SCALAR = 6
    VECTOR = 7
    COLUMN_MAJOR = 8


@public
class LayoutMode(IntEnum):
    NONE = 0
    BSNGD = 1
    SBNGD = 2
    BNGS1S2 = 3
    NORMAL = 4


@public
class MatmulType(NamedTuple):
    position: TPosition
    format: CubeFormat
    dtype: DType
    is_trans: bool = False
    layout: LayoutMode = LayoutMode.NONE
    is_shared: bool = False  # IBShare: the vector cores of a block have the same matrix
    is_sparse: bool = False
    is_scaled: bool = False
    scale_format: CubeFormat = CubeFormat.ND


class Operand(NamedTuple):
    tensor: Region
    transposed: bool = False


CPP_NAMES[MatmulType] = "MatmulOperand"  # lib/matmul_intf.h has MatmulType, as a template


def matrix(format: CubeFormat, shape: tuple[int, int], whole: tuple[int, int], c0: int, transposed: bool) -> Strided:
    """The first rows and columns of a larger matrix. Both shapes are as the product sees them."""
    if transposed != (format is CubeFormat.COLUMN_MAJOR):
        plain = CubeFormat.ND if format is CubeFormat.COLUMN_MAJOR else format
        return matrix(plain, shape[::-1], whole[::-1], c0, False).transposed
    rows, columns = shape
    if format is CubeFormat.NZ:
        return Strided((Axis(rows, c0), Axis(columns, 1, c0, round_up(whole[0], FRACTAL_ROWS) * c0)))
    if format in (CubeFormat.ZN, CubeFormat.ZZ, CubeFormat.NN, CubeFormat.SCALAR):
        raise fault(_("{name} is not emulated.").format(name=f"CubeFormat::{format.name}"))
    return Strided(
        (Axis(rows, round_up(whole[1], c0) if format is CubeFormat.ND_ALIGN else whole[1]), Axis(columns, 1))
    )


def scale_matrix(format: CubeFormat, whole: tuple[int, int], is_along_k: bool, is_padded: bool) -> Strided:
    """The scales of an MX operand of this shape, with K last. They always lie in pairs along K."""
    rows, columns = whole[0], round_up(whole[1], 2 * SCALED_RUN) // SCALED_RUN
    if format is CubeFormat.NZ:
        return Strided((Axis(rows, 2, FRACTAL_ROWS, FRACTAL_ROWS * columns), Axis(columns, 1, 2, 2 * FRACTAL_ROWS)))
    unit = BLOCK_BYTES if is_padded else 1
    if is_along_k:
        return Strided((Axis(rows, round_up(columns, unit)), Axis(columns, 1)))
    return Strided((Axis(rows, 2), Axis(columns, 1, 2, 2 * round_up(rows, unit))))


def part(pattern: Strided, rows: range, columns: range) -> Strided:
    pairs = zip(pattern.axes, (rows, columns), strict=True)
    return Strided(tuple(axis._replace(start=along.start, length=len(along)) for axis, along in pairs))


def in_batch(layout: LayoutMode, sizes: list[int], stored: tuple[int, int], number: int) -> tuple[int, int]:
    """Where a matrix of a batch starts, and the elements from one of its rows to the next.

    `sizes` are the layout's B, S, N, G and D, and `stored` is the shape of one matrix in memory.
    """
    batches, rows, heads, groups, width = sizes
    if layout is LayoutMode.BSNGD:
        batch, head = divmod(number, max(heads * groups, 1))
        return (batch * rows * heads * groups + head) * width, heads * groups * width
    if layout is LayoutMode.SBNGD:
        return number * width, batches * heads * groups * width
    return number * stored[0] * stored[1], stored[1]
