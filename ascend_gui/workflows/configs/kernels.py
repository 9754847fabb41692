"""A user's kernel: naming it, loading it and giving it a config's arguments."""

import ast
import inspect
import os
import re
import runpy
import sys
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple, NoReturn

from ascend_gui.config.input_data import attr_value
from ascend_gui.config.model import Config
from ascend_gui.cpp.texts import code_of
from ascend_gui.emulator.kernel.jit import Kernel
from ascend_gui.emulator.kernel.structs import Struct
from ascend_gui.emulator.machine.core import KernelFault
from ascend_gui.errors import UserError, suggest
from ascend_gui.files import CPP_SUFFIXES, stamp
from ascend_gui.i18n import _
from ascend_gui.termination import TimeUp, time_limit
from ascend_gui.workflows.configs.user_files import is_users

KERNEL_SUFFIXES = *CPP_SUFFIXES, ".py"
_CPP_KERNEL = re.compile(r"\b__global__\b[^;{]{0,300}?\bvoid\s+(\w+)\s*\(")


class KernelName(NamedTuple):
    file: Path
    function: str = ""  # empty where the file has only one kernel

    def __str__(self) -> str:
        return f"{self.file.name}:{self.function}" if self.function else self.file.name

    @property
    def is_python(self) -> bool:
        return self.file.suffix.lower() == ".py"

    @classmethod
    def parse(cls, text: str) -> "KernelName":
        """`FILE:FUNC`, or `FILE`."""
        file, _colon, function = (text, "", "") if text.lower().endswith(KERNEL_SUFFIXES) else text.rpartition(":")
        if not file.lower().endswith(KERNEL_SUFFIXES):
            message = _("“{text}” does not name a kernel. Write FILE or FILE:FUNC, where FILE ends in {suffixes}.")
            raise UserError(message.format(text=text, suffixes=", ".join(KERNEL_SUFFIXES)))
        return cls(Path(file).absolute(), function)

    @classmethod
    def of(cls, config: Config, folder: Path) -> "KernelName | None":
        if config.kernel_source:
            return cls((folder / config.kernel_source).absolute(), config.kernel_name)
        return None


def kernels_in(file: Path) -> list[str]:
    """The functions that look like entry points, found without running the file."""
    stamp(file)
    if file.suffix.lower() != ".py":
        return list(dict.fromkeys(_CPP_KERNEL.findall(code_of(file))))
    try:
        tree = ast.parse(file.read_bytes(), file)
    except (SyntaxError, ValueError) as error:
        raise _user_error(error, file) from error
    functions = [node for node in tree.body if isinstance(node, ast.FunctionDef)]
    marked = [node for node in functions if any("jit" in ast.unparse(mark) for mark in node.decorator_list)]
    called = {ast.unparse(node.func) for node in ast.walk(tree) if isinstance(node, ast.Call)}
    names = [node.name for node in marked or functions]
    return [name for name in names if name not in called] or names


@contextmanager
def loaded(kernel: KernelName, timeout: float | None = None) -> Iterator[Kernel]:
    """Run the kernel's file and give its function. Errors, also within the block, are reported with the user's line."""
    file, found = kernel.file, kernels_in(kernel.file)
    if not kernel.function and len(found) != 1:
        message = _("Name the kernel, as in {file}:FUNC. It offers: {names}.")
        raise UserError(message.format(file=file, names=", ".join(found) or _("nothing")))
    name = kernel.function or found[0]
    try:
        with _importing_from(file.parent), _catching_exit(), time_limit(timeout):
            function = runpy.run_path(str(file), run_name="__kernel__").get(name)
            if not callable(function):
                message = _("{file} has no function {name}. {advice}")
                raise UserError(message.format(file=file, name=name, advice=suggest(name, found) if found else ""))
            yield function if isinstance(function, Kernel) else Kernel(function)
    except KernelFault as fault:
        raise KernelFault(f"{fault}{_source_line(fault)}") from fault
    except UserError:
        raise
    except (Exception, SystemExit, TimeUp) as error:
        raise _user_error(error, file) from error


