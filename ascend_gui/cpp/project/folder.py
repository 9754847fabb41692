"""Where the parts of a project are, and what they are built with. All of it is read as text."""

import re
from dataclasses import dataclass
from pathlib import Path

from ascend_gui.cpp.cmake import CMakeProject, Target
from ascend_gui.cpp.project.definition import Definition, family_of
from ascend_gui.cpp.texts import SOURCE_SUFFIXES, code_of, walk, with_headers
from ascend_gui.emulator.machine.chips import CHIPS, Chip
from ascend_gui.errors import UserError
from ascend_gui.files import exists, real
from ascend_gui.i18n import _

# The ops repositories keep code for one generation of chips in a folder of this name.
_ARCH_FOLDERS = {"arch35": "950", "arch22": "A2", "arch32": "A2", "arch20": "310P", "arch30": "310B"}
_OF_INTERFACE = re.compile(r"\baclOpExecutor\b")  # an aclnn interface that is written by hand
_OF_TESTS = re.compile(r"#\s*include\s*.gtest/")
_HOST_TARGET = re.compile(r"optiling|opsproto|op_host_aclnn\w*")  # of cann-ops, which lists its sources
_REGISTERS_TILING = re.compile(r"\.\s*(?:Set)?Tiling\s*\(")
_ADDS_CHIP = re.compile(r'\bAddConfig\s*\(\s*"(\w+)"')


@dataclass(frozen=True)
class Project:
    folder: Path
    defines: tuple[str, ...] = ()  # of -D, which come after the project's own
    includes: tuple[Path, ...] = ()  # of -I, which come before the project's own

    @property
    def host_folder(self) -> Path:
        return self.folder / "op_host"

    @property
    def kernel_folder(self) -> Path:
        return self.folder / "op_kernel"

    def require_parts(self) -> None:
        if not is_project(self.folder):
            message = _("{folder} is not an operator project. Give the folder that holds op_host and op_kernel.")
            raise UserError(message.format(folder=self.folder))

    def host_sources(self, chip: Chip | None = None) -> list[Path]:
        """The definition, the tiling and the inference. Without a chip, those of every chip."""
        targets = self._cmake().targets
        listed = [file for name in targets if _HOST_TARGET.fullmatch(name) for file in targets[name].sources]
        files = dict.fromkeys(filter(exists, listed) if targets["optiling"].sources else ())
        listed_code = "\n".join(with_headers(files, self.host_options()[1]).values())
        if "OpDef" not in listed_code:
            files |= dict.fromkeys(_sources_in(self.host_folder, chip))
        elif not _REGISTERS_TILING.search(listed_code):  # the build leaves it out where CANN has a copy
            unlisted = _sources_in(self.host_folder, chip)
            files |= dict.fromkeys(file for file in unlisted if _REGISTERS_TILING.search(code_of(file)))
        headers = with_headers(files, ())  # one that it borrows from another operator comes with its source
        borrowed = (
            file.with_suffix(end) for file in headers if file.parent.name == "op_host" for end in (".cpp", ".cc")
        )
        files |= dict.fromkeys(file for file in borrowed if exists(file) and not file.is_relative_to(real(self.folder)))
        return [file for file in files if not any(each.search(code_of(file)) for each in (_OF_INTERFACE, _OF_TESTS))]

    def interface_sources(self) -> list[Path]:
        """Those of an aclnn interface that is written by hand."""
        if listed := [*filter(exists, self._cmake().targets["opapi"].sources)]:
            return listed
        files = (
            file for part in ("op_host", "op_api") if exists(self.folder / part) for file in walk(self.folder / part)
        )
        code = {file: code_of(file) for file in files if file.suffix in SOURCE_SUFFIXES}
        return [file for file, text in code.items() if _OF_INTERFACE.search(text) and not _OF_TESTS.search(text)]

    def interface_options(self) -> tuple[tuple[str, ...], tuple[Path, ...]]:
        defines, includes = self._options([self._cmake().targets["opapi"]], self.host_folder)
        return defines, (*dict.fromkeys([*(file.parent for file in self.interface_sources()), *includes]),)

    def host_code(self, chip: Chip | None = None) -> dict[Path, str]:
        return with_headers(self.host_sources(chip), self.host_options()[1])

    def host_options(self) -> tuple[tuple[str, ...], tuple[Path, ...]]:
        """Defines and include folders."""
        folders = filter(None, [self._common_folder(), self.folder])
        targets = [
            target for folder in folders for name, target in self._cmake(folder).targets.items() if "tiling" in name
        ]
        return self._options(targets, self.host_folder)

    def kernel_options(self) -> tuple[tuple[str, ...], tuple[Path, ...]]:
        return self._options([self._cmake().common, self._cmake(self.kernel_folder).common], self.kernel_folder)

    def kernel_file(self, definition: Definition, chip: Chip) -> Path:
        """That of the operator's name, which files spell as add_custom; else the only one with a kernel."""
        files = _sources_in(self.kernel_folder, chip)
        for name in filter(None, (definition.settings.get("opFile.value"), definition.op_type)):
            if named := [file for file in files if folded_name(file.stem).removesuffix("kernel") == folded_name(name)]:
                return named[0]
        if len(kernels := [file for file in files if "__global__" in code_of(file)]) != 1:
            message = _("{folder} has no kernel file named after {operator}, as add_custom.cpp is after AddCustom.")
            raise UserError(message.format(folder=self.kernel_folder, operator=definition.op_type))
        return kernels[0]

    def usual_chip(self) -> Chip:
        """The first of ours that the definition names."""
        families = {family_of(name) for code in self.host_code().values() for name in _ADDS_CHIP.findall(code)}
        return next((chip for chip in CHIPS if chip.family in families), CHIPS[0])

    def _options(self, targets: list[Target], own: Path) -> tuple[tuple[str, ...], tuple[Path, ...]]:
        defines = [option[2:] for target in targets for option in target.options if re.match(r"-D\w", option)]
        stated = [folder for target in targets for folder in target.includes]
        common = self._common_folder()
        shared = [common / "inc", common.parent] if common else []
        folders = dict.fromkeys([*self.includes, own, *stated, self.kernel_folder, self.folder, *shared])
        return (*defines, *self.defines), tuple(folder for folder in folders if folder.is_dir())

    def _common_folder(self) -> Path | None:
        """What the operators of an ops repository share."""
        return next((above / "common" for above in self.folder.parents if exists(above / "common" / "inc")), None)

    def _cmake(self, folder: Path | None = None) -> CMakeProject:
        variables = {}
        if common := self._common_folder():
            root = common.parents[common.parent.name == "src"]
            variables = {"OP_COMMON_DIR": str(common), "CMAKE_SOURCE_DIR": str(root)}
        return CMakeProject(folder or self.folder, variables)


def is_project(folder: Path) -> bool:
    return all(exists(folder / part) for part in ("op_host", "op_kernel"))


def project_around(file: Path) -> Path | None:
    """The folder of the project that a file lies in."""
    return next(filter(is_project, file.absolute().parents), None)


def folded_name(name: str) -> str:
    return name.replace("_", "").lower()


def _sources_in(folder: Path, chip: Chip | None) -> list[Path]:
    def is_wanted(file: Path) -> bool:
        parts = file.relative_to(folder).parts[:-1]
        families = {_ARCH_FOLDERS[part] for part in parts if part in _ARCH_FOLDERS}
        return "op_api" not in parts and (not chip or families <= {chip.family})

    return [file for file in walk(folder) if file.suffix in SOURCE_SUFFIXES and is_wanted(file)]
