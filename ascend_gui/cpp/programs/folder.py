"""How a folder's program is built, run and checked, from the text of its files. Nothing is built or run here."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from ascend_gui.cpp.build import ARCHITECTURES
from ascend_gui.cpp.cmake import CMakeProject, Target
from ascend_gui.cpp.programs.scripts import Check, Script, checks_of, script_in
from ascend_gui.cpp.programs.shell import UNKNOWN, Command, known_words, read_commands, shell_blocks
from ascend_gui.cpp.texts import SOURCE_SUFFIXES, code_of, normalised_path, text_of, walk
from ascend_gui.emulator.machine.chips import Chip, chip_named
from ascend_gui.errors import UserError
from ascend_gui.files import exists, real, stamp_if_any
from ascend_gui.i18n import _

_MAIN = re.compile(r"\b(?:int|int32_t|auto)\s+main\s*\(")
_CHIP_VARIABLES = ("CMAKE_ASC_ARCHITECTURES", "SOC_VERSION", "ASCEND_PRODUCT_TYPE")
_MODE_VARIABLES = ("RUN_MODE", "ASCEND_RUN_MODE")
_CPU_DEBUG = ("ASCENDC_CPU_DEBUG", "__CCE_KT_TEST__")
_VERIFIER = re.compile(r"verif|compar|check", re.IGNORECASE)
_PROFILERS = "msprof", "msopprof"
_LISTED = 5


@dataclass(frozen=True)
class Overrides:
    """What the user gives beside the folder."""

    defines: tuple[str, ...] = ()  # NAME or NAME=VALUE. Each is also a variable of CMake and of the shell.
    includes: tuple[Path, ...] = ()
    chip: Chip | None = None
    project: Path | None = None  # the operator that an aclnn program calls


@dataclass(frozen=True)
class Source:
    file: Path
    defines: tuple[str, ...]
    includes: tuple[Path, ...]


@dataclass(frozen=True)
class ProgramFolder:
    """Every path is absolute, and is the user's own. A run finds its twin in a copy of the folder."""

    folder: Path
    sources: tuple[Source, ...]
    chip: Chip | None  # None where nothing names one
    made_folders: tuple[Path, ...]  # by mkdir
    data_scripts: tuple[Script, ...]
    cwd: Path
    arguments: tuple[str, ...]
    exported: Mapping[str, str]  # for the data scripts and the program
    verifiers: tuple[Script, ...]  # which we read and do not run
    checks: tuple[Check, ...]  # those that they name; after a run, other files are paired by name
    read_from: tuple[Path, ...]  # the files that told all this
    overrides: Overrides
    notes: tuple[str, ...]  # on what could not be read


def program_folders(folder: Path) -> list[Path]:
    """Those at or below this one that hold a main(), or have it in `src`."""
    homes = (file.parent for file in _sources_in(walk(folder)) if _has_main(file))
    own = (home.parent if home.name == "src" and home != folder else home for home in homes)
    return list(dict.fromkeys(home for home in own if home.name not in ("op_host", "op_kernel")))


def read_program(folder: Path, overrides: Overrides = Overrides()) -> ProgramFolder:
    """Raises UserError for a folder that holds no program, or several."""
    folder = real(folder)
    nearby = _sources_in(sorted(file for home in (folder, folder / "src") if home.is_dir() for file in home.iterdir()))
    pinned = _pinned(overrides, nearby)
    guide, commands = _instructions(folder, pinned)
    cmake = _configured(folder, commands, pinned)
    name, targets = _program(folder, cmake, commands, pinned, nearby)
    sources = _sources(folder, targets, cmake, overrides, pinned)
    start = next((at for at, command in enumerate(commands) if _call_of(command, name) is not None), None)
    scripts = [(at, script) for at, command in enumerate(commands) if (script := script_in(command, pinned))]
    scripts = scripts or _usual_scripts(folder, pinned)
    end = len(commands) if start is None else start
    verifiers = dict.fromkeys(script for at, script in scripts if at > end or _VERIFIER.search(script.file.name))
    makers = {script.file: script for _at, script in reversed(scripts) if script not in verifiers}
    options = [option for target in (cmake.common, *targets) for option in target.options]
    return ProgramFolder(
        folder,
        sources,
        chip=overrides.chip or _chip(folder, options, cmake.variables),
        made_folders=tuple(_made_folders(commands)),
        data_scripts=tuple(reversed(makers.values())),
        cwd=_usual_cwd(folder, sources) if start is None else commands[start].cwd,
        arguments=() if start is None else _call_of(commands[start], name) or (),
        exported=_exported(commands[:end], [*makers, *(source.file for source in sources)]),
        verifiers=tuple(verifiers),
        checks=tuple({check.output: check for script in verifiers for check in checks_of(script)}.values()),
        read_from=tuple(filter(stamp_if_any, (*guide, *cmake.files, *(script.file for _at, script in scripts)))),
        overrides=overrides,
        notes=tuple(_notes(commands, name, pinned)),
    )


