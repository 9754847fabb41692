"""The settings of a core, which one instruction leaves for later ones."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple


class Fmatrix(NamedTuple):
    """The image that Load3D reads."""

    height: int
    width: int
    pads: tuple[int, ...]  # left, right, top, bottom


@dataclass
class Registers:
    mask: list[int] | None = None  # a count of lanes, or two words of bits; None is all lanes
    counter_mode: bool = False  # the mask counts the elements of all repeats
    saturation: dict[str, bool] = field(default_factory=dict)  # by SaturationMode; absent is the chip's default
    deq_scale: float = 1  # from int32 to float16
    deq_codes: Any = None  # from int16 to 8 bits: one packed scale and offset, or a tensor of 16
    results: dict[str, Any] = field(default_factory=dict)  # what a sum, a maximum or a merge leaves for a getter
    cube: dict[str, Any] = field(default_factory=dict)  # the cube's other settings, by the call that sets each
    pad_value: Any = None  # of DataCopyPad
    loops: dict[tuple[str, str], Any] = field(default_factory=dict)  # of SetLoopModePara, by route
    fmatrix: dict[int, Fmatrix] = field(default_factory=dict)  # by FmatrixMode, as are the next two
    padding: dict[int, int] = field(default_factory=dict)  # the bits that Load3D pads with
    padding_writes: dict[int, Any] = field(default_factory=dict)  # what set those bits, for the notes
    atomic: Any = None  # in the atomic mode, a function to run before each copy to GM
    has_chained: bool = False  # WaitPreBlock has been called
    mutexes: dict[int, Any] = field(default_factory=dict)  # by id: the last holder, and its signal once it unlocks
    mutex_ids: set[int] = field(default_factory=set)  # those that are taken
    automatic: dict[Any, Any] = field(default_factory=dict)  # the buffers of LocalTensorAuto
    tpipe: Any = None  # the kernel's TPipe
    allocating_tpipe: Any = None  # the one whose buffers are in use
