"""The steps of one aclnn call. GetWorkspaceSize lists them, and the call itself runs them in order."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import count
from typing import Any, NamedTuple

import numpy as np

from ascend_gui.cpp.programs.acl import Runtime
from ascend_gui.cpp.programs.aclnn.level0 import (
    COMPUTATIONS,
    KEEPING_FORMAT,
    LEVEL0_NAMES,
    VIEWS,
    WITH_TARGET,
    Computation,
    converted,
)
from ascend_gui.cpp.programs.aclnn.views import Elements, View
from ascend_gui.cpp.project.call import Call, Operand
from ascend_gui.cpp.project.host import Host
from ascend_gui.cpp.project.launch import run_operator
from ascend_gui.cpp.project.tiling import Tiling
from ascend_gui.cpp.server import Program
from ascend_gui.emulator.kernel.launch import allocate
from ascend_gui.emulator.kernel.tensors import GlobalAddress
from ascend_gui.emulator.machine.memory import Memory
from ascend_gui.errors import UserError
from ascend_gui.i18n import _
from ascend_gui.jobs import Job
from ascend_gui.tensors.dtypes import BLOCK_BYTES, UINT8
from ascend_gui.tensors.shapes import Shape, format_shape, round_up

_ALIGNMENT = 512  # of the tensors in a workspace


class _Launch(NamedTuple):
    host: Host
    call: Call
    ports: Sequence[Sequence[View]]
    tiling: Tiling


class _Work(NamedTuple):
    compute: Computation
    arguments: Sequence[Any]
    results: Sequence[View]


class Executor:
    def __init__(self, program: Program, runtime: Runtime) -> None:
        self._program, self._runtime = program, runtime
        self._steps: list[_Launch | _Work] = []
        self._numbers = count(-1, -1)
        self._sizes: dict[int, int] = {}  # in bytes, of each storage in the workspace
        self._homes: dict[int, View] = {}  # the caller's tensors that such storage was moved into
        self._memories: dict[int, Memory] = {}  # of the other storage, during a run
        self.on_host: set[int] = set()  # storage whose values the interface itself gave

    def new_storage(self) -> int:
        return next(self._numbers)

    def host_tensor(self, elements: Elements) -> View:
        address = allocate("values", elements.dtype, elements.raw.size, is_input=True)
        view = View.dense(elements.dtype, elements.raw.shape, self._program.arena.pointer_to(address.memory))
        view.write(address, elements)
        self.on_host.add(view.storage)
        return view

    @property
    def workspace(self) -> int:
        tensors = (_room_for(size) for storage, size in self._sizes.items() if storage not in self._homes)
        return sum(tensors) + max((step.tiling.workspace for step in self._steps if type(step) is _Launch), default=0)

    def operand(self, name: str, view: View) -> Operand:
        """A tensor in the workspace has an address only during a run."""
        is_placed = view.storage >= 0 or view.storage in self._memories or view.storage in self._homes
        address = self._address(view, name) if is_placed else None
        shapes = view.original_shape, address, view.storage_format, view.storage_shape
        return Operand(view.dtype, *shapes, is_on_host=view.storage in self.on_host)

    def add_launch(self, host: Host, call: Call, ports: Sequence[Sequence[View]]) -> Job[Tiling]:
        tiling = yield from host.tile(self._runtime.device, call)
        self._add(_Launch(host, call, ports, tiling), ports)
        return tiling

    def add_level0(self, name: str, arguments: Sequence[Any], given: Sequence[View] = ()) -> Sequence[View]:
        """Gives the results, which go into new tensors unless some are `given`."""
        if name not in LEVEL0_NAMES:
            raise not_emulated(name)
        try:
            return self._plan(name, arguments, given)
        except NotImplementedError:
            message = _("This call reaches {name}, one of CANN's own operators, in a form that is not emulated.")
            raise UserError(message.format(name=name)) from None
        except (ValueError, IndexError, TypeError, AttributeError) as error:
            message = _("{name} does not take these arguments: {reason}")
            raise UserError(message.format(name=name, reason=error)) from None

    def shapes_of(self, compute: Computation, arguments: Sequence[Any]) -> list[Shape]:
        return [each.raw.shape for each in _results_of(compute, _mapped(self._sample, arguments))]

    def run(self) -> Job[None]:
        for storage, size in self._sizes.items():
            if storage not in self._homes:
                memory = self._memories[storage] = allocate(f"temporary{-storage}", UINT8, size).memory
                memory.allocated = _room_for(size)
        for step in self._steps:
            if isinstance(step, _Launch):
                yield from self._launch(step)
            else:
                self._work(step)
        self._memories.clear()

    def _plan(self, name: str, arguments: Sequence[Any], given: Sequence[View]) -> Sequence[View]:
        if name == "ViewCopy":
            return [self._copy(*arguments)]
        if name in VIEWS and not given and (view := VIEWS[name](*arguments)):
            return [view]
        if name.startswith("TransData") and not given:
            view, compute = converted(*arguments, is_special=name.endswith("Special"))
            arguments, given = arguments[:1], [replace(view, storage=self.new_storage(), offset=0)]
        elif name in COMPUTATIONS:
            compute = COMPUTATIONS[name]
        else:
            raise NotImplementedError
        if not given and (name, len(arguments)) in WITH_TARGET:
            given = arguments[1:2]
        samples = _results_of(compute, _mapped(self._sample, arguments))
        like = arguments[0] if name in KEEPING_FORMAT else None
        results = given or [self._new_tensor(sample, like) for sample in samples]
        if any(view.size != sample.raw.size for view, sample in zip(results, samples, strict=False)):
            raise ValueError(_("an output has the wrong size."))
        self._add(_Work(compute, arguments, results), [arguments, results])
        return results

    def _copy(self, source: View, target: View) -> View:
        """As in CANN, what was to be made in the workspace is made in the target at once, if it can be."""
        if source.dtype is not target.dtype or (source.shape != target.shape and not source.size == target.size == 1):
            sides = (f"{each.dtype.name} {format_shape(each.shape)}" for each in (source, target))
            raise ValueError(_("it copies {source} into {target}.").format(source=next(sides), target=next(sides)))
        is_whole = source.dtype.nbytes(source.size) == self._sizes.get(source.storage) and source.is_contiguous
        if is_whole and source.storage not in self._homes and target.is_contiguous and target.storage > 0:
            self._address(target, "out")
            self._homes[source.storage] = target
        elif replace(source, storage_shape=(), original_shape=()) != replace(
            target, storage_shape=(), original_shape=()
        ):
            self._add(_Work(COMPUTATIONS["TensorMove"], [source], [target]), [source, target])
        return target

    def _new_tensor(self, sample: Elements, like: View | None) -> View:
        view = View.dense(sample.dtype, sample.raw.shape, self.new_storage())
        if like and like.stored_shape == view.shape != like.shape:  # in a private format
            return replace(like, dtype=view.dtype, storage=view.storage, offset=0)
        return view.in_format(like.storage_format) if like else view

    def _sample(self, view: View) -> Elements:
        """Enough to learn the shape of a result, which depends on no values but the host's."""
        if view.storage in self.on_host:
            return view.read(self._address(view))
        blank = np.broadcast_to(np.zeros((), view.dtype.storage), view.stored_shape)
        return Elements(view.dtype, blank, np.broadcast_to(False, view.stored_shape))

    def _add(self, step: _Launch | _Work, tensors: Sequence[Any]) -> None:
        self._steps.append(step)
        for view in _views_in(tensors):
            if view.storage < 0:
                elements = max(view.reach.stop, math.prod(view.storage_shape) * (not view.offset))
                self._sizes[view.storage] = max(self._sizes.get(view.storage, 0), view.dtype.nbytes(elements))
            else:
                self._address(view)

    def _address(self, view: View, name: str = "a tensor") -> GlobalAddress:
        """Of the first element that the view reaches."""
        dtype, reach, storage = view.dtype, view.reach, view.storage
        if not reach:  # it may have no memory
            return allocate(name, dtype, 0, is_input=True)
        if home := self._homes.get(storage):
            storage = home.storage + home.dtype.nbytes(home.offset)
        elif storage < 0:
            return GlobalAddress(self._memories[storage], dtype, reach.stop, reach.start)
        try:
            return self._program.address(storage + dtype.nbytes(reach.start), dtype, len(reach))
        except UserError:
            message = _("{name} needs {size:,} bytes, which do not lie within one block from aclrtMalloc.")
            raise UserError(message.format(name=name, size=dtype.nbytes(len(reach)))) from None

    def _launch(self, step: _Launch) -> Job[None]:
        definition, placed = step.host.definition(step.call.op_type), []
        for port, views in zip(definition.ports, step.ports, strict=True):
            placed.append([self.operand(port.name, view) for view in views])
            for number, (view, operand) in enumerate(zip(views, placed[-1], strict=True)):
                assert operand.address
                operand.address.memory.name = port.name + f"[{number}]" * (port.presence == "dynamic")
                seen = self._homes.get(view.storage, view)
                self._runtime.described[operand.address.memory] = seen.dtype, seen.shape
        call = step.call._replace(inputs=placed[: len(definition.inputs)], outputs=placed[len(definition.inputs) :])
        self._runtime.before_launch(self._program, temporary=self._memories.values())
        yield from run_operator(self._runtime.device, step.host, call, step.tiling)
        self._runtime.after_launch(self._program)

    def _work(self, step: _Work) -> None:
        operands = _mapped(lambda view: view.read(self._address(view)), step.arguments)
        sources = [self._address(view).memory for view in _views_in(step.arguments)]
        for view, result in zip(step.results, _results_of(step.compute, operands), strict=False):
            if result.dtype is not view.dtype:
                result = Elements.of(view.dtype, result.values, result.undefined)
            view.write(address := self._address(view), result)
            seen = self._homes.get(view.storage, view)
            self._runtime.described[address.memory] = seen.dtype, seen.shape
            self._runtime.derive(address.memory, sources)


def not_emulated(name: str) -> UserError:
    return UserError(_("This call reaches {name}, which is CANN's own, and is not emulated.").format(name=name))


def _results_of(compute: Computation, arguments: Sequence[Any]) -> Sequence[Elements]:
    with np.errstate(all="ignore"):
        results = compute(*arguments)
    return [results] if isinstance(results, Elements) else results


def _mapped(change: Callable[[View], Any], value: Any) -> Any:
    if isinstance(value, list | tuple):
        return [_mapped(change, each) for each in value]
    return change(value) if isinstance(value, View) else value


def _views_in(value: Any) -> Iterator[View]:
    if isinstance(value, View):
        yield value
    elif isinstance(value, list | tuple):
        for each in value:
            yield from _views_in(each)


def _room_for(size: int) -> int:
    return round_up(size + BLOCK_BYTES, _ALIGNMENT)
