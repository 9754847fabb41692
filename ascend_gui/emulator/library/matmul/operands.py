"""How the Matmul API finds a matrix in a tensor: by its format, and in a batch by its layout."""

from enum import IntEnum
from typing import NamedTuple

from ascend_gui.emulator.kernel.tensors import TPosition
from ascend_gui.emulator.machine.core import fault
from ascend_gui.emulator.machine.declaring import CPP_NAMES, public
from ascend_gui.emulator.machine.patterns import Axis, Strided
from ascend_gui.i18n import _
from ascend_gui.tensors.dtypes import DType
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


def part(pattern: Strided, rows: range, columns: range) -> Strided:
    pairs = zip(pattern.axes, (rows, columns), strict=True)
    return Strided(tuple(axis._replace(start=along.start, length=len(along)) for axis, along in pairs))


def in_batch(layout: LayoutMode, sizes: list[int], stored: tuple[int, int]) -> tuple[int, int]:
    """The elements from one matrix of a batch to the next, and from one row to the next.

    `sizes` are the layout's B, S, N, G and D, and `stored` is the shape of one matrix in memory.
    """
    batches, _rows, heads, groups, width = sizes
    if layout is LayoutMode.BSNGD:
        return width, heads * groups * width
    if layout is LayoutMode.SBNGD:
        return width, batches * heads * groups * width
    return stored[0] * stored[1], stored[1]
