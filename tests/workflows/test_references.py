import json
import math
import shlex
import sys
from pathlib import Path

import numpy as np
import pytest

from ascend_gui.config.document import Document
from ascend_gui.config.importers import read_templates
from ascend_gui.config.model import read_config
from ascend_gui.config.reference import FormulaError, parse_formula
from ascend_gui.tensors.dtypes import FLOAT16
from ascend_gui.workflows.configs.check import check
from ascend_gui.workflows.configs.relocate import ascendebug_command, keep_files_found
from ascend_gui.workflows.configs.usual_formulas import offered_formula
from ascend_gui.workflows.references.formulas import evaluate, evaluate_rounding
from tests.configs import add_keys, rewrite, write_config
from tests.sweep_kernel import KERNEL

TENSOR = {"dtype": "float16", "shape": [4, 48], "data_file": ""}


@pytest.fixture
def add(tmp_path):
    return write_config(tmp_path, "Add", {"x": TENSOR, "y": TENSOR}, {"z": TENSOR}, {"alpha": 1.0})


@pytest.mark.parametrize(
    ("reference", "status"),
    [("x + y", 0), (" alpha ＊（x + y）", 0), ("(x + y).ravel()", 0), ("x - y", 1), ("x + y + 0.01", 1)],
)
def test_a_formula_is_the_golden(cli, add, reference, status):
    assert cli("run", add, "--reference", reference).status == status
    assert cli("run", add_keys(add, reference=reference)).status == status
    assert cli("run", add, "--rule", "exact").status == status
    assert not list(add.parent.glob("*.bin"))


def test_the_reference_replaces_the_golden_file_and_reads_the_input_files(cli, tmp_path):
    x = np.arange(32, dtype=np.float32)
    config = write_config(tmp_path, "Add", {"x": x, "y": x}, {"z": 0 * x})
    assert cli("run", config, "--reference", "2.0 * np.arange(32)").status == 0
    (tmp_path / "y.bin").unlink()
    assert "generated in memory" in cli("run", config, "--reference", "x + y").out


@pytest.mark.parametrize(
    ("reference", "message"),
    [
        ("x + w", "“w” is not known"),
        ("tanh(x)", "Did you mean np.tanh?"),
        ("x +", "not valid Python"),
        ("x.T", "shape [48, 4]"),
        ("x, y", "results is 2"),
        ("x[99]", "IndexError"),
        ("'text'", "other than numbers"),
        ("exit(0)", "SystemExit"),
        ("gone.py:f", "does not exist"),
    ],
)
def test_a_bad_reference_is_no_verdict(cli, add, reference, message):
    ran = cli("run", add, "--reference", reference)
    assert (ran.status, message in ran.err) == (2, True), ran.err


@pytest.mark.parametrize(
    ("text", "wrong"), [("  x + 输入 + np.tahn(x)", "np.tahn"), ("x * alpa", "alpa"), ("x $ 1", "$")]
)
def test_an_error_has_its_place(text, wrong):
    with pytest.raises(FormulaError) as raised:
        parse_formula(text, ["x", "输入", "alpha"])
    assert text[slice(*raised.value.span)] == wrong


def test_checking_runs_nothing(cli, add, tmp_path):
    assert cli("check", add_keys(add, reference="open('ran', 'w')")).status == 0
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    ("body", "status", "message"),
    [
        ("print('hello'); assert x.dtype == 'float64'; return x + y", 0, ""),
        ("return x / q", 2, "golden.py:2: NameError"),
        ("import os; os._exit(0)", 2, "ended with status 0"),
    ],
)
def test_a_function_is_called_by_name(cli, add, tmp_path, monkeypatch, body, status, message):
    monkeypatch.setenv("ASCEND_GUI_PYTHON", sys.executable)
    (tmp_path / "golden.py").write_text(f"def golden(y, x):\n    {body}\n")
    ran = cli("run", add, "--reference", "golden.py:golden", "--json")
    assert (ran.status, message in ran.err) == (status, True)


def test_the_baseline_rounds_each_operation():
    x = np.random.default_rng(0).uniform(-1, 1, 99).astype(np.float16)
    (baseline,) = evaluate_rounding(parse_formula("(x + 100) - 100", ["x"]), {"x": x.astype(float)}, FLOAT16)
    assert np.array_equal(baseline, (x + np.float16(100)) - np.float16(100))


def test_an_msopst_golden_function_is_kept(cli, tmp_path):
    (tmp_path / "f.py").write_text("def expect(a, b, out, k):\n    return [a['value'] + k * b.get('value')]\n")
    tensor = {"format": "ND", "type": "float", "shape": [64]}
    case = {"case_name": "c", "op": "Add", "input_desc": [tensor, tensor], "output_desc": [tensor]}
    case |= {"calc_expect_func_file": "f.py:expect", "attr": [{"name": "k", "type": "int", "value": 1}]}
    (template,) = read_templates(Document(json.dumps([case]), tmp_path / "cases.json"))
    (tmp_path / "c.json").write_text(json.dumps(template.config))
    assert cli("run", "c.json", "--json").json["passed"] is True
    rewrite(tmp_path / "c.json", '"value": 1', '"value": 2')
    assert cli("run", "c.json").status == 1


