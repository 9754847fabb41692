"""The Python side of a generated aclnn_<operator>.h: each call runs the project's own tiling and kernel."""

import json
import math
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ascend_gui.cpp.programs.acl import Runtime, told
from ascend_gui.cpp.project.call import Call, Operand
from ascend_gui.cpp.project.definition import Attr, Definition, Port
from ascend_gui.cpp.project.folder import Project
from ascend_gui.cpp.project.host import Host, start_host
from ascend_gui.cpp.project.launch import run_operator
from ascend_gui.cpp.project.tiling import Tiling
from ascend_gui.cpp.server import Program, Request
from ascend_gui.cpp.texts import walk
from ascend_gui.emulator.kernel.launch import upload
from ascend_gui.emulator.machine.notes import SourceLine
from ascend_gui.errors import UserError
from ascend_gui.i18n import _
from ascend_gui.jobs import Job
from ascend_gui.tensors.dtypes import Array, DType, dtype_named, find_dtype
from ascend_gui.tensors.tensor import Tensor

_ARRAY_DTYPES = {bool: "bool", int: "int64", float: "float32"}  # of aclBoolArray, aclIntArray and aclFloatArray


class Operator(NamedTuple):
    project: Project
    op_type: str


class _Prepared(NamedTuple):
    host: Host
    call: Call
    tiling: Tiling


class AclnnCalls(ExitStack):
    """Serves the calls of one run. Closing it ends the projects' host programs."""

    def __init__(self, operators: Mapping[str, Operator], runtime: Runtime) -> None:
        super().__init__()
        self.operators, self.runtime = operators, runtime
        self.sources: list[Path] = []  # of the projects
        self.tiling: Tiling | None = None  # of the last call
        self._hosts: dict[Project, Host] = {}
        self._prepared: list[_Prepared] = []

    def requests(self) -> dict[str, Request]:
        return {"aclnn_prepare": self._prepare, "aclnn_run": self._run}

    def _prepare(self, program: Program, text: str) -> Job[str]:
        """Answers with the size of the workspace, and a number that stands for the executor."""
        name, file, line, *arguments = json.loads(text)
        (project, op_type), device = self.operators[name], self.runtime.device
        if project not in self._hosts:
            self._hosts[project] = self.enter_context((yield from start_host(project, device)))
            self.sources += *self._hosts[project].sources, *filter(Path.is_file, walk(project.kernel_folder))
        host = self._hosts[project]
        try:
            call = _call(program, host.definition(op_type), arguments)
        except UserError as error:
            raise UserError(f"{_text(file)}:{line}: {name}GetWorkspaceSize: {error}") from None
        self.tiling = yield from host.tile(device, call)
        self._prepared.append(_Prepared(host, call, self.tiling))
        return f"{self.tiling.workspace} {len(self._prepared)}"

    def _run(self, program: Program, text: str) -> Job[str]:
        line, (workspace, size, executor) = told(text)
        if not 1 <= executor <= len(self._prepared):
            raise UserError(_("{line}: the executor is not one that GetWorkspaceSize gave.").format(line=line))
        host, call, tiling = self._prepared[executor - 1]
        _require_workspace(program, line, workspace, size, tiling)
        definition = host.definition(call.op_type)
        for port, operands in zip(definition.ports, call.ports, strict=True):
            for number, operand in enumerate(operands):
                assert operand.address
                operand.address.memory.name = port.name + f"[{number}]" * (port.presence == "dynamic")
                self.runtime.described[operand.address.memory] = operand.dtype, operand.shape
        self.runtime.before_launch(program)
        yield from run_operator(self.runtime.device, host, call, tiling)
        return self.runtime.after_launch(program)


def _require_workspace(program: Program, line: SourceLine, pointer: int, size: int, tiling: Tiling) -> None:
    """The kernel gets one of ours, but on a device it would use this one."""
    memory, start = program.arena.find(pointer) or (None, 0)
    if (room := min(size, memory.size - start if memory else 0)) < tiling.workspace:
        message = _("{line}: the operator needs a workspace of {needed:,} bytes, and was given {room:,}.")
        raise UserError(message.format(line=line, needed=tiling.workspace, room=room))


