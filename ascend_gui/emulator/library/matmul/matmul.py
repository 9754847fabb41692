"""The Matmul object. The vendor's stages its operands through L1 and L0; here each call is one product."""

from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from copy import copy
from itertools import product
from typing import Any

import numpy as np

from ascend_gui.emulator.instructions import quantisation
from ascend_gui.emulator.instructions.cube.mmad import multiply
from ascend_gui.emulator.instructions.cube.support import accumulators
from ascend_gui.emulator.kernel import atomics
from ascend_gui.emulator.library.matmul.operands import CubeFormat, MatmulType, in_batch, matrix, part
from ascend_gui.emulator.library.matmul.tiling import FIELDS, TCubeTiling
from ascend_gui.emulator.library.namespaces import ADV
from ascend_gui.emulator.machine.checks import require_range, require_tensors, require_type
from ascend_gui.emulator.machine.core import CoreEnds, current_core, fault
from ascend_gui.emulator.machine.declaring import CPP_NAMES, cpp_class, instruction
from ascend_gui.emulator.machine.instruction import Pipe, Trait
from ascend_gui.emulator.machine.memory import Access, Memory, Region
from ascend_gui.emulator.machine.notes import NoteKind
from ascend_gui.emulator.machine.patterns import Axis, Strided
from ascend_gui.errors import UserError
from ascend_gui.i18n import _
from ascend_gui.tensors.dtypes import DTYPES, FLOAT32, Array, DType
from ascend_gui.tensors.layouts import FRACTAL_ROWS

_ATOMICS = atomics.set_atomic_add, atomics.set_atomic_max, atomics.set_atomic_min
_REFUSED_SETTINGS = "is_partial_output", "intra_block_part_sum", "enable_mix_dual_master"
_SYNC = "<bool sync = true>"
_OUTPUT = "<bool sync = true, T>(Tensor<T> tensor, uint8_t en_atomic = 0, bool en_sequential_write = false"
_STRIDES = "uint32_t matrix_stride_a = 0, uint32_t matrix_stride_b = 0, uint32_t matrix_stride_c = 0"