def test_a_devices_result_needs_the_inputs_that_it_read(cli, tmp_path):
    x = np.arange(32, dtype=np.float32)
    config = add_keys(write_config(tmp_path, "Mine", {"x": x}, {"z": TENSOR | {"shape": [32]}}), reference="x * 2")
    (folder := tmp_path / "debug_workspace/Mine/npu/output").mkdir(parents=True)
    (2 * x).astype(np.float16).tofile(folder / "z.bin")
    assert cli("compare", config).status == 0
    (tmp_path / "x.bin").unlink()
    assert cli("compare", config).status == 2


def test_ascendebug_gets_a_copy_without_our_keys(add, tmp_path):
    rewrite(add, '"data_file": ""', '"data_file": "x.bin", "generate": {"range": [0, 1]}')
    words = shlex.split(ascendebug_command(check(Document.load(add_keys(add, reference="x", sweep={}))), None))
    copy = json.loads(Path(words[words.index("--json-file") + 1]).read_text())
    assert not {"reference", "sweep"} & set(copy)
    assert ("generate" in copy["inputs"][0], copy["inputs"][0]["data_file"]) == (False, str(tmp_path / "x.bin"))


def test_save_as_keeps_the_function(add, tmp_path):
    checked = check(Document.load(add_keys(add, reference="g.py:f")))
    moved = checked.document.apply(keep_files_found(checked, tmp_path / "else", copy=False))
    assert moved.value_at(("reference",)) == f"{tmp_path}/g.py:f"


@pytest.mark.parametrize(
    ("name", "inputs", "attrs", "expected"),
    [
        ("SinhCustom", [[1.0]], {}, [(math.e - 1 / math.e) / 2]),
        ("Gelu", [[1.0]], {}, [0.8413447]),
        ("leaky_relu", [[-2.0, 3]], {"alpha": 0.5}, [-1, 3]),
        ("Addcmul", [[1.0], [2.0], [3.0], [4.0]], {}, [25]),
        ("Addcmul", [[1.0], [2.0], [3.0]], {"value": 2.0}, [13]),
        ("SoftmaxV2", [[[0, math.log(3)]]], {"dim": 1}, [[0.25, 0.75]]),
        ("LayerNormCustom", [[1.0, 3], [2.0, 2], [1.0, 1]], {"epsilon": 0.0}, [-1, 3]),
        ("LogSumExp", [[[0.0, 0]]], {"dim": [1]}, [math.log(2)]),
        ("MseLoss", [[1.0, 2], [0.0, 0]], {"reduction": "sum"}, 5),
        ("Tril", [[[1.0, 2], [3, 4]]], {"diagonal": -1}, [[0, 0], [3, 0]]),
        ("Xlogy", [[0.0, 2], [0.0, math.e]], {}, [0, 2]),
        ("GlobalAvgPool", [[[[1.0, 3], [5, 9]]]], {}, [[[2], [7]]]),
        ("Sinh", [[1.0], [1.0]], {}, None),
        ("Muls", [[1.0]], {}, None),
    ],
)
def test_offered_formulas(tmp_path, name, inputs, attrs, expected):
    arrays = {f"in{number}": np.array(each) for number, each in enumerate(inputs)}
    formula = offered_formula(read_config(Document.load(write_config(tmp_path, name, arrays, {"z": TENSOR}, attrs))))
    assert bool(formula) == (expected is not None)
    if formula:
        np.testing.assert_allclose(evaluate(parse_formula(formula, [*arrays, *attrs]), arrays | attrs)[0], expected)


@pytest.mark.parametrize(
    ("formula", "has_ties"), [("x != y", True), ("np.less_equal(y, x)", True), ("x + y", False), ("y >= 0", False)]
)
def test_inputs_that_are_tested_for_equality_are_equal_in_places(tmp_path, formula, has_ties):
    tensor = {"dtype": "float32", "shape": [300], "data_file": ""}
    config = write_config(tmp_path, "Mine", {"x": tensor, "y": tensor}, {"z": tensor})
    checked = check(Document.load(config), reference=formula)
    x, y = (checked.workspace.open(spec).values() for spec in checked.config.inputs)
    assert 60 < (x == y).sum() < 140 if has_ties else not (x == y).any()


def test_a_sum_in_float16_fails_and_is_named(cli, tmp_path):
    rows = "asc.whole_reduce_sum(local[1024:], local, 32, 32, 1, 1, 2)"
    kernel = KERNEL.replace("asc.muls(local, local, 2, count)", rows).replace("TILE * size", "2 * TILE * size")
    (tmp_path / "k.py").write_text(
        kernel.replace("local, piece)\n", "local[1024:], asc.DataCopyExtParams(1, 64, 0, 0))\n")
    )
    x, z = TENSOR | {"shape": [32, 32]}, TENSOR | {"shape": [32]}
    run = "run", write_config(tmp_path, "Sum", {"x": x}, {"z": z}, {"total": 1024}), "--kernel", "k.py", "--reference"
    right, wrong = (cli(*run, formula) for formula in ("x.sum(1)", "x[:, 1:].sum(1)"))
    assert [(each.status, "sums in float16" in each.out) for each in (right, wrong)] == [(1, True), (1, False)]
    assert cli(*run, "x.sum(1)", "--rtol", "0.002").status == 0
