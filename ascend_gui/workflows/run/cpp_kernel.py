"""Runs a C++ kernel file with the tensors and attrs of a config."""

from collections.abc import Mapping, Sequence
from typing import Any

from ascend_gui.config.input_data import attr_value
from ascend_gui.cpp.build import Unit
from ascend_gui.cpp.entry import find_entry, run_entry
from ascend_gui.cpp.source import Declared, Entry
from ascend_gui.cpp.types import CPP_TYPES
from ascend_gui.emulator.kernel.launch import allocate
from ascend_gui.emulator.kernel.tensors import GlobalAddress
from ascend_gui.emulator.machine.core import Device
from ascend_gui.emulator.machine.overloads import snake_case
from ascend_gui.errors import UserError
from ascend_gui.files import local_path
from ascend_gui.i18n import _
from ascend_gui.jobs import Job
from ascend_gui.tensors.dtypes import UINT8, find_dtype
from ascend_gui.workflows.configs.check import CheckedConfig

_WORKSPACE_BYTES = 64 << 20  # the system's 16 MiB, and room for the kernel's own


def run_cpp_kernel(checked: CheckedConfig, device: Device, tensors: Sequence[Any]) -> Job[list[str]]:
    """`tensors` has an address, a Scalar's number or None for each tensor. Gives the attrs that it did not read."""
    assert checked.kernel
    config, kernel = checked.config, checked.kernel
    listed = checked.document.value_at(("kernel_info", "kernel_includes"))
    folders = [checked.workspace.folder / local_path(name) for name in listed or () if isinstance(name, str)]
    includes = *checked.includes, *(path.parent if path.is_file() else path for path in folders)
    typed = [spec for spec in config.tensors if spec.dtype and spec.dtype.name in CPP_TYPES and spec.name.isascii()]
    types = [f"DTYPE_{spec.name.upper()}={CPP_TYPES[str(spec.dtype)]}" for spec in typed if spec.name.isidentifier()]
    unit = Unit(kernel.file, (*dict.fromkeys(types), *checked.defines), includes, before="#define main user_main")
    entry = yield from find_entry(unit, device.chip, kernel.function)
    attrs = {attr.name: attr_value(attr) for attr in config.attrs if attr.value is not None}
    used: set[str] = set()
    first = next((each.dtype for each in tensors if isinstance(each, GlobalAddress)), None)
    template = _template_arguments(entry, attrs, used, CPP_TYPES.get(str(first)))
    arguments, workspace = _arguments(entry, checked, tensors, attrs, used)
    yield from run_entry(
        device, unit, entry, checked.cores or 1, arguments, template_arguments=template, workspace=workspace
    )
    return [attr.name for attr in config.attrs if attr.name not in used]


def _attr_for(parameter: Declared, attrs: Mapping[str, Any], used: set[str]) -> Any:
    """`totalLength` takes the attr `total_length` too."""
    alike = (name for name in attrs if snake_case(name) == snake_case(parameter.name))
    if name := parameter.name if parameter.name in attrs else next(alike, None):
        used.add(name)
        return attrs[name]
    return None


def _arguments(
    entry: Entry, checked: CheckedConfig, tensors: Sequence[Any], attrs: Mapping[str, Any], used: set[str]
) -> tuple[list[Any], GlobalAddress | None]:
    """The tensors in their order, then attrs by name. A parameter named `workspace` gets one."""
    if len(tensors) > len(entry.parameters):
        message = _("The config passes {given} arguments ({names}), but {kernel} takes {count}.")
        names = ", ".join(spec.name for spec in checked.config.tensors)
        raise UserError(message.format(kernel=entry.name, count=len(entry.parameters), given=len(tensors), names=names))
    arguments, workspace = list(tensors), None
    for parameter in entry.parameters[len(tensors) :]:
        if (value := _attr_for(parameter, attrs, used)) is None and parameter.name.lower().startswith("workspace"):
            value = workspace = allocate(parameter.name, UINT8, _WORKSPACE_BYTES)
        elif value is None:
            message = _("{kernel} has no value for {name}. Add an attr of that name, or a tensor, to the config.")
            raise UserError(message.format(kernel=entry.name, name=parameter.name or parameter.type))
        arguments.append(value)
    for parameter, value in zip(entry.parameters, arguments, strict=True):
        _require_fit(entry, parameter, value)
    return arguments, workspace


def _require_fit(entry: Entry, parameter: Declared, value: Any) -> None:
    """C++ would turn an address into a number, or cut a fraction off, in silence."""
    is_pointer, kind = "*" in parameter.type, parameter.type.replace("const", "").strip(" &")
    is_whole = "int" in kind or kind in ("bool", "long", "size_t", "unsigned")
    if is_pointer:
        fits = value is None or isinstance(value, GlobalAddress)
    elif is_whole or kind in ("half", "float", "double"):
        fits = isinstance(value, int | float) and (not is_whole or float(value).is_integer())
    else:
        fits = isinstance(value, int | float | GlobalAddress)
    if not fits:
        given = value.memory.name if isinstance(value, GlobalAddress) else repr(value)
        message = _("The parameter {name} of {kernel} is of type {type}, so it cannot take {value}.")
        raise UserError(message.format(name=parameter.name, kernel=entry.name, type=parameter.type, value=given))


def _template_arguments(entry: Entry, attrs: Mapping[str, Any], used: set[str], element: str | None) -> list[str]:
    """Numbers come from attrs. A type comes from an attr that names a dtype, or else is the first tensor's."""
    given = []
    for parameter in entry.template:
        value, text = _attr_for(parameter, attrs, used), None
        if parameter.type in ("typename", "class"):
            text = element if value is None else CPP_TYPES.get(str(find_dtype(str(value))))
        elif isinstance(value, int):
            text = f"({parameter.type}){int(value)}"
        if value is None and parameter.has_default:
            break
        if not text:
            message = _("{kernel} has no value for its template parameter {name}. Add an attr of that name.")
            raise UserError(message.format(kernel=entry.name, name=parameter.name))
        given.append(text)
    return given
