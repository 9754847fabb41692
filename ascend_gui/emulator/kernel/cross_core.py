"""Calls that make cores wait for each other."""

from collections.abc import Hashable, Sequence
from enum import IntEnum

from ascend_gui.emulator.kernel.events import PipeID, pipe_named
from ascend_gui.emulator.kernel.tensors import GlobalAddress, GlobalTensor, LocalTensor
from ascend_gui.emulator.machine.checks import require_family, require_range, require_support, require_tensors
from ascend_gui.emulator.machine.core import Core, current_core, fault, out_of_bounds
from ascend_gui.emulator.machine.declaring import cpp_class, instruction, public
from ascend_gui.emulator.machine.hazards.findings import HazardKind
from ascend_gui.emulator.machine.instruction import Pipe, Trait
from ascend_gui.emulator.machine.memory import Access, Region
from ascend_gui.emulator.machine.patterns import Span
from ascend_gui.emulator.machine.support import Support
from ascend_gui.emulator.machine.teams import Role
from ascend_gui.i18n import _
from ascend_gui.tensors.dtypes import BLOCK_BYTES, UINT8

_WORKSPACES = "Global<int32_t> gm_workspace, Local<int32_t> ub_workspace"
_IB_SIGNATURE = f"<bool is_aiv_only = true>({_WORKSPACES}, int32_t block_idx, int32_t event_id)"
_POLLING, _CHAINED, _FLAGS = Support("* | * | | * | * |"), Support("* | * | | * | |"), Support("* | * | | | |")
_FLAG_IDS = 16
_GROUP_SLOT_BYTES = 512
_MOST_WAITING_BLOCKS = 256  # each keeps its memories while it waits


@instruction(
    "SyncAll",
    None,
    "<bool is_aiv_only = true>()",
    f"<bool is_aiv_only = true>({_WORKSPACES}, int32_t used_cores = 0)",
    traits=Trait.SYNC,
    support=Support("* | * | | * | * | *"),
)
def sync_all(
    gm_workspace: GlobalTensor | bool | None = None,
    ub_workspace: LocalTensor | None = None,
    used_cores: int = 0,
    is_aiv_only: bool = True,
) -> None:
    """Waits until all vector cores, or all cores, have finished their earlier work."""
    core = current_core()
    require_support()
    if isinstance(gm_workspace, bool):
        is_aiv_only = gm_workspace
    if gm_workspace is None or isinstance(gm_workspace, bool):
        require_family(_("SyncAll without a workspace"), "950", "A2", "X90", "9030")
        team = _own_kind(core) if is_aiv_only else core.launch.roles
    elif core.is_vector:
        team = _own_kind(core)
        require_range("used_cores", used_cores, 0, len(team))
        team = team[: used_cores or None]
        _require_room(ub_workspace, len(team))
        _require_zeros(core, gm_workspace, 0, len(team))
    else:
        return
    if core.role in team:
        _require_all_at_once(core, team)
    meet(core, team, "all")


def meet(core: Core, team: Sequence[Role], flag: str) -> None:
    """A barrier of some cores. One that is not among them only finishes its own work."""
    _finish_own_work(core)
    if core.role in team:
        core.launch.signals.send(core.order.signal_to_cores(Pipe.S, core.device.steps), flag, core.role, team, team)
        _receive(core, (core.index, flag))


@instruction(
    "CrossCoreSetFlag", None, "<uint8_t mode_id, PipeID pipe>(uint16_t flag_id)", traits=Trait.SYNC, support=_FLAGS
)
def cross_core_set_flag(flag_id: int, mode_id: int, pipe: PipeID) -> None:
    """Tells other cores once a pipe has finished its earlier work.

    Mode 0 joins all cores of one kind, 1 the vector cores of a block, 2 its cube core with both, and 4 with one.
    """
    core, named = current_core(), pipe_named(pipe)
    require_support()
    require_range("flag_id", flag_id, 0, 65535)
    if not named or (named is Pipe.S and mode_id != 4):
        raise fault(_("it cannot follow {pipe}.").format(pipe=PipeID(pipe).name))
    senders, receivers, flag = _parties(core, mode_id, int(flag_id))
    if mode_id == 0:
        _require_all_at_once(core, senders)
    known, place = core.order.signal_to_cores(named, core.device.steps), core.place(named)
    core.record_sync(int(mode_id), PipeID(pipe), int(flag_id))
    core.launch.signals.send(known, flag, core.role, senders, receivers, place)


