"""From a user's sources to a program: preprocess, rewrite the launches, compile, link. Each step is cached."""

import json
import re
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from functools import wraps
from pathlib import Path
from typing import Any, NamedTuple, ParamSpec, cast

from ascend_gui.bundled import resource
from ascend_gui.cpp import cache
from ascend_gui.cpp.cmake import NO_AUTO_SYNC
from ascend_gui.cpp.compile_errors import BuildError, build_error
from ascend_gui.cpp.compiler import Compiler, find_compiler, run_tool
from ascend_gui.cpp.headers import generated_folder, stand_in_for
from ascend_gui.cpp.source import Declared, Entry, find_entries, included_files, plain_cpp, without_launchers
from ascend_gui.emulator.machine.chips import Chip
from ascend_gui.emulator.machine.notes import SourceLine
from ascend_gui.errors import UserError
from ascend_gui.files import stamp
from ascend_gui.i18n import _
from ascend_gui.jobs import Job, T, side_by_side, subjob
from ascend_gui.termination import USERS_CLOCK

_EXECUTABLE = ".exe" if sys.platform == "win32" else ".program"
_Arguments = ParamSpec("_Arguments")
_kept: ContextVar[dict[str, Any] | None] = ContextVar("kept", default=None)
_HALF_OF_FIRST_LINK_SECONDS = 30
# __NPU_ARCH__ and __CCE_AICORE__, by chip family
ARCHITECTURES = {"950": (3510, 310), "A2": (2201, 220), "310B": (3002, 300), "310P": (2002, 200), "910": (1001, 100)}
ARCHITECTURES |= {"X90": (3003, 300), "9030": (3113, 311), "310P-VectorCore": (2002, 200)}
# Unoptimised code builds fastest, and its faults stay on their lines. No multiply and add may be fused, as on a chip.
_FLAGS = "-std=c++17", "-O0", "-w", "-fno-strict-aliasing", "-fwrapv", "-ffp-contract=off", "-fno-sanitize=undefined"
_DIALECT = {
    # Merging keeps a constant initializer_list alive after its statement, as clang does.
    False: ("-fmerge-all-constants", "-fpermissive", "-Wno-narrowing", "-g1", "-fmax-errors=20", "-U_FORTIFY_SOURCE"),
    True: ("-Wno-everything", "-Wno-c++11-narrowing", "-gline-tables-only", "-fno-strict-return"),
}
# Else zig asks for the sanitiser's library on Windows, and knows no thread_local in a preprocessed file on macOS.
_ZIG_FLAGS = "-fno-rtlib-defaultlib", "-x", "c++"
# The compiler calls our runtime at each load, store and division, so that raw pointers are checked as tensors are.
_ARITHMETIC_HOOKS = "-fsanitize=integer-divide-by-zero,float-cast-overflow"
_MEMORY_HOOKS = {
    False: (
        "-fsanitize=kernel-address",
        *(f"--param=asan-{key}=0" for key in ("instrumentation-with-call-threshold", "stack", "globals")),
    ),
    True: ("-fsanitize-coverage=func,trace-loads,trace-stores",),
}


@dataclass(frozen=True)
class Unit:
    """One translation unit."""

    file: Path | None  # the user's
    defines: tuple[str, ...] = ()  # NAME or NAME=VALUE
    includes: tuple[Path, ...] = ()
    before: str = ""  # generated C++ before the file
    after: str = ""
    has_kernels: bool = True  # False for plain host code, which gets no keywords of Ascend C and no hooks
    has_launches: bool = True  # False where we launch the kernel ourselves
    checks: str = ""  # for -fsanitize, in plain host code that brings its own handlers


class Preprocessed(NamedTuple):
    file: Path  # plain C++, in the cache
    entries: list[Entry]
    sources: list[Path]  # the user's files that went into it


@contextmanager
def keeping_builds(kept: dict[str, Any]) -> Iterator[None]:
    """In the block, what is in `kept` is used without a look at its sources. That suits many runs in a row."""
    outer = _kept.set(kept)
    try:
        yield
    finally:
        _kept.reset(outer)