def _exported(commands: list[Command], readers: list[Path]) -> dict[str, str]:
    """Only the variables that these files name. The others are for CANN, such as its paths."""
    named = {name for file in readers for name in re.findall(r"""["'](\w+)["']""", text_of(file))}
    pairs = (word.split("=", 1) for words, _cwd in commands if words[0] == "export" for word in words[1:])
    return {name: value for name, value in pairs if name in named and value.isprintable() and "PATH" not in name}


def _made_folders(commands: list[Command]) -> Iterator[Path]:
    for (program, *arguments), cwd in commands:
        if program == "mkdir":
            yield from (normalised_path(cwd, word) for word in known_words(arguments) if not word.startswith("-"))


def _notes(commands: list[Command], name: str, pinned: Mapping[str, str]) -> Iterator[str]:
    runs = [command for command in commands if _call_of(command, name) is not None]
    scripts = [command for command in commands if script_in(command, pinned)]
    for words, _cwd in runs[:1] + scripts:
        if UNKNOWN in (line := " ".join(words)):
            text = _("Only a shell could work out the … in “{command}”, so that argument was left out.")
            yield text.format(command=line.replace(UNKNOWN, "…"))
    if len({tuple(words) for words, _cwd in runs if words[0] not in _PROFILERS}) > 1:
        yield _("The folder's commands run the program in several ways. Only the first was done.")


def _sources_in(files: Iterable[Path]) -> list[Path]:
    return [file for file in files if file.suffix in SOURCE_SUFFIXES and stamp_if_any(file)]


def _has_main(file: Path) -> bool:
    return bool(_MAIN.search(code_of(file)))


def _pinned(overrides: Overrides, nearby: list[Path]) -> dict[str, str]:
    """The variables that we decide. A program that has a branch for the CPU debugger takes that one."""
    has_cpu_branch = any("ICPU_RUN_KF" in code_of(file) for file in nearby)
    given = {name: value or "1" for name, _equals, value in (define.partition("=") for define in overrides.defines)}
    mode = next((given[name] for name in _MODE_VARIABLES if name in given), "cpu" if has_cpu_branch else "npu")
    pinned = dict.fromkeys(_MODE_VARIABLES, mode)
    if chip := overrides.chip:
        architecture = f"dav-{ARCHITECTURES[chip.family][0]}" if chip.family in ARCHITECTURES else ""
        pinned |= dict.fromkeys(_CHIP_VARIABLES, chip.name) | {"CMAKE_ASC_ARCHITECTURES": architecture}
    return pinned | given


def _instructions(folder: Path, pinned: Mapping[str, str]) -> tuple[list[Path], list[Command]]:
    """Those of run.sh, or else of the README, which goes on to other ways once it has shown one."""
    script = folder / "run.sh"
    readmes = sorted(file for file in folder.iterdir() if re.fullmatch(r"(?i)readme.*\.md", file.name))[:1]
    shown = [each for file in readmes for each in read_commands(shell_blocks(text_of(file)), folder, pinned)]
    if exists(script):
        options = (word for words, _cwd in shown if any(word.endswith("run.sh") for word in words) for word in words)
        chips = _chips(word for word in options if "scend" in word)
        named = {"SOC_VERSION": chips[0].name} if chips else {}
        return [script, *readmes], read_commands(text_of(script), folder, {**named, **pinned})
    configurings = [at for at, command in enumerate(shown) if _configures(command)]
    starts = (at for at, command in enumerate(shown) if command.words[0].startswith("./"))
    start = next((at for at in starts if at > min(configurings, default=-1)), len(shown))
    first = max((at for at in configurings if at < start), default=0)
    end = min((at for at in configurings if at > start), default=len(shown))
    return readmes, [each for each in shown[:first] if script_in(each, pinned)] + shown[first:end]


def _configures(command: Command) -> bool:
    return command.words[0] == "cmake" and not {"--build", "--install"} & set(command.words)


def _configured(folder: Path, commands: list[Command], pinned: Mapping[str, str]) -> CMakeProject:
    words, cwd = next(filter(_configures, commands), Command([], folder))
    named = (normalised_path(cwd, word.removeprefix("-S")) for word in words[1:] if UNKNOWN not in word)
    homes = (home for home in (*named, folder, folder / "src") if home.is_relative_to(folder))
    home = next((home for home in homes if exists(home / "CMakeLists.txt")), folder)
    cache = dict(re.findall(rf"(?m)^-D(\w+)(?::\w+)?=([^{UNKNOWN}\n]*)$", "\n".join(words)))
    project = CMakeProject(home, cache | dict(pinned))
    # Other refusals are for want of CANN.
    modes = {name: pinned[name] for name in _MODE_VARIABLES}
    usual = set(CMakeProject(home, cache | modes).refusals if project.refusals else ())
    if refusal := next((each for each in project.refusals if each not in usual), None):
        raise UserError(_("{file} refuses these settings: {reason}").format(file=project.files[0], reason=refusal))
    return project