def _parties(core: Core, mode: int, flag: int) -> tuple[Sequence[Role], Sequence[Role], int]:
    """The cores that must all set a flag, those that then get it, and its id as they know it."""
    block = core.launch.blocks[core.role.block]
    own = [role for role in block if role.is_vector == core.is_vector]
    others = [role for role in block if role not in own]
    if mode in (0, 1):
        team = own if mode else _own_kind(core)
        return team, team, flag % _FLAG_IDS
    if mode not in (2, 4):
        raise fault(_("mode_id is {mode}, not 0, 1, 2 or 4.").format(mode=mode))
    if not others:
        raise fault(
            _("mode {mode} needs a cube core and vector cores. Use the kernel type MIX_AIC_1_2.").format(mode=mode)
        )
    if mode == 2:
        return own, others, flag % _FLAG_IDS
    require_family(_("mode 4"), "950")
    if core.is_vector:
        return [core.role], others, flag + _FLAG_IDS * core.role.sub_block
    return own, others[flag // _FLAG_IDS :][:1], flag % _FLAG_IDS


@instruction(
    "CrossCoreWaitFlag",
    None,
    "<uint8_t mode_id = 0, PipeID pipe = PIPE_S>(uint16_t flag_id)",
    traits=Trait.SYNC,
    support=_FLAGS,
)
def cross_core_wait_flag(flag_id: int, mode_id: int = 0, pipe: PipeID = PipeID.PIPE_S) -> None:
    """Waits for a flag from other cores. Work that was issued before goes on."""
    core = current_core()
    require_support()
    require_range("flag_id", flag_id, 0, 65535)
    pipe_named(pipe)
    core.record_sync(int(mode_id), PipeID(pipe), int(flag_id))
    _receive(core, (core.index, int(flag_id if mode_id == 4 else flag_id % _FLAG_IDS)))


@instruction("IBSet", None, _IB_SIGNATURE, traits=Trait.SYNC, support=_POLLING)
def ib_set(
    gm_workspace: GlobalTensor, ub_workspace: LocalTensor, block_idx: int, event_id: int, is_aiv_only: bool = True
) -> None:
    """Tells the core that calls IBWait with the same arguments that this one's earlier work has finished."""
    if (core := current_core()).is_vector:
        slot = _slot(core, gm_workspace, ub_workspace, block_idx, event_id, is_aiv_only)
        inbox = core.launch.signals.inbox(slot)
        core.wait_for_cores(lambda: not inbox)  # the slot holds one sign at a time
        inbox.append((core.order.signal_to_cores(Pipe.S, core.device.steps), None))


@instruction("IBWait", None, _IB_SIGNATURE, traits=Trait.SYNC, support=_POLLING)
def ib_wait(
    gm_workspace: GlobalTensor, ub_workspace: LocalTensor, block_idx: int, event_id: int, is_aiv_only: bool = True
) -> None:
    """Waits for the IBSet with the same arguments."""
    if (core := current_core()).is_vector:
        _receive(core, _slot(core, gm_workspace, ub_workspace, block_idx, event_id, is_aiv_only))


def _slot(core: Core, gm: Region, ub: Region, block_idx: int, event_id: int, is_aiv_only: bool) -> Hashable:
    require_support()
    cores = core.count * (2 if core.chip.is_split and not is_aiv_only else 1)
    require_range("block_idx", block_idx, 0, 2**31 - 1)
    require_range("event_id", event_id, 0, 2**31 - 1)
    _require_room(ub, 1)
    _require_zeros(core, gm, block := int(cores * event_id + block_idx), 1)
    _require_all_at_once(core, _own_kind(core))
    _finish_own_work(core, int(block_idx), int(event_id))
    return gm.memory, gm.address + block * BLOCK_BYTES


@instruction("InitDetermineComputeWorkspace", None, f"({_WORKSPACES})", traits=Trait.SYNC, support=_CHAINED)
def init_determine_compute_workspace(gm_workspace: GlobalTensor, ub_workspace: LocalTensor) -> None:
    """Clears the workspace of WaitPreBlock and NotifyNextBlock."""
    if core := _link_of_chain(gm_workspace, ub_workspace):
        Access(gm_workspace.typed(UINT8), Span(core.count * BLOCK_BYTES)).write(UINT8.encode(0))


@instruction("WaitPreBlock", None, f"({_WORKSPACES})", traits=Trait.SYNC, support=_CHAINED)
def wait_pre_block(gm_workspace: GlobalTensor, ub_workspace: LocalTensor) -> None:
    """Waits until the core before has called NotifyNextBlock. So the cores add up in a fixed order."""
    if core := _link_of_chain(gm_workspace, ub_workspace):
        if core.index or core.registers.has_chained:  # core 0 waits only for the round before
            _receive(core, (core.index, "chain"))
        core.registers.has_chained = True


@instruction("NotifyNextBlock", None, f"({_WORKSPACES})", traits=Trait.SYNC, support=_CHAINED)
def notify_next_block(gm_workspace: GlobalTensor, ub_workspace: LocalTensor) -> None:
    """Lets the next core past its WaitPreBlock."""
    if core := _link_of_chain(gm_workspace, ub_workspace):
        inbox = core.launch.signals.inbox(((core.index + 1) % len(_own_kind(core)), "chain"))
        inbox.append((core.order.signal_to_cores(Pipe.S, core.device.steps), None))


@public
class PipeMode(IntEnum):
    SCALAR_MODE = 0
    MTE3_MODE = 1


@cpp_class("<PipeMode _mode>(GM_ADDR workspace, uint32_t arrive_size, uint32_t wait_size)")
class GroupBarrier:
    """One group of vector cores waits until all of another group have arrived."""

    def __init__(self, workspace: GlobalAddress, arrive_size: int, wait_size: int) -> None:
        self._workspace, self._arriving, self._waiting = workspace.region, arrive_size, wait_size

    @instruction("GroupBarrier::Arrive", None, "(uint32_t arrive_index)", traits=Trait.SYNC, support=_FLAGS)
    def arrive(self, arrive_index: int) -> None:
        """Tells the waiting group, once this core's earlier copies from UB have finished."""
        if core := self._joined("arrive_index", arrive_index, self._arriving):
            known = core.order.signal_to_cores(Pipe.MTE3, core.device.steps - 1)
            for wait_index in range(self._waiting):
                core.launch.signals.inbox(self._key(arrive_index, wait_index)).append((known, None))

    @instruction("GroupBarrier::Wait", None, "(uint32_t wait_index)", traits=Trait.SYNC, support=_FLAGS)
    def wait(self, wait_index: int) -> None:
        """Waits for the Arrive of each core of the other group."""
        if core := self._joined("wait_index", wait_index, self._waiting):
            for arrive_index in range(self._arriving):
                _receive(core, self._key(arrive_index, wait_index))

    @instruction("GroupBarrier::GetWorkspaceLen", None, "() -> uint64_t", support=_FLAGS)
    def get_workspace_len(self) -> int:
        """The bytes of GM that it counts in."""
        return max(self._arriving, self._waiting) * _GROUP_SLOT_BYTES

    def _joined(self, name: str, index: int, size: int) -> Core | None:
        if not (core := current_core()).is_vector:
            return None
        require_support()
        require_range(name, index, 0, size - 1)
        _require_zeros(core, self._workspace, index * _GROUP_SLOT_BYTES // BLOCK_BYTES, 1)
        _require_all_at_once(core, _own_kind(core))
        core.record_sync(int(index))
        return core

    def _key(self, *indexes: int) -> Hashable:
        return self._workspace.memory, self._workspace.address, *indexes


def _link_of_chain(gm: Region, ub: Region) -> Core | None:
    """The running core with its work finished, unless it is a cube core."""
    core = current_core()
    require_support()
    _require_room(gm, core.count)
    _require_room(ub, core.count)
    _finish_own_work(core)
    return core if core.is_vector else None


def _own_kind(core: Core) -> list[Role]:
    return [role for role in core.launch.roles if role.is_vector == core.is_vector]


def _finish_own_work(core: Core, *arguments: int) -> None:
    core.order.finish_all(core.device.steps)
    core.record_sync(*arguments)


def _receive(core: Core, key: Hashable) -> None:
    if core.wait_for_cores((inbox := core.launch.signals.inbox(key)).__len__):
        core.order.learn_from_cores(inbox.popleft()[0])


def _require_room(workspace: Region | None, blocks: int) -> None:
    require_tensors(workspace)  # type: ignore[arg-type]
    assert workspace
    if workspace.dtype.nbytes(workspace.size) < blocks * BLOCK_BYTES:
        raise out_of_bounds(workspace, blocks * workspace.dtype.per_block)


def _require_zeros(core: Core, workspace: Region, first: int, blocks: int) -> None:
    """The chip counts in these blocks of GM. The emulator keeps the counts elsewhere, so they stay 0 here."""
    _require_room(workspace, first + blocks)
    counts = Access(workspace.typed(UINT8)[first * BLOCK_BYTES], Span(blocks * BLOCK_BYTES))
    if counts.defined() is not True or counts.read().any():
        message = _("{place} counts in {name}, which does not start as zeros, so it may wait too little or for ever.")
        message = message.format(place=core.place(), name=workspace.memory.name)
        core.report(HazardKind.UNDEFINED, [core.place()], message, _("Clear that workspace first."))


def _require_all_at_once(core: Core, team: Sequence[Role]) -> None:
    """More blocks than cores run in rounds, so the first ones would wait for some that have not started."""
    chip = core.chip
    most = chip.cube_cores if core.launch.is_mixed or not core.is_vector else chip.vector_cores
    if core.count > most and len(team) > 1:
        message = _("{place} needs all {blocks} blocks to run at once, but {chip} runs only {most}.")
        message = message.format(place=core.place(), blocks=core.count, chip=chip.name, most=most)
        fix = _("Launch at most {most} blocks.").format(most=most)
        core.report(HazardKind.DEADLOCK, [core.place()], message, fix)
        if core.count > _MOST_WAITING_BLOCKS:
            raise fault(message, fix)
