import json
import math
import multiprocessing
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from ascend_gui.config.document import Document
from ascend_gui.config.edits import set_values
from ascend_gui.diff.verdict.rules import Rule
from ascend_gui.jobs import run_job
from ascend_gui.tensors.dtypes import FLOAT16, FLOAT32
from ascend_gui.workflows.configs.check import check
from ascend_gui.workflows.sweep.budget import next_cases
from ascend_gui.workflows.sweep.cases import Case, CaseMaker
from ascend_gui.workflows.sweep.other_ranks import off_grid_cases
from ascend_gui.workflows.sweep.plan import Choices, Tiling
from ascend_gui.workflows.sweep.saving import save_case
from ascend_gui.workflows.sweep.separating import separating_rule
from ascend_gui.workflows.sweep.sweeping import sweep
from ascend_gui.workflows.sweep.trial import Outcome, Trials
from tests.configs import add_keys, rewrite, write_config
from tests.sweep_kernel import KERNEL, LOST_TAIL, write_doubling
from tests.sweep_project import write_scale
from tests.sweep_rows_project import BUGS as ROW_BUGS
from tests.sweep_rows_project import write_center

START = "    size = x.dtype.sizeof()\n"


def tensor(*shape, dtype="float16"):
    return {"dtype": dtype, "shape": list(shape), "data_file": ""}


def shapes(*texts):
    return [word for text in texts for word in ("--shape", text)]


def statuses(ran):
    return [case["status"] for case in ran.json["cases"]]


def test_a_right_kernel_passes_some_dozens_of_cases(cli, tmp_path):
    ran = cli("sweep", write_doubling(tmp_path), "--block-num", 4, "--json")
    assert (ran.status, set(statuses(ran)), ran.json["smallest"]) == (0, {"pass"}, None)
    lengths = {case["shapes"]["x"][1] for case in ran.json["cases"]}
    assert lengths >= {1, 15, 16, 17, 128, 129, 4 * 16, 1024 + 16, 4 * 1024 + 1, 255 * 128, 256 * 128, 1009}
    assert 24 <= len(ran.json["cases"]) <= 100
    assert sorted(path.name for path in tmp_path.iterdir()) == ["config.json", "kernel.py"]


def test_a_case_waits_until_smaller_ones_show_that_it_is_quick_enough():
    def case(size):
        return Case((size,), FLOAT16, {}, {"N": size}, budget=30_000)

    def due(*ended):
        outcomes = [Outcome(case(size), status, tiling=Tiling(steps=steps)) for size, status, steps in ended]
        return {size: each.steps for size, each in next_cases(waiting, outcomes).items()}

    waiting = {size: case(size) for size in (10_000, 100_000)}
    assert list(next_cases(waiting | {7: case(7)}, [])) == [7]
    assert due((1, "pass", 50), (1000, "pass", 2000), (2000, "fault", 3)) == {10_000: 20_000}
    assert due((1000, "pass", 2000), (9000, "pass", 2250)) == {10_000: 2500, 100_000: 25_000}


def test_a_project_is_swept_over_tall_shapes_another_rank_and_its_tile(cli, tmp_path):
    kinds = "rows are counted in 8 bits", "taken to have two axes", "the tail is empty"
    bugs = [change for name, changes in ROW_BUGS.items() if any(kind in name for kind in kinds) for change in changes]
    branch = (
        "    uint32_t core =",
        "    if (TILING_KEY_IS(7)) return;\n    if (TILING_KEY_IS(0)) {}\n    uint32_t core =",
    )
    ran = cli("sweep", write_center(tmp_path, [*bugs, branch]), "--dtype", "half", "--json")
    for case in ran.json["cases"]:
        *rows, length = case["shapes"]["x"]
        assert (case["status"] != "pass") == (len(rows) > 1 or rows[0] > 8 * 255 or length % 5760 == 0)
    failing = [case["shapes"]["x"] for case in ran.json["cases"] if case["status"] != "pass"]
    assert all(shape in failing for shape in ([2, 16, 1024], [8 * 256 + 3, 16], [1, 5760]))
    assert "No case had the tiling key 7." in ran.json["summary"][-1]