@contextmanager
def _catching_exit() -> Iterator[None]:
    """Make `os._exit` raise. Otherwise a kernel could end this process with the status of a pass."""
    real_exit, process = os._exit, os.getpid()

    def raising_exit(status: int) -> NoReturn:
        if os.getpid() != process:  # a child that the kernel forked
            real_exit(status)
        raise SystemExit(_("The kernel tried to end the process with status {status}.").format(status=status))

    os._exit = raising_exit
    try:
        yield
    finally:
        os._exit = real_exit


@contextmanager
def _importing_from(folder: Path) -> Iterator[None]:
    """Import from a folder, then forget its modules: the next kernel may have others of the same names."""
    known, search_path, spares_bytecode = set(sys.modules), sys.path[:], sys.dont_write_bytecode
    start = Path.cwd()  # the paths of the next config may be relative to it
    sys.path.insert(0, str(folder))
    sys.dont_write_bytecode = True  # a compiled copy hides an edit that keeps the size and the second
    try:
        yield
    finally:
        sys.path[:], sys.dont_write_bytecode = search_path, spares_bytecode
        os.chdir(start)
        tops = {name: name.partition(".")[0] for name in sys.modules.keys() - known}
        own = {top for name, top in tops.items() if is_users(_file_of(name))} - known
        for name, top in tops.items():
            if top in own:
                del sys.modules[name]


def _file_of(module: str) -> str:
    return str(getattr(sys.modules[module], "__file__", ""))


def bind(function: Callable[..., Any], tensors: list[Any], config: Config) -> tuple[dict[str, Any], set[str]]:
    """Returns the named arguments that follow the tensors and Scalars, and the names of the attrs that they use."""
    parameters = list(inspect.signature(function).parameters.values())
    positional = [each for each in parameters if each.kind <= each.POSITIONAL_OR_KEYWORD]
    if len(tensors) > len(positional) and all(each.kind != each.VAR_POSITIONAL for each in parameters):
        message = _("The config passes {given} arguments ({names}), but {kernel} takes {count}.")
        names = ", ".join(spec.name for spec in config.tensors)
        raise UserError(
            message.format(kernel=function.__name__, count=len(positional), given=len(tensors), names=names)
        )
    attrs = {attr.name: attr_value(attr) for attr in config.attrs if attr.value is not None}
    named, used, unbound = {}, set(), []
    for parameter in parameters:
        name, kind = parameter.name, parameter.annotation
        if isinstance(kind, str):  # with postponed annotations
            kind = getattr(function, "__globals__", {}).get(kind)
        if parameter in positional[: len(tensors)] or parameter.kind in (
            parameter.VAR_POSITIONAL,
            parameter.VAR_KEYWORD,
        ):
            continue
        if name in attrs:
            named[name] = attrs[name]
            used.add(name)
        elif isinstance(kind, type) and issubclass(kind, Struct) and (fields := attrs.keys() & set(dir(kind))):
            named[name] = kind(**{field: attrs[field] for field in fields})
            used |= fields
        elif parameter.default is parameter.empty:
            unbound.append(name)
    if unbound:
        message = _("{kernel} has no value for {names}. Add an attr of that name to the config, or give it a default.")
        raise UserError(message.format(kernel=function.__name__, names=", ".join(unbound)))
    return named, used


def _user_frames(error: BaseException) -> list[traceback.FrameSummary]:
    return [frame for frame in traceback.extract_tb(error.__traceback__) if is_users(frame.filename)]


def _source_line(error: BaseException) -> str:
    return "".join(f"\n    {frame.line}" for frame in _user_frames(error)[-1:] if frame.line)


def _user_error(error: BaseException, file: Path) -> UserError:
    place, reason = str(file), f"{type(error).__name__}: {error}"
    if isinstance(error, SyntaxError):
        place, reason = f"{error.filename or file}:{error.lineno or 1}", f"{type(error).__name__}: {error.msg}"
    elif frames := _user_frames(error):
        place = f"{frames[-1].filename}:{frames[-1].lineno}"
    if isinstance(error, TimeUp):
        reason = _("the program was still running when it was stopped.")
    if isinstance(error, ModuleNotFoundError) and error.name == "asc":
        reason += ". " + _("Change its imports to “from ascend_gui import asc”.")
    elif isinstance(error, ModuleNotFoundError) and getattr(sys, "frozen", False):
        reason += ". " + _("This app has only NumPy and the standard library. For more, install Ascend GUI with pip.")
    return UserError(f"{place}: {reason}{_source_line(error)}")
