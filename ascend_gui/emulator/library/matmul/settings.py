"""What a kernel tells a Matmul before it asks for a product."""

from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass
from enum import IntEnum
from typing import Any, NamedTuple

import numpy as np

from ascend_gui.emulator.kernel.tensors import GlobalAddress
from ascend_gui.emulator.library.matmul.operands import MatmulType, Operand
from ascend_gui.emulator.library.matmul.tiling import FIELDS, TCubeTiling
from ascend_gui.emulator.machine.checks import require_support, require_tensors, require_type
from ascend_gui.emulator.machine.core import current_core, fault
from ascend_gui.emulator.machine.declaring import instruction, public
from ascend_gui.emulator.machine.memory import Region
from ascend_gui.emulator.machine.notes import NoteKind
from ascend_gui.emulator.machine.support import Support
from ascend_gui.i18n import _
from ascend_gui.tensors.dtypes import UINT8, UINT64, Array

_OPERAND = "<T>(Tensor<T> tensor, bool transpose = false)"
_SCALED, _ANTI_QUANT = Support("float8_e8m0 | | | | |"), Support("| | | f16 | |")


@public
class TilePolicy(IntEnum):
    """Which tiles of C a core gets. The vendor's other policies change only the speed."""

    ALL = 0
    UPPER = 1  # those on and above the diagonal
    LOWER = 2
    SPLIT_M = 3  # each vector core of a block gets half of each tile
    SPLIT_N = 4


@public
class MatmulOptions(NamedTuple):
    """The template arguments that change the result."""

    is_enable_channel_split: bool = False
    is_bias_batch: bool = True
    enable_relu: bool = False
    is_partial_output: bool = False
    enable_mix_dual_master: bool = False
    do_multi_data_load: bool = False  # a callback then loads several tiles at once
    policy: TilePolicy = TilePolicy.ALL
    callbacks: int = 0  # a bit for each of A, B and C


@dataclass
class Task:
    """One product, as the setters have described it."""

    single: tuple[int, ...] = ()  # M, N and K of this core's share
    whole: tuple[int, ...] = ()  # M, N, Ka, Kb and Kc of the matrices that it is part of
    a: Operand | None = None
    b: Operand | None = None
    scale_a: Operand | None = None
    scale_b: Operand | None = None
    sparse_index: Region | None = None
    anti_quant: tuple[Any, Any] | None = None  # B's offset and factor: two numbers, or two rows
    bias: Region | None = None
    quant: Region | Array | None = None  # the words that convert C
    batches: tuple[int, int] | None = None