def _program(
    folder: Path, cmake: CMakeProject, commands: list[Command], pinned: Mapping[str, str], nearby: list[Path]
) -> tuple[str, list[Target]]:
    """The executable's name and its targets. With no CMakeLists.txt it is made of the folder's sources."""
    names = [name for name, target in cmake.targets.items() if target.is_executable and target.sources]
    if names:
        called = (name for command in commands for name in names if _call_of(command, name) is not None)
        for_mode = (name for name in names if name.endswith(pinned["RUN_MODE"]))
        name = next(called, None) or next(for_mode, names[0])
        return name, cmake.linked_into(name)
    if len(mains := list(filter(_has_main, nearby))) == 1:
        return mains[0].stem, [Target(nearby, includes=[folder / "inc", folder / "include"])]
    if mains:
        message = _("{folder} has a main() in each of {files}. Add a CMakeLists.txt that names the program's sources.")
        raise UserError(message.format(folder=folder, files=", ".join(file.name for file in mains[:_LISTED])))
    if below := program_folders(folder):
        message = _("{folder} has no main() of its own. Give a folder that has, such as {folders}.")
        raise UserError(message.format(folder=folder, folders=", ".join(map(str, below[:_LISTED]))))
    raise UserError(_("{folder} holds no C++ file with a main(). Give a config instead.").format(folder=folder))


def _sources(
    folder: Path, targets: list[Target], cmake: CMakeProject, overrides: Overrides, pinned: Mapping[str, str]
) -> tuple[Source, ...]:
    cmake_text = "".join(map(text_of, cmake.files))
    # Where CMake's lists do not lead to a folder, it is one of CANN's.
    folders = (*overrides.includes, *(each for target in (cmake.common, *targets) for each in target.includes), folder)
    includes = tuple(dict.fromkeys(each.absolute() for each in folders if each.is_dir() and not _is_system(each)))
    sources = {}
    for target in targets:
        options = [option[2:] for option in (*cmake.common.options, *target.options) if option.startswith("-D")]
        defines = {define.partition("=")[0]: define for define in options if not define.startswith("_GLIBCXX")}
        if pinned["RUN_MODE"] == "cpu":
            defines |= {name: name for name in _CPU_DEBUG}
        for define in overrides.defines:  # one that CMake has taken as a variable has done its work
            if (name := define.partition("=")[0]) not in _MODE_VARIABLES and f"${{{name}}}" not in cmake_text:
                defines[name] = define
        for file in dict.fromkeys(target.sources):
            if not stamp_if_any(file):
                raise UserError(_("{list} names {file}, which does not exist.").format(list=cmake.files[0], file=file))
            sources[file] = Source(file, tuple(defines.values()), includes)
    return tuple(sources.values())


def _is_system(folder: Path) -> bool:
    """Such as `$ENV{ASCEND_HOME_PATH}/include`. An installed CANN must not take the place of our headers."""
    return folder == Path("/include") or any(part in ("ascend-toolkit", "Ascend") for part in folder.parts[:5][3:])


def _call_of(command: Command, name: str) -> tuple[str, ...] | None:
    """The program's arguments, if this command starts it: by itself, or through `timeout` or a profiler."""
    if command.words[0] not in ("timeout", *_PROFILERS) and "/" not in command.words[0]:
        return None
    for at, word in enumerate(command.words):
        if word.removeprefix("--application=").split("/")[-1] == name:
            return tuple(known_words(command.words[at + 1 :])) * ("=" not in word)
    return None


def _usual_scripts(folder: Path, pinned: Mapping[str, str]) -> list[tuple[int, Script]]:
    """Where no command names any, as the vendor's samples name them."""
    files = (file for home in (folder, folder / "scripts") for file in sorted(home.glob("*.py")))
    usual = (file for file in files if re.match("gen_?(data|golden)|verify", file.name))
    return [(0, script) for file in usual if (script := script_in(Command([str(file)], folder), pinned))]


def _usual_cwd(folder: Path, sources: Sequence[Source]) -> Path:
    looks_up = any(re.search(r'"\.\./(in|out)put', code_of(source.file)) for source in sources)
    return folder / "build" if looks_up else folder


def _chip(folder: Path, options: list[str], variables: Mapping[str, str]) -> Chip | None:
    """The last build's cache tells what was typed after run.sh."""
    architectures = (option.removeprefix("--npu-arch=") for option in options if option.startswith("--npu-arch="))
    cached = re.findall(rf"(?m)^(?:{'|'.join(_CHIP_VARIABLES)}):\w+=(.+)", text_of(folder / "build/CMakeCache.txt"))
    return next(iter(_chips([*architectures, *(variables.get(name, "") for name in _CHIP_VARIABLES), *cached])), None)


def _chips(spellings: Iterable[str]) -> list[Chip]:
    chips = []
    for spelling in spellings:
        with suppress(UserError):
            chips.append(chip_named(spelling))
    return chips
