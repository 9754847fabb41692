"""How a folder is read. Nothing here needs a compiler."""

import os
import sys

import pytest

from ascend_gui.cpp import texts
from ascend_gui.cpp.cmake import CMakeProject
from ascend_gui.cpp.programs.folder import Overrides, program_folders, read_program
from ascend_gui.cpp.programs.printed import Printed
from ascend_gui.cpp.programs.shell import read_commands
from ascend_gui.cpp.refusals import refuse_unemulated
from ascend_gui.emulator.machine.chips import chip_named
from ascend_gui.errors import UserError

MAIN = "int main() { return 0; }\n"
README_STYLE = {
    "twice.asc": MAIN,
    "unused.cpp": MAIN,
    "CMakeLists.txt": """
        set(CASE_NUM "3" CACHE STRING "which case")  # a comment (with brackets
        set(CMAKE_ASC_ARCHITECTURES "dav-2201" CACHE STRING "chip")
        if(CASE_NUM GREATER 4)
            message(FATAL_ERROR "no case ${CASE_NUM}")
        endif()
        if(NOT EXISTS $ENV{CANN}/compiler)
            message(FATAL_ERROR "install CANN")
        endif()
        add_executable(demo twice.asc)
        target_compile_definitions(demo PRIVATE CASE=${CASE_NUM} $<$<STREQUAL:${CASE_NUM},2>:SECOND>)
        target_compile_options(demo PRIVATE $<$<COMPILE_LANGUAGE:ASC>:--npu-arch=${CMAKE_ASC_ARCHITECTURES}>)
    """,
    "README.md": """# 样例
  ```bash
  mkdir -p build && cd build;   # 创建目录
  cmake .. -DCASE_NUM=1 -DCMAKE_ASC_ARCHITECTURES=dav-3510; make -j
  python3 ../scripts/gen_data.py --caseNum=1
  ./demo fast
  python3 ../scripts/verify.py out/y.bin out/golden.bin
  ```
  Or on a simulator:
  ```bash
  cmake .. -DCASE_NUM=4
  ```
""",
    "scripts/gen_data.py": 'parser.add_argument("--caseNum")',
    "scripts/verify.py": "kind = np.float16\na = np.fromfile(one, dtype=kind)\nb = np.fromfile(two, kind)",
}


def write(folder, files, encode=str.encode):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(encode(text))
    return folder


@pytest.mark.parametrize(
    "encode",
    [str.encode, lambda text: text.encode("gbk"), lambda text: text.replace("\n", "\r\n").encode("utf-8-sig")],
    ids=["utf-8", "gbk", "windows"],
)
def test_a_readme_and_cmake_tell_all(tmp_path, encode):
    folder = write(tmp_path / "我的 算子", README_STYLE, encode)
    program = read_program(folder)
    (source,), (script,), (check,) = program.sources, program.data_scripts, program.checks
    assert (source.file, source.defines) == (folder / "twice.asc", ("CASE=1",))
    assert (program.chip.family, program.cwd, program.arguments) == ("950", folder / "build", ("fast",))
    assert (script.file, script.arguments) == (folder / "scripts/gen_data.py", ("--caseNum=1",))
    assert (check.output, check.golden) == (folder / "build/out/y.bin", folder / "build/out/golden.bin")
    assert (check.dtype.name, check.is_plain) == ("float16", True)


@pytest.mark.parametrize("line", ["same(a[:8], b[:8])", "a = to_nd(a, 16)"])
def test_a_verifier_that_reworks_the_data_is_noticed(tmp_path, line):
    write(tmp_path, README_STYLE | {"scripts/verify.py": README_STYLE["scripts/verify.py"] + "\n" + line})
    assert not read_program(tmp_path).checks[0].is_plain


def test_overrides_reach_cmake_the_compiler_and_the_script(tmp_path):
    overrides = Overrides(("CASE_NUM=2", "EXTRA"), (tmp_path / "scripts",), chip_named("Ascend310P3"))
    program = read_program(write(tmp_path, README_STYLE), overrides)
    assert program.sources[0].defines == ("CASE=2", "SECOND", "EXTRA")
    assert program.sources[0].includes[0] == tmp_path / "scripts"
    assert program.data_scripts[0].arguments[-1] == "--caseNum=2"
    assert program.chip.name == "Ascend310P3"


