"""`asc.adv` and `asc.host`, which stand for pyasc's `asc.adv` and `asc.lib.host`."""

from importlib import import_module
from typing import Any

from ascend_gui.emulator.machine.declaring import PUBLIC


class Namespace:
    """Has the names of `asc`, but for those that mean something else in it."""

    def __init__(self) -> None:
        self.own: dict[str, Any] = {}

    def __getattr__(self, name: str) -> Any:
        asc = import_module("ascend_gui.asc")  # which imports this module when it needs it
        dir(asc)
        vars(self)[name] = found = self.own[name] if name in self.own else getattr(asc, name)
        return found


ADV = PUBLIC["adv"] = Namespace()
HOST = PUBLIC["host"] = Namespace()
