"""What host code may say and ask during one call of it, and how its failures are told."""

import math
import os
import sys
from pathlib import Path
from typing import Any

from ascend_gui.cpp.compile_errors import at_line, is_users_file
from ascend_gui.cpp.project import library_tiling, matmul_tiling, platform  # noqa: F401  # they declare host calls
from ascend_gui.cpp.project.call import Call, HostError
from ascend_gui.cpp.project.host_calls import HOST_CALLS
from ascend_gui.cpp.project.registry import Registry
from ascend_gui.emulator.machine.core import Device
from ascend_gui.emulator.machine.notes import NoteKind, SourceLine
from ascend_gui.errors import UserError
from ascend_gui.i18n import N_, _

_WARNING, _ERROR = 2, 3  # log levels
_ERRORS_SHOWN = 5
_CRASHES = {
    "division": N_("{function} divided by zero."),
    "null": N_("{function} used a null pointer. The context gives one for a tensor or an attr that is not there."),
    "small buffer": N_("{function} saved its tiling data to a buffer that is too small."),
    "exception": N_("{function} threw an exception, on this line or after it."),
    "crash": N_("{function} crashed, on this line or after it."),
}


class Exchange:
    def __init__(
        self, device: Device, function: str, registry: Registry | None = None, call: Call | None = None
    ) -> None:
        self.device, self.function, self.registry, self.call = device, function, registry or Registry(Path()), call
        self.errors: list[str] = []

    def answer(self, name: str, arguments: list[Any]) -> Any:
        """None for a message that wants no answer."""
        words: list[Any] = [name, *arguments]
        match words:
            case ["calling", function]:
                self.function = function
            case ["log level"]:  # as CANN reads it, but warnings show too unless it is set
                level = os.environ.get("ASCEND_GLOBAL_LOG_LEVEL", "")
                return min(int(level), _ERROR) if level.isdecimal() else _WARNING
            case ["log", level, place, text]:
                self._log(level, f"{SourceLine(*place)}: {text.strip()}")
            case ["stopped", reason, place]:
                raise self.error(_(_CRASHES[reason]).format(function=self.function), SourceLine(*place))
            case ["input data", number, place]:
                return self._input_data(number, SourceLine(*place))
            case ["template key", template, values, place]:
                try:
                    return self.registry.template_key(template, values)
                except UserError as error:
                    raise self.error(str(error), SourceLine(*place)) from None
            case _ if name in HOST_CALLS:
                return HOST_CALLS[name](self.device, *arguments)
            case _:
                self.registry.take(name, arguments)
        return None

    def error(self, text: str, source: SourceLine | None = None, kind: type[HostError] = HostError) -> HostError:
        """With the user's line, and the first errors that were logged."""
        if source and is_users_file(Path(source.file)):
            text = at_line(source, text)
        else:
            text, source = f"{self.registry.folder}: {text}", None
        error = kind("\n".join([text, *self.errors]))
        error.source = source
        return error

    def _log(self, level: int, line: str) -> None:
        sys.stdout.write(line + "\n")
        if level == _ERROR and len(self.errors) < _ERRORS_SHOWN:
            self.errors.append(line)

    def _input_data(self, number: int, source: SourceLine) -> bytes:
        assert self.call
        ports = self.registry.definition(self.call.op_type).on(self.device.chip).inputs
        at, operand = [(at, each) for at, operands in enumerate(self.call.inputs) for each in operands][number]
        if not (ports[at].is_on_host or operand.is_on_host) and at not in self.registry.host_inputs[self.call.op_type]:
            text = _(
                "{place}: {function} takes the values of {name}. On a chip they are in device memory, which host "
                "code cannot read, unless the definition gives that input ValueDepend."
            )
            values = {"place": source, "function": self.function, "name": ports[at].name}
            self.device.note(NoteKind.PITFALL, text.format(**values), source)
        if not (address := operand.address):
            return b""
        start, size = address.dtype.nbytes(address.offset), operand.dtype.nbytes(math.prod(operand.shape))
        return address.memory.data[start : start + size].tobytes()