@pytest.mark.parametrize(
    ("read", "expected"), [("GetInputShape(0)", []), ("GetInputShape(1)", [[1, 64], [3, 1], [64]])]
)
def test_inputs_broadcast_where_the_host_reads_their_shapes(tmp_path, read, expected):
    config = write_center(tmp_path, [("CenterTiling tiling;", f"CenterTiling tiling; context->{read};")])
    checked = check(Document.load(config), reference="x + bias")
    checked = checked.with_document(
        checked.document.apply(set_values(checked.document, {("inputs", 1, "shape"): [16, 1024]}))
    )
    taller, *broadcast = off_grid_cases(CaseMaker(checked), FLOAT16, {})
    assert [case.applied(checked.document).value_at(("inputs", 1, "shape")) for case in broadcast] == expected
    assert separating_rule(broadcast, [taller]) == ("an input is broadcast" if expected else "")


def test_a_sweep_says_what_it_did_not_vary(cli, tmp_path):
    config = write_doubling(tmp_path, shape=(4, 4))
    assert (
        "not varied: total." in cli("sweep", add_keys(config, sweep={"sizes": {"N": [4]}, "attrs": {"total": []}})).out
    )
    ran = cli("sweep", add_keys(config, sweep={"sizes": {"N": [3]}}), "--json")
    assert (ran.json["cases"][0]["shapes"]["x"], "swept as [N, N]" in ran.json["summary"][-1]) == ([3, 3], True)


def test_with_no_reference_infer_shape_gives_the_outputs_shape(cli, tmp_path):
    infer = """this->SetInferShape([](gert::InferShapeContext* context) -> ge::graphStatus {
        int64_t size = context->GetInputShape(0)->GetShapeSize();
        *context->GetOutputShape(0) = gert::Shape({size < 100 ? size : 64, 1});
        return ge::GRAPH_SUCCESS;
    });"""
    config = write_scale(tmp_path, [("this->AICore().SetTiling", f"{infer} this->AICore().SetTiling")])
    ran = cli("sweep", config, "--reference", "", *shapes("3,5"), "--json", "--save-cases", "out", "--report", "r.html")
    assert (ran.status, ran.json["passed"], statuses(ran)) == (0, None, ["uncompared"])
    assert ran.json["cases"][0]["shapes"] == {"x": [3, 5], "y": [15, 1]}
    assert [file.stat().st_size for file in Path("out").glob("*/*.bin")] == [30]
    ran = cli("sweep", config, "--reference", "", *shapes("3,5", "300"), "--json")
    assert (ran.status, statuses(ran)) == (1, ["uncompared", "hazard"])


def test_a_projects_folder_and_a_converted_config_are_swept_as_they_are(cli, tmp_path):
    write_scale(tmp_path / "Scale").unlink()
    assert cli("convert", "Scale", "-o", "c.json").status == 0
    for target in ("Scale", "c.json"):
        assert statuses(cli("sweep", target, "--reference", "alpha * x", *shapes("3,5", "7"), "--json")) == ["pass"] * 2
    assert "needs a reference" in cli("sweep", "c.json", *shapes("7")).err


def test_a_project_with_no_output_is_swept_on_the_input_that_it_changes(cli, tmp_path):
    changes = [('this->Output("y")', "// "), ("GM_ADDR y, ", ""), ("(__gm__ T*)y", "(__gm__ T*)x")]
    config = write_scale(tmp_path, changes)
    rewrite(config, '"y"', '"x"')
    assert statuses(cli("sweep", config, *shapes("5"), "--json")) == ["pass"]


def test_fractions_are_no_golden_for_integers(cli, tmp_path):
    config = write_config(tmp_path, "Add", {"x": tensor(64), "y": tensor(64)}, {"z": tensor(64)})
    options = "--reference", "(x + y) / 1.0 + (x.dtype.kind == 'i') / 4", "--dtype", "half", "--dtype", "int32"
    ran = cli("sweep", config, *options, *shapes("64"), "--json")
    assert (statuses(ran), "np.trunc" in ran.json["cases"][1]["message"]) == (["pass", "refused"], True)


