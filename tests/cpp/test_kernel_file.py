"""A C++ kernel file with a config."""

import ml_dtypes
import numpy as np
import pytest

from ascend_gui.config.document import Document
from ascend_gui.jobs import run_job
from ascend_gui.workflows.configs.check import check
from ascend_gui.workflows.configs.kernels import KernelName
from ascend_gui.workflows.run.files import emulate
from tests.configs import rewrite, write_config
from tests.cpp.kernels import ADD, FIRST_LINE, write_add, write_body

X = np.arange(1, 65, dtype="f4")
COPY_IN, COPY_OUT = "DataCopy(ub, x, 64); PipeBarrier<PIPE_ALL>();", "PipeBarrier<PIPE_ALL>(); DataCopy(z, ub, 64);"


def run(config, kernel, cores=None):
    return run_job(emulate(check(Document.load(config), kernel=KernelName(config.with_name(kernel)), cores=cores)))


def test_a_kernel_passes_and_fails_when_it_is_spoilt(cli, tmp_path):
    config = write_add(tmp_path, dtype="f2")
    assert cli("run", config, "--kernel", "add.cpp:add_custom", "--block-num", 4).status == 0
    rewrite(tmp_path / "add.cpp", "Add(z", "Sub(z")
    assert cli("run", config, "--kernel", "add.cpp", "--block-num", 4).status == 1


def test_cpp_and_python_leave_the_same_trace(tmp_path):
    def described(record):
        def place(region):
            return region.memory.name, region.dtype, region.address, region.size

        accesses = [(place(region), pattern) for region, pattern in record.writes + record.reads]
        arguments = [place(each) if hasattr(each, "memory") else each for each in record.arguments]
        return record.instruction, record.core, record.pipe, accesses, arguments

    config = write_add(tmp_path)
    cpp, python = (run(config, kernel, cores=2).trace for kernel in ("add.cpp", "add.py"))
    assert len(cpp) >= 8 * 16 and [*map(described, cpp)] == [*map(described, python)]
    add = next(record for record in cpp if record.name == "Add")
    assert ADD.split("\n")[add.source.line - 1].strip() == "Add(z, x, y, tile);"


