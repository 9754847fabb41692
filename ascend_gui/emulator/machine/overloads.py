"""The C++ signatures of an instruction, in a notation short enough for one line each.

    <T, bool is_set_mask = true>(Local<T> dst, T scalar, Mask mask) -> void

- Parameters have the names of the Python function's. One that starts with `_` is accepted and not passed on.
- `Local<T>` is a LocalTensor, `Global<T>` a GlobalTensor, and `Tensor<T>` either.
- `Mask` stands for two overloads: a count of lanes, and an array of two words of bits.
- `uint8_t[4]` is an array, whose length may be any C++ expression. Python gets a list.
- A parameter whose type ends in `&` takes a result. Python returns the results in order, the C++ function's last.
- A default that starts with `@` is always used: the caller has no such parameter, and the expression may name others.
- The result `true` is that constant, which C++ need not wait for.
- In the template list, `T` is a type. `T dtype` is a type that Python gets as that parameter.
"""

import re
from typing import NamedTuple

_SIGNATURE = re.compile(r"(?:<(.*?)>)?\((.*)\)(?: -> (.+))?")
_PARAMETER = re.compile(r"(.+?)(?: (\w+))?(?: = (.+))?")
_TENSOR = re.compile(r"(?:Local|Global|Tensor)<(\w+)>")


class Parameter(NamedTuple):
    type: str
    name: str
    default: str

    @property
    def element(self) -> str:
        """The element type of a tensor, or else nothing."""
        return tensor[1] if (tensor := _TENSOR.fullmatch(self.type)) else ""

    @property
    def is_passed(self) -> bool:
        return self.name[:1].isalpha() and not self.is_result

    @property
    def is_derived(self) -> bool:
        return self.default.startswith("@")

    @property
    def is_result(self) -> bool:
        return self.type.endswith("&")


class Overload(NamedTuple):
    template: tuple[Parameter, ...]
    parameters: tuple[Parameter, ...]
    result: str

    @property
    def type_names(self) -> list[str]:
        """The template's type parameters, which are single capitals."""
        return [each.type for each in self.template if len(each.type) == 1]

    @property
    def result_parameters(self) -> list[tuple[str, str]]:
        """Each place that takes a result, and its type. An array has one for each item."""
        places = []
        for each in self.parameters:
            if array := re.fullmatch(r"(.+)\[(\d+)\]&", each.type):
                places += [(f"{each.name}[{at}]", array[1]) for at in range(int(array[2]))]
            elif each.is_result:
                places.append((each.name, each.type[:-1]))
        return places


def parse_overload(signature: str) -> Overload:
    if not (match := _SIGNATURE.fullmatch(signature)):
        raise ValueError(f"not a signature: {signature}")
    return Overload(_parameters(match[1] or ""), _parameters(match[2]), match[3] or "void")


def _parameters(text: str) -> tuple[Parameter, ...]:
    matches = map(_PARAMETER.fullmatch, text.split(", "))
    return tuple(Parameter(*match.groups("")) for match in matches if match)


def camel_case(name: str) -> str:
    """A Python parameter or field as Ascend C spells it."""
    return re.sub("_(.)", lambda match: match[1].upper(), name)


def snake_case(name: str) -> str:
    """An Ascend C name as pyasc spells it."""
    return re.sub(r"(?<=[a-z0-9])(?=[A-Z])", "_", name).lower()
