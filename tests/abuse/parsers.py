"""Each of our parsers, with what must hold for any bytes. A UserError is always fair."""

import json
import math
import os
import signal
import zipfile
from contextlib import contextmanager, suppress

from ascend_gui.config.document import Document
from ascend_gui.config.edits import make_strict
from ascend_gui.config.entries import new_document
from ascend_gui.config.importers import read_templates
from ascend_gui.config.reference import FormulaError, function_in, parse_formula
from ascend_gui.config.syntax import Parsed
from ascend_gui.config.values import ATTR_DTYPES, typed_value
from ascend_gui.cpp import source
from ascend_gui.cpp.compile_errors import build_error
from ascend_gui.cpp.lines import read_line_rows
from ascend_gui.cpp.programs.aclnn.interface import functions_in
from ascend_gui.cpp.programs.folder import read_program
from ascend_gui.cpp.programs.printed import Printed
from ascend_gui.cpp.project.tiling import fields_of, structs_in
from ascend_gui.cpp.refusals import refuse_unemulated
from ascend_gui.cpp.texts import code_of
from ascend_gui.emulator.machine.hazards import source_text
from ascend_gui.emulator.machine.notes import SourceLine
from ascend_gui.errors import UserError
from ascend_gui.jobs import run_job
from ascend_gui.presenters.lesson_files import read_lesson
from ascend_gui.presenters.source_lines import named_lines
from ascend_gui.tensors.dtypes import FLOAT32
from ascend_gui.tensors.filetypes.containers import open_container
from ascend_gui.tensors.generating import Recipe
from ascend_gui.tensors.shapes import format_shape, parse_shape
from ascend_gui.workflows.configs.check import check
from ascend_gui.workflows.configs.generate import generate_missing
from ascend_gui.workflows.configs.kernels import kernels_in
from ascend_gui.workflows.folders.contents import project_drafts
from ascend_gui.workflows.run.files import emulate, tensor_bytes
from tests.abuse.sound_inputs import OP_DEF
from tests.cpp.programs.test_reading import README_STYLE, write


def config(file):
    document = Document.load(file)
    checked = check(document)
    if isinstance(document.parsed, Parsed):
        strict = document.apply(make_strict(document)).text
        assert repr(json.loads(strict, strict=False)) == repr(document.root.value)
    for problem in checked.problems[:20]:
        assert problem.located(document)
        for fix in problem.fixes:
            if callable(fix.change):
                mended = document.apply(fix.change(document))
                assert isinstance(mended.parsed, Parsed) or not isinstance(document.parsed, Parsed)
    if checked.operator and 0 <= tensor_bytes(checked) < 1 << 16:
        written = run_job(generate_missing(checked, Recipe())).files
        try:
            run_job(emulate(check(document)))
        finally:
            for data in written:
                data.unlink()


def importer(file):
    for template in read_templates(Document.load(file))[:3]:
        assert template.summary is not None and template.unfilled is not None
        check(new_document(template.config, file))


def typed(file):
    text = file.read_text("utf-8", "replace")
    for dtype in ATTR_DTYPES:
        with suppress(UserError):
            typed_value(text, dtype)
    shape = parse_shape(text)
    assert parse_shape(format_shape(shape)) == shape


def formula(file):
    if not function_in(text := file.read_text("utf-8", "replace"), file.parent):
        try:
            parse_formula(text, ["x", "y", "alpha"])
        except FormulaError as error:
            assert 0 <= error.span[0] <= len(text)


def lesson(file):
    assert read_lesson(file.with_name("a.json")).title


def program(file):
    folder = next(home for home in file.parents if (home / "twice.asc").exists())
    assert read_program(folder).sources


def project(file):
    for draft in project_drafts(file.parents[1])[:2]:
        check(new_document(draft.config, file.parents[1] / "new.json"))


def interface(file):
    list(functions_in(code_of(file)))


def structs(file):
    for name in [*(found := structs_in(code := code_of(file)))][:3]:
        fields_of(bytes(28), name, found)
    refuse_unemulated({file: code})


def preprocessed(file):
    text = '# 1 "generated.cpp"\n' + file.read_bytes().decode("latin-1")  # as a preprocessor begins
    source.included_files(text)
    source.find_entries(text, ("/own",))
    assert len(source.without_launchers(text)) == len(text)
    source.plain_cpp(text)


