"""Inputs that each parser reads well, for fuzzing to start from."""

import io
import json
import zipfile

import numpy as np

from ascend_gui.bundled import resource
from ascend_gui.cpp.compiler import find_compiler, run_tool
from ascend_gui.jobs import run_job
from ascend_gui.operators import all_operators
from ascend_gui.workflows.configs.new import new_config
from tests.cli import test_convert as imported
from tests.cpp.programs.test_reading import README_STYLE
from tests.tensors.test_dumps import TEXT as DUMP
from tests.tensors.test_filetypes import SAVED, TILE
from tests.workflows.test_folders import SCRIPT

CMAKE = r"""project(demo)  #[[ a long
comment ]]
option(FAST "help" ON)
set(ARCH "dav-2201" CACHE STRING "chip")
file(GLOB_RECURSE FILES ${CMAKE_CURRENT_SOURCE_DIR}/*.asc)
aux_source_directory(. MORE)
list(APPEND FILES twice.asc)
list(REMOVE_ITEM FILES unused.cpp)
string(REGEX REPLACE "(.*)-.*" "\\1" B ${ARCH})
string(REGEX MATCH "([0-9]+)" A "${ARCH}")
string(REPLACE "dav-" "" C ${ARCH})
string(SUBSTRING ${ARCH} 4 2 E)
string(APPEND E ${E})
function(add_sample NAME)
    foreach(FILE IN LISTS ARGN)
        add_executable(${NAME} ${FILE})
    endforeach()
endfunction()
if(NOT (DEFINED X OR ARCH MATCHES "^dav") AND A LESS 3)
    add_subdirectory(scripts)
elseif(EXISTS "${ARCH}")
    include(CMakeLists.txt)
else()
    add_sample(demo ${FILES})
endif()
target_link_libraries(demo PRIVATE $<IF:$<BOOL:${FAST}>,m,demo>)
target_include_directories(demo PRIVATE scripts)
add_definitions(-DA=1 "-Iscripts -O2")
"""
RUN_SH = """#!/bin/bash
HERE=$(cd $(dirname ${BASH_SOURCE:-$0}); pwd)
SOC_VERSION="Ascend310P3"
while :; do
    case "$1" in
    -v) SOC_VERSION="$2"; shift 2 ;;
    esac
done
SIZES=(8 "16")
cat <<EOF
usage
EOF
function build() {
    mkdir -p $1 && cd $1
    cmake .. -DCASE_NUM=2 \\
        -DSOC_VERSION=${SOC_VERSION} > log 2>&1
}
build out
if [ "${RUN_MODE}" = "npu" ]; then
    python3 -u $HERE/scripts/gen_data.py ${SIZES[@]} `date`
elif [[ $X == 'a' ]] || true; then
    exit 1
fi
(timeout 9 ./demo "a b" ${N:-3} | tee x)
python3 ../scripts/verify.py out/y.bin out/golden.bin float16
"""
ARRAYS = """import numpy as np, torch
from pathlib import Path
M, N = 4, 32 // 2
case = {"shape": [M, N], "dtype": np.float16}
x = np.random.randint(-3, 9, size=case["shape"]).astype(case["dtype"])
w = torch.rand(N, 8).half().uniform_(-1, 1)
y = np.matmul(x, w.numpy()).reshape(-1, 2) + np.array([1.5, 2], dtype="float32")
for name in ("a", "b"):
    np.save(Path("input") / f"x{M}.npy", x[0].T)
    np.zeros((*x.shape, 1), np.int8).tofile("input/w.bin")
with open("log") as log:
    (-y).flatten().tofile("output/golden.bin")
"""
OP_DEF = """#include "op.h"  // its own
#define TYPES {ge::DT_FLOAT16, ge::DT_FLOAT}
static const std::vector<ge::Format> FORMATS = {ge::FORMAT_ND, ge::FORMAT_ND};
constexpr float HALF = 1.0f / 2; /* of it */
class Op : public ops::OpDef {
public:
    explicit Op(const char* name) : OpDef(name) {
        this->Input("x").ParamType(REQUIRED).DataType(TYPES).Format(FORMATS);
        this->Input("s").ParamType(OPTIONAL).DataTypeList({ge::DT_INT32, ge::DT_INT64}).Scalar();
        this->Output("y").ParamType(DYNAMIC).Follow("x", FollowType::DTYPE);
        this->Attr("alpha").AttrType(OPTIONAL).Float(HALF);
        this->Attr("axes").ListInt({0x1, -2});
        OpAICoreConfig small;
        small.Input("x").DataType({ge::DT_FLOAT16});
        this->AICore().SetTiling(optiling::Tiling).AddConfig("ascend910b").AddConfig("ascend310p", small);
    }
};
OP_ADD(Op);
"""
STRUCTS = """#ifndef OP_H
constexpr int N = 2 * 2;
struct alignas(8) Inner { uint16_t a, b[N] = {0}; };
class Outer { public: ns::Inner inner; unsigned int c[1][2]; float d; };
#if OTHER
using namespace AscendC::MicroAPI;
#endif
#endif
"""
PREPROCESSED = """# 1 "/own/keywords.h" 3
# 1 "a\\303\\251.cpp"
template <typename T, int N = 2>
ASCEND_GUI_GLOBAL ASCEND_GUI_TYPE(1,2) void one(uint8_t* x, Pair<T, N> y, int z[2]) { Mmad<T>(x); }
# 7 "b.cpp" 2
extern "C" ASCEND_GUI_GLOBAL void two(void) { printf("<<<%c", '"'); }
void start(int n) {
    ns::one<half, (2)><<<n, nullptr, stream>>>
# 9 "b.cpp"
    (x, {1, 2}, z);
}
"""
COMPILER_LOGS = [
    "In file included from {file}:1:\n/usr/include/a.h: In instantiation of 'void f()':\n{file}:2:5:   required from "
    "here\n/usr/include/a.h:9:1: error: 'class AscendC::TPipe' {{aka 'P'}} has no member named 'Go'; did you mean D?",
    "{file}:1:10: fatal error: 'x.h' file not found\nC:\\a.h:3:1: note: here",
    "{file}:1:10: error: no matching function for call to 'AscendC::Add<half, 1>::Run(int)'",
    "ld: a.o: undefined reference to `f(int)'\ncollect2: error: ld returned 1 exit status",
]
KERNEL_LINES = """LocalTensor<half> a(position, 0, 32);
do {
    flag = gm.GetValue(0);
    Add<half>(this->a[0], b, c, 8);
} while (flag != 1);
extern "C" __global__ __aicore__ void k(GM_ADDR x) {}
"""
PRINTED = [
    "out: tensor([[ 1.5000, -2.0e+03],\n  [ 3.0000,  inf]], device='npu:0', size=(2, 2), dtype=torch.float16)",
    "array([1.+2.j, 0. -1.j])\nTensor(shape=[2, 1], dtype=Int32, value=\n[[1],\n [2]])",
    f"{TILE}  1.50  2.00|  9.00\n------ ------|------\n  9.00  9.00|  9.00\n{TILE}0x3c00 0x4000 0x0\n0x0 0x0 0x0\n",
    "[[1. 2.]\n [3. 4.]]",
]
ATK = {
    "id": 1,
    "name": "torch.add",
    "inputs": [
        {"name": "x", "type": "tensor", "dtype": "fp16", "shape": [2, 3], "range_values": [-1, 1]},
        [{"name": "more", "type": "tensors", "dtype": "fp32", "shape": []}],
        {"name": "alpha", "type": "scalar", "dtype": "fp32", "range_values": 2},
        {"name": "keep", "type": "attr", "dtype": "attr_bool", "range_values": True},
        [{"name": "axes", "type": "attrs", "dtype": "int", "range_values": 0}],
    ],
}
_FIGURES = {"dtype": "torch.float16", "shape": [2, 3], "Max": 1.5, "Min": "-inf", "Norm": 2, "data_name": "a.pt"}
MSPROBE = {"task": "tensor", "data": {"Add.0.forward": {"input_args": [_FIGURES, None], "output": [_FIGURES]}}}
LESSON = {"title": "Add", "text": "a\nb", "task": "Do", "hint": "", "done": "", "sweep": True, "goldens": "ab"}
ATB = b"$Version=1.0\nformat=29\ndtype=1\ndims=1,1,16,16\n$Object.data=0,512\n$End=1\n" + bytes(512)


