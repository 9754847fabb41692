"""Runs one kernel of a C++ file that has no main() of its own."""

from collections.abc import Sequence

from ascend_gui.cpp.build import Unit, build, preprocess
from ascend_gui.cpp.server import Argument, run_kernel
from ascend_gui.cpp.source import Entry
from ascend_gui.emulator.kernel.launch import require_core_count
from ascend_gui.emulator.kernel.tensors import GlobalAddress
from ascend_gui.emulator.machine.chips import Chip
from ascend_gui.emulator.machine.core import Device
from ascend_gui.errors import UserError, suggest
from ascend_gui.i18n import _
from ascend_gui.jobs import Job, subjob


def find_entry(unit: Unit, chip: Chip, name: str = "") -> Job[Entry]:
    """The kernel of this name, or else the only one. It is looked for after preprocessing."""
    entries = {entry.name: entry for entry in (yield from preprocess(unit, chip)).entries}
    if name in entries or (not name and len(entries) == 1):
        return entries[name or next(iter(entries))]
    if not entries:
        raise UserError(_("{file} defines no kernel: no function in it is marked __global__.").format(file=unit.file))
    if name:
        message = _("{file} has no function {name}. {advice}")
        raise UserError(message.format(file=unit.file, name=name, advice=suggest(name, entries)))
    message = _("Name the kernel, as in {file}:FUNC. It offers: {names}.")
    raise UserError(message.format(file=unit.file, names=", ".join(entries)))


def run_entry(
    device: Device,
    unit: Unit,
    entry: Entry,
    blocks: int,
    arguments: Sequence[Argument],
    *,
    template_arguments: Sequence[str] = (),
    workspace: GlobalAddress | None = None,
    tiling_key: int = 0,
) -> Job[None]:
    """`template_arguments` are C++, so they must not come from a config unchecked."""
    require_core_count(blocks)
    if len(arguments) != len(entry.parameters):
        message = _("{kernel} takes {count} arguments, but there are {given} for it.")
        raise UserError(message.format(kernel=entry.name, count=len(entry.parameters), given=len(arguments)))
    function = entry.name + f"<{', '.join(template_arguments)}>" * bool(entry.template)
    if not entry.template:  # a kernel may share its name with a function of C, such as abs
        function = f"(void (*)({', '.join(each.type for each in entry.parameters)})){function}"
    executable = yield from subjob(build([unit], device.chip, _main(entry, function)), 0, 0.2)
    yield from subjob(run_kernel(device, executable, blocks, arguments, workspace, tiling_key), 0.2, 1)


def _main(entry: Entry, function: str) -> str:
    """An error in it is shown at the kernel's own line."""
    file = entry.source.file.replace("\\", "\\\\")
    return (
        f'\n# {entry.source.line} "{file}"\n'
        f'static int ascend_gui_main() {{ return ascend_gui::launch_entry("{entry.name}", {function}); }}\n'
        '# 1 "main"\nint main() { return ascend_gui_main(); }\n'
    )