def _call(program: Program, definition: Definition, arguments: Sequence[Any]) -> Call:
    """The inputs come first, then the attrs, then the outputs that do not have an input's name."""
    input_names = [port.name for port in definition.inputs]
    own_outputs = [port for port in definition.outputs if port.name not in input_names]
    names = [*input_names, *(attr.name for attr in definition.attrs), *(port.name for port in own_outputs)]
    if len(arguments) != len(names):
        message = _("the definition gives it {count} arguments before the last two ({names}), but there are {given}.")
        raise UserError(message.format(count=len(names), names=", ".join(names), given=len(arguments)))
    values, inputs = iter(arguments), dict[str, list[Operand]]()
    given = {port.name: next(values) for port in definition.inputs}
    for port in sorted(definition.inputs, key=lambda port: port.is_on_host):  # a scalar may follow a tensor
        inputs[port.name] = _operands(program, port, given[port.name], inputs)
    attrs = {attr.name: _attr_value(attr, next(values)) for attr in definition.attrs}
    operands = inputs | {port.name: _operands(program, port, next(values), inputs) for port in own_outputs}
    outputs = [operands[port.name] for port in definition.outputs]
    return Call(definition.op_type, [inputs[name] for name in input_names], outputs, attrs)


def _operands(program: Program, port: Port, value: Any, inputs: Mapping[str, list[Operand]]) -> list[Operand]:
    match value:
        case None | 0 if port.presence != "required":
            return []
        case {"pointer": int()} if port.presence != "dynamic":
            return [_device_tensor(program, port, value)]
        case [*members] if port.presence == "dynamic" and all(isinstance(each, dict) for each in members):
            return [_device_tensor(program, port, member) for member in members]
        case {"bytes": list()} | [{"bytes": list()}, *_] if port.is_on_host:
            scalars = value if isinstance(value, list) else [value]
            numbers = np.concatenate([*map(_number, scalars)])
            return [_host_tensor(port, numbers, _scalar_dtype(port, inputs) or dtype_named(scalars[0]["dtype"]))]
        case [*numbers] if port.is_on_host:
            dtype = dtype_named(_ARRAY_DTYPES.get(type(numbers[0]), "") if numbers else "int64")
            return [_host_tensor(port, np.array(numbers), dtype)]
    kind = "aclTensorList" if port.presence == "dynamic" else "aclScalar" if port.is_scalar else "aclTensor"
    raise UserError(_("{name} must be an {kind}.").format(name=port.name, kind=kind))


def _device_tensor(program: Program, port: Port, tensor: Mapping[str, Any]) -> Operand:
    dtype, shape, strides = dtype_named(tensor["dtype"]), tuple(tensor["shape"]), tensor["strides"]
    size = math.prod(shape)
    if size and any(stride != math.prod(shape[axis + 1 :]) and shape[axis] > 1 for axis, stride in enumerate(strides)):
        raise UserError(_("{name} is not contiguous, and such tensors are not emulated.").format(name=port.name))
    if not size:  # it may have no memory
        return _host_tensor(port, np.empty(0), dtype)._replace(shape=shape)
    pointer = tensor["pointer"] + dtype.nbytes(tensor["offset"])
    try:
        return Operand(dtype, shape, program.address(pointer, dtype, size), tensor["format"])
    except UserError:
        message = _("{name} needs {size:,} bytes, which do not lie within one block from aclrtMalloc.")
        raise UserError(message.format(name=port.name, size=dtype.nbytes(size))) from None


def _host_tensor(port: Port, numbers: Array, dtype: DType) -> Operand:
    shape = (numbers.size,)
    return Operand(dtype, shape, upload(port.name, Tensor(dtype, shape, dtype.encode(numbers))))


def _number(scalar: Mapping[str, Any]) -> Array:
    dtype = dtype_named(scalar["dtype"])
    return dtype.decode(dtype.unpack(np.array(scalar["bytes"], np.uint8)))


def _scalar_dtype(port: Port, inputs: Mapping[str, list[Operand]]) -> DType | None:
    """`To` in the definition names a dtype, or an input whose dtype the scalar takes."""
    target = str(port.argument("To") or "")
    return inputs[target][0].dtype if inputs.get(target) else find_dtype(target)


def _attr_value(attr: Attr, value: Any) -> Any:
    """As C++ converts an argument to its parameter's type."""
    if isinstance(value, str):
        return _text(value)
    conversions: dict[str, type] = {"int": int, "float": float, "bool": bool}
    if isinstance(value, int | float) and attr.dtype in conversions and (attr.dtype != "int" or math.isfinite(value)):
        return conversions[attr.dtype](value)
    return None if value == 0 else value  # NULL


def _text(escaped: str) -> str:
    """The header escapes each byte."""
    return escaped.encode("latin-1").decode(errors="surrogateescape")
