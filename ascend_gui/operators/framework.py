"""What a framework does around a kernel. Each is one step of the trace, on no pipe."""

from ascend_gui.emulator.instructions.cube.fractals import move
from ascend_gui.emulator.machine.core import current_core
from ascend_gui.emulator.machine.declaring import instruction
from ascend_gui.emulator.machine.instruction import Trait
from ascend_gui.emulator.machine.memory import Access, Region
from ascend_gui.emulator.machine.patterns import Span, Strided
from ascend_gui.tensors.layouts import Layout
from ascend_gui.tensors.shapes import Shape


@instruction("TransData", None, traits=Trait.MOVES | Trait.REFORMATS)
def trans_data(dst: Region, new: Layout, src: Region, old: Layout) -> None:
    """Copies a tensor into another format, with zeros as filler."""
    current_core().issue((Access(dst, Strided.of(new)),), (Access(src, Strided.of(old)),), new.name)
    Access(dst, Span(new.size)).write(new.to_storage(old.to_logical(Access(src, Span(old.size)).read())))


@instruction("BroadcastTo", None, traits=Trait.MOVES)
def broadcast_to(target: Access, source: Access, shape: Shape) -> None:
    """Copies a tensor to a larger shape, for a kernel that does not broadcast."""
    move(target, source, shape)


@instruction("Framework::DumpTensor", None, traits=Trait.MOVES)
def dump_tensor(target: Access, source: Access) -> None:
    """Copies a matrix out of L0A or L0B, which no kernel can do, so that it can be compared."""
    move(target, source)
