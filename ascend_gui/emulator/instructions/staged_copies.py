"""Copies between UB and L1 that have a name of their own, and the SPM buffer, where a kernel parks data from UB."""

from typing import Any

from ascend_gui.emulator.instructions.across_cores import reached
from ascend_gui.emulator.instructions.conversions import Nd2NzParams, nz_patterns
from ascend_gui.emulator.instructions.copies import DataCopyExtParams, DataCopyParams, copy_plainly, data_copy
from ascend_gui.emulator.instructions.vector.settings import left_by
from ascend_gui.emulator.kernel.pipes import TPipe
from ascend_gui.emulator.kernel.queues import TBuf
from ascend_gui.emulator.kernel.tensors import TPosition
from ascend_gui.emulator.machine.checks import (
    checked_route,
    require_family,
    require_limits,
    require_record,
    require_support,
    require_tensors,
)
from ascend_gui.emulator.machine.core import current_core, fault
from ascend_gui.emulator.machine.declaring import instruction, public
from ascend_gui.emulator.machine.instruction import Pipe, Trait
from ascend_gui.emulator.machine.memory import Access, Region
from ascend_gui.emulator.machine.patterns import Listed, offsets
from ascend_gui.emulator.machine.support import Support
from ascend_gui.emulator.machine.trace import with_filler
from ascend_gui.i18n import _
from ascend_gui.tensors.dtypes import UINT8
from ascend_gui.tensors.shapes import round_up

_MOVES = Trait.MOVES | Trait.KEEPS_BITS
_SPM = Support("* | * | | * | * | *")


@instruction(
    "DataCopyL1ToUB",
    Pipe.MTE1,
    *(
        f"<T, uint8_t sub_block_id = 0>(Local<T> dst, Local<T> src, {kind} count)"
        for kind in ("uint32_t", "DataCopyParams")
    ),
    traits=_MOVES,
    support=Support("* | | | | |"),
)
def data_copy_l1_to_ub(dst: Region, src: Region, count: int | DataCopyParams, sub_block_id: int = 0) -> None:
    """DataCopy from L1 to the UB of one of the block's vector cores."""
    checked_route(dst, src, {("L1", "UB")})
    require_support()
    copy_plainly(dst, src, count, sub_block_id)


@public
@instruction(
    "DataCopyPadToL1",
    Pipe.MTE3,
    "<T>(Local<T> dst, Local<T> src, DataCopyExtParams data_copy_params, Nd2NzParams nd2nz_params)",
    traits=_MOVES,
    support=Support("* | * | | | |"),
    called_as="DataCopyPad",
)
def copy_pad_to_l1(dst: Region, src: Region, data_copy_params: DataCopyExtParams, nd2nz_params: Nd2NzParams) -> None:
    """As a DataCopyPad from UB to GM, and then a DataCopy of that matrix to L1 in NZ."""
    core, pieces, dtype = current_core(), data_copy_params, src.dtype
    checked_route(dst, src, {("UB", "L1")})
    require_support()
    require_record("data_copy_params", pieces, DataCopyExtParams)
    require_record("nd2nz_params", nd2nz_params, Nd2NzParams)
    require_limits(
        pieces, {"block_len": (dtype.sizeof(), 2**21 - 1), "src_stride": (0, 65535), "dst_stride": (0, 2**21)}
    )
    require_limits(nd2nz_params, dict.fromkeys(vars(nd2nz_params), (0, 65535)) | {"nd_num": (1, 1)})
    nd, nz, *spare = nz_patterns(dtype.per_block, False, False, *vars(nd2nz_params).values())
    length = pieces.block_len // dtype.sizeof()
    piece, within = divmod(offsets(nd), length + pieces.dst_stride // dtype.sizeof())
    if (within >= length).any() or (piece >= pieces.block_count).any():
        raise fault(_("nd2nzParams reaches elements that dataCopyParams does not copy."))
    pitch, dst = round_up(length, dtype.per_block) + pieces.src_stride * dtype.per_block, reached(core, dst, src)
    target, source = Access(dst, nz), Access(src, Listed((piece * pitch + within).reshape(nz.shape)))
    fillers = [Access(dst, pattern) for pattern in spare]
    core.issue((target, *fillers), (source,), pieces, nd2nz_params, flow=with_filler)
    for filler in fillers:
        filler.write(dtype.encode(0))
    target.copy(source)


@instruction("TPipe::InitSpmBuffer", None, "<T>(Global<T> workspace, int32_t size)", "(int32_t size)", support=_SPM)
def init_spm_buffer(pipe: TPipe, size: int, workspace: Region | None = None) -> None:
    """Says where the SPM buffer lies: in a workspace, or on the older chips in L1."""
    require_support()
    if workspace is None:
        require_family(_("an SPM buffer in L1"), "310P", "910", "X90", "9030")
        pipe.init_buffer(buf=(buffer := TBuf(TPosition.SPM)), num=size)
        workspace = buffer.get(UINT8)
    require_tensors(workspace)
    current_core().registers.results["SPM"] = workspace.pinned()


_PARKED = [f"<T>(Local<T> tensor, {kind} count, int32_t offset = 0)" for kind in ("int32_t", "DataCopyParams")]


@instruction("TPipe::WriteSpmBuffer", None, *_PARKED, support=_SPM)
def write_spm_buffer(pipe: TPipe, tensor: Region, count: Any, offset: int = 0) -> None:
    """Copies a tensor there, between two barriers. As in the vendor's code, `offset` counts elements."""
    _between_barriers(_spm(tensor, offset), tensor, count)


@instruction("TPipe::ReadSpmBuffer", None, *_PARKED, support=_SPM)
def read_spm_buffer(pipe: TPipe, tensor: Region, count: Any, offset: int = 0) -> None:
    """Copies it back."""
    _between_barriers(tensor, _spm(tensor, offset), count)


def _spm(tensor: Region, offset: int) -> Region:
    buffer: Region = left_by("InitSpmBuffer", "SPM")
    return buffer.typed(tensor.dtype)[offset]


def _between_barriers(dst: Region, src: Region, count: Any) -> None:
    core = current_core()
    core.order.finish_all(core.device.steps)
    data_copy(dst, src, count)
    core.order.finish_all(core.device.steps)
