"""C++ kernels share the checker, and hear of hazards in their own language."""

import re
import shutil
from pathlib import Path

import numpy as np
import pytest

from ascend_gui.workflows.configs.samples import copy_samples
from tests.configs import rewrite
from tests.cpp.kernels import ADD, FIRST_LINE, write_add, write_body

X = np.arange(1, 65, dtype="f4")
ALL = "PipeBarrier<PIPE_ALL>();"


def run(cli, config, *options, kernel="kernel.cpp"):
    ran = cli("run", config, "--kernel", kernel, "--json", *options)
    return ran.status, ran.json["results"][0]


def test_a_race_fails_a_run_whose_values_match(cli, tmp_path):
    config = write_add(tmp_path)
    rewrite(tmp_path / "add.cpp", "zQueue.EnQue(z);", "")
    rewrite(tmp_path / "add.cpp", "z = zQueue.DeQue<DTYPE_X>();", "")
    status, result = run(cli, config, "--report", "page.html", kernel="add.cpp")
    assert (status, result["passed"], result["outputs"][0]["comparison"]["passed"]) == (1, False, True)
    (race,) = result["hazards"]
    assert (race["kind"], race["severity"], race["count"]) == ("race", "error", 8)
    assert [(ADD.split("\n")[place["line"] - 1].strip(), place["pipe"]) for place in race["places"]] == [
        ("Add(z, x, y, tile);", "V"),
        ("DataCopy(zGm[start], z, tile);", "MTE3"),
    ]
    assert "zQueue" in race["message"] and "call EnQue after" in race["fix"]
    page = Path("page.html").read_text(encoding="utf-8")
    assert "Wrong on a chip" in page and "DataCopy(zGm[start], z, tile);" in page and "card pass" not in page
    said = cli("run", config, "--kernel", "add.cpp").out
    assert "WRONG ON A CHIP" in said and race["fix"] in said.replace("\n", "") and "PASS" not in said


def test_the_suggested_fix_builds_and_ends_the_race(cli, tmp_path):
    config = write_body(tmp_path, "DataCopy(ub, x, 64);\nDataCopy(z, ub, 64);", X, X)
    (race,) = run(cli, config)[1]["hazards"]
    assert race["places"][1]["line"] == FIRST_LINE + 1
    rewrite(tmp_path / "kernel.cpp", "DataCopy(z,", race["fix"].split("“")[1].split("”")[0] + " DataCopy(z,")
    assert run(cli, config)[0] == 0


def test_an_unwritten_element_fails_even_where_the_golden_is_0(cli, tmp_path):
    config = write_body(tmp_path, f"DataCopy(ub, x, 56); {ALL} DataCopy(z, ub, 64);", X, X * (X < 57))
    status, result = run(cli, config)
    assert (status, result["outputs"][0]["comparison"]["mismatches"]) == (1, 8)
    assert [hazard["kind"] for hazard in result["hazards"]] == ["undefined"]


@pytest.mark.parametrize("clears", [True, False])
def test_cores_add_up_atomically_into_an_output_that_must_be_cleared(cli, tmp_path, clears):
    body = f"""if (!GetBlockIdx() && {int(clears)}) {{ Duplicate(ub, 0.0f, 64); {ALL} DataCopy(z, ub, 64); }}
    SyncAll(); DataCopy(ub, x, 64); {ALL}
    SetAtomicAdd<float>(); DataCopy(z, ub, 64); SetAtomicNone();"""
    status, result = run(cli, write_body(tmp_path, body, X, 4 * X), "--block-num", 4)
    assert status == (not clears)
    assert ["Clear the output" in hazard["fix"] for hazard in result["hazards"]] == [True] * (not clears)


def test_scalar_stores_of_two_cores_share_a_cache_line(cli, tmp_path):
    body = "for (int i = GetBlockIdx(); i < 64; i += 2) z.SetValue(i, x.GetValue(i));"
    status, result = run(cli, write_body(tmp_path, body, X, X), "--block-num", 2)
    assert (status, [hazard["kind"] for hazard in result["hazards"]]) == (1, ["cache-line"])


def test_a_fault_comes_with_the_hazards_before_it(cli, tmp_path):
    status, result = run(cli, write_body(tmp_path, "DataCopy(ub, x, 64); Abs(ub, ub, 64); Abs(ub[1], ub, 8);", X, X))
    assert (status, [hazard["kind"] for hazard in result["hazards"]]) == (2, ["race"])


