"""The decorators that declare instructions, parameter records and enums, and offer them as names of `asc`."""

from collections.abc import Callable, Mapping, Sequence
from functools import wraps
from sys import _getframe
from traceback import walk_stack
from types import CodeType
from typing import Annotated, Any, NamedTuple, TypeVar, cast

from ascend_gui.emulator.machine.core import OtherCoresWork, current_core, running_core
from ascend_gui.emulator.machine.instruction import INSTRUCTIONS, Instruction, Pipe, Trait
from ascend_gui.emulator.machine.notes import SourceLine
from ascend_gui.emulator.machine.overloads import snake_case
from ascend_gui.emulator.machine.support import ANY_CHIP, Support

_Function = TypeVar("_Function", bound=Callable[..., Any])
PUBLIC: dict[str, Any] = {}  # the names of `asc`
CPP_NAMES: dict[object, str] = {}  # of the types that C++ spells in another way


class CppRecord(NamedTuple):
    """How the C++ struct of a parameter record differs from its Python class."""

    constructors: Sequence[str] = ()  # each lists its fields; `_1` and the like are ignored. Default: all, in order
    names: Mapping[str, str] = {}  # of a field, with a space before each further name of it
    defaults: Mapping[str, Any] = {}
    members: str = ""  # C++ for members that the emulator does not read
    template: str = ""  # its template parameters, if not the one element type
    is_aggregate: bool = False  # it has no constructors, so braces fill its arrays


CPP_RECORDS: dict[type, CppRecord] = {}

# The widths of a record's fields in C++
U8 = Annotated[int, "uint8_t"]
U16 = Annotated[int, "uint16_t"]
U32 = Annotated[int, "uint32_t"]
U64 = Annotated[int, "uint64_t"]
Element = Annotated[Any, "T"]  # a value of the tensors' own type


def public(thing: _Function) -> _Function:
    """Offers a class or a function in `asc`."""
    PUBLIC[thing.__name__] = thing
    return thing


def cpp_class(*constructors: str) -> Callable[[_Function], _Function]:
    """Declares a public class whose objects C++ can make. The first signature's template list is the class's own."""

    def declare(kind: _Function) -> _Function:
        name = kind.__name__
        declared = INSTRUCTIONS[f"{name}::{name}"] = Instruction(f"{name}::{name}", None, constructors)
        declared.run, declared.summary = kind, (kind.__doc__ or "").partition("\n")[0]
        return public(kind)

    return declare


def instruction(
    name: str,
    pipe: Pipe | None,
    *signatures: str,
    traits: Trait = Trait.NONE,
    support: Support = ANY_CHIP,
    called_as: str = "",
) -> Callable[[_Function], _Function]:
    """Declares a function or a method as an instruction. The first line of its docstring goes in the manual."""

    def declare(run: _Function) -> _Function:
        summary = (run.__doc__ or "").partition("\n")[0]
        return register(Instruction(name, pipe, signatures, traits, support, summary, called_as), run, run.__name__)

    return declare


def register(
    declared: Instruction, run: _Function, python_name: str = "", namespace: dict[str, Any] = PUBLIC
) -> _Function:
    """Adds an instruction to the table, and gives the function that a kernel calls."""
    INSTRUCTIONS[declared.full_name], declared.run = declared, run
    # Another process finds it again by importing this module, which for a row of a table is not that of `run`.
    importing = (frame for frame, _line in walk_stack(_getframe()) if frame.f_code.co_name == "<module>")
    run.__module__ = next(importing).f_globals["__name__"]
    is_shared = declared.name not in declared.cpp_names and namespace is PUBLIC  # another function chooses it
    if not declared.signatures or declared.owner or is_shared:
        return running_as(declared, run)
    run.__qualname__ = run.__name__ = python_name or snake_case(declared.name)  # for Python's own messages
    namespace[run.__name__] = call = running_as(declared, run)
    return call


def running_as(declared: Instruction, run: _Function) -> _Function:
    """Wraps a function so that, while it runs, checks and records know the instruction and the kernel's line."""

    lines: dict[int, tuple[CodeType, SourceLine]] = {}  # of its callers, by the offset of the call

    @wraps(run)
    def call(*arguments: Any, **named: Any) -> Any:
        core = running_core.get(None) or current_core()
        if not (outer := core.instruction):  # an instruction that is written in others keeps its caller's line
            frame = _getframe(1)
            if (known := lines.get(frame.f_lasti)) and known[0] is frame.f_code:
                core.source = known[1]
            else:
                core.source = core.device.line_of(frame)
                if core.source.file == frame.f_code.co_filename:
                    lines[frame.f_lasti] = frame.f_code, core.source
        core.instruction = declared
        try:
            result = run(*arguments, **named) if named else run(*arguments)  # which spares a copy of the dict
            if core.afterwards:
                core.finish_instruction()
            return result
        except OtherCoresWork:
            return None
        finally:
            core.instruction = outer

    return cast(_Function, call)
