"""The names that kernels are written in. They follow pyasc, Huawei's Python front end for Ascend C.

An instruction puts itself here when it is declared. `asc.pyi` lists all names for editors.
"""

from ascend_gui.emulator.catalog import public_name, public_names


def __dir__() -> list[str]:
    return list(public_names())


def __getattr__(name: str) -> object:
    if name == "__all__":
        return __dir__()
    if name.startswith("__"):  # every `from ascend_gui.asc import ...` asks for __path__
        raise AttributeError(name)
    globals()[name] = found = public_name(name)
    return found
