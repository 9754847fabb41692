"""The Python side of the aclnn headers: it answers a program's requests, and keeps its executors."""

import json
from collections.abc import Callable, Generator, Mapping, Sequence
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from ascend_gui.cpp.compile_errors import is_users_file
from ascend_gui.cpp.programs.acl import Runtime
from ascend_gui.cpp.programs.aclnn.executor import Executor, not_emulated
from ascend_gui.cpp.programs.aclnn.generated import add_generated_call
from ascend_gui.cpp.programs.aclnn.interface import INNER
from ascend_gui.cpp.programs.aclnn.level0 import LEVEL0_NAMES, SHAPES
from ascend_gui.cpp.programs.aclnn.operators import Operator, launched_operator
from ascend_gui.cpp.programs.aclnn.queries import QUERIES
from ascend_gui.cpp.programs.aclnn.views import Elements, View
from ascend_gui.cpp.project.call import Call
from ascend_gui.cpp.project.definition import Port
from ascend_gui.cpp.project.folder import Project
from ascend_gui.cpp.project.host import Host, start_host
from ascend_gui.cpp.project.host_calls import reply_line
from ascend_gui.cpp.project.tiling import Tiling
from ascend_gui.cpp.server import Program, Request
from ascend_gui.cpp.texts import walk
from ascend_gui.emulator.machine.notes import NoteKind, SourceLine
from ascend_gui.errors import UserError
from ascend_gui.i18n import N_, _
from ascend_gui.jobs import Job
from ascend_gui.tensors.dtypes import dtype_named
from ascend_gui.tensors.layouts import layout_of

Parts = tuple[list[Any], list[Any], list[tuple[str, Any]]]  # of OP_INPUT, OP_OUTPUT and OP_ATTR
_NO_EXECUTOR = N_("The interface uses a null executor. It is null after ReleaseTo.")
_OF_EXECUTOR = "storage", "workspace", "launch"  # requests whose first argument is one


class AclnnCalls(ExitStack):
    """Serves the calls of one run. Closing it ends the projects' host programs."""

    def __init__(self, operators: Mapping[str, Operator], runtime: Runtime) -> None:
        super().__init__()
        self.operators, self.runtime = operators, runtime
        self.sources: list[Path] = []  # of the projects
        self.tiling: Tiling | None = None  # of the last launch
        self._hosts: dict[Project, Host] = {}
        self._executors: list[Executor] = []
        self._launched: dict[str, Project | None] = {}  # by operator

    def requests(self) -> dict[str, Request]:
        return {"aclnn": self._serve}

    def _serve(self, program: Program, text: str) -> Job[str]:
        name, place, arguments = json.loads(text, object_hook=self._decoded)
        line = SourceLine(*place)
        if name == "run":  # a kernel's faults have their own lines
            yield from _runnable(program, self.runtime, line, *arguments).run()
            return ""
        try:
            if name in _OF_EXECUTOR and not arguments[0]:
                raise UserError(_(_NO_EXECUTOR))
            answer = self._answers(program)[name](*arguments)
            answer = (yield from answer) if isinstance(answer, Generator) else answer
        except UserError as error:
            if type(error) is not UserError:  # a build and host code name their own lines
                raise
            raise UserError(f"{line.file}:{line.line}: " * is_users_file(Path(line.file)) + str(error)) from None
        return "" if answer is None else reply_line(answer)

    def _answers(self, program: Program) -> dict[str, Callable[..., Any]]:
        return {
            "executor": partial(self._new_executor, program),
            "storage": Executor.new_storage,
            "workspace": lambda executor: executor.workspace,
            "on host": lambda executor, view: executor.on_host.add(view.storage),
            "generated": self._generated,
            "launch": self._launch,
            "infer shapes": self._infer_shapes,
            "level 0": self._level0,
            "AI CPU": _refuse_ai_cpu,
            **QUERIES,
        }

    def _new_executor(self, program: Program) -> int:
        self._executors.append(Executor(program, self.runtime))
        return len(self._executors)

    def _decoded(self, members: dict[str, Any]) -> Any:
        if "executor" in members:
            return self._executors[members["executor"] - 1] if 0 < members["executor"] <= len(self._executors) else None
        if "bytes" in members:
            dtype = dtype_named(members["dtype"])
            raw = dtype.unpack(np.frombuffer(bytes.fromhex(members["bytes"]), np.uint8))
            return Elements(dtype, raw, np.zeros(raw.shape, bool))
        return View.described(members)

    def _host(self, project: Project) -> Job[Host]:
        if project not in self._hosts:
            self._hosts[project] = self.enter_context((yield from start_host(project, self.runtime.device)))
            self.sources += *self._hosts[project].sources, *filter(Path.is_file, walk(project.kernel_folder))
        return self._hosts[project]

    def _generated(self, executor: Executor, name: str, arguments: list[Any]) -> Job[None]:
        project, op_type = self.operators.get(name) or (None, name.removeprefix(INNER))
        if not (project := project or self._project_of(op_type)):
            raise not_emulated(name)
        host = yield from self._host(project)
        try:
            self.tiling = yield from add_generated_call(executor, host, op_type, arguments)
        except UserError as error:
            raise error if type(error) is not UserError else UserError(f"{name}GetWorkspaceSize: {error}") from None

    def _project_of(self, op_type: str) -> Project | None:
        if op_type not in self._launched:
            own = [each.project for each in self.operators.values()]
            project = self._launched[op_type] = launched_operator(op_type, own)
            if project and project not in own:
                text = _("The call launches {operator}, of the project {folder}.")
                self.runtime.device.note(NoteKind.INFO, text.format(operator=op_type, folder=project.folder))
        return self._launched[op_type]

    def _launch(self, executor: Executor, op_type: str, parts: Parts) -> Job[None]:
        inputs, outputs, attrs = parts
        if project := self._project_of(op_type):
            host = yield from self._host(project)
            self.tiling = yield from executor.add_launch(host, *_call(executor, host, op_type, parts))
        else:
            executor.add_level0(op_type, [*inputs, *(value for _dtype, value in attrs)], outputs)

    def _infer_shapes(self, op_type: str, parts: Parts) -> Job[list[Any]]:
        """For each output its shape, and that of its storage."""
        (inputs, outputs, attrs), executor, shapes = parts, self._executors[-1], None
        if project := self._project_of(op_type):
            host = yield from self._host(project)
            shapes = yield from host.infer_shapes(self.runtime.device, _call(executor, host, op_type, parts)[0])
        if shapes is None and op_type in SHAPES:
            shapes = executor.shapes_of(SHAPES[op_type], [*inputs, *(value for _dtype, value in attrs)])
        if shapes is None:
            message = _("No project here gives {name} an InferShape, and CANN's is not emulated.")
            raise UserError(message.format(name=op_type))
        words = []
        for view, shape in zip((view for each in outputs for view in _as_list(each)), shapes, strict=True):
            layout = layout_of(view.storage_format, shape, view.dtype)
            words += [[len(each), *each] for each in (shape, layout.storage if layout else shape)]
        return words

    def _level0(self, name: str, arguments: list[Any]) -> list[Any]:
        if name not in LEVEL0_NAMES:
            raise not_emulated(name)
        if not (executor := next((each for each in arguments if isinstance(each, Executor)), None)):
            raise UserError(_(_NO_EXECUTOR))
        views = executor.add_level0(name, [each for each in arguments if each is not executor])
        return [view.as_words() for view in views]


