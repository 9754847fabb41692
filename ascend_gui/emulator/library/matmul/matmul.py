"""The Matmul object. Its calls are in its base classes, a module for each job."""

from collections.abc import Iterator
from typing import Any

from ascend_gui.emulator.kernel.tensors import GlobalAddress, GlobalTensor
from ascend_gui.emulator.library.matmul.batches import Batches
from ascend_gui.emulator.library.matmul.operands import MatmulType
from ascend_gui.emulator.library.matmul.settings import MatmulOptions
from ascend_gui.emulator.library.matmul.tiling import TCubeTiling
from ascend_gui.emulator.library.namespaces import ADV
from ascend_gui.emulator.machine.core import CoreEnds, current_core
from ascend_gui.emulator.machine.declaring import CPP_NAMES, cpp_class, instruction
from ascend_gui.emulator.machine.memory import Region
from ascend_gui.errors import UserError
from ascend_gui.i18n import _


@cpp_class("(MatmulOptions options)")
class Matmul(Batches):
    """C = A × B + bias, for the share of one core."""

    def __init__(
        self,
        a: Any = None,
        b: Any = None,
        c: Any = None,
        bias: MatmulType | None = None,
        matmul_config: dict[str, Any] | None = None,
        *,
        options: MatmulOptions | None = None,
    ) -> None:
        config = matmul_config or {}
        if config.get("intra_block_part_sum"):  # which the vendor lists for no chip
            raise UserError(_("{name} is not emulated.").format(name="intra_block_part_sum"))
        known = {name: config[name] for name in MatmulOptions._fields if name in config}
        super().__init__([a, b, c], options or MatmulOptions(**known))

    @instruction("Matmul::End", None, "()", called_as="End WaitIterateAll WaitIterateBatch WaitGetTensorC")
    def end(self) -> None:
        """Waits for the products so far, which here are already done."""

    wait_iterate_all = wait_iterate_batch = wait_get_tensor_c = end

    def set_workspace(self, addr: Region | GlobalAddress, size: int = 0) -> None:
        if isinstance(addr, GlobalAddress):
            dtype, bits = self.types[2].dtype, addr.dtype.bits
            typed = GlobalAddress(
                addr.memory, dtype, addr.elements * bits // dtype.bits, addr.offset * bits // dtype.bits
            )
            (addr := GlobalTensor()).set_global_buffer(typed)
        super().set_workspace(addr)

    def set_user_def_info(self, pointer: object) -> None:
        """Only callbacks read it, and a Python kernel has none."""

    set_self_define_data = set_user_def_info

    def iterate(
        self, en_partial_sum: bool = False, sync: bool = True, local_c_matrix: Region | None = None
    ) -> "_Tiles":
        return _Tiles(self, en_partial_sum, sync, local_c_matrix)


CPP_NAMES[Matmul] = "MatmulObject"  # lib/matmul_intf.h derives the template from it


class _Tiles:
    """`for count in matmul.iterate()`. pyasc writes that loop with `with`, and `asc.jit` turns it into this."""

    def __init__(self, matmul: Matmul, *arguments: Any) -> None:
        self.matmul, self.arguments = matmul, arguments

    def __iter__(self) -> Iterator[int]:
        number = 0
        while self.matmul.next_tile(*self.arguments):
            yield number
            number += 1


@instruction("IsIdleForMatmul", None, "(bool cube_only) -> bool")
def is_idle_for_matmul(cube_only: bool = False) -> bool:
    """Ours, for REGIST_MATMUL_OBJ: in a kernel of both kinds of core, only one kind calls the Matmul."""
    core = current_core()
    return core.launch.is_mixed and core.is_cube != cube_only


def register_matmul(pipe: object, workspace: object, matmul: Matmul, tiling: TCubeTiling | None = None) -> None:
    """A cube core that only serves its vector cores ends here."""
    if not matmul.options.enable_mix_dual_master and is_idle_for_matmul():
        raise CoreEnds
    if tiling is not None:
        matmul.init(tiling)


ADV.own["register_matmul"] = register_matmul
ADV.own["MatmulConfig"] = dict  # pyasc's takes its settings by name; most change only the speed
