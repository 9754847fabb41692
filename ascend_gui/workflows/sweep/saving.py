"""The cases of a sweep as config files: one to debug here, or all with their data to run on a device."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from ascend_gui.config.document import Document
from ascend_gui.config.edits import set_values
from ascend_gui.config.entries import bin_name
from ascend_gui.config.syntax import JsonPath
from ascend_gui.config.workspace import file_name
from ascend_gui.errors import UserError
from ascend_gui.files import exists, replacing
from ascend_gui.i18n import _
from ascend_gui.jobs import Job
from ascend_gui.workflows.configs.check import CheckedConfig
from ascend_gui.workflows.configs.kernels import KernelName
from ascend_gui.workflows.configs.relocate import keep_files_found, without_own_keys
from ascend_gui.workflows.sweep.cases import Case
from ascend_gui.workflows.sweep.trial import prepare


def case_name(checked: CheckedConfig, case: Case) -> str:
    return f"{file_name(checked.config.op_type)}_{case.dtype}_{'x'.join(map(str, case.shape))}"


def save_case(base: CheckedConfig, case: Case, file: Path) -> Job[None]:
    """The config names its kernel and keeps its reference, so it needs no data to fail in the same way."""
    yield 0
    _moved(base.with_document(case.applied(base.document)), file).save()


def require_empty(folder: Path) -> None:
    if exists(folder) and any(folder.iterdir()):
        raise UserError(_("{folder} is not empty. Choose a new folder for the cases.").format(folder=folder))


def write_cases(cases: Sequence[Case], folder: Path, base: CheckedConfig) -> Job[list[Path]]:
    """Write a folder for each case: inputs, goldens, and a config without our keys. This runs the reference."""
    require_empty(folder)
    configs = []
    for number, case in enumerate(cases):
        yield number / len(cases)
        _case, checked, read, goldens = prepare(base, case)
        home = folder.absolute() / f"{number + 1:0{len(str(len(cases)))}}_{case_name(base, case)}"
        home.mkdir(parents=True)
        values: dict[JsonPath, object] = {("gen_data",): False, ("data_script",): ""}
        for position, spec in enumerate(spec for spec in checked.config.tensors if spec.is_stored):
            assert spec.dtype
            is_input = spec.direction == "input"
            if not is_input and spec.path not in goldens:
                continue
            tensor = read(spec) if is_input else goldens[spec.path].rounded(spec.dtype)
            file = home / bin_name(f"{'input' if is_input else 'golden'}{position}_{spec.name}")
            with replacing(file, durable=False) as stream:
                stream.write(spec.dtype.pack(tensor.raw()).data)
            values[(*spec.path, "data_file")] = file.as_posix()
        document = _moved(checked, home / f"{file_name(checked.config.op_type)}.json")
        document = without_own_keys(document.apply(set_values(document, values)))
        document.save()
        configs.append(document.path)
    return configs


def _moved(checked: CheckedConfig, file: Path) -> Document:
    """The config for another place, with the kernel and the reference that were chosen for it."""
    document = checked.document
    values: dict[JsonPath, object] = {("reference",): checked.config.reference} if checked.config.reference else {}
    if checked.project:
        values["project",] = checked.project.as_posix()
    elif checked.kernel and checked.kernel != KernelName.of(checked.config, checked.workspace.folder):
        kernel = {"kernel_source": checked.kernel.file.as_posix(), "kernel_name": checked.kernel.function}
        values["kernel_info",] = kernel | {"kernel_includes": []}
    checked = checked.with_document(document.apply(set_values(document, values)))
    edit = keep_files_found(checked, file.absolute().parent, copy=checked.workspace.is_scratch)
    return replace(checked.document.apply(edit), path=file.absolute())
