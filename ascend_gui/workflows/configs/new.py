"""Configs that have no file yet: of a built-in operator, or from an op-info template."""

from collections.abc import Sequence
from pathlib import Path

from ascend_gui.config.document import Document
from ascend_gui.config.entries import Entry, config_entry, new_document, scalar_entry, tensor_entry
from ascend_gui.config.importers.templates import Template
from ascend_gui.config.workspace import file_name
from ascend_gui.errors import UserError, suggest
from ascend_gui.files import exists
from ascend_gui.i18n import _
from ascend_gui.operators.declaration import Operator, Slot


def new_config(operator: Operator | None, folder: Path) -> Document:
    """A new config of a built-in operator, or else one with a single input and output."""
    if not operator:
        return config_in(folder, config_entry("MyOperator", [_entry(Slot("x"))], [_output(Slot("y"))], []))
    inputs, outputs = list(map(_entry, operator.inputs)), list(map(_output, operator.outputs))
    given = (attr for attr in operator.attrs if attr.default is not None)
    attrs = [{"name": attr.name, "dtype": attr.dtype, "value": attr.default} for attr in given]
    return config_in(folder, config_entry(operator.name, inputs, outputs, attrs))


def config_in(folder: Path, config: Entry) -> Document:
    return new_document(config, folder / f"{file_name(config['op_type'])}.json")


def _entry(slot: Slot) -> Entry:
    if slot.shape is None and not slot.optional:
        return scalar_entry(slot.name, slot.dtype, 1)
    return tensor_entry(slot.name, slot.dtype, slot.shape, slot.format, optional=slot.optional)


def _output(slot: Slot) -> Entry:
    return _entry(slot) | {"data_file": ""}  # it has no golden yet


def by_operator(templates: Sequence[Template]) -> dict[str, list[Template]]:
    grouped: dict[str, list[Template]] = {}
    for template in templates:
        grouped.setdefault(template.op_type, []).append(template)
    return grouped


def of_operator(source: Path, templates: Sequence[Template], name: str | None) -> list[Template]:
    """The templates of one operator. The name may be left out if there is only one."""
    grouped = by_operator(templates)
    if name is None and len(grouped) > 1:
        message = _("{file} describes several operators. Choose one with --op: {names}.")
        raise UserError(message.format(file=source, names=", ".join(grouped)))
    alike = [known for known in grouped if name is None or known.casefold() == name.casefold()]
    if not alike:
        message = _("{file} has no operator {name}. {advice}")
        raise UserError(message.format(file=source, name=name, advice=suggest(name or "", grouped)))
    return grouped[name if name in alike else alike[0]]


def refuse_source(source: Path | None, file: Path) -> None:
    if source and exists(source) and exists(file) and file.samefile(source):
        raise UserError(
            _("{file} is the source of this config, and is never replaced. Choose another name.").format(file=file)
        )