class Settings:
    def __init__(self, types: list[MatmulType], options: MatmulOptions) -> None:
        self.types, self.options, self.task = types, options, Task()
        self.tiling: Any = None
        self.workspace: Any = None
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
        self.tiling, self.task.whole = copy(given), (given.m, given.n, given.k_a, given.k_b, 0)
        self.task.single = given.single_core_m, given.single_core_n, given.single_core_k

    @instruction("Matmul::SetTensorA", None, _OPERAND)
    def set_tensor_a(self, tensor: Region, transpose: bool = False) -> None:
        """Sets the left matrix."""
        self.task.a = self._operand(0, tensor, transpose)

    @instruction("Matmul::SetTensorB", None, _OPERAND)
    def set_tensor_b(self, tensor: Region, transpose: bool = False) -> None:
        """Sets the right matrix."""
        self.task.b = self._operand(1, tensor, transpose)

    def _operand(self, side: int, tensor: Region, transpose: bool) -> Operand:
        require_tensors(tensor)
        if tensor.dtype is not (dtype := self.types[side].dtype):
            problem = _("its operands must have one dtype, not {first} and {second}.")
            raise fault(problem.format(first=dtype, second=tensor.dtype))
        self._is_iterating = False
        return Operand(copy(tensor), bool(transpose))

    @instruction("Matmul::SetTensorScaleA", None, _OPERAND, support=_SCALED)
    def set_tensor_scale_a(self, tensor: Region, transpose: bool = False) -> None:
        """For an MX product: sets a power of two for each 32 elements of a row of A."""
        self.task.scale_a = Operand(_checked(tensor), bool(transpose))

    @instruction("Matmul::SetTensorScaleB", None, _OPERAND, support=_SCALED)
    def set_tensor_scale_b(self, tensor: Region, transpose: bool = False) -> None:
        """The same for the columns of B."""
        self.task.scale_b = Operand(_checked(tensor), bool(transpose))

    @instruction("Matmul::SetSparseIndex", None, "(Global<uint8_t> index_global)", support=Support("| u8 | | | |"))
    def set_sparse_index(self, index_global: Region) -> None:
        """B keeps two of each four rows, as for MmadWithSparse. Sets the indexes that say which."""
        require_tensors(index_global)
        self.task.sparse_index = _checked(index_global.typed(UINT8))

    @instruction("Matmul::SetAntiQuantScalar", None, "(half offset_scalar, half scale_scalar)", support=_ANTI_QUANT)
    def set_anti_quant_scalar(self, offset_scalar: float, scale_scalar: float) -> None:
        """An int8 B becomes (B + offset) × scale, in float16."""
        require_support()
        self.task.anti_quant = float(offset_scalar), float(scale_scalar)

    @instruction(
        "Matmul::SetAntiQuantVector", None, "<T>(Local<T> offset_tensor, Local<T> scale_tensor)", support=_ANTI_QUANT
    )
    def set_anti_quant_vector(self, offset_tensor: Region, scale_tensor: Region) -> None:
        """The same with an offset and a scale for each column."""
        self.task.anti_quant = _checked(offset_tensor), _checked(scale_tensor)

    @instruction("Matmul::SetBias", None, "<T>(Tensor<T> tensor)")
    def set_bias(self, tensor: Region) -> None:
        """Sets a row that is added to each row of the product."""
        self.task.bias = _checked(tensor)

    @instruction("Matmul::DisableBias", None, "()", called_as="DisableBias ClearBias")
    def disable_bias(self) -> None:
        """Later products have no bias."""
        self.task.bias = None

    @instruction("Matmul::SetQuantScalar", None, "(uint64_t quant_scalar)")
    def set_quant_scalar(self, quant_scalar: int) -> None:
        """Sets the factor and the offset with which all results are converted."""
        self.task.quant = np.array([int(quant_scalar)], np.uint64)

    @instruction("Matmul::SetQuantVector", None, "(Tensor<uint64_t> quant_vector)")
    def set_quant_vector(self, quant_vector: Region) -> None:
        """Sets a factor and an offset for each column."""
        self.task.quant = _checked(quant_vector).typed(UINT64)

    @instruction(
        "Matmul::SetOrgShape",
        None,
        "(int32_t org_m, int32_t org_n, int32_t org_ka, int32_t org_kb = 0, int32_t org_kc = 0)",
    )
    def set_org_shape(self, org_m: int, org_n: int, org_ka: int, org_kb: int = 0, org_kc: int = 0) -> None:
        """Sets the shapes of the whole matrices, which give the distance between rows."""
        self.task.whole = org_m, org_n, org_ka, org_kb or org_ka, org_kc or 0

    @instruction(
        "Matmul::SetTail",
        None,
        "(int32_t tail_m = -1, int32_t tail_n = -1, int32_t tail_k = -1)",
        called_as="SetTail SetSingleShape",
    )
    def set_tail(self, tail_m: int = -1, tail_n: int = -1, tail_k: int = -1) -> None:
        """Sets the shape of this core's share. -1 keeps a size."""
        self._require_tiling()
        sizes = zip(self.task.single, (tail_m, tail_n, tail_k), strict=True)
        self.task.single, self._is_iterating = tuple(old if new == -1 else int(new) for old, new in sizes), False

    set_single_shape = set_tail

    @instruction("Matmul::SetBatchNum", None, "(int32_t batch_a, int32_t batch_b)")
    def set_batch_num(self, batch_a: int, batch_b: int) -> None:
        """Sets the matrices of a batch, for the form of IterateBatch that a cube core calls."""
        self.task.batches = int(batch_a), int(batch_b)

    @instruction("Matmul::SetHF32", None, "(bool enable_hf32 = false, int32_t trans_mode = 0)")
    def set_hf32(self, enable_hf32: bool = False, trans_mode: int = 0) -> None:
        """Lets a chip round float32 operands to fewer bits. Here they keep all their bits."""
        if enable_hf32:
            current_core().note(NoteKind.APPROXIMATE, _("The Matmul API ignores HF32 here, so a chip is less exact."))

    @instruction("Matmul::KeepWorkspace", None, "<T>(Global<T> addr)")
    def set_workspace(self, addr: Region | GlobalAddress, size: int = 0) -> None:
        """SetWorkspace: where IterateNBatch puts its results, and GetTensorC when it is given no tensor."""
        self.workspace = addr

    def _require_tiling(self) -> None:
        if self.tiling is None:
            raise fault(_("the Matmul has no tiling. Register it first."))


def _checked(tensor: Region) -> Region:
    """A copy, since the kernel may point its own elsewhere."""
    require_tensors(tensor)
    require_support(tensor.dtype)
    return copy(tensor)
