"""The Python scripts around a program: those that make its data, and those that name what is compared."""

import ast
import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from ascend_gui.cpp.programs.shell import Command, known_words
from ascend_gui.cpp.texts import normalised_path, syntax_tree, text_of
from ascend_gui.files import stamp_if_any
from ascend_gui.tensors.dtypes import DType, find_dtype

DATA_SUFFIXES = (".bin", ".npy")
_GOLDEN = re.compile(r"golden|expect|(?<![a-z])(ref|reference|gt|cpu)(?![a-z])", re.IGNORECASE)
_ROLE = re.compile(rf"{_GOLDEN.pattern}|output|out|result|actual|npu|[\W_]", re.IGNORECASE)


@dataclass(frozen=True)
class Script:
    file: Path
    arguments: tuple[str, ...]
    cwd: Path


@dataclass(frozen=True)
class Check:
    """Which of the two is the golden goes by their names here, and after a run by who wrote them."""

    output: Path
    golden: Path
    dtype: DType | None = None  # what the script that verifies them reads them as, where its text tells
    is_plain: bool = True  # that script compares the files as they are, not a part or a rearrangement


def script_in(command: Command, pinned: Mapping[str, str]) -> Script | None:
    """Where the script has an option that is named like a pinned variable, it gets that value."""
    words, cwd = command
    if re.fullmatch(r"(.*/)?python[\d.]*", words[0]):
        words = [*words[1:]]
        while words and words[0] in ("-u", "-B"):
            del words[0]
    if not words or not words[0].endswith(".py") or not stamp_if_any(file := normalised_path(cwd, words[0])):
        return None
    arguments = known_words(words[1:])
    options = re.findall(r"""add_argument\(\s*["'](-[\w-]+)""", text_of(file))
    values = {_folded(name): value for name, value in pinned.items()}
    arguments += [f"{option}={values[_folded(option)]}" for option in options if _folded(option) in values]
    return Script(file, tuple(arguments), cwd)


def _folded(name: str) -> str:
    return re.sub("[-_]", "", name).lower()


def checks_of(verifier: Script) -> list[Check]:
    """By the files on its command line, or else those in its text."""
    tree = syntax_tree(verifier.file)
    constants = (node.value for node in ast.walk(tree) if isinstance(node, ast.Constant))
    names = [name for name in verifier.arguments if name.endswith(DATA_SUFFIXES)] or [
        name for name in constants if isinstance(name, str) and re.fullmatch(r"[\w./-]+/[\w-]+\.(bin|npy)", name)
    ]
    files = [normalised_path(verifier.cwd, name) for name in dict.fromkeys(names)]
    goldens, outputs = list(filter(is_golden, files)), [file for file in files if not is_golden(file)]
    dtype, is_plain = next(filter(None, map(find_dtype, verifier.arguments)), None), False
    with suppress(RecursionError):  # an expression of hundreds of terms
        dtype, is_plain = dtype or _dtype_read(tree), not _reworks_data(tree)
    if len(files) == 2 and len(goldens) != 1:
        return [Check(files[0], files[1], dtype, is_plain)]
    is_in_order = len(outputs) == len(goldens) and len(names) == len(verifier.arguments)
    pairs = zip(outputs, goldens, strict=True) if is_in_order else paired_by_name(outputs, goldens)
    return [Check(output, golden, dtype, is_plain) for output, golden in pairs]


def is_golden(file: Path) -> bool:
    return bool(_GOLDEN.search(file.stem))


def paired_by_name(outputs: Iterable[Path], goldens: Iterable[Path]) -> list[tuple[Path, Path]]:
    """By what is left of their names, as output_y with golden_y. Then the last of each go together."""
    lone_outputs, lone_goldens, pairs = [], list(goldens), []
    for output in outputs:
        fitting = [golden for golden in lone_goldens if _ROLE.sub("", golden.stem) == _ROLE.sub("", output.stem)]
        if len(fitting) == 1:
            pairs.append((output, fitting[0]))
            lone_goldens.remove(fitting[0])
        else:
            lone_outputs.append(output)
    if len(lone_outputs) == len(lone_goldens) == 1:
        pairs.append((lone_outputs[0], lone_goldens[0]))
    return pairs


def _reworks_data(tree: ast.AST) -> bool:
    """Whether what a script has read with `fromfile` is sliced, or is replaced by what a function makes of it."""
    assignments = [
        (ast.unparse(node.targets[0]), node.value) for node in ast.walk(tree) if isinstance(node, ast.Assign)
    ]
    read = {name for name, value in assignments if "fromfile" in ast.unparse(value)}
    slices = (node for node in ast.walk(tree) if isinstance(node, ast.Subscript) and isinstance(node.slice, ast.Slice))
    reworked = (
        re.search(rf"^\w+\({name}\b|transpose|sort", ast.unparse(value))
        for name, value in assignments
        if name in read and name.isidentifier()
    )
    return any(ast.unparse(node.value) in read for node in slices) or any(reworked)


def _dtype_read(tree: ast.AST) -> DType | None:
    """That of every `fromfile` in a script, if there is only one."""
    assigned: dict[str, list[ast.expr]] = {}
    read: list[ast.expr] = []
    for node in ast.walk(tree):
        match node:
            case ast.Assign(targets=[ast.Name(id=name)], value=value):
                assigned.setdefault(name, []).append(value)
            case ast.Call(func=ast.Attribute(attr="fromfile"), args=arguments, keywords=keywords):
                read += [*arguments[1:2], *(keyword.value for keyword in keywords if keyword.arg == "dtype")]
    spellings = (ast.unparse(each) for node in read for each in assigned.get(ast.unparse(node), [node]))
    dtypes = {find_dtype(spelling.removesuffix(".as_numpy_dtype").split(".")[-1].strip("'_")) for spelling in spellings}
    return dtypes.pop() if len(dtypes) == 1 else None
