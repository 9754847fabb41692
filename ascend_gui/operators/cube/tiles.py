"""The tiled product that Matmul and Conv2D share. They differ only in how a tile of A reaches L0A."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from ascend_gui import asc
from ascend_gui.config.problem import Problem
from ascend_gui.emulator.instructions.cube.fixpipe import copy_out
from ascend_gui.emulator.instructions.cube.fractals import move
from ascend_gui.emulator.instructions.cube.load2d import LoadData2DParams
from ascend_gui.emulator.instructions.cube.mmad import mmad
from ascend_gui.emulator.instructions.cube.quant_modes import QuantModes
from ascend_gui.emulator.instructions.cube.support import FIXPIPE, LOAD2D, accumulators, mmad_error
from ascend_gui.emulator.machine.chips import Chip
from ascend_gui.emulator.machine.core import current_core
from ascend_gui.emulator.machine.declaring import running_as
from ascend_gui.emulator.machine.instruction import INSTRUCTIONS
from ascend_gui.emulator.machine.memory import Access, Region
from ascend_gui.emulator.machine.notes import NoteKind
from ascend_gui.emulator.machine.patterns import Span
from ascend_gui.i18n import _
from ascend_gui.operators.cube.staging import filling_l1, hand_over, local, tiles
from ascend_gui.operators.cube.strips import BIAS_ADDRESS, TILE
from ascend_gui.operators.declaration import Case
from ascend_gui.tensors.dtypes import BFLOAT16, FLOAT16, FLOAT32, UINT8, DType, dtype_named
from ascend_gui.tensors.layouts import FRACTAL_ROWS
from ascend_gui.tensors.shapes import round_up

LONGEST_STRIDE = 65535
_ROUNDINGS = {FLOAT16: QuantModes.F322F16, BFLOAT16: QuantModes.F322BF16}


def accumulator(case: Case, chip: Chip) -> DType:
    """The dtype of L0C. It is the output's, unless that is a float32 sum rounded on the way out."""
    output, names = case.outputs[0].dtype, accumulators(chip, case.inputs[0].dtype, case.inputs[1].dtype)
    return FLOAT32 if output in _ROUNDINGS and "float32" in names else output


def usual_result(dtype: DType) -> DType:
    return dtype_named("int32" if dtype.is_integral else "float32")


def product_error(case: Case, chip: Chip) -> str | None:
    (a, b, *bias), c = case.inputs, accumulator(case, chip)
    if chip_error := mmad_error(chip, a.dtype, b.dtype, c, bias=bool(bias)):
        return chip_error
    if bias and bias[0].dtype is not c and not (c is FLOAT32 and bias[0].dtype in _ROUNDINGS):
        return _("the bias must have the dtype of the result, {dtype}.").format(dtype=c)
    return None


def bias_problems(case: Case, columns: int) -> Iterator[Problem]:
    for bias in case.inputs[2:]:
        if bias.shape not in ((columns,), (1, columns)) or bias.layout:
            message = _("{name} must be ND, with the shape [{size}].").format(name=bias.name, size=columns)
            yield Problem(message, (*bias.path, "shape"))


def load_fractals(dst: Region, src: Region, params: LoadData2DParams) -> None:
    """Call Load2D. A dtype that it does not support is moved as bytes."""
    if not LOAD2D.takes(current_core().chip.family, src.dtype):
        dst, src = dst.typed(UINT8), src.typed(UINT8)
    asc.load_data(dst, src, params)


@dataclass(frozen=True)
class Product:
    b: Region  # in GM, as ZN
    bias: Region | None
    columns: int  # N
    depths: Sequence[range]  # the tiles along K
    accumulator: DType

    def compute(self, out: Region, rows: int, a: DType, load_a: Callable[[Region, range], None]) -> Iterator[None]:
        """Compute a band of rows of the result. `load_a` puts their tile at a given depth into L0A."""
        l0a, l0c = local("L0A", a), local("L0C", self.accumulator)
        emptying = "FIX" if current_core().chip.has_fixpipe else "V"  # the pipe that reads L0C
        # As many tiles of the result as L0C holds share each tile of A.
        for group in tiles(range(self.columns), l0c.size // TILE):
            sums = {columns: l0c[(columns.start - group.start) * TILE :] for columns in tiles(group, TILE)}
            for depth in self.depths:
                load_a(l0a, depth)
                for columns, total in sums.items():
                    self._multiply(total, l0a, rows, depth, columns)
                    yield
            hand_over("M", emptying)
            for columns, total in sums.items():
                self._copy_out(out[columns.start :], total, rows, len(columns))
            hand_over(emptying, "M")

    def _multiply(self, total: Region, l0a: Region, rows: int, depth: range, columns: range) -> None:
        l0b, is_first = local("L0B", self.b.dtype), not depth.start
        bias = self._load_bias(columns) if is_first else None
        self._load_b(l0b, depth, columns)
        m = max(rows, 2)  # 1 would select GEMV, which reads A in another order
        k = round_up(len(depth), 2 if l0a.dtype.bits == 4 else 1)
        params = asc.MmadParams(m, len(columns), k, cmatrix_init_val=is_first and bias is None)
        hand_over("MTE1", "M")
        mmad(total, l0a, l0b, bias, params)
        hand_over("M", "MTE1")

    def _load_b(self, l0b: Region, depth: range, columns: range) -> None:
        l1, c0 = local("L1", self.b.dtype), self.b.dtype.per_block
        pitch, width = round_up(self.columns, FRACTAL_ROWS), round_up(len(columns), FRACTAL_ROWS)  # in blocks
        bands = -(-len(depth) // c0)
        with filling_l1():
            for some in tiles(range(bands), bands if pitch <= LONGEST_STRIDE else 1):
                source = self.b[(depth.start + some.start * c0) * pitch + columns.start * c0 :]
                pieces = asc.DataCopyParams(len(some), width, pitch - width if len(some) > 1 else 0)
                asc.data_copy(l1[some.start * width * c0 :], source, pieces)
        load_fractals(l0b, l1, LoadData2DParams(0, bands * width // FRACTAL_ROWS, 1))

    def _load_bias(self, columns: range) -> Region | None:
        if self.bias is None:
            return None
        l1, table = local("L1", self.bias.dtype, BIAS_ADDRESS), local("BT", self.accumulator)
        with filling_l1():
            asc.data_copy(l1, self.bias[columns.start :], round_up(len(columns), l1.dtype.per_block))
        running_as(INSTRUCTIONS["DataCopy"], move)(
            Access(table, Span(len(columns))), Access(l1, Span(len(columns))), len(columns)
        )
        return table

    def _copy_out(self, out: Region, l0c: Region, rows: int, columns: int) -> None:
        core = current_core()
        rounding = QuantModes.NoQuant if out.dtype is l0c.dtype else _ROUNDINGS[out.dtype]
        params = asc.FixpipeParamsV220(columns, rows, round_up(rows, FRACTAL_ROWS), self.columns, rounding)
        if not (has_fixpipe := FIXPIPE.takes(core.chip.family)):
            message = _("{chip} has no Fixpipe. Results leave L0C through UB, which is one DataCopy here.")
            core.note(NoteKind.INFO, message.format(chip=core.chip.name))
        write = asc.fixpipe if has_fixpipe else running_as(INSTRUCTIONS["DataCopy"], copy_out)
        write(out, l0c, params, asc.CFG_ROW_MAJOR)
