"""`@jit`, and launching a kernel on arrays from Python."""

import logging
from collections.abc import Callable, Mapping
from enum import Enum
from functools import partial, update_wrapper
from types import FunctionType, MethodType
from typing import Any, Generic, TypeVar

from ascend_gui.emulator.kernel.host_arrays import arrays_in_gm
from ascend_gui.emulator.kernel.launch import launch
from ascend_gui.emulator.kernel.with_loops import make_iterate_a_loop
from ascend_gui.emulator.machine.chips import CHIPS, MODELS, Chip, chip_named
from ascend_gui.emulator.machine.core import Device
from ascend_gui.emulator.machine.declaring import PUBLIC, public
from ascend_gui.emulator.machine.hazards.findings import HazardError, errors_among
from ascend_gui.emulator.machine.teams import KernelType
from ascend_gui.jobs import run_job
from ascend_gui.tuning import rare_garbage_collection

T = TypeVar("T")
Backend = Enum("Backend", {"Model": "Model", "NPU": "NPU"})
Platform = Enum("Platform", {chip.name.replace("-", "_"): chip.name for chip in MODELS})  # type: ignore[misc]
PUBLIC.update(KernelType=KernelType, Backend=Backend, Platform=Platform, range=range)
_OPTIONS = "kernel_type", "auto_sync", "insert_sync"  # which a launch may give too, "matmul_cube_only"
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
    """What `@jit` makes of a function. `kernel[cores](...)` launches it, and gives the Device that it ran on."""

    def __init__(self, function: Callable[..., Any], options: Mapping[str, object] = {}) -> None:
        self.function, self.options = function, dict(options)
        update_wrapper(self, function)
        if isinstance(function, FunctionType) and "iterate" in function.__code__.co_names:
            make_iterate_a_loop(function)

    def __call__(self, *arguments: Any, **named: Any) -> Any:
        return self.function(*arguments, **named)

    def __get__(self, instance: object, owner: type | None = None) -> Any:
        return self if instance is None else MethodType(self.function, instance)

    def __getitem__(self, launch: Any) -> Callable[..., Device]:
        return partial(self._launch, launch[0] if isinstance(launch, tuple) else launch)

    def _launch(self, cores: int, /, *arguments: Any, **named: Any) -> Device:
        names = self.function.__code__.co_varnames[: self.function.__code__.co_argcount]
        options = self.options | {key: named.pop(key) for key in _OPTIONS if key in named and key not in names}
        values = [*arguments, *named.values()]
        labels = [*(names[at] if at < len(names) else "arg" for at in range(len(arguments))), *named]
        with rare_garbage_collection(), arrays_in_gm(device := Device(_platform), labels, values) as given:
            keyed = dict(zip(named, given[len(arguments) :], strict=True))
            run_job(launch(device, cores, self.function, given[: len(arguments)], keyed, options))
        for warning in (*device.notes, *(str(hazard) for hazard in device.hazards if not hazard.is_error)):
            logging.getLogger("ascend_gui").warning(warning)
        if errors_among(device.hazards):
            raise HazardError(device.hazards)
        return device


@public
def jit(function: Callable[..., Any] | None = None, **options: object) -> Any:
    """Of the compiler's options, the emulator follows kernel_type, auto_sync and insert_sync."""
    return Kernel(function, options) if function else partial(Kernel, options=options)
