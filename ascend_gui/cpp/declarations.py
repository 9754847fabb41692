"""Writes the C++ declaration of each enum, record, class and instruction of `asc`."""

import re
from collections.abc import Iterator
from enum import Enum
from graphlib import TopologicalSorter
from inspect import isclass
from typing import Any

from ascend_gui.cpp.types import CPP_TYPES, array_parts, enum_codes, is_record, is_scalar, members, public_class
from ascend_gui.emulator.catalog import all_instructions, public_names
from ascend_gui.emulator.library.declaring import LibraryCall
from ascend_gui.emulator.library.matmul.tiling import CPP_FIELDS
from ascend_gui.emulator.library.tilings import TILINGS
from ascend_gui.emulator.machine.declaring import CPP_NAMES, CPP_RECORDS, CppRecord
from ascend_gui.emulator.machine.instruction import Instruction
from ascend_gui.emulator.machine.overloads import Overload, Parameter, camel_case

_SITE = "Site site = Site::here()"
_TENSORS = {"Local": "LocalTensor", "Global": "GlobalTensor", "Tensor": "ascend_gui::Tensor"}
_WRITTEN_BY_HAND = "Tensor", "LocalTensor", "GlobalTensor"
Calls = list[tuple[str, str, int]]


def declarations() -> tuple[str, Calls]:
    """The header, and its table of calls. kernel_operator.h includes it once for each of its two parts."""
    names, calls = public_names(), Calls()
    declared = [each for each in all_instructions() if each.signatures and each.owner not in _WRITTEN_BY_HAND]
    classes = [kind for kind in dict.fromkeys(filter(isclass, names.values())) if _is_in_cpp(kind)]
    methods = _methods([each for each in declared if each.owner and each.name != each.owner])
    lines = [
        "// Generated from the emulator's table of instructions.",
        "#if ASCEND_GUI_PART == 1",
        *(_dtype_code(name, code) for code, name in enumerate(CPP_TYPES.values())),
        *(_enum(kind) for kind in classes if issubclass(kind, Enum)),
        "#else",
        "namespace AscendC {",
        *map(_record, _used_first([kind for kind in classes if is_record(kind)])),
        *(_constant(name, value) for name, value in names.items() if hasattr(type(value), "_fields")),
        *(_base_class(owner, group, calls) for owner, group in methods.items()),
        *(_class(each, methods, calls) for each in declared if each.name == each.owner),
        _functions([each for each in declared if not each.owner], calls),
        _addressable([each for each in declared if not each.owner]),
        "}",
        "#endif\n",
    ]
    return "\n".join(lines), calls


def tilings() -> str:
    """The header of the library's tiling structs, which host code has too, without the rest."""
    structs = {"TCubeTiling": dict.fromkeys(CPP_FIELDS, "int32_t")} | TILINGS
    lines = ["#pragma once", "#include <ascend_gui/shared_types.h>"]
    for name, fields in structs.items():
        plain = " ".join(f"{kind} {field} = 0;" for field, kind in fields.items())
        lines.append(f"namespace AscendC::tiling {{ struct {name} {{ {plain} }}; }}")
    listed = (
        f"BEGIN({name}) {' '.join(f'FIELD({kind}, {field})' for field, kind in fields.items())} END"
        for name, fields in structs.items()
    )
    calls = dict.fromkeys(
        name for each in all_instructions() if isinstance(each, LibraryCall) for name in each.cpp_names
    )
    names = [name for name in calls if name not in ("ClampMax", "ClampMin")]  # they share the host functions of Clamp
    lines.append(f"#define ASCEND_GUI_TILINGS(BEGIN, FIELD, END) {' '.join(listed)}")
    lines.append(f"#define ASCEND_GUI_LIBRARY_CALLS(CALL) {' '.join(f'CALL({name})' for name in names)}")
    return "\n".join([*lines, ""])


def _dtype_code(name: str, code: int) -> str:
    return f"template <> inline constexpr int ascend_gui::dtype_code<{name}> = {code};"


def _methods(instructions: list[Instruction]) -> dict[str, list[Instruction]]:
    """By class. A class comes after those that its methods take."""
    groups = {each.owner: [other for other in instructions if other.owner == each.owner] for each in instructions}
    words = {owner: re.findall(r"\w+", str([each.signatures for each in group])) for owner, group in groups.items()}
    uses = {owner: [other for other in groups if other != owner and other in words[owner]] for owner in groups}
    return {owner: groups[owner] for owner in TopologicalSorter(uses).static_order()}


def _base_class(owner: str, methods: list[Instruction], calls: Calls) -> str:
    return f"namespace calls {{ struct {owner} : ascend_gui::Object {{\n{_functions(methods, calls)}}}; }}"


def _is_in_cpp(kind: type) -> bool:
    """pyasc's own classes, and those of the DSPs, are not."""
    return not kind.__module__.endswith((".jit", ".python_only", ".structs", ".dsp_fill"))


