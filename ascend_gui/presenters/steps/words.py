"""A step in words: its Ascend C call, its source line, and what becomes of one cell."""

from ascend_gui.emulator.machine.instruction import Trait
from ascend_gui.emulator.machine.memory import Region
from ascend_gui.emulator.machine.trace import Record
from ascend_gui.i18n import N_, _
from ascend_gui.presenters.cpp_text import cpp_type, cpp_value
from ascend_gui.presenters.steps.buffers import Buffers
from ascend_gui.presenters.steps.grids import OperandGrid, State, StepGrids
from ascend_gui.presenters.steps.operands import MOST_BYTES, operands
from ascend_gui.tensors.dtypes import DType
from ascend_gui.tensors.text import number_text

_STATE_NAMES = {
    State.UNTOUCHED: N_("not touched"),
    State.SKIPPED: N_("skipped by a stride"),
    State.MASKED: N_("masked off"),
    State.WAITING: N_("its repeat is still to come"),
    State.DONE: N_("its repeat is done"),
    State.PADDING: N_("padding"),
}
_SYNC_CALLS = {
    "AllocTensor": N_("Takes a free buffer of the queue. A chip waits here until its last reader has finished."),
    "EnQue": N_("Puts the buffer in the queue, for the next pipe."),
    "DeQue": N_("Takes the oldest buffer from the queue. A chip waits here until it has been filled."),
    "FreeTensor": N_("Gives the buffer back to the queue, to be filled again."),
    "SetFlag": N_("The first pipe sets the flag when its earlier instructions have finished."),
    "WaitFlag": N_("The second pipe waits here until the flag is set."),
    "PipeBarrier": N_("Later instructions of the pipe wait here until the earlier ones have finished."),
}


def call_text(buffers: Buffers, step: int) -> str:
    """The step as Ascend C writes it."""
    record = buffers.trace[step]
    instruction, template, given = record.instruction, [], []
    name = instruction.cpp_names[0]
    sources = [operand.access for operand in operands(record) if operand.role != "dst"]
    regions = [] if record.has(Trait.WHOLE_CALL) else [access.region for access in (*record.writes[:1], *sources)]
    for argument in (*regions, *record.arguments):
        if isinstance(argument, Region):
            given.append(buffers.view(argument, step))
        elif isinstance(argument, DType) or type(argument).__name__ in instruction.template_types:
            template.append(cpp_value(argument))
        elif type(argument) is int and argument >> 32 > 0:  # a mask, whose bits are its meaning
            given.append(f"{argument:#x}")
        elif record.has(Trait.LANES) and isinstance(argument, list | tuple):
            given.append("{" + ", ".join(f"{word:#x}" for word in argument) + "}")
        else:
            given.append(cpp_value(argument))
    if instruction.owner == "Tensor":
        name = f"{given.pop(0)}.{name}"
    elif given and instruction.overloads and instruction.overloads[0].result.startswith("Local"):
        name = f"{given.pop(0)} = {name}"
    if template:
        types = [cpp_type(region.dtype) for region in regions[: len(instruction.overloads[0].type_names)]]
        starts_with_type = len(instruction.overloads[0].template[0].type) == 1
        name += f"<{_joined(types + template if starts_with_type else template + types)}>"
    return f"{name}({_joined(given)})"


def no_data_text(record: Record) -> str:
    """What a step without operands does."""
    return _(_SYNC_CALLS[record.name]) if record.name in _SYNC_CALLS else _("This instruction moves no data.")


def heading(grid: OperandGrid) -> str:
    """The dtype and address of an operand."""
    region = grid.region
    text = _("{dtype} at byte {address:,} of {memory}").format(
        dtype=region.dtype, address=region.address, memory="GM" if region.memory.is_global else region.memory.name
    )
    if grid.operand.is_cut:
        text += " · " + _("only its first {size} MiB is drawn").format(size=MOST_BYTES >> 20)
    return text


def cell_text(buffers: Buffers, step: int, picture: StepGrids, repeat: int, grid: OperandGrid, cell: int) -> str:
    def element(grid: OperandGrid, cell: int) -> str:
        name, values = buffers.element(grid.region, step, grid.address(cell)), picture.values(grid, repeat)
        if not values or not values.is_known[cell]:
            return name
        if not values.is_real[cell]:
            return _("{element} (never written)").format(element=name)
        return f"{name} = {number_text(values.numbers[cell], grid.dtype)}"

    state = State(grid.states(repeat)[cell])
    facts = [_("block {number}").format(number=grid.block(cell))]
    if (lane := grid.lane(cell, repeat)) is not None:
        facts.append(_("lane {number}").format(number=lane))
    if state in _STATE_NAMES:
        facts.append(_(_STATE_NAMES[state]))
    sources = picture.sources(cell, repeat) if grid is picture.target and state is State.ACTIVE else {}
    made = [
        element(source, int(cells[0]))
        if cells.size == 1
        else _("{count:,} elements of {operand}").format(count=cells.size, operand=source.operand.role)
        for source, cells in sources.items()
        if cells.size
    ]
    return f"{_joined(facts)}:  {element(grid, cell)}" + (f"  ←  {_joined(made)}" if made else "")


def _joined(parts: list[str]) -> str:
    return ", ".join(parts)