def configs(folder):
    return [new_config(operator, folder).text for operator in all_operators()]


def descriptions(_folder):
    others = imported.ACL, imported.MSOPGEN, imported.MSPROF, imported.OPS_INFO, imported.PARAM
    return [imported.INI, *map(json.dumps, others)]


def executables(folder):
    (source := folder / "small.cpp").write_text("int ascend_gui_origin;\nint main() {\n    return 0;\n}\n")
    assert not run_job(run_tool([*run_job(find_compiler()).command, "-g", source, "-o", folder / "small"]))[0]
    return [(folder / "small").read_bytes()]


def saved(save, *arrays):
    save(stream := io.BytesIO(), *arrays)
    return stream.getvalue()


def pickle_in(name):
    with zipfile.ZipFile(SAVED / name) as archive:
        return archive.read(next(entry for entry in archive.namelist() if entry.endswith("data.pkl")))


_ARRAYS = np.ones((2, 3), "f2"), np.ones((2, 3), ">i4").T, np.bool_(True)
SOUND_INPUTS = {  # a list, or a function that makes one for a folder
    "config": configs,
    "op-info": descriptions,
    "msopst": [json.dumps(imported.MSOPST), json.dumps(imported.VALUED)],
    "ATK": [json.dumps([ATK])],
    "shapes and values": ["8,2048", "torch.Size([2, 3])", "（4×5）", "0x10, -1e-3", "[[1], [2]]"],
    "formula": ["alpha * x + np.tanh(y)", "（x.sum(-1), [é for é in (lambda k: k)(y)]）", "msopst:~/a.py : f"],
    "lesson": [json.dumps(LESSON), '{"course": "first_add"}'],
    "CMakeLists.txt": [CMAKE, README_STYLE["CMakeLists.txt"]],
    "run.sh": [RUN_SH],
    "README": [README_STYLE["README.md"], "```\n$ bash run.sh -v Ascend910B1\n$ ./demo\n```"],
    "verifier": [README_STYLE["scripts/verify.py"] + '\na = f(a)[:8]\nsame("out/y.bin", "out/golden_y.bin")'],
    "data script": [SCRIPT, ARRAYS],
    "OpDef": [OP_DEF, resource("samples/cpp_row_max/op_host/row_max_def.cpp").read_bytes()],
    "aclnn interface": [
        'namespace l0op { extern "C" { const T* F(a<b, c> x, int y = f(1));\nint G() { return 0; } } }'
    ],
    "tiling structs": [STRUCTS],
    "kernels and launches": [PREPROCESSED],
    "kernel lines": [KERNEL_LINES],
    "compiler messages": [log.format(file=__file__) for log in COMPILER_LOGS],
    "ELF lines": executables,
    "printed verdict": ["[ERROR] result error\n0 mismatches, error: 0.0\ntest case is ok\n结果正确"],
    "DumpTensor": [DUMP],
    "printed tensors": PRINTED,
    "msprobe": [json.dumps(MSPROBE)],
    "ATB": [ATB],
    "npy": [saved(np.save, array) for array in _ARRAYS],
    "npz": [saved(save, *_ARRAYS) for save in (np.savez, np.savez_compressed)],
    "safetensors": [(SAVED / "dtypes.safetensors").read_bytes()],
    "pt": [(SAVED / name).read_bytes() for name in ("views.pt", "views_old.pth", "npu.pt")],
    "pickle in a pt": [pickle_in(name) for name in ("views.pt", "dtypes.pt", "npu.pt")],
    "dump's name": ["Add.add.5.2.1700000000000000.output.0.1_1_16_16.float16.FRACTAL_NZ", "y_fp16_16x16_NZ"],
}


def sound_inputs(name, folder):
    inputs = SOUND_INPUTS[name](folder) if callable(SOUND_INPUTS[name]) else SOUND_INPUTS[name]
    return [each.encode() if isinstance(each, str) else each for each in inputs]
