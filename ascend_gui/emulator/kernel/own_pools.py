"""The calls with which a kernel's own kind of TBufPool (EXTERN_IMPL_BUFPOOL) gives buffers to queues."""

from ascend_gui.emulator.kernel.pipes import TBufPool, get_tpipe_ptr
from ascend_gui.emulator.kernel.queues import BufferOwner
from ascend_gui.emulator.kernel.tensors import memory_of_position
from ascend_gui.emulator.machine.checks import require_range
from ascend_gui.emulator.machine.declaring import instruction
from ascend_gui.emulator.machine.memory import Region
from ascend_gui.tensors.dtypes import UINT8

_HANDLES_PER_POOL = 1 << 16


@instruction("TBufPool::GetBufHandle", None, "(uint8_t offset) -> TBufHandle")
def get_buf_handle(pool: TBufPool, offset: int) -> int:
    """For a pool of your own: what InitBufHandle needs to know the pool by."""
    if pool not in (pools := get_tpipe_ptr().own_pools):
        pools.append(pool)
    return (pools.index(pool) + 1) * _HANDLES_PER_POOL + offset


@instruction("TBufPool::GetCurAddr", None, "() -> uint32_t")
def get_cur_addr(pool: TBufPool) -> int:
    """The pool's first free byte."""
    memory = memory_of_position(pool.position)
    return pool.room(memory).start + pool.used(memory)


@instruction("TBufPool::SetCurAddr", None, "(uint32_t address)")
def set_cur_addr(pool: TBufPool, address: int) -> None:
    """Moves it."""
    memory = memory_of_position(pool.position)
    pool.handed_out[memory] = address - pool.room(memory).start


def init_start_buf_handle(owner: BufferOwner) -> None:
    """For a pool of your own: starts a new list of buffers."""
    owner.take([])


def init_buf_handle(owner: BufferOwner, index: int, handle: int, address: int, length: int) -> None:
    """Gives one buffer of that list its bytes."""
    pools, memory = get_tpipe_ptr().own_pools, memory_of_position(owner.position)
    require_range("bufhandle", number := handle // _HANDLES_PER_POOL, 1, len(pools))
    require_range("index", index, 0, len(owner.buffers))
    require_range("len", length, 0, memory.size - address)
    (buffer,) = pools[number - 1].add_buffers([Region(memory, UINT8, address, length)], owner.position.name)
    owner.take([*owner.buffers[:index], buffer, *owner.buffers[index + 1 :]])


for _owner in "TBuf", "TQueBind":
    instruction(f"{_owner}::InitStartBufHandle", None, "(TBufHandle _handle, uint8_t _num, uint32_t _len)")(
        init_start_buf_handle
    )
    instruction(
        f"{_owner}::InitBufHandle",
        None,
        "<P>(P _pool, uint32_t index, TBufHandle handle, uint32_t address, uint32_t length)",
    )(init_buf_handle)
