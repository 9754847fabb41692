"""Calls that print from inside a kernel."""

import re
from typing import Any

from ascend_gui.emulator.machine.checks import require_range, require_tensors
from ascend_gui.emulator.machine.core import current_core
from ascend_gui.emulator.machine.declaring import instruction, public
from ascend_gui.emulator.machine.instruction import Pipe, Trait
from ascend_gui.emulator.machine.memory import Access, Region
from ascend_gui.emulator.machine.patterns import Span


@instruction(
    "DumpTensor",
    Pipe.S,
    *(
        f"<T>(Tensor<T> tensor, uint32_t desc, uint32_t dump_size{shape}) -> bool"
        for shape in ("", ", AscendC::ShapeInfo _shape")
    ),
    traits=Trait.PRINTS,
)
def dump_tensor(tensor: Region, desc: int, dump_size: int) -> None:
    """Prints the first elements of a tensor, in the form that `compare` reads."""
    require_tensors(tensor)
    require_range("dump_size", dump_size, 0, 2**32 - 1)
    count, dtype = min(int(dump_size), tensor.size), tensor.dtype
    current_core().record((), (), (tensor.pinned(), desc, dump_size))  # no read: on a chip it waits for every pipe
    values = dtype.decode(Access(tensor, Span(count)).read()).tolist()
    listed = ", ".join(f"{value:d}" if dtype.is_integral else f"{value:f}" for value in values)
    print(
        f"DumpTensor: desc={desc}, addr={tensor.address:x}, data_type={dtype}, position={tensor.memory.kind}, "
        f"dump_size={count}\n[{listed}]"
    )


@public
def printf(format: str, *values: Any) -> None:
    """As in C."""
    print(re.sub(r"(%[-+ #0-9.]*)(?:ll?|h)([diuxX])", r"\1\2", format).replace("%p", "%#x") % values, end="")
