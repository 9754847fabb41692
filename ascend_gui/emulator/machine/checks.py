"""Checks of an instruction's arguments. Each raises a fault that names the running instruction and its line."""

from collections.abc import Callable, Container
from dataclasses import fields
from functools import cache
from typing import Any

import numpy as np

from ascend_gui.emulator.machine.chips import CHIPS, supported_chips_hint
from ascend_gui.emulator.machine.core import KernelFault, current_core, fault, running_instruction
from ascend_gui.emulator.machine.memory import Region
from ascend_gui.emulator.machine.support import Support
from ascend_gui.i18n import _
from ascend_gui.tensors.dtypes import DType

_WHOLE = int, np.integer, np.bool_


def refuse(reason: str | None) -> None:
    """Raises a fault if there is a reason."""
    if reason:
        raise fault(reason)


def type_problem(name: str, value: object, *kinds: type) -> str:
    problem = _("{name} must be of type {wanted}, not {given}.")
    return problem.format(name=name, wanted=" / ".join(kind.__name__ for kind in kinds), given=type(value).__name__)


def require_type(name: str, value: object, *kinds: type) -> None:
    if not isinstance(value, kinds):
        raise fault(type_problem(name, value, *kinds))


def whole_number(name: str, value: Any, *, call: str = "") -> int:
    if not isinstance(value, _WHOLE):
        raise fault(_("{name} is {value!r}, not a whole number.").format(name=name, value=value), call=call)
    return int(value)


def require_range(name: str, value: int, low: int, high: int, *, call: str = "") -> None:
    if type(value) is not int:
        whole_number(name, value, call=call)
    if not low <= value <= high:
        problem = _("{name} is {value}, outside {low} to {high}.")
        raise fault(problem.format(name=name, value=value, low=low, high=high), call=call)


def not_a_multiple(name: str, value: int, unit: int) -> KernelFault:
    return fault(_("{name} is {value}, which is not a multiple of {unit}.").format(name=name, value=value, unit=unit))


def require_record(name: str, params: Any, *kinds: type) -> None:
    """One of these dataclasses, with a whole number in each field that is declared as one or as a flag."""
    if type(params) not in kinds:
        require_type(name, params, *kinds)
    require_own_fields(params)
    for key in _whole_fields(params.__class__):
        if not isinstance(value := getattr(params, key), int):
            setattr(params, key, whole_number(key, value))  # sums of NumPy's narrow integers wrap


@cache
def _whole_fields(kind: type) -> list[str]:
    return [each.name for each in fields(kind) if getattr(each.type, "__origin__", each.type) in (int, bool)]


def require_own_fields(params: Any) -> None:
    """Python lets a kernel set a misspelt field, which nothing would read."""
    if len(given := vars(params)) > len(known := params.__dataclass_fields__):
        problem = _("{struct} has no field {name}.")
        raise fault(problem.format(struct=type(params).__name__, name=min(given.keys() - known)))


def require_limits(params: object, limits: dict[str, tuple[int, int]]) -> None:
    """Checks the fields of a record that has passed `require_record`."""
    for name, (low, high) in limits.items():
        if not low <= (value := getattr(params, name)) <= high:
            require_range(name, value, low, high)


def require_tensors(*operands: Region) -> None:
    for operand in operands:
        if not isinstance(operand, Region):
            raise fault(_("it takes a tensor where it was given {kind}.").format(kind=type(operand).__name__))
        if operand.memory.is_global and not operand.memory.size and operand.memory.name == "GM":
            raise fault(_("a GlobalTensor points nowhere. Call set_global_buffer first."))


def require_in_ub(*operands: Region) -> None:
    for operand in operands:
        if not isinstance(operand, Region) or operand.memory.kind != "UB":
            require_tensors(operand)
            problem = _("its operands must be in UB, but one is in {memory}. Copy it in first.")
            raise fault(problem.format(memory=operand.memory.name))


def require_one_dtype(first: Region, *others: Region) -> None:
    for operand in others:
        if operand.dtype is not first.dtype:
            problem = _("its operands must have one dtype, not {first} and {second}.")
            raise fault(problem.format(first=first.dtype, second=operand.dtype))


def checked_route(dst: Region, src: Region, routes: Container[tuple[str, str]]) -> tuple[str, str]:
    """The memories of a copy's source and destination, which hold one dtype."""
    require_tensors(dst, src)
    start, end = src.memory.kind, dst.memory.kind
    if (start, end) not in routes:
        raise fault(_("it does not copy from {start} to {end}.").format(start=start, end=end))
    require_one_dtype(dst, src)
    return start, end


def require_support(*types: DType, masked: bool = False, support: Support | None = None) -> None:
    """Checks that the chip has the running instruction for these dtypes, by its own table or that of one form."""
    instruction, family = running_instruction(), current_core().chip.family
    if not (support := support or instruction.support).takes(family, *types, masked=masked):
        what = ", ".join(map(str, types)) or instruction.name
        if support.takes(family, *types):
            what = _("{dtype} in the mask form").format(dtype=what)
        raise unsupported(what, lambda family: support.takes(family, *types, masked=masked))


def require_family(what: str, *families: str) -> None:
    if current_core().chip.family not in families:
        raise unsupported(what, families.__contains__)


def unsupported(what: str, takes: Callable[[str], object]) -> KernelFault:
    problem = _("{chip} does not take {what}.").format(chip=current_core().chip.name, what=what)
    return fault(problem, supported_chips_hint(chip for chip in CHIPS if takes(chip.family)))


def not_emulated(name: str) -> KernelFault:
    return fault(_("{name} is not emulated.").format(name=name))