def test_cmake_works_on_strings(tmp_path):
    lists = r"""set(ARCH dav-2201)
        string(REGEX MATCH "([0-9]+)" A "${ARCH}")
        string(REGEX REPLACE "(.*)-.*" "\\1" B ${ARCH})
        string(REPLACE "dav-" "" C ${ARCH})
        string(TOUPPER ${B} D)
        string(SUBSTRING ${ARCH} 4 2 E)"""
    variables = CMakeProject(write(tmp_path, {"CMakeLists.txt": lists}), {}).variables
    assert [variables[name] for name in "ABCDE"] == ["2201", "dav", "2201", "DAV", "22"]


def test_cmake_functions_and_loops(tmp_path):
    lists = """function(add_sample NAME)
            foreach(FILE ${ARGN})
                add_executable(${NAME} ${FILE}.asc)
            endforeach()
        endfunction()
        macro(again)
            again()
        endmacro()
        again()
        """
    assert CMakeProject(write(tmp_path, {"CMakeLists.txt": lists}), {}).targets == {}
    write(tmp_path, {"CMakeLists.txt": lists.replace("\n        again()", "\n        ADD_SAMPLE(demo a b)")})
    assert CMakeProject(tmp_path, {}).targets["demo"].sources == [tmp_path / "a.asc", tmp_path / "b.asc"]


def test_a_setting_that_cmake_refuses_is_refused(tmp_path):
    with pytest.raises(UserError, match="no case 9"):
        read_program(write(tmp_path, README_STYLE), Overrides(("CASE_NUM=9",)))


def test_run_sh_with_functions_options_and_subshells(tmp_path):
    files = {
        "run.sh": """HERE=$(cd $(dirname "$0"); pwd)
KIND=half
AXES=("0" 2)
case "$1" in --kind) KIND=float ;; esac
usage() {
    python3 never.py
}
function go {
    python3 "$HERE/make.py" "$1" "${AXES[@]}" > /dev/null 2>&1
    (cd $HERE/output && timeout 30 ./op_test --kind $1)
    ret=`python3 check.py output/golden_a.bin \\
        output/a.bin`
}
cd $HERE; mkdir -p build; cd build; cmake ../src; cd -
if [ "$KIND" = "float" ]; then go wrong; else go $KIND; fi
""",
        "src/CMakeLists.txt": "file(GLOB ALL *.cpp)\ninclude_directories(../inc /no)\nadd_executable(op_test ${ALL})",
        **dict.fromkeys(("make.py", "never.py", "check.py", "src/other.cpp", "inc/a.h"), ""),
        "src/main.cpp": MAIN,
    }
    program = read_program(write(tmp_path, files))
    assert [source.file.name for source in program.sources] == ["main.cpp", "other.cpp"]
    assert program.sources[0].includes == (tmp_path / "inc", tmp_path)
    assert [(each.file.name, each.arguments, each.cwd) for each in program.data_scripts] == [
        ("make.py", ("half", "0", "2"), tmp_path)
    ]
    assert (program.cwd, program.arguments, program.chip) == (tmp_path / "output", ("--kind", "half"), None)
    assert [(check.output.name, check.golden.name) for check in program.checks] == [("a.bin", "golden_a.bin")]


def test_what_only_a_shell_could_do_is_noted(tmp_path):
    program = read_program(write(tmp_path, {"a.cpp": MAIN, "run.sh": 'N=$(date)\n./a go -n $N "$@"\n./a again'}))
    assert program.arguments == ("go",)
    assert ["“./a go -n …”" in program.notes[0], "Only the first" in program.notes[1]] == [True, True]


def test_a_program_with_a_cpu_branch_takes_it_unless_told(tmp_path):
    lists = """
        if("${RUN_MODE}" STREQUAL "cpu")
            add_library(kernels SHARED kernel.cpp)
        elseif(RUN_MODE STREQUAL "sim" OR RUN_MODE STREQUAL "npu")
            ascendc_library(kernels SHARED kernel.cpp)
            ascendc_compile_definitions(kernels PRIVATE ON_CHIP)
        endif()
        add_executable(test main.cpp)
        target_link_libraries(test PRIVATE kernels ascendcl)
    """
    write(tmp_path, {"CMakeLists.txt": lists, "kernel.cpp": "", "main.cpp": "int main() { ICPU_RUN_KF(k, 1); }"})
    assert "ASCENDC_CPU_DEBUG" in read_program(tmp_path).sources[1].defines
    assert [each.defines for each in read_program(tmp_path, Overrides(("RUN_MODE=npu",))).sources] == [(), ("ON_CHIP",)]


