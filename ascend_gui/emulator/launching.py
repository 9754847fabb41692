"""`@jit`, and launching a kernel on arrays from Python."""

import logging
from collections.abc import Callable
from copy import deepcopy
from dataclasses import dataclass
from enum import Enum
from functools import partial, update_wrapper
from types import MethodType
from typing import Any, Generic, TypeVar

import numpy as np

from ascend_gui.emulator.chips import CHIPS, MODELS, Chip, chip_named
from ascend_gui.emulator.core import Device, KernelFault, current_core, type_problem
from ascend_gui.emulator.memory import Memory
from ascend_gui.emulator.tensors import GlobalAddress
from ascend_gui.i18n import _
from ascend_gui.jobs import Job, finish
from ascend_gui.tensors.dtypes import DType, dtype_named
from ascend_gui.tensors.loading import torch_elements

MAX_CORES = 65535
T = TypeVar("T")
_KERNEL_TYPES = "AIV_ONLY AIC_ONLY MIX_AIV_HARD_SYNC MIX_AIC_HARD_SYNC MIX_AIV_1_0 MIX_AIC_1_0 MIX_AIC_1_1 MIX_AIC_1_2"
KernelType = Enum("KernelType", _KERNEL_TYPES)  # type: ignore[misc]
Backend = Enum("Backend", {"Model": "Model", "NPU": "NPU"})
Platform = Enum("Platform", {chip.name.replace("-", "_"): chip.name for chip in MODELS})  # type: ignore[misc]
MaskMode = Enum("MaskMode", "NORMAL COUNTER")
_platform = CHIPS[0]


def set_platform(backend: object = None, soc_version: Any = None, device_id: int | None = None) -> None:
    """Chooses the chip of later launches from Python. Every backend is the emulator."""
    global _platform
    name = soc_version.value if isinstance(soc_version, Enum) else soc_version
    _platform = name if isinstance(name, Chip) else chip_named(str(name)) if name else CHIPS[0]


def current_stream() -> None:
    """A launch returns when it is done, so there are no streams."""


def get_block_idx() -> int:
    return current_core().index


def get_block_num() -> int:
    return current_core().count


class ConstExpr(Generic[T]):
    """As an annotation it marks a compile-time value; called, it gives the value."""

    def __new__(cls, value: Any) -> Any:
        return value


class Kernel:
    """Called, it is the plain function. `kernel[cores](...)` launches it and gives the Device, with notes and trace."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self.function = function
        update_wrapper(self, function)

    def __call__(self, *arguments: Any, **named: Any) -> Any:
        return self.function(*arguments, **named)

    def __get__(self, instance: object, owner: type | None = None) -> Any:
        return self if instance is None else MethodType(self.function, instance)

    def __getitem__(self, launch: Any) -> Callable[..., Device]:
        return partial(self._launch, launch[0] if isinstance(launch, tuple) else launch)

    def _launch(self, cores: int, /, *arguments: Any, **named: Any) -> Device:
        names = self.function.__code__.co_varnames[: self.function.__code__.co_argcount]
        given = [_argument(names[at] if at < len(names) else "GM", value) for at, value in enumerate(arguments)]
        keyed = {name: _argument(name, value) for name, value in named.items()}
        finish(launch(device := Device(_platform), cores, self.function, given, keyed))
        for address in (*given, *keyed.values()):
            if isinstance(address, GlobalAddress) and not address.memory.is_written(0, address.memory.size):
                note = _("Part of {name} was made from memory that nothing wrote: 0 here, and leftovers on a chip.")
                device.note(note.format(name=address.memory.name))
        for note in device.notes:
            logging.getLogger("ascend_gui").warning(note)
        return device


def jit(function: Callable[..., Any] | None = None, **options: object) -> Any:
    """Compiler options mean nothing to the emulator."""
    return Kernel(function) if function else Kernel


def launch(
    device: Device, cores: int, function: Callable[..., Any], arguments: list[Any], named: dict[str, Any]
) -> Job[None]:
    if not isinstance(cores, int | np.integer) or not 1 <= cores <= MAX_CORES:
        message = _("A launch takes 1 to {most} cores, not {cores!r}.")
        raise KernelFault(message.format(most=MAX_CORES, cores=cores))

    def on_core() -> None:  # each core has its own copy of the tiling data
        function(*map(_own, arguments), **{name: _own(value) for name, value in named.items()})

    return device.launch(int(cores), on_core)


def _argument(name: str, value: Any) -> Any:
    """Arrays become addresses, and are written in place."""
    if isinstance(value, np.generic) or not (hasattr(value, "__array__") or isinstance(value, memoryview)):
        return value
    if hasattr(value, "detach"):
        array, dtype = torch_elements(value)
    else:
        array = np.asarray(value)
        dtype = dtype_named(array.dtype.name)
    if not array.flags.c_contiguous or not array.dtype.isnative or dtype.bits < 8:
        message = _("{name} does not lie in memory as on a device: contiguous, little-endian and packed. Copy it so.")
        raise KernelFault(message.format(name=name))
    return GlobalAddress(
        Memory(name, array.reshape(-1).view(np.uint8), written=True, is_global=True), dtype, array.size
    )


@dataclass
class Field:
    dtype: DType
    default: Any = 0
    name: str | None = None

    def __post_init__(self) -> None:
        if not isinstance(self.dtype, DType):
            raise TypeError(type_problem("dtype", self.dtype, DType))


@dataclass
class StructField:
    struct_type: type["Struct"]
    name: str | None = None


class Struct:
    """Tiling data. A value that is stored in a field takes the field's dtype."""

    def __init__(self, **values: Any) -> None:
        fields = {key: getattr(type(self), key) for key in dir(type(self))}
        for key, member in fields.items():
            if isinstance(member, Field | StructField):
                default = member.default if isinstance(member, Field) else member.struct_type()
                setattr(self, key, values.pop(key, default))
        if values:
            raise TypeError(_("{struct} has no field {name}.").format(struct=type(self).__name__, name=min(values)))

    def __setattr__(self, key: str, value: Any) -> None:
        if isinstance(member := getattr(type(self), key, None), Field):
            value = member.dtype.decode(member.dtype.encode([value or 0])).item()
        super().__setattr__(key, value)


def _own(value: Any) -> Any:
    return deepcopy(value) if isinstance(value, Struct | list) else value
