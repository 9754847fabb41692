"""What a host program registered as it started: definitions, tiling structs and templates."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from ascend_gui.bundled import resource
from ascend_gui.cpp.project.definition import Attr, Definition
from ascend_gui.cpp.project.templates import Template
from ascend_gui.cpp.project.tiling import Field, Structs
from ascend_gui.errors import UserError, suggest
from ascend_gui.i18n import _

_OWN_HEADERS = resource("cpp")
_PRIVATE_DTYPES = {bool: "bool", float: "float", str: "string", list: "list_int"}


class Registry:
    def __init__(self, folder: Path) -> None:
        self.folder = folder  # of the project
        self.numbers: dict[str, int] = {}  # of DT_FLOAT, FORMAT_ND and their like
        self.definitions: dict[str, Definition] = {}
        self.structs = Structs()
        self.library_structs: set[str] = set()  # those that our kernel headers declare too
        self.host_inputs = defaultdict[str, set[int]](set)  # by operator: ports whose values host code may read
        self._private_attrs = defaultdict[str, list[Attr]](list)
        self._struct_names: dict[str, str] = {}  # by operator, or by operator and key
        self._templates: dict[str, Template] = {}

    def take(self, message: str, arguments: list[Any]) -> None:
        words: list[Any] = [message, *arguments]
        match words:
            case ["names", *numbers]:
                self.numbers = dict(numbers)
            case ["definition", op_type, calls, core_calls]:
                self.definitions[op_type] = Definition.of(op_type, calls, core_calls)
            case ["data dependency", op_type, ports]:
                self.host_inputs[op_type].update(ports)
            case ["private attr", op_type, name, *given]:
                value = given[0] if given else None
                self._private_attrs[op_type].append(Attr(name, _PRIVATE_DTYPES.get(type(value), "int"), value, True))
            case ["field", owner, name, kind, count, [file, _line]]:
                self.structs.setdefault(owner, {})[name] = Field(kind, (count,) if count else ())
                if Path(file).is_relative_to(_OWN_HEADERS):
                    self.library_structs.add(owner)
            case ["tiling struct", op_type, name]:
                self._struct_names[op_type] = name
                self.structs.setdefault(name, {})
            case ["template", name, parameters]:
                self._templates[name] = Template.declared(parameters)
            case ["selections", name, selections]:
                self._templates[name].select(selections)
            case _:
                raise UserError(_("{name} is not emulated.").format(name=message))

    def definition(self, op_type: str) -> Definition:
        if not (definition := self.definitions.get(op_type)):
            advice = suggest(op_type, self.definitions) if self.definitions else _("It has no OP_ADD.")
            message = _("The project {folder} does not define {operator}. {advice}")
            raise UserError(message.format(folder=self.folder, operator=op_type, advice=advice))
        return replace(definition, attrs=[*definition.attrs, *self._private_attrs[op_type]])

    def struct_for(self, op_type: str, key: int | None = None) -> str:
        """Without a key the default one, which GET_TILING_DATA gives. Empty where the host half registered none."""
        return self._struct_names.get(f"{op_type}_{key}") or self._struct_names.get(op_type, "")

    def template_for(self, op_type: str) -> Template | None:
        """A project's only template serves whatever name it was declared under."""
        return self._templates.get(op_type) or (
            next(iter(self._templates.values())) if len(self._templates) == 1 else None
        )

    def template_key(self, name: str, arguments: Sequence[int]) -> int:
        return self._templates[name].key(arguments)