def _used_first(records: list[type]) -> list[type]:
    def depth(record: type) -> int:
        inner = (public_class((array_parts(each.type) or [each.type])[0]) for each in members(record))
        return max((depth(kind) + 1 for kind in inner if kind and is_record(kind)), default=0)

    return sorted(records, key=depth)


def _name(kind: type) -> str:
    return CPP_NAMES.get(kind, kind.__name__)


def _enum(kind: type[Enum]) -> str:
    """One whose name starts with `::` is a plain enum of the compiler's, outside any namespace."""
    values, name = ", ".join(f"{key} = {code}" for key, code in enum_codes(kind).items()), _name(kind)
    if name.startswith("::"):
        return f"enum {name[2:]} : int32_t {{ {values} }};\nnamespace AscendC {{ using {name}; }}"
    return f"namespace AscendC {{ enum class {name} : int32_t {{ {values} }}; }}"


def _value(value: Any) -> str:
    if isinstance(value, Enum):
        return f"{_name(type(value))}::{value.name}"
    if isinstance(value, list | tuple):
        return "{" + ", ".join(map(_value, value)) + "}"
    return str(value).lower() if isinstance(value, int | float) else "{}"


def _constant(name: str, value: tuple[Any, ...]) -> str:
    return f"inline constexpr {_name(type(value))} {name}{_value(value)};"


def _type(kind: str) -> str:
    """The C++ name of a type in the notation of overloads.py."""
    outer, bracket, rest = kind.partition("<")
    if found := public_class(kind):
        outer = _name(found) if issubclass(found, Enum) or is_record(found) else f"calls::{outer}"
    return _TENSORS.get(outer, outer) + bracket + rest


def _record(kind: type) -> str:
    name, extra = _name(kind), CPP_RECORDS.get(kind, CppRecord())
    own = {each.name: each for each in members(kind) if each.type != "dtype"}
    spelt = {key: extra.names.get(key, camel_case(key)).split() for key in own}
    lines = [f"constexpr {name}() {{}}" * (not extra.is_aggregate), extra.members]
    for key, (_key, member_type, default) in own.items():
        item, size = array_parts(member_type) or (member_type, "")
        first, *others = (f"{_type(item)} {each}{f'[{size}]' * bool(size)}" for each in spelt[key])
        first += f" = {_value(extra.defaults.get(key, default))};"
        lines.append(f"union {{ {first} {'; '.join(others)}; }};" if others else first)
    for order in extra.constructors or [" ".join(own)] * (bool(own) and not extra.is_aggregate):
        given, body = [], []
        for key in order.split():
            item, size = array_parts(own[key].type if key in own else "") or (
                own[key].type if key in own else "int",
                "",
            )
            given.append(f"const {_type(item)} {key}_{'[]' * bool(size)}")
            if key in own:
                at = "[i]" * bool(size)
                body.append(
                    f"for (int i = 0; i < {size}; ++i) " * bool(size) + f"this->{spelt[key][0]}{at} = {key}_{at};"
                )
        lines.append(f"constexpr {name}({', '.join(given)}) {{ {' '.join(body)} }}")
    sent = (
        _sent(Parameter("T", "dtype", ""), True)
        if each.type == "dtype"
        else _sent(Parameter(each.type, spelt[each.name][0], ""))
        for each in members(kind)
    )
    lines.append(f"void send(ascend_gui::Call& call) const {{ {' '.join(sent)} }}")
    template = extra.template or ("typename T" if any(each.type in ("T", "dtype") for each in members(kind)) else "")
    return f"template <{template}> " * bool(template) + f"struct {name} {{\n" + "\n".join(lines) + "\n};"


def _sent(parameter: Parameter, is_type: bool = False) -> str:
    """The statement that adds an argument to the call."""
    kind, name = parameter.type, parameter.name
    if is_type:
        return f"call.word(ascend_gui::code_of<{kind}>);"
    if array := array_parts(kind):
        item = _sent(Parameter(array[0], f"{name}[i]", ""))
        return f"call.word({array[1]}); for (int i = 0; i < int({array[1]}); ++i) {{ {item} }}"
    if is_scalar(kind):
        return f"call.scalar(ascend_gui::code_of<{kind}>, &{name}, sizeof {name});"
    if parameter.element or ((found := public_class(kind)) and not issubclass(found, Enum)):
        return f"{name}.send(call);"
    return f"call.word((int64_t){name});"


def _functions(instructions: list[Instruction], calls: Calls) -> str:
    return "".join(
        _for_its_chips(instruction, _function(name, overload, number))
        for instruction in instructions
        for overload, number in _numbered(instruction, calls)
        for name in instruction.cpp_names
    )


def _for_its_chips(instruction: Instruction, text: str) -> str:
    """CANN declares the 950's library only for that chip, and kernels for others have classes such as IsInf."""
    is_for_950 = ".library." in instruction.run.__module__ and [*instruction.support.cells] == ["950"]
    return f"\n#if __NPU_ARCH__ == 3510\n{text}\n#endif\n" if is_for_950 else text


