"""Finds the modules that declare instructions and the other names of `asc`."""

import pkgutil
from collections.abc import Iterator
from importlib import import_module
from pathlib import Path
from typing import Any

from ascend_gui.emulator.machine.declaring import PUBLIC
from ascend_gui.emulator.machine.instruction import INSTRUCTIONS, Instruction
from ascend_gui.errors import nearest
from ascend_gui.i18n import _

# The most used come first, since a search imports only as far as it must.
_PACKAGES = "kernel", "instructions", "instructions.vector", "instructions.cube", "library", "library.matmul", "offchip"


def _import_each() -> Iterator[object]:
    for package in _PACKAGES:
        for module in pkgutil.iter_modules([str(Path(__file__).parent.joinpath(*package.split(".")))]):
            yield import_module(f"{__package__}.{package}.{module.name}")


def public_names() -> dict[str, Any]:
    list(_import_each())
    return PUBLIC


def all_instructions() -> list[Instruction]:
    list(_import_each())
    return sorted(INSTRUCTIONS.values(), key=lambda instruction: instruction.full_name)


def public_name(name: str) -> Any:
    if name in PUBLIC or any(name in PUBLIC for _module in _import_each()):
        return PUBLIC[name]
    message = _("asc.{name} is not emulated.").format(name=name)
    if match := nearest(name, PUBLIC, likeness=0.8):  # only a slip of the keyboard
        message += " " + _("Did you mean {name}?").format(name=match)
    raise AttributeError(message)
