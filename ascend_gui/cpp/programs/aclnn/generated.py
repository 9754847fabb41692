"""The interface that CANN's build generates from a definition: one launch, with the arguments in a fixed order."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from ascend_gui.cpp.programs.aclnn.executor import Executor
from ascend_gui.cpp.programs.aclnn.views import Elements, View, is_private
from ascend_gui.cpp.project.call import Call
from ascend_gui.cpp.project.definition import Attr, Definition, Port
from ascend_gui.cpp.project.host import Host
from ascend_gui.cpp.project.tiling import Tiling
from ascend_gui.errors import UserError
from ascend_gui.i18n import _
from ascend_gui.jobs import Job
from ascend_gui.tensors.dtypes import DType, dtype_named, find_dtype

_ARRAY_DTYPES = {bool: "bool", int: "int64", float: "float32"}  # of aclBoolArray, aclIntArray and aclFloatArray


def add_generated_call(executor: Executor, host: Host, op_type: str, arguments: Sequence[Any]) -> Job[Tiling]:
    """The inputs come first, then the attrs, then the outputs that do not have an input's name."""
    definition = host.definition(op_type)
    own_outputs = [port for port in definition.outputs if all(port.name != each.name for each in definition.inputs)]
    names = [part.name for parts in (definition.inputs, definition.attrs, own_outputs) for part in parts]
    if len(arguments) != len(names):
        message = _("the definition gives it {count} arguments before the last two ({names}), but there are {given}.")
        raise UserError(message.format(count=len(names), names=", ".join(names), given=len(arguments)))
    values, given = iter(arguments), dict[str, list[View]]()
    inputs = [(port, next(values)) for port in definition.inputs]
    attrs = {attr.name: _attr_value(attr, next(values)) for attr in definition.attrs}
    # A scalar may follow a tensor's dtype.
    for port, value in sorted([*inputs, *zip(own_outputs, values, strict=True)], key=lambda pair: pair[0].is_on_host):
        given[port.name] = _views(executor, port, value, given)
    dense = {
        port.name: [_dense(executor, definition, port, view) for view in given[port.name]]
        for port in (*definition.inputs, *own_outputs)
    }
    ports = [dense[port.name] for port in definition.ports]
    operands = [[executor.operand(port.name, view) for view in dense[port.name]] for port in definition.ports]
    call = Call(op_type, operands[: len(inputs)], operands[len(inputs) :], attrs)
    tiling = yield from executor.add_launch(host, call, ports)
    for port in definition.outputs:
        for copy, view in zip(dense[port.name], given[port.name], strict=True):
            if copy.storage != view.storage:
                executor.add_level0("ViewCopy", [copy, view])
    return tiling


def _views(executor: Executor, port: Port, value: Any, others: Mapping[str, list[View]]) -> list[View]:
    match value:
        case None | 0 if port.presence != "required":
            return []
        case View() if port.presence != "dynamic":
            return [value]
        case [*members] if port.presence == "dynamic" and all(isinstance(each, View) for each in members):
            return members
        case Elements() if port.is_on_host:
            return _views(executor, port, [value], others)
        case list([Elements() as first, *_] as scalars) if port.is_on_host:
            numbers = np.concatenate([each.values for each in scalars])
            return [executor.host_tensor(Elements.of(_scalar_dtype(port, others) or first.dtype, numbers))]
        case [*numbers] if port.is_on_host:
            dtype = dtype_named(_ARRAY_DTYPES.get(type(numbers[0]), "") if numbers else "int64")
            return [executor.host_tensor(Elements.of(dtype, numbers))]
    kind = "aclTensorList" if port.presence == "dynamic" else "aclScalar" if port.is_scalar else "aclTensor"
    raise UserError(_("{name} must be an {kind}.").format(name=port.name, kind=kind))


def _dense(executor: Executor, definition: Definition, port: Port, view: View) -> View:
    """As the kernel gets it. One AutoContiguous counts for every input."""
    if is_private(view.storage_format):
        return view
    if view.is_contiguous or "IgnoreContiguous" in port.calls:
        return view.reshaped(view.shape) if view.is_contiguous else view
    if port in definition.inputs and any("AutoContiguous" in each.calls for each in definition.inputs):
        return executor.add_level0("Contiguous", [view])[0]
    message = _("{name} is not contiguous. CANN takes that only for an input with AutoContiguous or IgnoreContiguous.")
    raise UserError(message.format(name=port.name))


def _scalar_dtype(port: Port, others: Mapping[str, list[View]]) -> DType | None:
    """`To` in the definition names a dtype, or an input whose dtype the scalar takes."""
    target = str(port.argument("To") or "")
    return others[target][0].dtype if others.get(target) else find_dtype(target)


def _attr_value(attr: Attr, value: Any) -> Any:
    """As C++ converts an argument to its parameter's type."""
    conversions: dict[str, type] = {"int": int, "float": float, "bool": bool}
    if isinstance(value, int | float) and attr.dtype in conversions and (attr.dtype != "int" or math.isfinite(value)):
        return conversions[attr.dtype](value)
    return None if value == 0 else value  # NULL