def kernel_lines(file):
    kernels_in(file)
    for line in (SourceLine(str(file), number) for number in range(1, 6)):
        source_text.first_argument(line, "Add")
        source_text.declared_tensor(line)
        source_text.is_polling(line)


def compiler_messages(file):
    error = build_error(file.read_text("utf-8", "replace"))
    list(named_lines(f"{error}\n{error.log}", [file]))


def elf_lines(file):
    assert (addresses := [row[0] for row in read_line_rows(file)]) == sorted(addresses)


def printed_verdict(file):
    (printed := Printed(None)).write(file.read_text("utf-8", "replace"))
    printed.finish()


def tensors(file):
    for member in [*open_container(file).members.values()][:40]:
        with suppress(UserError):
            if member.loader:
                tensor = member.loader(FLOAT32 if file.suffix == ".log" else None, None)
                count = min(math.prod(tensor.shape), 1000)
                assert tensor.raw(0, count).size == count and min(tensor.shape, default=0) >= 0


def pickled(file):
    with zipfile.ZipFile(packed := file.with_suffix(".pt"), "w") as archive:
        archive.writestr("x/data.pkl", file.read_bytes())
        for key in range(20):
            archive.writestr(f"x/data/{key}", bytes(256))
    tensors(packed)


def named_dump(file):
    name = os.fsdecode(file.read_bytes().translate(None, b"/\0")[:200])
    (dump := file.with_name(f"{name}.bin")).write_bytes(bytes(512))
    tensors(dump)
    dump.unlink()


PROJECT = {"op_host/op.cpp": OP_DEF, "op_kernel/op.cpp": "__global__ void op() {}"}
PARSERS = {  # the function, the file that it is given, and the files around that
    "config": (config, "a.json", {}),
    "op-info": (importer, "a.json", {}),
    "msopst": (importer, "a.json", {}),
    "ATK": (importer, "a.json", {}),
    "shapes and values": (typed, "a.txt", {}),
    "formula": (formula, "a.txt", {}),
    "lesson": (lesson, "a.lesson.json", {}),
    "CMakeLists.txt": (program, "CMakeLists.txt", README_STYLE),
    "run.sh": (program, "run.sh", README_STYLE),
    "README": (program, "README.md", README_STYLE),
    "verifier": (program, "scripts/verify.py", README_STYLE | {"README.md": ""}),
    "data script": (project, "scripts/gen_data.py", PROJECT),
    "OpDef": (project, "op_host/op.cpp", PROJECT),
    "aclnn interface": (interface, "a.cpp", {}),
    "tiling structs": (structs, "a.h", {}),
    "kernels and launches": (preprocessed, "a.ii", {}),
    "kernel lines": (kernel_lines, "a.cpp", {}),
    "compiler messages": (compiler_messages, "a.txt", {}),
    "ELF lines": (elf_lines, "a.program", {}),
    "printed verdict": (printed_verdict, "a.txt", {}),
    "DumpTensor": (tensors, "a.log", {}),
    "printed tensors": (tensors, "a.log", {}),
    "msprobe": (tensors, "dump.json", {}),
    "ATB": (tensors, "a.bin", {}),
    "npy": (tensors, "a.npy", {}),
    "npz": (tensors, "a.npz", {}),
    "safetensors": (tensors, "a.safetensors", {}),
    "pt": (tensors, "a.pt", {}),
    "pickle in a pt": (pickled, "a.pkl", {}),
    "dump's name": (named_dump, "a.txt", {}),
}


class TooSlow(BaseException):
    """It passes any `except Exception` in a parser."""


@contextmanager
def processor_time(seconds):
    """Unlike the clock's time, it does not grow with other work on the machine."""

    def stop(_number, _frame):
        raise TooSlow

    usual = signal.signal(signal.SIGVTALRM, stop)
    signal.setitimer(signal.ITIMER_VIRTUAL, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, usual)


def parse(name, data, folder, seconds=10):
    """False if the input is refused."""
    parser, file_name, around = PARSERS[name]
    if not (file := folder / "far/from/others" / file_name).exists():
        write(folder / "far/from/others", around | {file_name: ""})
    file.write_bytes(data)
    with suppress(UserError), processor_time(seconds):
        parser(file)
        return True
    return False
