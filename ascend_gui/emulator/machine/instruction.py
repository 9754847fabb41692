"""What is known of an instruction before it runs. Steps, lineage, the manual and the type stubs all read this."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from enum import Flag, IntEnum, auto
from functools import cached_property
from importlib import import_module
from typing import Any

from ascend_gui.emulator.machine.overloads import Overload, Parameter, camel_case, parse_overload
from ascend_gui.emulator.machine.support import ANY_CHIP, Support

_DESTINATION = re.compile(r"dst(\d|_value|_index|_list)?")
INSTRUCTIONS: dict[str, "Instruction"] = {}  # by full name


class Pipe(IntEnum):
    """The units of a core. Each works through its own instructions while the others do."""

    S = auto()  # scalar
    V = auto()  # vector
    M = auto()  # cube
    MTE1 = auto()  # copies from L1 to L0
    MTE2 = auto()  # copies from GM
    MTE3 = auto()  # copies from UB
    FIX = auto()  # copies from L0C


ROUTES = {  # the pipe of a copy, by its source and its destination
    **{("GM", target): Pipe.MTE2 for target in ("UB", "L1", "L0A", "L0B")},
    **{("L1", target): Pipe.MTE1 for target in ("L0A", "L0B", "BT", "UB")},
    **dict.fromkeys((("UB", "GM"), ("UB", "L1"), ("L1", "GM")), Pipe.MTE3),
    **{("L0C", target): Pipe.FIX for target in ("GM", "L1", "UB")},
    ("L1", "FB"): Pipe.FIX,
    **dict.fromkeys((("UB", "UB"), ("UB", "L0C")), Pipe.V),
}
_EVENTS = (  # A_B makes pipe B wait for pipe A. Not every pair has one
    "MTE2_MTE1 MTE1_MTE2 MTE1_M M_MTE1 MTE2_V V_MTE2 MTE3_V V_MTE3 M_V V_M V_V MTE3_MTE1 MTE1_MTE3 MTE1_V MTE2_M "
    "M_MTE2 V_MTE1 M_FIX FIX_M MTE3_MTE2 MTE2_MTE3 S_V V_S S_MTE2 MTE2_S S_MTE3 MTE3_S MTE2_FIX FIX_MTE2 FIX_S M_S "
    "FIX_MTE3 MTE1_FIX FIX_MTE1 FIX_FIX FIX_V V_FIX"
)
EVENTS = _EVENTS.split()


class Trait(Flag):
    NONE = 0
    LANES = auto()  # a mask or a count picks the lanes of its repeats
    TOTAL = auto()  # dst gets one result for all repeats
    REPEATS = auto()  # it has no lanes, and the outer loop over dst counts its repeats
    ACCUMULATES = auto()  # it may read dst, as its last source
    MOVES = auto()  # it moves data, and computes nothing
    KEEPS_BITS = auto()  # each part of an element comes from the same part of its source
    FILLS = auto()  # it may store a scalar or padding in place of a source's element
    SYNC = auto()  # it orders pipes or cores
    UNCACHED = auto()  # a scalar access to GM that goes past the cache. If it reads and writes, it is atomic
    PRINTS = auto()  # it writes to standard output
    REFORMATS = auto()  # the framework's change of format, before or after a kernel
    WHOLE_CALL = auto()  # its record's arguments are all those of the call, with no operands to put before them


@dataclass(eq=False)
class Instruction:
    full_name: str  # as in Ascend C, such as Add or TQueBind::EnQue
    pipe: Pipe | None  # None for a copy, whose route decides, and for a call that runs on no pipe
    signatures: tuple[str, ...]  # in the notation of overloads.py
    traits: Trait = Trait.NONE
    support: Support = ANY_CHIP
    summary: str = ""
    called_as: str = ""  # its C++ names, if not its own: several instructions may share one
    run: Callable[..., Any] = field(init=False, repr=False)

    def __post_init__(self) -> None:
        self.owner, _colons, self.name = self.full_name.rpartition("::")

    def __reduce__(self) -> tuple[object, ...]:
        return _declared, (self.run.__module__, self.full_name)  # stays one object across processes

    @property
    def cpp_names(self) -> list[str]:
        return (self.called_as or self.name).split()

    @cached_property
    def overloads(self) -> list[Overload]:
        return [parse_overload(signature) for signature in self.signatures]

    @cached_property
    def cpp_overloads(self) -> list[Overload]:
        """With each `Mask` as its two C++ types."""
        texts = (
            text.replace("Mask mask", f"{mask} mask")
            for text in self.signatures
            for mask in ("uint64_t", "uint64_t[2]")
        )
        return [parse_overload(text) for text in dict.fromkeys(texts)]

    @cached_property
    def sources(self) -> list[Parameter]:
        """The tensors that follow dst in its longest overload. A record's reads come in this order."""
        lists = (
            [each for each in form.parameters if each.element and each.name != "scalar"] for form in self.overloads
        )
        return [each for each in max(lists, key=len, default=[]) if not _DESTINATION.fullmatch(each.name)]

    @cached_property
    def template_types(self) -> set[str]:
        """The types of the values that C++ gives in angle brackets."""
        return {each.type for overload in self.overloads for each in overload.template} - {"bool"}

    def role(self, read: int) -> str:
        """The Ascend C name of the operand behind a record's read."""
        return camel_case(self.sources[read].name) if read < len(self.sources) else f"src{read or ''}"


def _declared(module: str, full_name: str) -> Instruction:
    import_module(module)
    return INSTRUCTIONS[full_name]
