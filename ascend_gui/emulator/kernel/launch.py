"""The one way to launch a built-in operator or a user's kernel: tensors go into GM, the cores run, results come out."""

from collections.abc import Callable, Mapping, Sequence
from copy import deepcopy
from types import FunctionType
from typing import Any

import numpy as np

from ascend_gui.emulator.kernel.structs import Struct
from ascend_gui.emulator.kernel.tensors import GlobalAddress
from ascend_gui.emulator.machine.checks import type_problem
from ascend_gui.emulator.machine.core import Device, KernelFault, current_core
from ascend_gui.emulator.machine.declaring import instruction, public
from ascend_gui.emulator.machine.hazards.checker import CompilerSync
from ascend_gui.emulator.machine.hazards.undefined import report_undefined
from ascend_gui.emulator.machine.memory import Access, Memory
from ascend_gui.emulator.machine.notes import NoteKind
from ascend_gui.emulator.machine.patterns import Span
from ascend_gui.emulator.machine.teams import KernelType
from ascend_gui.i18n import _
from ascend_gui.jobs import Job
from ascend_gui.tensors.dtypes import BLOCK_BYTES, Array, DType
from ascend_gui.tensors.layouts import Layout
from ascend_gui.tensors.shapes import round_up
from ascend_gui.tensors.tensor import Tensor

MAX_CORES = 65535
_READ_ELEMENTS = 1 << 17


def allocate(name: str, dtype: DType, size: int, *, is_input: bool = False) -> GlobalAddress:
    """Whole blocks, as the runtime allocates them, so that a kernel may copy past a ragged end."""
    data = np.zeros(round_up(dtype.nbytes(size), BLOCK_BYTES), np.uint8)
    return GlobalAddress(Memory(name, data, written=is_input, is_global=True, used=dtype.nbytes(size)), dtype, size)


def upload(name: str, tensor: Tensor) -> GlobalAddress:
    dtype = tensor.dtype
    if tensor.path and dtype.bits >= 8 and not tensor.size % dtype.per_block:  # what is read needs no copy
        return GlobalAddress(Memory(name, dtype.pack(tensor.raw()), written=True, is_global=True), dtype, tensor.size)
    address = allocate(name, dtype, tensor.size, is_input=True)
    with tensor.reader() as read:  # in pieces, so that it is never held twice
        for start in range(0, tensor.size, _READ_ELEMENTS):
            packed = dtype.pack(read(start, min(start + _READ_ELEMENTS, tensor.size)))
            address.memory.data[dtype.nbytes(start) :][: packed.size] = packed
    return address


def download(
    device: Device, address: GlobalAddress, layout: Layout | None = None, *, may_skip: bool = False
) -> tuple[Array, Array | None]:
    """A tensor's raw elements; and which of them hold no real value, if any.

    That is a hazard, or only a note if the program `may_skip` elements, as a built-in operator's mask does. A layout's
    filler may hold anything.
    """
    access = Access(address.region, Span(address.elements))
    if (defined := access.defined()) is True:
        return access.read(), None
    unwritten = np.logical_not(defined)
    if may_skip:
        text = _(
            "Nothing wrote {count:,} of the {size:,} elements of {name}, or the memory that they were made from. "
            "Such memory holds 0 here, and leftovers on a chip."
        )
        count = np.count_nonzero(unwritten)
        device.note(NoteKind.UNWRITTEN, text.format(count=count, size=address.elements, name=address.memory.name))
    elif (judged := unwritten & layout.to_storage(np.ones(layout.shape, bool)) if layout else unwritten).any():
        report_undefined(device.hazards, device.trace, address.region, judged)
    return access.read(), unwritten


def launch(
    device: Device,
    cores: int,
    function: Callable[..., Any],
    arguments: Sequence[Any],
    named: Mapping[str, Any],
    options: Mapping[str, Any],
) -> Job[None]:
    """Runs a Python kernel. The options are those of its `jit`."""
    require_core_count(cores)

    def on_core() -> None:
        function(*map(_own_copy, arguments), **{name: _own_copy(value) for name, value in named.items()})

    sync = CompilerSync(options.get("auto_sync", True) is not False, bool(options.get("insert_sync")))
    if not isinstance(kernel_type := options.get("kernel_type"), KernelType | None):
        raise KernelFault(type_problem("kernel_type", kernel_type, KernelType))
    if not kernel_type and "register_matmul" in _names_used(function):  # as pyasc does, go by what the code uses
        kernel_type = KernelType.AIC_ONLY if options.get("matmul_cube_only") else KernelType.MIX_AIC_1_2
    return device.launch(int(cores), on_core, kernel_type, sync)


def _names_used(function: Callable[..., Any]) -> set[str]:
    """By a function, and by the `jit` functions that it calls directly."""
    own = set(getattr(getattr(function, "__code__", None), "co_names", ()))
    called = (
        vars(each).get("function")
        for name in own
        if callable(each := function.__globals__.get(name)) and hasattr(each, "__dict__")
    )
    return own.union(*(each.__code__.co_names for each in called if isinstance(each, FunctionType)))


def require_core_count(cores: object) -> None:
    if not isinstance(cores, int | np.integer) or not 1 <= cores <= MAX_CORES:
        raise KernelFault(_("A launch takes 1 to {most} cores, not {cores!r}.").format(most=MAX_CORES, cores=cores))


def _own_copy(value: Any) -> Any:
    """Each core has its own copy of the tiling data."""
    return deepcopy(value) if isinstance(value, Struct | list) else value


@instruction("GetBlockIdx", None, "() -> int64_t")
def get_block_idx() -> int:
    """The number of this core among those of its kind. With two vector cores to a block, it runs to twice the count."""
    return current_core().role.block_index


@instruction("GetBlockNum", None, "() -> int64_t")
def get_block_num() -> int:
    """How many blocks the launch has."""
    return current_core().count


@instruction("GetSubBlockIdx", None, "() -> int64_t")
def get_sub_block_idx() -> int:
    """The number of this vector core within its block."""
    return current_core().role.sub_block


@instruction("GetSubBlockNum", None, "() -> int64_t")
def get_sub_block_num() -> int:
    """How many cores of this kind a block has."""
    return current_core().role.ratio


@instruction("GetTaskRatio", None, "() -> int64_t")
def get_task_ratio() -> int:
    """The same as GetSubBlockNum."""
    return current_core().role.ratio


@instruction("GetTaskRation", None, "() -> int64_t")
def get_task_ration() -> int:
    """The older spelling of GetTaskRatio."""
    return current_core().role.ratio


@public
def ascend_is_aic() -> bool:
    """ASCEND_IS_AIC. In a kernel with no type, each core has both units."""
    return current_core().is_cube


@public
def ascend_is_aiv() -> bool:
    """ASCEND_IS_AIV."""
    return current_core().is_vector
