"""Notes for goldens that were saved from the emulator. A match with one shows only that nothing changed."""

from pathlib import Path

from ascend_gui.config.model import TensorSpec
from ascend_gui.config.provenance import record_saved, saved_from
from ascend_gui.i18n import _
from ascend_gui.workflows.configs.check import CheckedConfig


def remember_saved(checked: CheckedConfig, spec: TensorSpec, golden: Path) -> None:
    record_saved(golden, spec, _program(checked))


def golden_notes(checked: CheckedConfig, spec: TensorSpec) -> list[str]:
    if spec.direction != "output" or not spec.data_file:
        return []
    golden = checked.workspace.data_path(spec)
    if not (program := saved_from(golden)):
        return []
    if checked.kernel and program == _program(checked):
        message = _("The golden {file} is this kernel's own earlier output. A match shows only that it is unchanged.")
    else:
        message = _("The golden {file} is an earlier output of {program} in the emulator, not a reference.")
    return [message.format(file=golden.name, program=program)]


def _program(checked: CheckedConfig) -> str:
    return checked.kernel.file.name if checked.kernel else checked.config.op_type
