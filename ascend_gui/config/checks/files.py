"""Problems of the files that a config names, and edits of their paths."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import lru_cache, partial
from pathlib import Path

from ascend_gui.config.document import Document, Edit
from ascend_gui.config.edits import set_values, setting
from ascend_gui.config.entries import bin_name
from ascend_gui.config.model import TensorSpec
from ascend_gui.config.problem import Fix, Problem, Severity, setting_fix
from ascend_gui.config.syntax import JsonPath
from ascend_gui.config.workspace import Workspace, base_name
from ascend_gui.errors import EXPECTED, explain
from ascend_gui.files import Stamp, exists, is_foreign, stamp
from ascend_gui.i18n import _
from ascend_gui.tensors.dtypes import DType
from ascend_gui.tensors.filetypes import open_laid_out, open_tensor
from ascend_gui.tensors.filetypes.npy import is_npy
from ascend_gui.tensors.layouts import Layout
from ascend_gui.tensors.shapes import Shape, fitting_dtypes, fitting_shapes

_ZIP_MAGIC = b"PK\x03\x04"


def needs_no_file(workspace: Workspace, spec: TensorSpec, *, is_stale: bool) -> bool:
    """With a reference, the goldens are computed, and missing or stale inputs are generated in memory.

    A project also runs with none, to find faults and hazards, if there is no golden that its inputs must fit.
    """
    config = workspace.config
    if config.reference:
        return spec.direction == "output" or is_stale or not workspace.has_data(spec)
    return workspace.runs_project and not any(each.data_file for each in (spec, *config.outputs))


def file_problems(workspace: Workspace, spec: TensorSpec, *, is_stale: bool) -> Iterator[Problem]:
    if not spec.is_stored or (spec.direction == "output" and not spec.data_file):
        return

    def problem(message: str, severity: Severity = "error", fixes: Iterable[Fix] = ()) -> Problem:
        path = (*spec.path, "data_file")
        return Problem(workspace.without_scratch(message), path, severity, about_data=True, fixes=tuple(fixes))

    found = list(filter(exists, workspace.candidates(spec))) if spec.data_file else []
    if not found:
        if is_foreign(spec.data_file):
            yield problem(why_foreign(spec), fixes=_missing_fixes(workspace, spec))
            return
        is_due = workspace.config.gen_data and spec.data_file  # ascendebug makes it as it runs
        yield problem(workspace.why_no_data(spec), "warning" if is_due else "error", _missing_fixes(workspace, spec))
        return
    file, *shadowed = found
    remake = (_generating(),) if spec.direction == "input" or workspace.script else ()
    try:
        if _poses_as_raw(file, stamp(file), spec.dtype, spec.shape, spec.layout):
            message = _("{file} is an .npy file. ascendebug would take its header for data; write it with tofile().")
            yield problem(message.format(file=file), "warning")
        if is_stale and not remake:
            message = _("The golden {file} was made for another dtype or shape. Replace it, or go without one.")
            yield problem(message.format(file=file), fixes=_golden_fixes(spec))
        elif is_stale:
            message = _("{file} was generated before the config changed, so it is stale. Generate the data again.")
            yield problem(message.format(file=file), fixes=remake)
    except EXPECTED as error:
        if _is_zip(file):
            message = _("{file} is a zip archive, such as torch.save writes, not raw data. Write it with tofile().")
            yield problem(message.format(file=file))
        else:
            fitting = fitting_fixes(workspace, spec)
            yield problem(explain(error), fixes=(*remake, *fitting) if is_stale else (*fitting, *remake))
    if shadowed and not file.samefile(shadowed[0]):
        yield problem(_("{used} is used, but {other} exists too.").format(used=file, other=shadowed[0]), "warning")


def why_foreign(spec: TensorSpec) -> str:
    return _("{file} is a Windows path. Give {name} a path on this computer.").format(
        file=spec.data_file, name=spec.name
    )


@lru_cache(4096)
def _poses_as_raw(file: Path, _stamp: Stamp, dtype: DType | None, shape: Shape | None, layout: Layout | None) -> bool:
    """Whether a .bin file looks like another file type. Raises if it cannot hold the tensor. Cached by file stamp."""
    open_laid_out(file, dtype, shape, layout)
    return file.suffix.lower() != ".npy" and is_npy(file)


def _generating() -> Fix:
    return Fix(_("Generate data…"), "generate")


def _missing_fixes(workspace: Workspace, spec: TensorSpec) -> Iterator[Fix]:
    path = (*spec.path, "data_file")
    if not spec.data_file:
        yield setting_fix(path, bin_name(spec.name))
        return
    name = base_name(spec.data_file)
    if name != spec.data_file and exists(workspace.folder / name):
        yield Fix(_("Use the files beside the config"), partial(repoint, workspace=workspace, folder=workspace.folder))
    if spec.direction == "input" or workspace.script:
        yield _generating()
    if not workspace.config.gen_data:
        yield Fix(_("Point all paths at another folder…"), "repoint")
    if spec.direction == "output":
        yield from _golden_fixes(spec)


def _golden_fixes(spec: TensorSpec) -> Iterator[Fix]:
    yield Fix(_("Save the result as golden…"), "golden")
    yield Fix(_("Go without a golden"), setting({(*spec.path, "data_file"): ""}))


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
        yield Problem(workspace.without_scratch(message), ("data_script",), "warning", about_data=True)
    inputs = {base_name(spec.data_file): spec for spec in config.inputs if spec.is_stored and spec.data_file}
    for spec in config.outputs:
        if spec.is_stored and (twin := inputs.get(base_name(spec.data_file))):
            message = _(
                "The golden of {output} and the input {input} share the file name {file}. "
                "ascendebug copies both into one folder, where one replaces the other."
            ).format(output=spec.name, input=twin.name, file=base_name(spec.data_file))
            yield Problem(message, (*spec.path, "data_file"), "warning", about_data=True)
    if not (config.gen_data or workspace.is_scratch or workspace.is_lesson):  # those two are not for ascendebug
        yield from _relative_path_problems(workspace)


def _relative_path_problems(workspace: Workspace) -> Iterator[Problem]:
    """One warning for all relative paths, because ascendebug looks for them only in its work folder."""
    for spec in _named(workspace):
        if not Path(spec.data_file).is_absolute() and exists(workspace.candidates(spec)[0]):
            message = _("{file} is a relative path; ascendebug asks for absolute ones.").format(file=spec.data_file)
            path = (*spec.path, "data_file")
            yield Problem(message, path, "warning", about_data=True, fixes=(absolute_fix(workspace),))
            return


def absolute_fix(workspace: Workspace) -> Fix:
    return Fix(_("Make all paths absolute"), partial(_make_absolute, workspace=workspace))


def _make_absolute(document: Document, workspace: Workspace) -> Edit:
    """With `gen_data`, a data_file has to stay a bare name, which the script writes."""
    specs = [] if workspace.config.gen_data else _named(workspace)
    values: dict[JsonPath, object] = {(*spec.path, "data_file"): workspace.data_path(spec).as_posix() for spec in specs}
    if workspace.script:
        values["data_script",] = workspace.script.as_posix()
    return set_values(document, values)


def repoint(document: Document, workspace: Workspace, folder: Path) -> Edit:
    """Point the data paths at `folder`. A path keeps the subfolders that exist there, such as input/ and output/."""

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
