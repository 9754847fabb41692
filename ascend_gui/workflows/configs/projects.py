"""Which project a config runs, and new configs from a project's definition. Nothing is built here."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from ascend_gui.config.document import Document
from ascend_gui.config.entries import scalar_entry
from ascend_gui.config.importers import Template, is_template, read_templates
from ascend_gui.config.importers.templates import assemble, attr, tensor
from ascend_gui.config.model import Config
from ascend_gui.config.problem import Problem
from ascend_gui.cpp.project.definition import Definition
from ascend_gui.cpp.project.definition_text import read_definitions
from ascend_gui.cpp.project.folder import Project, folded_name, project_around
from ascend_gui.cpp.texts import normalised_path
from ascend_gui.emulator.machine.chips import CHIPS, Chip
from ascend_gui.errors import EXPECTED, UserError, explain, suggest
from ascend_gui.i18n import _
from ascend_gui.workflows.configs.kernels import KernelName

_OP_INFO = "op_host/config/*/*_binary.json", "*.json", "build_out/autogen/aic-*-ops-info.ini", "../*.json"


def project_of(config: Config, file: Path) -> Path | None:
    """The one that the config names; else, unless it names a kernel, the one that its file lies in."""
    if config.project:
        return normalised_path(file.absolute().parent, config.project)
    return None if config.kernel_source else project_around(file)


def check_project(folder: Path, op_type: str, chip: Chip | None) -> tuple[KernelName, Chip, list[Problem]]:
    """The operator's kernel file and chip. A macro may hide a definition, so a missing one is only a warning."""
    project = Project(folder)
    try:
        project.require_parts()
        chip = chip or project.usual_chip()
        definitions = {each.op_type: each for each in read_definitions(project)}
        if definitions and op_type not in definitions:
            message = _("The project {folder} does not define {operator}. {advice}")
            text = message.format(folder=project.folder, operator=op_type, advice=suggest(op_type, definitions))
            return KernelName(project.kernel_folder), chip, [Problem(text, ("op_type",), "warning")]
        definition = definitions.get(op_type, Definition(op_type, (), (), ()))
        return KernelName(project.kernel_file(definition.on(chip), chip)), chip, []
    except EXPECTED as error:
        return (
            KernelName(project.kernel_folder),
            chip or CHIPS[0],
            [Problem(explain(error), ("project",), about_data=True)],
        )


def project_templates(folder: Path) -> list[Template]:
    """One for each operator and each row of its dtypes: from the text of op_host, else from an op-info file near it."""
    (project := Project(folder.absolute())).require_parts()
    templates = [each for definition in read_definitions(project) for each in _templates(definition)]
    if not (templates := templates or _from_op_info(project)):
        message = _(
            "No operator definition can be read from the text of {folder}; a macro may make it. Convert an op-info "
            "file, or write the config by hand."
        )
        raise UserError(message.format(folder=project.host_folder))
    return templates


def _templates(definition: Definition) -> Iterator[Template]:
    attrs = [attr(each.name, each.dtype, each.default) for each in definition.attrs]
    for row in definition.rows():
        entries = [
            scalar_entry(port.name, dtype, 1) if port.is_scalar else tensor(port.name, dtype, format, port.presence)
            for port, dtype, format in zip(definition.ports, row.dtypes, row.formats, strict=True)
        ]
        inputs = len(definition.inputs)
        yield Template(assemble(definition.op_type, entries[:inputs], entries[inputs:], attrs))


def _from_op_info(project: Project) -> list[Template]:
    """Those of the first file that describes an operator with a kernel file here."""
    kernels = {folded_name(file.stem) for file in project.kernel_folder.iterdir()}
    for file in (file for pattern in _OP_INFO for file in sorted(project.folder.glob(pattern))):
        with suppress(*EXPECTED):
            templates = read_templates(document) if is_template(document := Document.load(file)) else []
            if own := [each for each in templates if folded_name(each.op_type) in kernels]:
                return own
    return []