@cpp_class("(bool splits_channels, bool shares_bias, bool relu)")
class Matmul:
    """C = A × B + bias, for the share of one core."""

    def __init__(
        self,
        a: Any = None,
        b: Any = None,
        c: Any = None,
        bias: MatmulType | None = None,
        matmul_config: Any = None,
        *,
        splits_channels: bool = False,
        shares_bias: bool = False,
        relu: bool = False,
    ) -> None:
        self.types: list[MatmulType] = [a, b, c]
        self.splits_channels, self.shares_bias, self.relu = splits_channels, shares_bias, relu
        if matmul_config:
            self.splits_channels = matmul_config.get("is_enable_channel_split", False)
            self.shares_bias = not matmul_config.get("is_bias_batch", True)
            if refused := next(filter(matmul_config.get, _REFUSED_SETTINGS), None):
                raise UserError(_("{name} is not emulated.").format(name=refused))
        self.tiling: Any = None
        self._operands: dict[str, tuple[Region, bool]] = {}  # A and B, and whether each is transposed
        self._bias: Region | None = None
        self._scales: Region | Array | None = None
        self._sums: Any = None  # the Region that stands for L0C
        self._tiles = deque[tuple[range, range]]()  # that Iterate has still to compute
        self._ready = deque[tuple[range, range]]()  # that GetTensorC has still to fetch
        self._is_iterating = False

    @instruction("Matmul::SetType", None, "<T>(int32_t side, MatmulType<T> kind)")
    def set_type(self, side: int, kind: MatmulType) -> None:
        """Takes the template argument for A, B or C from C++."""
        self.types[side] = kind

    @instruction("Matmul::Start", None, f"(int32_t[{len(FIELDS)}] tiling)")
    def init(self, tiling: TCubeTiling | Sequence[int]) -> None:
        """Takes the tiling. In C++ this is Init, or REGIST_MATMUL_OBJ."""
        tiling = TCubeTiling(**dict(zip(FIELDS, tiling, strict=True))) if isinstance(tiling, list) else tiling
        require_type("tiling", tiling, TCubeTiling)
        given: Any = tiling
        self.tiling, self._whole = copy(given), [given.m, given.n, given.k_a, given.k_b, 0]
        self._single = [given.single_core_m, given.single_core_n, given.single_core_k]

    @instruction("Matmul::SetTensorA", None, "<T>(Tensor<T> tensor, bool transpose = false)")
    def set_tensor_a(self, tensor: Region, transpose: bool = False) -> None:
        """Sets the left matrix."""
        self._set_operand("A", tensor, transpose)

    @instruction("Matmul::SetTensorB", None, "<T>(Tensor<T> tensor, bool transpose = false)")
    def set_tensor_b(self, tensor: Region, transpose: bool = False) -> None:
        """Sets the right matrix."""
        self._set_operand("B", tensor, transpose)

    def _set_operand(self, name: str, tensor: Region, transpose: bool) -> None:
        require_tensors(tensor)
        if tensor.dtype is not (dtype := self.types[name == "B"].dtype):
            raise fault(
                _("its operands must have one dtype, not {first} and {second}.").format(
                    first=dtype, second=tensor.dtype
                )
            )
        self._operands[name], self._is_iterating = (copy(tensor), bool(transpose)), False

    @instruction("Matmul::SetBias", None, "<T>(Tensor<T> tensor)")
    def set_bias(self, tensor: Region) -> None:
        """Sets a row that is added to each row of the product."""
        require_tensors(tensor)
        self._bias = copy(tensor)

    @instruction("Matmul::DisableBias", None, "()", called_as="DisableBias ClearBias")
    def disable_bias(self) -> None:
        """Later products have no bias."""
        self._bias = None

    @instruction("Matmul::SetQuantScalar", None, "(uint64_t quant_scalar)")
    def set_quant_scalar(self, quant_scalar: int) -> None:
        """Sets the factor and the offset with which all results are converted."""
        self._scales = np.array([int(quant_scalar)], np.uint64)

    @instruction("Matmul::SetQuantVector", None, "(Tensor<uint64_t> quant_vector)")
    def set_quant_vector(self, quant_vector: Region) -> None:
        """Sets a factor and an offset for each column."""
        require_tensors(quant_vector)
        self._scales = quant_vector.typed(DTYPES["uint64"])

    @instruction(
        "Matmul::SetOrgShape",
        None,
        "(int32_t org_m, int32_t org_n, int32_t org_ka, int32_t org_kb = 0, int32_t org_kc = 0)",
    )
    def set_org_shape(self, org_m: int, org_n: int, org_ka: int, org_kb: int = 0, org_kc: int = 0) -> None:
        """Sets the shapes of the whole matrices, which give the distance between rows."""
        self._whole = [org_m, org_n, org_ka, org_kb or org_ka, org_kc or 0]

    @instruction(
        "Matmul::SetTail",
        None,
        "(int32_t tail_m = -1, int32_t tail_n = -1, int32_t tail_k = -1)",
        called_as="SetTail SetSingleShape",
    )
    def set_tail(self, tail_m: int = -1, tail_n: int = -1, tail_k: int = -1) -> None:
        """Sets the shape of this core's share. -1 keeps a size."""
        self._require_tiling()
        self._single = [
            old if new == -1 else int(new) for old, new in zip(self._single, (tail_m, tail_n, tail_k), strict=True)
        ]
        self._is_iterating = False

    set_single_shape = set_tail

    @instruction("Matmul::SetHF32", None, "(bool enable_hf32 = false, int32_t trans_mode = 0)")
    def set_hf32(self, enable_hf32: bool = False, trans_mode: int = 0) -> None:
        """Lets a chip round float32 operands to fewer bits. Here they keep all their bits."""
        if enable_hf32:
            current_core().note(NoteKind.APPROXIMATE, _("The Matmul API ignores HF32 here, so a chip is less exact."))

    @instruction(
        "Matmul::End",
        None,
        "()",
        called_as="End WaitIterateAll WaitIterateBatch WaitGetTensorC",
    )
    def end(self) -> None:
        """Waits for the products so far, which here are already done."""

    wait_iterate_all = wait_iterate_batch = wait_get_tensor_c = end

    def set_workspace(self, *_room: object) -> None:
        """Results wait in a memory of our own."""

    @instruction("Matmul::IterateAll", Pipe.MTE3, f"{_OUTPUT}, bool _wait = false, bool _fake = false)")
    def iterate_all(
        self, tensor: Region, en_atomic: int = 0, sync: bool = True, en_sequential_write: bool = False, **_waits: bool
    ) -> None:
        """Computes the core's whole share into a tensor."""
        a, b = self._matrices()
        require_tensors(tensor)
        if en_sequential_write:
            raise fault(_("{name} is not emulated.").format(name="enSequentialWrite"))
        rows, columns = (place := self._output(tensor)).axes
        self._store_product(Access(tensor, place), a, b, self._bias, en_atomic)
        if self.types[2].format is CubeFormat.ND_ALIGN and (spare := -columns.length % tensor.dtype.per_block):
            filler = Access(tensor, Strided((rows, columns._replace(start=columns.length, length=spare))))
            with _alone():
                current_core().issue((filler,), ())
                filler.write(np.zeros((), tensor.dtype.storage))

    @instruction(
        "Matmul::IterateBatch",
        Pipe.MTE3,
        f"<bool sync = true, bool wait_iterate_batch = false, T>(Tensor<T> tensor, uint32_t batch_a, uint32_t batch_b, "
        f"bool en_sequential_write, {_STRIDES}, bool en_partial_sum = false, uint8_t en_atomic = 0)",
    )
    def iterate_batch(
        self,
        tensor: Region,
        batch_a: int,
        batch_b: int,
        en_sequential_write: bool = False,
        matrix_stride_a: int = 0,
        matrix_stride_b: int = 0,
        matrix_stride_c: int = 0,
        en_partial_sum: bool = False,
        en_atomic: int = 0,
        **_waits: bool,
    ) -> None:
        """Computes a batch of products. The side with fewer matrices is broadcast."""
        self._matrices()
        (m, n, k), count = self._single, max(batch_a, batch_b)
        if en_partial_sum or not min(batch_a, batch_b) or count % min(batch_a, batch_b):
            raise fault(_("each batch count must divide the other, and enPartialSum is not emulated."))
        for number in range(count):
            a = self._of_batch(0, *self._operands["A"], (m, k), number * batch_a // count, matrix_stride_a)
            b = self._of_batch(1, *self._operands["B"], (k, n), number * batch_b // count, matrix_stride_b)
            c = self._of_batch(2, tensor, False, (m, n), number, matrix_stride_c, is_packed=en_sequential_write)
            self._store_product(c, a, b, self._bias and self._bias[0 if self.shares_bias else number * n], en_atomic)

    def _of_batch(
        self,
        side: int,
        tensor: Region,
        transposed: bool,
        shape: tuple[int, int],
        number: int,
        stride: int,
        *,
        is_packed: bool = False,
    ) -> Access:
        kind, stored = self.types[side], shape[::-1] if transposed else shape
        sizes = [getattr(self.tiling, name) for name in FIELDS if name.startswith(f"{'abc'[side]}_layout")]
        step, pitch = (stored[0] * stored[1], stored[1]) if is_packed else in_batch(kind.layout, sizes, stored)
        whole, c0 = (stored[0], pitch)[:: -1 if transposed else 1], self._c0(side, tensor)
        pattern = matrix(kind.format, shape, (whole[0], whole[1]), c0, transposed)
        if kind.format is CubeFormat.NZ:
            step = -(-stored[0] // FRACTAL_ROWS) * FRACTAL_ROWS * -(-stored[1] // c0) * c0
        return Access(tensor[number * (stride or step)], pattern)

    @instruction("Matmul::Iterate", Pipe.MTE3, f"{_SYNC}(bool en_partial_sum = false) -> bool")
    def next_tile(self, en_partial_sum: bool = False, sync: bool = True) -> bool:
        """Computes the next tile, or without `sync` all of them. False once none is left."""
        (a, b), (m, n, _k) = self._matrices(), self._single
        if not self._is_iterating or not sync:
            self._start_tiles(en_partial_sum)
        if not self._tiles:
            self._is_iterating = False
            return False
        tiles = [self._tiles.popleft() for _tile in range(1 if sync else len(self._tiles))]
        rows, columns = tiles[0] if sync else (range(m), range(n))
        self._ready, k = deque(tiles), range(self._single[2])
        sums = Access(self._sums, part(Strided((Axis(m, n), Axis(n, 1))), rows, columns))
        left, right = Access(a.region, part(_strided(a), rows, k)), Access(b.region, part(_strided(b), k, columns))
        starts = [sums] if en_partial_sum else self._bias_of(self._bias and self._bias[columns.start], sums)
        with _alone():
            multiply(sums, left, right, starts)
        return True

    def _start_tiles(self, keeps_sums: bool) -> None:
        m, n, _k = self._single
        down, across = (
            [range(at, min(at + base, size)) for at in range(0, size, max(base, 1))]
            for size, base in ((m, self.tiling.base_m), (n, self.tiling.base_n))
        )
        by_rows = self.tiling.iterate_order == 1
        self._tiles = deque(
            product(down, across) if by_rows else ((rows, columns) for columns, rows in product(across, down))
        )
        if not (keeps_sums and self._sums):
            dtype = self._sum_dtype()
            self._sums = Region(Memory.blank("Matmul", dtype.nbytes(m * n), is_global=True), dtype, 0, m * n)
        self._is_iterating = True

    @instruction("Matmul::GetTensorC", Pipe.MTE3, f"{_OUTPUT})", traits=Trait.MOVES)
    def get_tensor_c(
        self, tensor: Region, en_atomic: int = 0, en_sequential_write: bool = False, sync: bool = True
    ) -> None:
        """Copies the tile that Iterate has computed: to its place in C, or to the tensor's start."""
        require_tensors(tensor)
        if not self._ready:
            raise fault(_("no tile is ready. Call Iterate first."))
        (rows, columns), (m, n, _k) = self._ready[0] if sync else self._ready.popleft(), self._single
        shape = len(rows), len(columns)
        if en_sequential_write:
            place = matrix(self.types[2].format, shape, shape, self._c0(2, tensor), False)
        else:
            place = part(self._output(tensor), rows, columns)
        target, sums = Access(tensor, place), Access(self._sums, part(Strided((Axis(m, n), Axis(n, 1))), rows, columns))
        with _alone(en_atomic, tensor.dtype):
            current_core().issue((target,), (sums,))
            target.write(self._converted(sums.read(), tensor, columns), sums.defined())

    def _store_product(self, c: Access, a: Access, b: Access, bias: Region | None, en_atomic: int) -> None:
        require_tensors(c.region)
        columns = range(self._single[1])
        with _alone(en_atomic, c.region.dtype):
            multiply(
                c,
                a,
                b,
                self._bias_of(bias, c),
                sum_dtype=self._sum_dtype(),
                convert=lambda sums: self._converted(sums, c.region, columns),
            )

    def _require_tiling(self) -> None:
        if self.tiling is None:
            raise fault(_("the Matmul has no tiling. Register it first."))

    def _matrices(self) -> tuple[Access, Access]:
        self._require_tiling()
        if len(self._operands) < 2:
            raise fault(_("it needs both matrices. Call set_tensor_a and set_tensor_b first."))
        if min(self._single) <= 0:
            raise fault(
                _("the share of this core is {shape}, but each size must be positive.").format(shape=self._single)
            )
        (m, n, k), (org_m, org_n, org_ka, org_kb, _org_kc) = self._single, self._whole
        accesses = []
        for side, (name, shape, whole) in enumerate((("A", (m, k), (org_m, org_ka)), ("B", (k, n), (org_kb, org_n)))):
            (tensor, transposed), kind = self._operands[name], self.types[side]
            whole = shape if tensor.memory.kind == "L1" else whole
            format = CubeFormat.ND_ALIGN if kind.format is CubeFormat.ND and tensor.memory.kind == "UB" else kind.format
            accesses.append(Access(tensor, matrix(format, shape, whole, self._c0(side, tensor), transposed)))
        return accesses[0], accesses[1]

    def _output(self, tensor: Region) -> Strided:
        """In GM, C is part of the whole result. On the core it is this core's share alone."""
        (m, n, _k), (org_m, org_n, _ka, _kb, org_kc) = self._single, self._whole
        whole = (org_m, org_kc or org_n) if tensor.memory.is_global else (m, org_kc or n)
        return matrix(self.types[2].format, (m, n), whole, self._c0(2, tensor), False)

    def _c0(self, side: int, tensor: Region) -> int:
        """The width of a fractal. A 32-bit result keeps that of L0C, unless its channels are split."""
        keeps_width = side == 2 and self.types[2].format is CubeFormat.NZ and not self.splits_channels
        return max(tensor.dtype.per_block, FRACTAL_ROWS * keeps_width)

    def _sum_dtype(self) -> Any:
        chip, (a, b, _c) = current_core().chip, self.types
        if not (names := accumulators(chip, a.dtype, b.dtype)):
            raise fault(_("{chip} does not take {what}.").format(chip=chip.name, what=f"{a.dtype} × {b.dtype}"))
        return DTYPES[names[0]]

    def _bias_of(self, bias: Region | None, c: Access) -> list[Access]:
        """The vendor's Matmul adds a bias only if its tiling has one."""
        if bias and not self.tiling.is_bias:
            current_core().note(
                NoteKind.PITFALL, _("The Matmul ignored its bias, since the tiling has none. Enable it there.")
            )
        rows, columns = _strided(c).shape
        return [Access(bias, Strided((Axis(rows, 0), Axis(columns, 1))))] if bias and self.tiling.is_bias else []

    def _converted(self, sums: Array, tensor: Region, columns: range) -> Array:
        sums = np.maximum(sums, 0) if self.relu else sums
        dtype, scales = tensor.dtype, self._scales
        if scales is None:
            if dtype is not self._sum_dtype() and (dtype.is_integral or self._sum_dtype().is_integral):
                raise fault(_("a {dtype} result needs set_quant_scalar or set_quant_vector.").format(dtype=dtype))
            return dtype.encode(sums)
        words = scales if isinstance(scales, np.ndarray) else scales.raw[columns.start : columns.stop]
        scaled = quantisation.shifted(sums, words) * quantisation.scales(words)
        if dtype.bits == 8 and dtype.is_integral:
            signed = np.uint64(quantisation.quant_code(0, is_signed=dtype.kind == "int"))
            return quantisation.to_byte(scaled, words | signed).view(dtype.storage)
        return dtype.encode(scaled)

    def iterate(self, en_partial_sum: bool = False, sync: bool = True) -> "_Tiles":
        return _Tiles(self, en_partial_sum, sync)


CPP_NAMES[Matmul] = "MatmulObject"  # lib/matmul_intf.h derives the template from it


def _strided(access: Access) -> Strided:
    assert isinstance(access.pattern, Strided)
    return access.pattern


@contextmanager
def _alone(en_atomic: int = 0, dtype: DType = FLOAT32) -> Iterator[None]:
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


class _Tiles:
    """`for count in matmul.iterate()`. pyasc writes that loop with `with`, and `asc.jit` turns it into this."""

    def __init__(self, matmul: Matmul, en_partial_sum: bool, sync: bool) -> None:
        self.matmul, self.en_partial_sum, self.sync = matmul, en_partial_sum, sync

    def __iter__(self) -> Iterator[int]:
        number = 0
        while self.matmul.next_tile(self.en_partial_sum, self.sync):
            yield number
            number += 1
            if not self.sync:
                return


@instruction("IsIdleForMatmul", None, "(bool cube_only) -> bool")
def is_idle_for_matmul(cube_only: bool = False) -> bool:
    """Ours, for REGIST_MATMUL_OBJ: in a kernel of both kinds of core, only one kind calls the Matmul."""
    core = current_core()
    return core.launch.is_mixed and core.is_cube != cube_only


def register_matmul(pipe: object, workspace: object, matmul: Matmul, tiling: TCubeTiling | None = None) -> None:
    """A cube core that only serves its vector cores ends here."""
    if is_idle_for_matmul():
        raise CoreEnds
    if tiling is not None:
        matmul.init(tiling)


ADV.own["register_matmul"] = register_matmul
ADV.own["MatmulConfig"] = dict  # pyasc's takes its settings by name; most change only the speed