@pytest.mark.parametrize("setting", ["on", "off"])
def test_a_project_can_turn_the_compilers_sync_off(cli, tmp_path, setting):
    folder = Path(shutil.copytree(Path(__file__).parents[2] / "resources/samples/cpp_axpy", tmp_path / "axpy"))
    with (folder / "op_kernel/CMakeLists.txt").open("a") as cmake:
        cmake.write(f"\nadd_ops_compile_options(ALL OPTIONS --cce-auto-sync={setting})\n")
    rewrite(folder / "op_kernel/axpy_custom.cpp", "PipeBarrier<PIPE_V>();", "")
    (result,) = cli("run", folder / "cpp_axpy.json", "--reference", "alpha * x + y", "--json").json["results"]
    hazards = result["hazards"]
    assert result["error"] is None
    assert any("PipeBarrier<PIPE_V>" in hazard["fix"] for hazard in hazards) == (setting == "off")


def test_scalar_atomics_and_uncached_stores_do_not_use_the_cache(cli, tmp_path):
    body = """WriteGmByPassDCache(zp + GetBlockIdx(), ReadGmByPassDCache(xp + GetBlockIdx()));
    SyncAll(); AtomicAdd(zp, 10); AtomicMax(zp + 1, int32_t(GetBlockIdx())); AtomicMin(zp + 2, -1);"""
    x = np.arange(4, dtype="i4")
    config = write_body(tmp_path, body, x, np.array([40, 3, -1, 3], "i4"))
    status, result = run(cli, config, "--block-num", 4, "--chip-version", "950")
    assert (status, result["hazards"]) == (0, []), result["error"]


def test_a_size_that_was_never_set_is_poison(cli, tmp_path):
    body = "for (uint64_t i = 0; i < 64 && i < x.GetSize(); ++i) z.SetValue(i, x.GetValue(i));"
    status, result = run(cli, write_body(tmp_path, body, X, X))
    assert (status, result["outputs"][0]["comparison"]["mismatches"]) == (1, 63)
    assert "SetGlobalBuffer" in result["hazards"][-1]["fix"]


def test_a_core_polls_until_a_later_core_has_stored(cli, tmp_path):
    body = f"""if (GetBlockIdx()) {{
        DataCopy(ub, x, 32); {ALL} DataCopy(z, ub, 32); {ALL}
        x.SetValue(63, -1); DataCacheCleanAndInvalid<float, CacheLine::ENTIRE_DATA_CACHE>(x);
        return;
    }}
    while (true) {{
        DataCacheCleanAndInvalid<float, CacheLine::ENTIRE_DATA_CACHE>(x);
        if (x.GetValue(63) < 0) break;
    }}
    DataCopy(ub, z, 32); {ALL} DataCopy(z[32], ub, 32);"""
    status, result = run(cli, write_body(tmp_path, body, X, np.tile(X[:32], 2)), "--block-num", 2, "--timeout", 30)
    assert (status, result["hazards"]) == (0, [])


def test_one_line_may_read_two_allocations_through_a_raw_pointer(cli, tmp_path):
    body = """for (int i = 0; i < 64; ++i) zp[i] = 0;
    float sum = 0;
    for (int i = 0; i < 600; ++i) sum += *(i % 2 ? xp : zp);
    for (int i = 0; i < 64; ++i) zp[i] = sum;"""
    status, result = run(cli, write_body(tmp_path, body, X, np.full(64, 300, "f4")))
    assert (status, result["hazards"]) == (0, [])


def test_a_race_on_a_tbuf_offers_a_queue_and_code_that_ends_it(cli, tmp_path):
    (config,) = copy_samples(["write_queues"], tmp_path)
    (hazard,) = cli("run", config, "--json").json["results"][0]["hazards"]
    assert hazard["fix"].startswith("Make this TBuf a TQue at VECOUT.")
    lines = (kernel := config.with_name("kernel.cpp")).read_text().splitlines()
    for code, line in re.findall(r"“(.*?)” before kernel.cpp:(\d+)", hazard["fix"]):
        lines[int(line) - 1] = code + lines[int(line) - 1]
    kernel.write_text("\n".join(lines))
    assert cli("run", config).status == 0