def test_a_bare_folder_goes_by_the_usual_names(tmp_path):
    write(tmp_path, {"main.cpp": 'int main() { read("../input/x.bin"); }', "kernel.cpp": "", "gen_data.py": ""})
    program = read_program(tmp_path)
    assert len(program.sources) == 2
    assert (program.cwd.parent, program.data_scripts[0].cwd) == (tmp_path, tmp_path)


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"kernel.cpp": "// int main() {}"}, r"no C\+\+ file with a main"),
        ({"a.cpp": MAIN, "b.cpp": MAIN}, "a.cpp, b.cpp"),
        ({"one/src/a.cpp": MAIN}, r"such as .*one\."),
        ({"CMakeLists.txt": "add_executable(x gone.cpp)"}, "gone.cpp, which does not exist"),
    ],
)
def test_a_folder_without_one_program_says_why(tmp_path, files, message):
    with pytest.raises(UserError, match=message):
        read_program(write(tmp_path, files))


@pytest.mark.skipif(sys.platform == "win32", reason="needs links and pipes")
def test_circles_pipes_and_huge_folders_are_bounded(tmp_path, monkeypatch):
    write(tmp_path, {"a/main.cpp": MAIN, "a/build/probe.cpp": MAIN, "CMakeLists.txt": "add_subdirectory(a/up)"})
    (tmp_path / "a/up").symlink_to(tmp_path)
    (tmp_path / "a/root").symlink_to("/")
    (tmp_path / "a/self.cpp").symlink_to("self.cpp")
    os.mkfifo(tmp_path / "a/run.sh")
    assert program_folders(tmp_path) == [tmp_path / "a"]
    assert len(CMakeProject(tmp_path, {}).files) == len(read_program(tmp_path / "a").sources) == 1
    monkeypatch.setattr(texts, "MAX_FILES", 3)
    with pytest.raises(UserError, match="more than 3 files"):
        program_folders(tmp_path)


def test_scripts_that_grow_without_end_are_bounded(tmp_path):
    assert len(read_commands("f() {\nf; f\n}\nA=x\n" + "A=$A$A\n" * 99 + "f $A", tmp_path, {})) < 300
    write(tmp_path, {"CMakeLists.txt": "set(A x)\n" + "set(A ${A}${A})\n" * 99})
    with pytest.raises(UserError, match="limit of 4 MB"):
        CMakeProject(tmp_path, {})


@pytest.mark.parametrize(
    ("line", "verdict"),
    [
        ("test pass!", True),
        ("[Success] Case accuracy is verified.", True),
        ("12 passed, 0 failed", True),
        ("精度验证通过", True),
        ("[INFO] Write output success", None),
        ("mismatch count: 0", None),
        ("error ratio: 0.0000", None),
        ("bypass cache", None),
        ("test failed!", False),
        ("3 passed, 1 failed", False),
        ("mismatch count: 07", False),
        ("[ERROR] result error", False),
        ("the test did not pass", False),
        ("精度验证不通过", False),
    ],
)
def test_printed_verdicts(line, verdict):
    printed = Printed(None)
    for character in line:
        printed.write(character)
    printed.finish()
    assert (False if printed.failure else True if printed.successes else None) is verdict


def test_unemulated_families_are_refused_by_name_unless_under_an_if(tmp_path):
    guarded = "#ifndef K_H\n#define K_H\n#if __NPU_ARCH__ == 3510\nMicroAPI::RegTensor<float> r;\n#endif\n"
    refuse_unemulated({tmp_path: guarded})
    with pytest.raises(UserError, match=":4: MicroAPI belongs to register-level"):
        refuse_unemulated({tmp_path: guarded}, conditional=True)
    with pytest.raises(UserError, match=":6: Simt belongs to SIMT"):
        refuse_unemulated({tmp_path: guarded + "Simt::VF_CALL<f>();\n#endif"})
