"""The names that kernels are written in. They follow pyasc, Huawei's Python front end for Ascend C."""

# ruff: noqa: F401
# mypy: implicit-reexport
import builtins
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any

from ascend_gui.emulator import dsp, elementwise, reductions
from ascend_gui.emulator.casts import cast, set_deq_scale
from ascend_gui.emulator.copies import (
    DataCopyExtParams,
    DataCopyPadExtParams,
    DataCopyPadParams,
    DataCopyParams,
    data_copy,
    data_copy_pad,
    set_pad_value,
)
from ascend_gui.emulator.dsp import FillParameter
from ascend_gui.emulator.launching import (
    Backend,
    ConstExpr,
    Field,
    KernelType,
    MaskMode,
    Platform,
    Struct,
    StructField,
    current_stream,
    get_block_idx,
    get_block_num,
    jit,
    set_platform,
)
from ascend_gui.emulator.moves import (
    BrcbRepeatParams,
    TransposeParamsExt,
    TransposeType,
    brcb,
    create_vec_index,
    duplicate,
    gather,
    transpose,
)
from ascend_gui.emulator.pipes import (
    HardEvent,
    PipeID,
    TBuf,
    TPipe,
    TQue,
    TQueBind,
    get_tpipe_ptr,
    pipe_barrier,
    set_flag,
    wait_flag,
)
from ascend_gui.emulator.reductions import ReduceOrder
from ascend_gui.emulator.selection import CMPMODE, SelMode, compare, compare_scalar, select
from ascend_gui.emulator.support import python_name
from ascend_gui.emulator.tensors import GlobalAddress, GlobalTensor, LocalTensor, TPosition
from ascend_gui.emulator.vector import (
    BinaryRepeatParams,
    SaturationMode,
    UnaryRepeatParams,
    reset_mask,
    set_mask_count,
    set_mask_norm,
    set_saturation_flag,
    set_vector_mask,
)
from ascend_gui.errors import nearest
from ascend_gui.i18n import _
from ascend_gui.tensors import dtypes
from ascend_gui.tensors.rounding import RoundMode

if TYPE_CHECKING:
    from ascend_gui.emulator.cube import *  # noqa: F403


class _DataTypes(type):
    def __call__(cls, name: str) -> dtypes.DType:
        return dtypes.dtype_named(str(name))

    def __instancecheck__(cls, instance: object) -> builtins.bool:
        return isinstance(instance, dtypes.DType)


class DataType(metaclass=_DataTypes):
    """`DataType("int32")` is `asc.int32`."""


KnownTypes = SimpleNamespace(
    **{"bool_" if name == "bool" else name: dtype for name, dtype in dtypes.DTYPES.items()},
    half=dtypes.FLOAT16,
    float_=dtypes.FLOAT32,
    double=dtypes.FLOAT64,
    int_=dtypes.INT32,
)
range = builtins.range
_FROM_TABLES: dict[str, Any] = {
    python_name(name): call for name, call in (elementwise.CALLS | reductions.CALLS).items()
}
_FROM_TABLES |= dsp.FILL_FUNCTIONS
for _name, _call in _FROM_TABLES.items():
    _call.__name__ = _call.__qualname__ = _name  # for Python's own messages about arguments
globals().update(vars(KnownTypes), **_FROM_TABLES)


def __dir__() -> list[str]:
    return _public_names()


def _public_names() -> list[str]:
    """Adds those of the cube, which most kernels do without and need not wait for."""
    from ascend_gui.emulator import cube

    globals().update({name: getattr(cube, name) for name in cube.__all__})
    return [name for name in globals() if not name.startswith("_")]


def __getattr__(name: str) -> Any:
    if name == "__path__":  # every `from ascend_gui.asc import ...` asks for it
        raise AttributeError(name)
    if name in (known := _public_names()):
        return globals()[name]
    message = _("asc.{name} is not emulated.").format(name=name)
    if match := nearest(name, known):
        message += " " + _("Did you mean {name}?").format(name=match)
    raise AttributeError(message)