def _keepable(step: Callable[_Arguments, Job[T]]) -> Callable[_Arguments, Job[T]]:
    @wraps(step)
    def kept_or_made(*arguments: _Arguments.args, **named: _Arguments.kwargs) -> Job[T]:
        if (kept := _kept.get()) is None:
            return (yield from step(*arguments, **named))
        if (key := repr((step, arguments, named))) not in kept:
            kept[key] = yield from step(*arguments, **named)
        return cast(T, kept[key])

    return kept_or_made


@_keepable
def build(units: Sequence[Unit], chip: Chip | None, main: str = "") -> Job[Path]:
    """Gives the executable. `main` is C++ without macros, for the end of the last unit."""
    compiler = yield from find_compiler()
    jobs = [_object(compiler, unit, chip, main * (number == len(units))) for number, unit in enumerate(units, 1)]
    if any(unit.has_kernels for unit in units):
        runtime = Unit(resource("cpp/runtime/runtime.cpp"), has_kernels=False)
        jobs.append(_object(compiler, runtime, None, "", "-O2", "-g0"))
    compiled = yield from subjob(side_by_side(jobs), 0, 0.9)
    objects = [file for file, _entries in compiled]
    kernel_types = {
        entry.name: (entry.kernel_type, NO_AUTO_SYNC not in unit.defines)
        for unit, (_file, entries) in zip(units, compiled, strict=False)
        for entry in entries
    }
    program = cache.entry(_EXECUTABLE, objects, kernel_types)
    if not cache.is_cached(types_file := program.with_suffix(".json")):
        with cache.making(types_file) as draft:
            draft.write_text(json.dumps(kernel_types))
    if not cache.is_cached(program):
        with cache.making(program) as draft:
            yield from _link(compiler, objects, draft)
        cache.trim()
    return program


def kernel_types_of(program: Path) -> dict[str, tuple[str, bool]]:
    """For each kernel in an executable, by name: its KernelType, and whether the compiler would add syncs."""
    types: dict[str, tuple[str, bool]] = json.loads(program.with_suffix(".json").read_bytes())
    return types


@_keepable
def preprocess(unit: Unit, chip: Chip | None) -> Job[Preprocessed]:
    compiler, own = (yield from find_compiler()), (resource("cpp/include"), generated_folder())
    folders = *(folder.absolute() for folder in unit.includes), *own
    options = *(f"-D{define}" for define in (*_chip_defines(chip), *unit.defines)), *(f"-I{path}" for path in folders)
    text = _wrapper(unit)
    record = cache.entry(".json", compiler, options, text, _FLAGS, unit.has_launches)
    if known := _still_valid(record):
        return known
    with cache.making(record) as draft:
        (wrapper := draft.with_name("generated.cpp")).write_bytes(text)
        output = draft.with_suffix(".ii")
        yield from _run_with_stand_ins(compiler, draft.parent, *_FLAGS, *options, "-E", wrapper, "-o", output)
        code = output.read_bytes().decode("latin-1").replace(draft.parent.name, "draft")
        files = [Path(name) for name in included_files(code) if Path(name).is_file()]
        entries = find_entries(code, tuple(map(str, own)))
        content = plain_cpp(code if unit.has_launches else without_launchers(code)).encode("latin-1")
        with cache.making(plain := cache.entry(".ii", content)) as plain_draft:
            plain_draft.write_bytes(content)
        hashes = {str(file): cache.digest(file.read_bytes()) for file in files}
        sources = [str(file) for file in files if not any(map(file.is_relative_to, own))]
        draft.write_text(json.dumps({"file": plain.name, "hashes": hashes, "entries": entries, "sources": sources}))
    return Preprocessed(plain, entries, [*map(Path, sources)])


