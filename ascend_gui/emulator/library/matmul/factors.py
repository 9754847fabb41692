"""Finds the elements of A, B and C that a tile of a product touches, and multiplies them."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from ascend_gui.emulator.instructions import quantisation
from ascend_gui.emulator.instructions.cube.microscaling import MMAD_MX, SCALED_RUN, scaled
from ascend_gui.emulator.instructions.cube.mmad import PLAIN, Coding, multiply
from ascend_gui.emulator.instructions.cube.sparse import INDEXES_PER_BYTE, spread
from ascend_gui.emulator.instructions.cube.support import accumulators
from ascend_gui.emulator.kernel import atomics
from ascend_gui.emulator.library.matmul.operands import CubeFormat, Operand, matrix, part, scale_matrix
from ascend_gui.emulator.library.matmul.settings import Settings
from ascend_gui.emulator.machine.checks import require_range, require_support
from ascend_gui.emulator.machine.core import current_core, fault
from ascend_gui.emulator.machine.memory import Access, Region
from ascend_gui.emulator.machine.notes import NoteKind
from ascend_gui.emulator.machine.patterns import Axis, Strided
from ascend_gui.i18n import _
from ascend_gui.tensors.dtypes import DTYPES, FLOAT32, Array, DType
from ascend_gui.tensors.layouts import FRACTAL_ROWS

_ATOMICS = atomics.set_atomic_add, atomics.set_atomic_max, atomics.set_atomic_min


class Tile(NamedTuple):
    """Ranges of M, N and K."""

    rows: range
    columns: range
    depth: range


class Factors(Settings):
    def _require_operands(self) -> tuple[Operand, Operand]:
        self._require_tiling()
        task = self.task
        if not (task.a and task.b):
            raise fault(_("it needs both matrices. Call set_tensor_a and set_tensor_b first."))
        if min(task.single) <= 0:
            problem = _("the share of this core is {shape}, but each size must be positive.")
            raise fault(problem.format(shape=list(task.single)))
        if (self.types[0].is_scaled or task.scale_a or task.scale_b) and not (task.scale_a and task.scale_b):
            raise fault(_("an MX product needs both scales. Call set_tensor_scale_a and set_tensor_scale_b first."))
        if self.types[1].is_sparse and not task.sparse_index:
            raise fault(_("a sparse B needs its indexes. Call set_sparse_index first."))
        return task.a, task.b

    @property
    def _share(self) -> Tile:
        return Tile(*map(range, self.task.single))

    def _factors(self, tile: Tile) -> list[Access]:
        """The parts of A and B that make a tile."""
        a, b = self._require_operands()
        (m, n, k), (org_m, org_n, org_ka, org_kb, _org_kc) = self.task.single, self.task.whole
        fold = 2 if self.task.sparse_index else 1
        left = self._matrix(0, a, (m, k), (org_m, org_ka))
        right = self._matrix(1, b, (-(-k // fold), n), (-(-org_kb // fold), org_n))
        return [
            Access(a.tensor, part(left, tile.rows, tile.depth)),
            Access(b.tensor, part(right, _folded(tile.depth, fold), tile.columns)),
        ]

    def _matrix(self, side: int, operand: Operand, shape: tuple[int, int], whole: tuple[int, int]) -> Strided:
        memory, format = operand.tensor.memory.kind, self.types[side].format
        format = CubeFormat.ND_ALIGN if format is CubeFormat.ND and memory == "UB" else format
        return matrix(
            format, shape, shape if memory == "L1" else whole, operand.tensor.dtype.per_block, operand.transposed
        )

    def _codings(self, tile: Tile) -> tuple[Coding, Coding]:
        task, (org_m, org_n, org_ka, org_kb, _org_kc) = self.task, self.task.whole
        if task.scale_a and task.scale_b:
            return self._scales(0, task.scale_a, tile, (org_m, org_ka)), self._scales(
                1, task.scale_b, tile, (org_n, org_kb)
            )
        if task.sparse_index:
            per_byte = 2 * INDEXES_PER_BYTE  # rows of the whole B
            pattern = part(
                matrix(CubeFormat.NZ, (0, 0), (org_n, 0), 8, False), tile.columns, _folded(tile.depth, per_byte)
            )
            return PLAIN, Coding((Access(task.sparse_index, pattern),), partial(spread, depth=len(tile.depth)))
        if task.anti_quant and isinstance(task.anti_quant[0], Region):
            column = Strided((Axis(len(tile.columns), 1, start=tile.columns.start), Axis(1, 0)))
            return PLAIN, Coding(tuple(Access(each, column) for each in task.anti_quant), _anti_quantised)
        if task.anti_quant:
            offset, scale = task.anti_quant
            return PLAIN, Coding((), partial(_anti_quantised, offset=offset, scale=scale))
        return PLAIN, PLAIN

    def _scales(self, side: int, scales: Operand, tile: Tile, whole: tuple[int, int]) -> Coding:
        memory, single = scales.tensor.memory.kind, self.task.single
        whole = whole if memory == "GM" else (single[side], single[2])
        pattern = scale_matrix(self.types[side].scale_format, whole, scales.transposed == bool(side), memory == "UB")
        return Coding((Access(scales.tensor, part(pattern, tile[side], _folded(tile.depth, SCALED_RUN))),), scaled)

    def _multiply(
        self, c: Access, tile: Tile, factors: Sequence[Access], starts: Sequence[Access], *, converts: bool = False
    ) -> None:
        """c = A × B + starts. It gets the plain sums, unless it is to be converted as a result."""
        convert = partial(self._converted, dtype=c.region.dtype, columns=tile.columns) if converts else np.asarray
        a, b = factors
        multiply(c, a, b, starts, sum_dtype=self._sum_dtype(), convert=convert, codings=self._codings(tile))

    def _sum_dtype(self) -> DType:
        chip, (a, b, _c) = current_core().chip, (each.dtype for each in self.types)
        if self.task.scale_a:
            require_support(a, b, FLOAT32, support=MMAD_MX)
            return FLOAT32
        if self.task.anti_quant and b is DTYPES["int8"]:
            b = DTYPES["float16"]
        if not (names := accumulators(chip, a, b)):
            raise fault(_("{chip} does not take {what}.").format(chip=chip.name, what=f"{a} × {b}"))
        return DTYPES[names[0]]

    def _bias_of(self, tile: Tile, start: int = 0) -> list[Access]:
        """The vendor's Matmul adds a bias only if its tiling has one."""
        if not (bias := self.task.bias) or tile.depth.start:
            return []
        if not self.tiling.is_bias:
            text = _("The Matmul ignored its bias, since the tiling has none. Enable it there.")
            current_core().note(NoteKind.PITFALL, text)
            return []
        along = Axis(len(tile.columns), 1, start=start + tile.columns.start)
        return [Access(bias, Strided((Axis(len(tile.rows), 0), along)))]

    def _c0_of_result(self, dtype: DType) -> int:
        """The width of a fractal. A 32-bit result keeps that of L0C, unless its channels are split."""
        keeps_width = self.types[2].format is CubeFormat.NZ and not self.options.is_enable_channel_split
        return max(dtype.per_block, FRACTAL_ROWS * keeps_width)

    def _converted(self, sums: Array, dtype: DType, columns: range) -> Array:
        sums = np.maximum(sums, 0) if self.options.enable_relu else sums
        if (quant := self.task.quant) is None:
            if dtype is not self._sum_dtype() and (dtype.is_integral or self._sum_dtype().is_integral):
                raise fault(_("a {dtype} result needs set_quant_scalar or set_quant_vector.").format(dtype=dtype))
            return dtype.encode(sums)
        words = quant if isinstance(quant, np.ndarray) else quant.raw[columns.start : columns.stop]
        values = quantisation.shifted(sums, words) * quantisation.scales(words)
        if dtype.bits == 8 and dtype.is_integral:
            signed = np.uint64(quantisation.quant_code(0, is_signed=dtype.kind == "int"))
            return quantisation.to_byte(values, words | signed).view(dtype.storage)
        return dtype.encode(values)

    def _in_workspace(self, start: int) -> Any:
        if self.workspace is None:
            raise fault(_("its results need a workspace. Call set_workspace first."))
        return self.workspace[start:]


def _folded(along: range, fold: int) -> range:
    """The places of a table that has one for each `fold` elements."""
    return range(along.start // fold, -(-along.stop // fold))


def _anti_quantised(values: Array, offset: Any, scale: Any) -> Array:
    return np.asarray((values + offset).astype(np.float16) * np.float16(scale), np.float64)


@contextmanager
def alone(en_atomic: int = 0, dtype: DType = FLOAT32) -> Iterator[None]:
    """The vendor's Matmul orders its own pipes. It counts here as a barrier of all pipes, before and after."""
    core = current_core()
    require_range("en_atomic", en_atomic, 0, len(_ATOMICS))
    core.order.finish_all(core.device.steps)
    if en_atomic:
        _ATOMICS[en_atomic - 1](dtype)
    yield
    core.finish_instruction()
    if en_atomic:
        atomics.set_atomic_none()
    core.order.finish_all(core.device.steps)