def _addressable(instructions: list[Instruction]) -> str:
    """A form of each call on tensors whose address a kernel can take, as in `Foreach<half, Sqrt>`.

    A pointer's type has no room for the Site. A plain call never picks this form, since it deduces no reference.
    """
    forms = {
        (name, len(overload.template[:2])): overload._replace(template=overload.template[:2])
        for instruction in instructions
        for overload in instruction.cpp_overloads
        for name in instruction.cpp_names
        if [each.type for each in overload.template[:2]] in (["T"], ["T", "bool"])
        if all(each.type == "const auto&" for each in overload.template[2:])  # the library's config
        if [each.type for each in overload.parameters[:1]] == ["Local<T>"]
    }
    return "".join(
        f"{_template(overload).removesuffix('> ')}, typename Second, typename... Rest, "
        f"std::enable_if_t<std::is_reference_v<Second>, int> = 0> "
        f"void {name}(const LocalTensor<T>& dst, Second second, Rest... rest) "
        f"{{ {name}<{', '.join(['T', *(each.name for each in overload.template[1:])])}>"
        "(dst, second, rest..., Site::at(__builtin_return_address(0))); }\n"
        for (name, count), overload in forms.items()
        if (name, count + 1) not in forms
    )


def _numbered(instruction: Instruction, calls: Calls) -> Iterator[tuple[Overload, int]]:
    for index, overload in enumerate(instruction.cpp_overloads):
        calls.append((instruction.run.__module__, instruction.full_name, index))
        yield overload, len(calls) - 1


def _template(overload: Overload) -> str:
    def declared(each: Parameter) -> str:
        if len(each.type) == 1:
            return f"typename {each.type}"
        is_constant = (found := public_class(each.type)) and is_record(found)
        return f"const {_type(each.type)}& {each.name}" if is_constant else f"{_type(each.type)} {each.name}"

    listed = ", ".join(declared(each) + _default(each) for each in overload.template)
    return f"template <{listed}> " * bool(listed)


def _default(parameter: Parameter) -> str:
    return f" = {parameter.default}" * bool(parameter.default)


def _parameters(overload: Overload) -> str:
    deduced = {letter for each in overload.parameters for letter in re.findall(r"<(\w)>", each.type)}

    def declared(each: Parameter) -> str:
        if array := array_parts(each.type.removesuffix("&")):
            return f"{'const ' * (not each.is_result)}{_type(array[0])} {each.name}[]"
        if each.is_result:
            return f"{_type(each.type[:-1])}& {each.name}"
        if each.type in deduced:  # a scalar converts to the tensors' type
            return f"ascend_gui::Element<{each.type}> {each.name}"
        by_reference = each.element or public_class(each.type)
        return f"const {_type(each.type)}{'&' * bool(by_reference)} {each.name}"

    return ", ".join([*(declared(each) + _default(each) for each in overload.parameters if not each.is_derived), _SITE])


def _arguments(overload: Overload) -> str:
    template = (_sent(each, len(each.type) == 1) for each in overload.template if each.is_passed)
    derived = (f"auto {each.name} = {each.default[1:]};" for each in overload.parameters if each.is_derived)
    return " ".join([*derived, *template, *(_sent(each) for each in overload.parameters if each.is_passed)])


def _function(name: str, overload: Overload, number: int) -> str:
    is_constant, result = overload.result == "true", overload.result
    taken = [(f"{place} = ", kind) for place, kind in overload.result_parameters]
    taken += [("return ", result)] * (result != "void" and not is_constant)
    if all(kind.startswith("Local<") for _target, kind in taken):
        ending = "call.post();" + "".join(f" {target}{_type(kind)}::promised();" for target, kind in taken)
    else:
        answers = (f" {target}ascend_gui::answer<{_type(kind)}>({at});" for at, (target, kind) in enumerate(taken))
        ending = "call.ask();" + "".join(answers)
    body = (
        f"ascend_gui::Call call({number}, site, self()); {_arguments(overload)} {ending}"
        + " return true;" * is_constant
    )
    returned = "bool" if is_constant else _type(result)
    return f"{_template(overload)}inline {returned} {name}({_parameters(overload)}) {{ {body} }}\n"


def _class(constructor: Instruction, owners: dict[str, list[Instruction]], calls: Calls) -> str:
    """A class that holds only the number of its object in Python."""
    kind, (first, *_others) = public_names()[constructor.owner], constructor.cpp_overloads
    base = next((f"calls::{each.__name__}" for each in kind.__mro__ if each.__name__ in owners), "ascend_gui::Object")
    name = _name(kind)
    constructors = (
        f"{name}({_parameters(overload)}) {{ ascend_gui::Call call({number}, site, 0); {_arguments(overload)} "
        "call.post(); handle = ascend_gui::next_handle(); }"
        for overload, number in _numbered(constructor, calls)
    )
    return f"{_template(first)}struct {name} : {base} {{ {' '.join(constructors)} }};"