def test_masks_records_enums_and_views_reach_the_emulator(cli, tmp_path):
    body = f"""{COPY_IN}
    uint64_t even[2] = {{0x5555555555555555, 0}};
    Muls(ub, ub, 2.0f, even, 1, {{1, 1, 8, 8}});
    Adds<float>(ub[32], ub[32], 0.25, uint64_t(8), 1, UnaryRepeatParams());
    LocalTensor<int32_t> whole = ub[64].ReinterpretCast<int32_t>();
    Cast(whole, ub, RoundMode::CAST_CEIL, 64);
    PipeBarrier<PIPE_ALL>();
    DataCopyExtParams params{{1, uint32_t(61 * sizeof(int32_t)), 0, 0, 0}};
    DataCopyPad(z, whole, params);"""
    golden = np.ceil(X * np.tile([2, 1], 32) + 0.25 * (np.arange(64) // 8 == 4)).astype("i4")[:61]
    assert cli("run", write_body(tmp_path, body, X, golden), "--kernel", "kernel.cpp").status == 0


def test_a_narrow_field_truncates_as_on_a_chip(cli, tmp_path):
    body = f"{COPY_IN} int repeats = 257; Adds(ub, ub, 1.0f, uint64_t(64), repeats, {{1, 1, 0, 0}}); {COPY_OUT}"
    assert cli("run", write_body(tmp_path, body, X, X + 1), "--kernel", "kernel.cpp").status == 0


@pytest.mark.parametrize("dtype", ["f2", ml_dtypes.bfloat16, "i1", "u8"])
def test_scalars_keep_their_dtype(cli, tmp_path, dtype):
    body = "for (int i = 0; i < 64; ++i) z.SetValue(i, DTYPE_X(float(x.GetValue(63 - i)) + 1));"
    config = write_body(tmp_path, body, X.astype(dtype), (X[::-1] + 1).astype(dtype))
    assert cli("run", config, "--kernel", "kernel.cpp", "--rule", "exact").status == 0


SCALAR_LOOPS = [
    "z.SetValue(i, 2 * x.GetValue(i));",
    "z(i) = 2 * x(i);",
    "zp[i] = 2 * xp[i];",
    "ub(i % 9) = x(i); ub.SetValue(9, ub.GetValue(i % 9)); z(i) = 2 * ((__ubuf__ int32_t*)ub.GetPhyAddr())[9];",
]


@pytest.mark.parametrize("loop", SCALAR_LOOPS)
def test_a_long_scalar_loop_keeps_values_shadows_and_lines(tmp_path, loop):
    x = np.arange(6000, dtype="i4")
    result = run(write_body(tmp_path, f"for (int i = 0; i < 5990; ++i) {{ {loop} }}", x, x), "kernel.cpp")
    (output,) = result.outputs
    assert output.tensor.values()[:5990].tolist() == (2 * x[:5990]).tolist()
    assert np.flatnonzero(output.tensor.unwritten).tolist() == list(range(5990, 6000))
    assert {record.source.line for record in result.trace if record.writes} == {FIRST_LINE}


def test_a_raw_load_sees_the_copies_before_it(cli, tmp_path):
    body = f"{COPY_IN} {COPY_OUT} PipeBarrier<PIPE_ALL>(); ub(0) = zp[5] + ub(1); {COPY_OUT}"
    assert cli("run", write_body(tmp_path, body, X, np.r_[8, X[1:]].astype("f4")), "--kernel", "kernel.cpp").status == 0


def test_printing_comes_in_order_and_a_dump_can_be_compared(cli, tmp_path):
    body = f'{COPY_IN} printf("a %f %d\\n", half(1.5), 7); DumpTensor(ub, 5, 64); printf("b\\n"); {COPY_OUT}'
    ran = cli("run", write_body(tmp_path, body, X, X), "--kernel", "kernel.cpp")
    assert [line[:14] for line in ran.out.split("\n")[:4]] == ["a 1.500000 7", "DumpTensor: de", "[1.000000, 2.0", "b"]
    (tmp_path / "log.txt").write_text(ran.out.partition("b\n")[0])
    assert cli("compare", "log.txt", "x.bin", "--golden-dtype", "float32").status == 0


def test_templates_attrs_scalars_and_a_workspace_are_bound_by_name(cli, tmp_path):
    (tmp_path / "k.asc").write_text("""#include "kernel_operator.h"
#if 0
__global__ __aicore__ void old(GM_ADDR x) {}
#endif
template <typename T, uint32_t count>
__global__ __vector__ void div(__gm__ T* x, float scale, __gm__ T* z, GM_ADDR workspace, int64_t addEnd) {
    auto spare = (__gm__ T*)AscendC::GetUserWorkspace(workspace);
    for (uint32_t i = 0; i < count; ++i) spare[i] = x[i] / scale, z[i] = spare[i] + addEnd + EXTRA;
}
int main() { return 1; }
""")
    scale = {"dtype": "float32", "shape": None, "data_value": 0.5}
    config = write_config(tmp_path, "Mine", {"x": X, "scale": scale}, {"z": 2 * X - 2}, {"count": 64, "add_end": -3})
    assert cli("run", config, "--kernel", "k.asc", "-DEXTRA=1").status == 0
    (
        rewrite(config, "-3", "2.5"),
        rewrite(config, '"add_end",\n            "dtype": "int"', '"add_end", "dtype": "float"'),
    )
    assert "is of type int64_t, so it cannot take 2.5" in cli("run", config, "--kernel", "k.asc", "-DEXTRA=1").err


def test_sources_as_people_save_them_and_an_edit_of_a_header(cli, tmp_path):
    (folder := tmp_path / "我的 算子").mkdir()
    config, header = write_add(folder), folder / "公共 头.h"
    header.write_bytes("// 加法\r\n#define OPERATION Add\r\n".encode("gbk"))
    text = '#include "公共 头.h"\n' + ADD.replace("Add(z", "OPERATION(z")
    (folder / "add.cpp").write_bytes(b"\xef\xbb\xbf" + text.replace("\n", "\r\n").encode() + "// 结束".encode("gbk"))
    assert cli("run", config, "--kernel", folder / "add.cpp").status == 0
    result = run(config, "add.cpp")
    assert header in result.made_from and not result.changed_files
    assert result.trace[0].source.file == str(folder / "add.cpp")
    header.write_bytes(header.read_bytes().replace(b"Add", b"Sub"))
    assert cli("run", config, "--kernel", folder / "add.cpp").status == 1


def test_a_rerun_starts_no_compiler(tmp_path, monkeypatch):
    config = write_add(tmp_path)
    run(config, "add.cpp")
    monkeypatch.setattr("ascend_gui.cpp.compiler.started", None)
    assert run(write_add(tmp_path, size=128), "add.cpp").outputs[0].tensor.values()[127] == 381


def test_a_call_through_a_pointer_keeps_its_line(tmp_path):
    body = """\
    void (*combine)(const LocalTensor<float>&, const LocalTensor<float>&, const float&, const int32_t&) = Muls;
    DataCopy(ub, x, 64); PipeBarrier<PIPE_ALL>();
    combine(ub, ub, 3, 64);
    PipeBarrier<PIPE_ALL>(); DataCopy(z, ub, 64);"""
    result = run(write_body(tmp_path, body, X, 3 * X), "kernel.cpp")
    assert np.array_equal(result.outputs[0].tensor.values(), 3 * X)
    assert [record.source.line for record in result.trace if record.name == "Muls"] == [FIRST_LINE + 2]
