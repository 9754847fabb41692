"""The kernel of a project, as a unit with the macros and tiling structs that the vendor's build would generate."""

import re
from typing import NamedTuple

from ascend_gui.cpp.build import Unit
from ascend_gui.cpp.project.call import Call, graph_dtype, row_of
from ascend_gui.cpp.project.constants import Constants
from ascend_gui.cpp.project.definition import Definition, Row
from ascend_gui.cpp.project.host import Host
from ascend_gui.cpp.project.templates import Parameter
from ascend_gui.cpp.project.tiling import declarations
from ascend_gui.cpp.source import Entry
from ascend_gui.cpp.texts import with_headers
from ascend_gui.cpp.types import CPP_TYPES
from ascend_gui.errors import UserError
from ascend_gui.i18n import _
from ascend_gui.tensors.layouts import find_format

_KEYS = re.compile(r"\bTILING_KEY_(?:IS|LIST)\s*\(([^()]*)\)")
_CONSTANT_KEY = re.compile(r"(?<!\")\bTILING_KEY_VAR\b|(?:constexpr|#\s*(?:el)?if\b).*TILING_KEY_IS")
_STRUCT_FOR_KEYS = re.compile(r'\bREGISTER_TILING_FOR_TILINGKEY\s*\(\s*"([^"\n]*)"\s*,([^;()]*)\)')
_TYPE_FOR_KEY = re.compile(r"\bKERNEL_TASK_TYPE\s*\(([^(),]*),\s*(\w+)\s*\)")


class KernelSource(NamedTuple):
    unit: Unit
    template_values: list[tuple[Parameter, int]]


def kernel_source(host: Host, call: Call, key: int) -> KernelSource:
    """It depends on the dtypes, and on the key only where the kernel needs that as a constant. Never on a shape."""
    definition, registry = host.definition(call.op_type), host.registry
    file, (defines, includes) = host.project.kernel_file(definition, host.chip), host.project.kernel_options()
    code, row = "\n".join(with_headers([file], includes).values()), row_of(definition, call)
    constants = Constants(code)
    template = registry.template_for(call.op_type) if "ASCENDC_TPL_ARGS_DECL" in code else None
    values, selection = template.arguments(key) if template else ([], {})
    if not template:
        _require_branch(file.name, key, branch_keys(code))
    macros = {name: str(number) for name, number in registry.numbers.items()} | _tensor_macros(definition, row)
    keyed_structs = _STRUCT_FOR_KEYS.findall(code)
    if keyed_structs or _CONSTANT_KEY.search(code):
        macros |= {"TILING_KEY_VAR": f"{key}ULL", "TILING_KEY_IS(key)": "(TILING_KEY_VAR == (key))"}
    chosen = str(selection["tiling_struct"].values[0]) if "tiling_struct" in selection else "__VA_ARGS__"
    for condition, name in keyed_structs:
        chosen = f"std::conditional_t<({condition}), {' '.join(name.split())}, {chosen}>"
    macros["ASCEND_GUI_TILING_OR(...)"] = chosen
    types = (kind for own, kind in _TYPE_FOR_KEY.findall(code) if constants.value(own) == key)
    macros["KERNEL_TASK_TYPE(key, type)"] = next((f"KERNEL_TASK_TYPE_DEFAULT({kind})" for kind in types), "")
    before = [
        "#include <ascend_gui/operator_kernel.h>",
        *(f"#undef {name.partition('(')[0]}\n#define {name} {text}" for name, text in macros.items()),
        declarations(registry.structs, registry.library_structs),
    ]
    if struct := registry.struct_for(call.op_type) or registry.struct_for(call.op_type, key):
        before.append(f"using AscendGuiTiling = {struct};")
    paired = [*zip(template.parameters if template else (), values, strict=True)]
    resolved = [
        (each, _template_value(host, definition, row, selection.get(each.name, each), value)) for each, value in paired
    ]
    return KernelSource(Unit(file, defines, includes, "\n".join(before), has_launches=False), resolved)


def template_arguments(host: Host, source: KernelSource, entry: Entry) -> list[str]:
    """A dtype goes to a type parameter as its C++ type."""
    types = {host.registry.numbers[graph_dtype(name)]: cpp for name, cpp in CPP_TYPES.items()}
    return [
        types.get(value, "void") if declared.type in ("typename", "class") else f"static_cast<{declared.type}>({value})"
        for declared, (_parameter, value) in zip(entry.template, source.template_values, strict=False)
    ]


def _template_value(host: Host, definition: Definition, row: Row, parameter: Parameter, value: int) -> int:
    """One that stands for a tensor's dtype or format has that, whatever the key holds."""
    if not parameter.tensor:
        return value
    side, port = parameter.tensor
    at = port + len(definition.inputs) * (side == "output")
    name = graph_dtype(row.dtypes[at]) if parameter.kind == "dtype" else f"FORMAT_{row.formats[at]}"
    return host.registry.numbers.get(name, value)


def _tensor_macros(definition: Definition, row: Row) -> dict[str, str]:
    """An output that has an input's name is NAME_REF."""
    macros = {}
    for port, dtype, format in zip(definition.ports, row.dtypes, row.formats, strict=True):
        name = port.name.upper() + "_REF" * (f"DTYPE_{port.name.upper()}" in macros)
        if name.isidentifier() and dtype in CPP_TYPES:
            macros[f"DTYPE_{name}"] = CPP_TYPES[dtype]
            macros[f"ORIG_DTYPE_{name}"] = graph_dtype(dtype)
            macros[f"FORMAT_{name}"] = f"FORMAT_{find_format(format) or 'ND'}"
    return macros


def branch_keys(code: str) -> list[object]:
    """The keys that TILING_KEY_IS names. None stands for one that cannot be read."""
    constants = Constants(code)
    return [key for keys in _KEYS.findall(code) for key in constants.value("{" + keys + "}") or [None]]


def _require_branch(file: str, key: int, keys: list[object]) -> None:
    """The vendor's build makes a kernel for each key that TILING_KEY_IS names, and a launch with another fails."""
    if keys and all(type(each) is int for each in keys) and key not in keys:
        message = _("TilingFunc set the tiling key {key}, but {file} has TILING_KEY_IS only for {keys}.")
        raise UserError(message.format(key=key, file=file, keys=", ".join(map(str, dict.fromkeys(keys)))))