def _runnable(
    program: Program, runtime: Runtime, line: SourceLine, executor: Executor | None, workspace: int, size: int
) -> Executor:
    """The steps get a workspace of ours, but on a device they would use this one."""
    if not executor:
        raise UserError(_("{line}: the executor is not one that GetWorkspaceSize gave.").format(line=line))
    memory, start = program.arena.find(workspace) or (None, 0)
    if (room := min(size, memory.size - start if memory else 0)) < executor.workspace:
        message = _("{line}: the operator needs a workspace of {needed:,} bytes, and was given {room:,}.")
        raise UserError(message.format(line=line, needed=executor.workspace, room=room))
    if memory and size >= memory.used:
        runtime.workspaces.add(memory)
    return executor


def _call(executor: Executor, host: Host, op_type: str, parts: Parts) -> tuple[Call, list[list[View]]]:
    """With the tensors of each port."""
    definition = host.definition(op_type)
    ports = [*_by_port(op_type, definition.inputs, parts[0]), *_by_port(op_type, definition.outputs, parts[1])]
    operands = [[executor.operand(p.name, v) for v in views] for p, views in zip(definition.ports, ports, strict=True)]
    return Call(op_type, operands[: len(definition.inputs)], operands[len(definition.inputs) :], {}, parts[2]), ports


def _by_port(op_type: str, ports: Sequence[Port], given: Sequence[Any]) -> list[list[View]]:
    if any(given[len(ports) :]):
        message = _("{operator} is launched with {count} tensors where its definition has only these: {names}.")
        raise UserError(message.format(operator=op_type, count=len(given), names=", ".join(p.name for p in ports)))
    return [*map(_as_list, [*given, *[None] * len(ports)][: len(ports)])]


def _as_list(given: View | list[View] | None) -> list[View]:
    return [given] if isinstance(given, View) else given or []


def _refuse_ai_cpu(op_type: str) -> None:
    raise UserError(_("This call reaches {name} on the AI CPU, which is not emulated.").format(name=op_type))