def test_indices_stay_within_the_axis_that_they_point_along(tmp_path):
    indices = tensor(5, dtype="int32") | {"generate": {"range": [0, 15]}}
    config = write_config(tmp_path, "Take", {"x": tensor(64, 16), "indices": indices}, {"z": tensor(64, 5)})
    checked = check(Document.load(config), reference="x[:, indices]")
    cases = (CaseMaker(checked).at_shape(shape, FLOAT16, {}) for shape in ((64, 3), (2, 99)))
    ranges = [case.applied(checked.document).value_at(("inputs", 1, "generate", "range")) for case in cases]
    assert ranges == [[0, 2], [0, 15]]


def test_a_mismatch_is_not_blamed_on_a_write_past_the_output(cli, tmp_path):
    config = write_doubling(tmp_path, ("data_copy_pad(target[start:], local, piece)", "data_copy(target, local, 1024)"))
    right, wrong = (cli("sweep", config, "--reference", each, *shapes("5"), "--json") for each in ("2 * x", "x * x"))
    assert ["past the end" in ran.json["smallest"]["message"].lower() for ran in (right, wrong)] == [True, False]


def test_an_input_that_is_hardly_read_is_named(cli, tmp_path):
    (tmp_path / "k.py").write_text(
        KERNEL.replace("(x, z, total)", "(x, factor, z, total)")
        .replace(
            "    pipe, buffer",
            "    factors = asc.GlobalTensor()\n    factors.set_global_buffer(factor)\n    pipe, buffer",
        )
        .replace("local, 2, count", "local, factors.get_value(0), count")
    )
    config = write_config(tmp_path, "K", {"x": tensor(512), "factor": tensor(512)}, {"z": tensor(512)}, {"total": 512})
    ran = cli("run", config, "--kernel", "k.py", "--reference", "x * factor")
    assert "reads only the first 1 of the 512 elements of factor" in " ".join(ran.out.split())


def test_a_lost_tail_is_told_by_its_rule(cli, tmp_path):
    config = write_doubling(tmp_path, LOST_TAIL, sweep={"dtypes": ["half", "float"], "sizes": {"B": [1, 2]}})
    ran = cli("sweep", config, "--json", "--report", "r.html")
    for case in ran.json["cases"]:
        size = math.prod(case["shapes"]["z"]) * np.dtype(case["dtypes"]["z"]).itemsize
        assert (case["status"] == "pass") == (size % 32 == 0)
    assert (ran.status, ran.json["passed"], ran.json["smallest"]["shapes"]["x"]) == (1, False, [1, 1])
    for text in (" ".join(ran.json["summary"]), Path("r.html").read_text()):
        assert "exactly when its size in bytes is not a multiple of 32" in text


def test_a_failure_is_shrunk_to_its_limit(cli, tmp_path):
    config = write_doubling(tmp_path, (START, f"{START}    assert total < 777\n"), (64,))
    ran = cli("sweep", config, "--json")
    assert (ran.json["smallest"]["shapes"], ran.json["smallest"]["status"]) == ({"x": [777], "z": [777]}, "fault")


def test_a_hazard_fails_a_case_whose_values_are_right(cli, tmp_path):
    barrier = "        asc.pipe_barrier(asc.PipeID.PIPE_ALL)\n"
    last = "local, piece)\n"
    ran = cli("sweep", write_doubling(tmp_path, (last + barrier, last)), *shapes("1024", "1025"), "--json")
    assert (ran.status, statuses(ran), "kernel.py:" in ran.json["smallest"]["message"]) == (1, ["pass", "hazard"], True)


