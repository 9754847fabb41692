"""Declares the calls of the high-level library, whose signatures have many optional parts."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from itertools import product
from typing import Any, TypeVar

from ascend_gui.emulator.library.namespaces import ADV
from ascend_gui.emulator.machine.declaring import CPP_RECORDS, CppRecord, public, register
from ascend_gui.emulator.machine.instruction import Instruction, Pipe, Trait
from ascend_gui.emulator.machine.overloads import snake_case
from ascend_gui.emulator.machine.support import Support

_Function = TypeVar("_Function", bound=Callable[..., Any])
TEMP = "Local<uint8_t> temp_buffer"
REUSE = "bool _reuse = false"
BASIC = "bool _basic = false"
CONFIG = "const auto& _config = ascend_gui::usual"  # it picks an algorithm, which changes only the last bits


@dataclass(eq=False, kw_only=True)
class LibraryCall(Instruction):
    """The vendor writes it in many vector instructions. Here it is one step."""

    work: tuple[int, int] = (0, 0)  # its work space as a multiple of its source, for 16 bits and for 32
    roles: str = ""  # the names of its reads, if not those of its tensors after dst

    def __post_init__(self) -> None:
        self.owner, self.name = "", self.cpp_names[0] if self.called_as else self.full_name  # as the kernel spells it

    def role(self, read: int) -> str:
        return names[read] if read < len(names := self.roles.split()) else super().role(read)

    def work_factor(self, element_bytes: int) -> int:
        return self.work[element_bytes > 2]


def forms(*signatures: str) -> tuple[str, ...]:
    """Writes out the overloads. `a|b` is either parameter, and `a|` is an optional one."""
    written = []
    for signature in signatures:
        template, parameters, result = re.split("[()]", signature)
        choices = product(*(each.split("|") for each in parameters.split(", ")))
        written += [f"{template}({', '.join(filter(None, chosen))}){result}" for chosen in choices]
    return tuple(written)


def chips(dtypes: str = "F", *, later: str = "", also: str = "310P", exact: bool = False) -> Support:
    """The A2 and the families of `also` take `dtypes`. The 950 takes those of `later` as well."""
    cells = (dtypes * (family in f"A2 {also}") for family in ("A2", "310B", "310P", "910", "Kirin"))
    return Support(" | ".join([f"{dtypes} {later}", *cells]), approximate="" if exact else "*")


def only_950(dtypes: str, *, exact: bool = True) -> Support:
    return Support(f"{dtypes} | | | | |", approximate="" if exact else "*")


def library_call(
    name: str, *signatures: str, support: Support, summary: str = "", traits: Trait = Trait.NONE, **more: Any
) -> Callable[[_Function], _Function]:
    """Declares a function as a call of `asc.adv`. `more` has further fields of LibraryCall."""

    def declare(run: _Function) -> _Function:
        first_line = summary or (run.__doc__ or "").partition("\n")[0]
        declared = LibraryCall(name, Pipe.V, forms(*signatures), traits, support, first_line, **more)
        return register(declared, run, snake_case(declared.name) if summary else run.__name__, ADV.own)

    return declare


def record(kind: _Function) -> _Function:
    """A public NamedTuple that C++ may fill in part, as it may the vendor's plain struct."""
    fields = kind._fields  # type: ignore[attr-defined]
    CPP_RECORDS[kind] = CppRecord([" ".join(fields[: count + 1]) for count in range(len(fields))])  # type: ignore[index]
    return public(kind)
