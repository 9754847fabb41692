"""The host half of a project, built and running: its definitions, and its TilingFunc and inference for any case."""

import re
from pathlib import Path
from typing import Any

from ascend_gui.bundled import resource
from ascend_gui.cpp.build import Unit, build, preprocess
from ascend_gui.cpp.headers import generated_folder
from ascend_gui.cpp.project.call import Call, Refused, as_words, row_of
from ascend_gui.cpp.project.connection import Connection, Ended
from ascend_gui.cpp.project.definition import Definition
from ascend_gui.cpp.project.exchange import Exchange
from ascend_gui.cpp.project.folder import Project
from ascend_gui.cpp.project.host_calls import reply_line
from ascend_gui.cpp.project.registry import Registry
from ascend_gui.cpp.project.tiling import Tiling, fields_of, structs_in
from ascend_gui.cpp.texts import code_of
from ascend_gui.emulator.machine.chips import Chip
from ascend_gui.emulator.machine.core import Device
from ascend_gui.emulator.machine.notes import SourceLine
from ascend_gui.errors import UserError
from ascend_gui.i18n import _
from ascend_gui.jobs import Job
from ascend_gui.tensors.dtypes import DType, find_dtype
from ascend_gui.tensors.shapes import Shape
from ascend_gui.termination import TimeUp, time_limit

_CHECKS = "integer-divide-by-zero,null"  # whose handlers are in host/program.cpp


def start_host(project: Project, device: Device) -> Job["Host"]:
    """Builds it, unless that is cached. Close the result, or use it in `with`."""
    project.require_parts()
    units = _units(project, device.chip)
    sources = []
    for unit in units:
        sources += (yield from preprocess(unit, None)).sources
    units += [Unit(resource(f"cpp/host/{name}.cpp"), has_kernels=False) for name in ("library", "program")]
    host = Host(project, device.chip, (yield from build(units, None)), [*dict.fromkeys(sources)])
    yield from host.start(device)
    return host


def _units(project: Project, chip: Chip) -> list[Unit]:
    (defines, includes), code = project.host_options(), project.host_code(chip)
    files = project.host_sources(chip)
    if not any("ASCENDC_TPL_ARGS_DECL" in text for text in code.values()):  # it sets its keys by hand
        files += [file for file in project.kernel_folder.glob("*.h") if "ASCENDC_TPL_ARGS_DECL" in code_of(file)]
    defines = "ASCEND_GUI_HOST", *defines
    return [Unit(file, defines, includes, has_kernels=False, checks=_CHECKS) for file in files]


class Host:
    """One process answers case after case. After a crash, the next case starts another."""

    def __init__(self, project: Project, chip: Chip, executable: Path, sources: list[Path]) -> None:
        self.project, self.chip, self.sources = project, chip, sources
        self.registry = Registry(project.folder)
        self._executable = executable
        self._connection: Connection | None = None

    def __enter__(self) -> "Host":
        return self

    def __exit__(self, *_error: object) -> None:
        self.close()

    def close(self) -> None:
        if self._connection:
            self._connection.close()
        self._connection = None

    def start(self, device: Device) -> Job[None]:
        if not self._connection:
            self.registry = Registry(self.project.folder)
            self._connection = Connection(self._executable, self.project.folder)
            yield from self._converse(Exchange(device, "OpDef", self.registry))

    def definition(self, op_type: str) -> Definition:
        return self.registry.definition(op_type).on(self.chip)

    def tile(self, device: Device, call: Call) -> Job[Tiling]:
        """Raises Refused where the definition or the TilingFunc turns the case down."""
        row_of(self.definition(call.op_type), call)
        if not (answer := (yield from self._call("TilingFunc", device, call))):
            message = _("{folder} gives {operator} no TilingFunc. Register one with SetTiling or IMPL_OP_OPTILING.")
            raise UserError(message.format(folder=self.project.host_folder, operator=call.op_type))
        key, blocks, workspaces, digits, signature, needs_atomic = answer
        data = bytes.fromhex(digits)
        if plain := re.search(r"T = (?:[\w:]*::)?(\w+)", signature):
            library = generated_folder() / "ascend_gui/tilings.h"
            fields = fields_of(data, plain[1], structs_in("\n".join(map(code_of, [library, *self.sources]))))
        else:
            fields = fields_of(data, self.registry.struct_for(call.op_type, key), self.registry.structs)
        return Tiling(key, blocks, fields, data, sum(workspaces[:1]), needs_atomic)

    def infer_shapes(self, device: Device, call: Call) -> Job[list[Shape] | None]:
        """Of the output tensors that the call has. None where the operator has no InferShape, and follows no input."""
        blank = [[operand._replace(shape=(), storage_shape=None) for operand in port] for port in call.outputs]
        if answer := (yield from self._call("InferShape", device, call._replace(outputs=blank))):
            return [*map(tuple, answer[0])]
        definition = self.definition(call.op_type)
        inputs = {port.name: operands for port, operands in zip(definition.inputs, call.inputs, strict=True)}
        ports = [port for port, operands in zip(definition.outputs, call.outputs, strict=True) if operands]
        leaders = [inputs.get(port.follows("SHAPE") or "", ()) for port in ports]
        return [operand.shape for operands in leaders for operand in operands] if all(leaders) else None

    def infer_dtypes(self, device: Device, call: Call) -> Job[list[DType | None] | None]:
        answer = yield from self._call("InferDataType", device, call)
        return [*map(find_dtype, answer[1])] if answer else None

    def _call(self, function: str, device: Device, call: Call) -> Job[list[Any] | None]:
        """None where the operator has no such function."""
        yield from self.start(device)
        assert self._connection
        words = as_words(self.definition(call.op_type), call, self.registry.numbers)
        self._connection.send(reply_line([function, call.op_type, words]))
        return (yield from self._converse(Exchange(device, function, self.registry, call)))

    def _converse(self, exchange: Exchange) -> Job[list[Any] | None]:
        connection = self._connection
        assert connection
        is_waiting = False  # for the next case
        try:
            with time_limit(exchange.device.timeout):
                while not is_waiting:
                    name, arguments = yield from connection.receive()
                    is_waiting = name in ("done", "missing", "refused")
                    if not is_waiting and (answer := exchange.answer(name, arguments)) is not None:
                        connection.send(reply_line(answer))
        except TimeUp:
            raise exchange.error(
                _("{function} was stopped before it ended.").format(function=exchange.function)
            ) from None
        except Ended as ended:
            message = _("{function} ended its program, with status {status}.")
            raise exchange.error(message.format(function=exchange.function, status=ended.args[0])) from None
        finally:
            if not is_waiting:
                self.close()
        if name == "refused":
            message = _("{function} refused this case.").format(function=exchange.function)
            raise exchange.error(message, SourceLine(*arguments[0]), Refused)
        return arguments if name == "done" else None