def _run_with_stand_ins(compiler: Compiler, folder: Path, *arguments: str | Path) -> Job[None]:
    """Each of CANN's headers that the compiler misses is written into the folder."""
    while True:
        try:
            return (yield from _run(compiler, *arguments, f"-I{folder}"))
        except BuildError as error:
            if not (text := stand_in_for(error.missing)) or (header := folder / error.missing).exists():
                raise
            header.parent.mkdir(parents=True, exist_ok=True)
            header.write_text(text)


def _still_valid(record: Path) -> Preprocessed | None:
    """What an earlier run made, if no file that went into it has changed."""
    try:
        known = json.loads(record.read_bytes())
        if any(cache.digest(Path(file).read_bytes()) != hashed for file, hashed in known["hashes"].items()):
            return None
    except (OSError, ValueError):
        return None
    entries = [
        Entry(
            name, [Declared(*each) for each in given], [Declared(*each) for each in template], kind, SourceLine(*line)
        )
        for name, given, template, kind, line in known["entries"]
    ]
    plain = record.with_name(known["file"])
    is_whole = cache.is_cached(plain) and cache.is_cached(record)
    return Preprocessed(plain, entries, [*map(Path, known["sources"])]) if is_whole else None


def _wrapper(unit: Unit) -> bytes:
    lines = ["#include <ascend_gui/keywords.h>" * unit.has_kernels, unit.before]
    if unit.file:
        stamp(unit.file)
        if re.search('["\n\r]', name := unit.file.absolute().as_posix()):
            message = _("A C++ compiler cannot include {file}, because its path has a quote or a line break.")
            raise UserError(message.format(file=unit.file))
        lines.append(f'#include "{name}"')
    return "\n".join([*lines, unit.after, ""]).encode(errors="surrogateescape")


def _chip_defines(chip: Chip | None) -> list[str]:
    if not chip:
        return []
    if chip.family not in ARCHITECTURES:
        raise UserError(_("{chip} does not run Ascend C kernels.").format(chip=chip.name))
    architecture, core = ARCHITECTURES[chip.family]
    return [f"__NPU_ARCH__={architecture}", f"__CCE_AICORE__={core}"]


def _object(compiler: Compiler, unit: Unit, chip: Chip | None, tail: str, *flags: str) -> Job[tuple[Path, list[Entry]]]:
    plain = yield from preprocess(unit, chip)
    flags += (_ARITHMETIC_HOOKS, *_MEMORY_HOOKS[compiler.is_clang]) * unit.has_kernels
    flags += (f"-fsanitize={unit.checks}",) * bool(unit.checks)
    return (yield from _compile(compiler, plain.file, tail, flags)), plain.entries


def _compile(compiler: Compiler, plain: Path, tail: str, hooks: Sequence[str]) -> Job[Path]:
    flags = *_FLAGS, *_DIALECT[compiler.is_clang], *_ZIG_FLAGS * compiler.is_zig, *hooks
    if not cache.is_cached(compiled := cache.entry(".o", compiler, plain.name, tail, flags)):
        with cache.making(compiled) as draft:
            (source := draft.with_suffix(".ii")).write_bytes(plain.read_bytes() + tail.encode())
            yield from _run(compiler, *flags, "-c", source, "-o", draft)
    return compiled


def _link(compiler: Compiler, objects: Sequence[Path], program: Path) -> Job[None]:
    """At its first link, zig builds its own C++ library."""
    started, has_told = time.monotonic(), False
    with closing(_run(compiler, *objects, "-pthread", "-o", program)) as linking:
        for _waiting in linking:
            seconds = time.monotonic() - started
            if compiler.is_zig and seconds > 3 and not has_told:
                print(_("The compiler is building its own library. This takes a minute or two, once."), file=sys.stderr)
                has_told = True
            yield seconds / (seconds + _HALF_OF_FIRST_LINK_SECONDS)


def _run(compiler: Compiler, *arguments: str | Path) -> Job[None]:
    with USERS_CLOCK.stopped():
        status, printed = yield from run_tool([*compiler.command, *arguments])
    if status:
        raise build_error(printed)
