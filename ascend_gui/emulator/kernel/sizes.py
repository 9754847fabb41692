"""The size of a GlobalTensor in C++, where the program keeps it and asks only when it was never set."""

from ascend_gui.emulator.kernel.tensors import GlobalTensor
from ascend_gui.emulator.machine.declaring import instruction
from ascend_gui.emulator.machine.instruction import Pipe


@instruction("GetSize", Pipe.S, "<T>(Global<T> tensor) -> uint64_t", called_as="UnsetSize")
def unset_size(tensor: GlobalTensor) -> int:
    """Warns of a size that was never set. It gives 1, since an unsigned loop would not stop at a negative one."""
    return max(tensor.get_size(), 1)
