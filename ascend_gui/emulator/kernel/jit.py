"""`@jit`, and launching a kernel on arrays from Python."""

import logging
from collections.abc import Callable
from enum import Enum
from functools import partial, update_wrapper
from types import MethodType
from typing import Any, Generic, TypeVar

from ascend_gui.emulator.kernel.host_arrays import arrays_in_gm
from ascend_gui.emulator.kernel.launch import launch
from ascend_gui.emulator.machine.chips import CHIPS, MODELS, Chip, chip_named
from ascend_gui.emulator.machine.core import Device
from ascend_gui.emulator.machine.declaring import PUBLIC, public
from ascend_gui.jobs import run_job

T = TypeVar("T")
_KERNEL_TYPES = "AIV_ONLY AIC_ONLY MIX_AIV_HARD_SYNC MIX_AIC_HARD_SYNC MIX_AIV_1_0 MIX_AIC_1_0 MIX_AIC_1_1 MIX_AIC_1_2"
KernelType = Enum("KernelType", _KERNEL_TYPES)  # type: ignore[misc]
Backend = Enum("Backend", {"Model": "Model", "NPU": "NPU"})
Platform = Enum("Platform", {chip.name.replace("-", "_"): chip.name for chip in MODELS})  # type: ignore[misc]
PUBLIC.update(KernelType=KernelType, Backend=Backend, Platform=Platform, range=range)
_platform = CHIPS[0]


@public
def set_platform(backend: object = None, soc_version: Any = None, device_id: int | None = None) -> None:
    """Chooses the chip of later launches from Python. Every backend is the emulator."""
    global _platform
    name = soc_version.value if isinstance(soc_version, Enum) else soc_version
    _platform = name if isinstance(name, Chip) else chip_named(str(name)) if name else CHIPS[0]


@public
def current_stream() -> None:
    """A launch returns when it is done, so there are no streams."""


@public
class ConstExpr(Generic[T]):
    """As an annotation it marks a compile-time value; called, it gives the value."""

    def __new__(cls, value: Any) -> Any:
        return value


class Kernel:
    """What `@jit` makes of a function. `kernel[cores](...)` launches it, and gives the Device: notes and trace."""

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
        values = [*arguments, *named.values()]
        labels = [*(names[at] if at < len(names) else "arg" for at in range(len(arguments))), *named]
        with arrays_in_gm(device := Device(_platform), labels, values) as given:
            keyed = dict(zip(named, given[len(arguments) :], strict=True))
            run_job(launch(device, cores, self.function, given[: len(arguments)], keyed))
        for note in device.notes:
            logging.getLogger("ascend_gui").warning(note)
        return device


@public
def jit(function: Callable[..., Any] | None = None, **options: object) -> Any:
    """Compiler options mean nothing to the emulator."""
    return Kernel(function) if function else Kernel