def test_a_crash_or_a_hang_fails_one_case(cli, tmp_path):
    bug = f"{START}    if total == 32: __import__('ctypes').pythonapi._exit(0)\n    while total == 48: pass\n"
    ran = cli(
        "sweep", write_doubling(tmp_path, (START, bug)), *shapes("32", "48", "2,4,8", "5"), "--timeout", 2, "--json"
    )
    assert (ran.status, statuses(ran)) == (1, ["fault", "fault", "pass", "pass"])
    assert [
        "status 0" in ran.json["cases"][0]["message"],
        "kernel.py:9: the program was still running" in ran.json["cases"][1]["message"],
    ] == [True] * 2


@pytest.mark.parametrize(
    ("bug", "more", "message"),
    [
        (("def kernel", "def kernel ("), shapes("8", "9"), "SyntaxError"),
        (("x, z, total", "x, z, total, unknown"), [], "no value for unknown"),
        (("", ""), ["--reference", "x[9, 9, 9]"], "IndexError"),
        (("", ""), ["--reference", ""], "needs a reference"),
        (("", ""), ["--attr", "totl=1"], "Did you mean total?"),
        (("", ""), ["--attr", "total=" + ",".join(map(str, range(999)))], "at most 10,000"),
        (("", ""), shapes("0"), "No case was run"),
    ],
)
def test_a_sweep_that_cannot_be_done_is_no_verdict(cli, tmp_path, bug, more, message):
    ran = cli("sweep", write_doubling(tmp_path, bug), *more)
    assert (ran.status, message in ran.err) == (2, True), ran.err


@pytest.mark.parametrize(("timeout", "status"), [(None, "pass"), (0.3, "fault")])
def test_a_case_that_got_no_processor_is_given_more_time_unless_the_user_set_it(tmp_path, monkeypatch, timeout, status):
    monkeypatch.setattr("ascend_gui.workflows.sweep.trial._USUAL_SECONDS", 0.3)
    monkeypatch.setattr("ascend_gui.workflows.sweep.trial._processor_seconds", lambda: 0)
    waits = f"{START}    __import__('time').sleep(0.35)\n"
    checked = replace(check(Document.load(write_doubling(tmp_path, (START, waits)))), timeout=timeout)
    assert Trials(checked, Rule()).run(CaseMaker(checked).at_shape((5,), FLOAT16, {})).status == status


def test_a_built_in_is_swept_over_attrs_and_refuses_some_cases(cli, tmp_path):
    config = write_config(tmp_path, "Muls", {"x": tensor(8, 64)}, {"z": tensor(8, 64)}, {"scalar": 2.0})
    options = *shapes("3,5"), "--attr", "scalar=0.5,2", "--dtype", "half", "--dtype", "bool", "--json"
    ran = cli("sweep", config, "--reference", "x * scalar", *options)
    assert (ran.status, statuses(ran)) == (0, ["pass", "pass", "refused", "refused"])
    ran = cli("sweep", config, "--reference", "x * 2", *options)
    assert (ran.status, statuses(ran)[:2], ran.json["smallest"]["attrs"]) == (1, ["mismatch", "pass"], {"scalar": 0.5})


def test_tied_axes_follow_and_the_reference_shapes_the_output(cli, tmp_path):
    (tmp_path / "k.py").write_text("def kernel(x, w, s, z):\n    pass\n")
    config = write_config(tmp_path, "K", {"x": tensor(4, 6), "w": tensor(6, 9), "s": tensor(1)}, {"z": tensor(36)})
    ran = cli("sweep", config, "--kernel", "k.py", "--reference", "(x @ w * s).T", *shapes("2,7"), "--json")
    assert ran.json["cases"][0]["shapes"] == {"x": [2, 7], "w": [7, 9], "s": [1], "z": [9, 2]}


def test_an_input_keeps_the_range_of_its_file(tmp_path):
    config = write_config(tmp_path, "Ln", {"x": np.arange(3, 35, dtype="f2")}, {"z": tensor(32)})
    checked = check(Document.load(config), reference="np.log(x)")
    changed = checked.with_document(CaseMaker(checked).at_shape((500,), FLOAT32, {}).applied(checked.document))
    values = changed.workspace.open(changed.config.inputs[0]).values()
    assert (values.shape, 3 <= values.min() < 5, 32 < values.max() <= 34) == ((500,), True, True)


