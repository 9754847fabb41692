"""The cases of a sweep from an msopst or ATK file."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from ascend_gui.config.axes import settable_values
from ascend_gui.config.document import Document
from ascend_gui.config.entries import new_document
from ascend_gui.config.importers import read_templates
from ascend_gui.config.model import Config, read_config
from ascend_gui.config.syntax import JsonPath
from ascend_gui.errors import UserError
from ascend_gui.i18n import _
from ascend_gui.workflows.sweep.cases import Case, CaseMaker


def listed_cases(maker: CaseMaker, file: Path) -> Iterable[Case]:
    templates = read_templates(Document.load(file))
    ours = [each for each in templates if each.op_type.casefold() == maker.config.op_type.casefold()]
    if not ours and len({each.op_type for each in templates}) > 1:
        raise UserError(_("{file} has no case of {name}.").format(file=file, name=maker.config.op_type))
    configs = ({**each.config, "outputs": []} if each.guesses_outputs else each.config for each in ours or templates)
    return (_listed_case(maker, read_config(new_document(config, file)), file) for config in configs)


def _listed_case(maker: CaseMaker, listed: Config, file: Path) -> Case:
    """Tensors are matched by position, since case files often name them otherwise. Attrs are matched by name."""
    inputs, given = ([spec for spec in each.inputs if spec.is_stored] for each in (maker.config, listed))
    if len(inputs) != len(given) or not given:
        message = _("The cases of {file} do not have the config's inputs: {names}.")
        raise UserError(message.format(file=file, names=", ".join(spec.name for spec in inputs)))
    if any(not spec.dtype or min(spec.shape or [1]) < 0 for spec in given):
        raise UserError(_("A case of {file} leaves a dtype or shape open. Give each one.").format(file=file))
    shape, dtype = given[0].shape or (1,), given[0].dtype
    assert dtype
    tied = maker.at_shape(shape, dtype, {})
    values: dict[JsonPath, object] = {path: each for path, each in tied.values.items() if path[-1] != "generate"}
    outputs = zip(maker.config.outputs, listed.outputs, strict=False)
    for spec, other in (*zip(inputs, given, strict=True), *outputs):
        if other.dtype and other.is_stored and min(other.shape or [1]) >= 0:
            values |= {(*spec.path, "shape"): list(other.shape or [1]), (*spec.path, "dtype"): other.dtype.name}
        if other.recipe:
            values[(*spec.path, "generate")] = other.recipe
    places = settable_values(maker.config)
    attrs = {attr.name: attr.value for attr in listed.attrs if attr.name in places}
    case = maker.finished(shape, dtype, attrs, values)
    files = {
        (*spec.path, "data_file"): other.data_file
        for spec, other in zip(inputs, given, strict=True)
        if Path(other.data_file).is_absolute()
    }
    return replace(case, values=case.values | files, lengths=tied.lengths)
