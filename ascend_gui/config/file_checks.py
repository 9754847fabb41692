"""Problems of the files that a config names, and edits of their paths."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path

from ascend_gui.config.document import Document, Edit
from ascend_gui.config.edits import set_values, setting
from ascend_gui.config.entries import bin_name
from ascend_gui.config.findings import Fix, Problem, setting_fix
from ascend_gui.config.model import TensorSpec
from ascend_gui.config.syntax import JsonPath
from ascend_gui.config.workspace import Workspace, base_name
from ascend_gui.errors import EXPECTED, explain
from ascend_gui.files import exists, stamp
from ascend_gui.i18n import _
from ascend_gui.tensors.loading import is_npy, open_tensor
from ascend_gui.tensors.shapes import fitting_dtypes, fitting_shapes

_ZIP_MAGIC = b"PK\x03\x04"


def file_problems(workspace: Workspace, spec: TensorSpec) -> Iterator[Problem]:
    if not spec.is_stored or (spec.direction == "output" and not spec.data_file):
        return
    at_file = partial(Problem, path=(*spec.path, "data_file"), about_data=True)
    found = [file for file in workspace.candidates(spec) if spec.data_file and exists(file)]
    try:
        workspace.open(spec)
        if found[0].suffix.lower() != ".npy" and is_npy(found[0]):
            message = _("{file} is an .npy file. ascendebug would take its header for data; write it with tofile().")
            yield at_file(message.format(file=found[0]), severity="warning")
    except EXPECTED as error:
        if not found:
            is_due = workspace.config.gen_data and spec.data_file  # ascendebug makes it as it runs
            fixes = tuple(_missing_fixes(workspace, spec))
            yield at_file(explain(error), severity="warning" if is_due else "error", fixes=fixes)
        elif _is_zip(found[0]):
            message = _("{file} is a zip archive, such as torch.save writes, not raw data. Write it with tofile().")
            yield at_file(message.format(file=found[0]))
        else:
            remake = (_generating(),) if spec.direction == "input" else ()
            yield at_file(explain(error), fixes=(*fitting_fixes(workspace, spec), *remake))
    if len(found) > 1 and not found[0].samefile(found[1]):
        message = _("{used} is used, but {other} exists too.").format(used=found[0], other=found[1])
        yield at_file(message, severity="warning")


def _generating() -> Fix:
    return Fix(_("Generate data…"), "generate")


def _missing_fixes(workspace: Workspace, spec: TensorSpec) -> Iterator[Fix]:
    path = (*spec.path, "data_file")
    if not spec.data_file:
        yield setting_fix(path, bin_name(spec.name))
        return
    if exists(workspace.folder / base_name(spec.data_file)):
        yield Fix(_("Use the files beside the config"), partial(repoint, workspace=workspace, folder=workspace.folder))
    if spec.direction == "input" or workspace.script:
        yield _generating()
    if not workspace.config.gen_data:
        yield Fix(_("Point all paths at another folder…"), "repoint")
    if spec.direction == "output":
        yield Fix(_("Save the result as golden…"), "golden")
        yield Fix(_("Go without a golden"), setting({path: ""}))


def fitting_fixes(workspace: Workspace, spec: TensorSpec) -> tuple[Fix, ...]:
    """The shapes and dtypes that would make a tensor agree with its file."""
    file, dtype, shape = workspace.data_path(spec), spec.dtype, spec.shape or ()
    shape_path, dtype_path = (*spec.path, "shape"), (*spec.path, "dtype")
    with suppress(*EXPECTED):
        if is_npy(file):
            stored = open_tensor(file)
            values = {dtype_path: stored.dtype.name, shape_path: list(stored.shape)}
            return (Fix(_("Take the dtype and shape of the file"), setting(values)),)
        if dtype and not spec.layout:
            size, is_open = stamp(file).size, min(shape, default=0) < 0
            shapes = [each for each in fitting_shapes(size, dtype, shape) if min(each) >= 0]
            dtypes = [] if is_open else sorted(fitting_dtypes(size, shape), key=lambda other: other.kind != dtype.kind)
            return (
                *(setting_fix(shape_path, list(each)) for each in shapes[:2]),
                *(setting_fix(dtype_path, each.name) for each in dtypes[:2]),
            )
    return ()


def _is_zip(file: Path) -> bool:
    with suppress(*EXPECTED):
        stamp(file)
        with file.open("rb") as stream:
            return stream.read(len(_ZIP_MAGIC)) == _ZIP_MAGIC
    return False


def path_problems(workspace: Workspace) -> Iterator[Problem]:
    config = workspace.config
    if workspace.script and not exists(workspace.script):
        message = _("The script {file} does not exist. Check the path.").format(file=workspace.script)
        yield Problem(message, ("data_script",), "warning", about_data=True)
    inputs = {base_name(spec.data_file): spec for spec in config.inputs if spec.is_stored and spec.data_file}
    for spec in config.outputs:
        if spec.is_stored and (twin := inputs.get(base_name(spec.data_file))):
            message = _(
                "The golden of {output} and the input {input} share the file name {file}. "
                "ascendebug copies both into one folder, where one replaces the other."
            ).format(output=spec.name, input=twin.name, file=base_name(spec.data_file))
            yield Problem(message, (*spec.path, "data_file"), "warning", about_data=True)
    relative = (spec for spec in _named(workspace) if not config.gen_data and not Path(spec.data_file).is_absolute())
    if first := next((spec for spec in relative if exists(workspace.folder / spec.data_file)), None):
        message = _("{file} is a relative path; ascendebug asks for absolute ones.").format(file=first.data_file)
        fix = Fix(_("Make all paths absolute"), partial(make_absolute, workspace=workspace))
        yield Problem(message, (*first.path, "data_file"), "warning", about_data=True, fixes=(fix,))


def make_absolute(document: Document, workspace: Workspace) -> Edit:
    """With `gen_data`, a data_file has to stay a bare name, which the script writes."""
    specs = [] if workspace.config.gen_data else _named(workspace)
    values: dict[JsonPath, object] = {(*spec.path, "data_file"): workspace.data_path(spec).as_posix() for spec in specs}
    if workspace.script:
        values["data_script",] = workspace.script.as_posix()
    return set_values(document, values)


def repoint(document: Document, workspace: Workspace, folder: Path) -> Edit:
    """Keeps as many of each path's own folders as `folder` has too, so that input/ and output/ stay apart."""

    def moved(old: str) -> str:
        parts = [part for part in old.replace("\\", "/").split("/") if part.strip(".") and ":" not in part]
        tails = (folder.joinpath(*parts[start:]) for start in range(len(parts)))
        return next(filter(exists, tails), folder / base_name(old)).as_posix()

    values = {(*spec.path, "data_file"): moved(spec.data_file) for spec in _named(workspace)}
    if workspace.script and not exists(workspace.script):
        values["data_script",] = moved(workspace.config.data_script)
    return set_values(document, values)


def _named(workspace: Workspace) -> list[TensorSpec]:
    return [spec for spec in workspace.config.tensors if spec.data_file]