def test_cases_come_from_atk_and_msopst_files(cli, tmp_path):
    described = {"name": "self", "type": "tensor", "dtype": "fp32", "shape": [3, 17], "range_values": [5, 6]}
    Path("atk.json").write_text(json.dumps([{"id": 0, "name": "torch.x", "inputs": [described]}] * 2))
    side = [{"format": "ND", "type": "float16", "shape": [[16], [2, 9]]}]
    Path("st.json").write_text(json.dumps([{"case_name": "a", "op": "D", "input_desc": side, "output_desc": side}]))
    config = write_doubling(tmp_path, LOST_TAIL)
    assert statuses(cli("sweep", config, "--cases", "st.json", "--json")) == ["pass", "mismatch"]
    ran = cli("sweep", write_doubling(tmp_path), "--cases", "atk.json", "--reference", "2 * x.clip(5, 6)", "--json")
    assert (statuses(ran), ran.json["cases"][1]["dtypes"]) == (["pass"] * 2, {"x": "float32", "z": "float32"})
    assert "(2)" in cli("sweep", config, "--cases", "atk.json").out


def test_cases_are_written_out_with_their_data(cli, tmp_path):
    config = write_doubling(tmp_path, LOST_TAIL)
    assert cli("sweep", config, *shapes("16", "17"), "--save-cases", "out").status == 1
    configs = sorted(Path("out").glob("*/*.json"))
    assert [cli("run", each).status for each in configs] == [0, 1]
    written = json.loads(configs[1].read_text())
    x, z = (np.fromfile(written[side][0]["data_file"], "f2") for side in ("inputs", "outputs"))
    assert ("reference" in written, x.size, np.array_equal(2 * x, z)) == (False, 17, True)
    assert cli("sweep", config, *shapes("16"), "--save-cases", "out").status == 2


def test_a_saved_case_fails_alone_and_cancelling_ends_the_workers(cli, tmp_path):
    checked = check(Document.load(write_doubling(tmp_path, LOST_TAIL)))
    (tmp_path / "else").mkdir()
    run_job(save_case(checked, CaseMaker(checked).at_shape((33,), FLOAT16, {}), tmp_path / "else/c.json"))
    assert cli("run", "else/c.json", "--json").json["results"][0]["outputs"][0]["comparison"]["mismatches"] == 1
    job = sweep(checked, Choices(), Rule())
    next(job)
    assert multiprocessing.active_children()
    job.close()
    assert not multiprocessing.active_children()


@pytest.mark.parametrize(
    ("fails", "rule"),
    [
        (lambda n, dtype: dtype is FLOAT32, "its dtype is float32"),
        (lambda n, dtype: n > 100, "its number of elements is above 96"),
        (lambda n, dtype: n % 16, "its number of elements is not a multiple of 16"),
        (lambda n, dtype: n > 20 and n % 16, "is above 17 and its number of elements is not a multiple of 16"),
        (lambda n, dtype: n > 100 and dtype is FLOAT16, "its dtype is float16 and its size in bytes is above 192"),
        (lambda n, dtype: n in (15, 96, 1009), ""),
    ],
)
def test_separating_rules(fails, rule):
    cases = [Case((n,), dtype, {}) for n in (1, 15, 16, 17, 40, 48, 96, 128, 129, 1009) for dtype in (FLOAT16, FLOAT32)]
    found = separating_rule(*([c for c in cases if bool(fails(c.size, c.dtype)) == side] for side in (True, False)))
    assert found.endswith(rule) if rule else not found


@pytest.mark.parametrize(("taken_back", "status"), [(0.9, "pass"), (0.89, "mismatch")])
def test_a_lone_value_near_zero_is_judged_as_it_is_among_many(cli, tmp_path, taken_back, status):
    detour = f"asc.adds(local, local, 0.9, count); asc.adds(local, local, -{taken_back}, count); asc.muls("
    config = write_doubling(tmp_path, ("asc.muls(", detour))
    assert set(statuses(cli("sweep", config, *shapes("1,1", "8,1", "4,1024"), "--json"))) == {status}
