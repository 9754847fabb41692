import io
import json
import math
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import ascend_gui
from ascend_gui.errors import UserError
from tests.layer_dumps import layers, write_folder

X = np.linspace(1, 2, 64, dtype="f4").reshape(4, 16)


def test_two_folders_name_the_layer_that_the_later_ones_inherit_from(cli):
    write_folder("npu", layers("f2", broken=9))
    write_folder("cpu", layers("f4"))
    found = cli("compare", "npu", "cpu", "--json")
    assert (found.status, found.json["first_divergence"]) == (1, "layer9")
    assert [each["name"] for each in found.json["tensors"]] == [f"layer{number}" for number in range(12)]
    assert not any(each["comparison"]["passed"] for each in found.json["tensors"][9:])
    text = cli("compare", "npu", "cpu").out
    assert "First divergence, in the order of names: layer9" in text and "First mismatches" in text
    assert cli("compare", "npu", "cpu", "--key", "layer0", "--json").json["elements"] == 32 * 64
    assert "layer11" in cli("compare", "npu", "cpu", "--key", "layer111").err
    assert "same data" in cli("compare", "npu", "npu/").err


def test_the_advised_atol_leaves_only_the_layers_own_errors():
    sides = layers("f2", broken=9), layers("f4")
    atol = float(re.search(r"atol of (\S+)", repr(ascend_gui.compare(*sides)))[1])
    assert ascend_gui.compare(*sides, atol=atol)["layer9"].first_mismatch == (0, 48)
    assert ascend_gui.compare(*sides, atol=atol)["layer8"]


def test_rounding_that_grows_is_no_divergence():
    result = ascend_gui.compare(layers("f2"), layers("f4"))
    assert not result and result.first_divergence is None


def test_huge_garbage_is_a_divergence():
    assert ascend_gui.compare({"y": X * 1e35, "z": X * 2}, {"y": X, "z": X}).first_divergence == "y"


def test_a_mask_at_each_dtypes_lowest_value_is_no_divergence():
    sides = [
        {"mask": np.triu(np.full((4, 4), np.finfo(dtype).min, dtype)), **layers(dtype, broken)}
        for dtype, broken in (("f2", 3), ("f4", None))
    ]
    assert ascend_gui.compare(*sides).first_divergence == "layer3"


@pytest.mark.parametrize(
    ("names", "first"),
    [("stem head", "stem"), ("l10 l2 l1", "l1"), ("a10.x a2.y", "a2.y"), ("0/after/y 0/before/x", "0/before/x")],
)
def test_the_order(names, first):
    result = ascend_gui.compare(dict.fromkeys(names.split(), X * 2), dict.fromkeys(names.split(), X))
    assert result.first_divergence == first


def test_a_golden_with_no_actual_fails_but_an_extra_actual_does_not(cli):
    np.savez("one.npz", a=X)
    np.savez("two.npz", a=X, b=X)
    extra, missing = cli("compare", "two.npz", "one.npz", "--json"), cli("compare", "one.npz", "two.npz", "--json")
    assert (extra.status, extra.json["only_actual"], missing.status, missing.json["only_golden"]) == (
        0,
        ["b"],
        1,
        ["b"],
    )
    np.save("x.npy", X)
    assert cli("compare", "one.npz", "x.npy").status == cli("compare", "x.npy", "two.npz", "--key", "b").status == 0
    assert "--key: a, b" in cli("compare", "two.npz", "x.npy").err


def test_a_folder_of_mixed_files(cli):
    write_folder("golden", {"raw": X, "shape": X, "bad": X, "empty": X[:0], "ids": np.arange(3)})
    write_folder("actual", {"shape": X.T, "empty": X[:0], "ids": np.arange(3)})
    X.tofile("actual/raw.bin")
    Path("actual/bad.pt").write_bytes(b"PK\x03\x04")
    Path("actual/y.dat").write_bytes(bytes(8))
    for folder in ("actual", "golden"):
        np.savez(f"{folder}/both.npz", p=X, q=X + (folder == "actual"))
    found = cli("compare", "actual", "golden", "--dtype", "float32", "--json")
    statuses = {each["name"]: each["status"] for each in found.json["tensors"]}
    expected = {"bad": "error", "both/p": "pass", "both/q": "mismatch", "empty": "empty", "ids": "pass", "raw": "pass"}
    assert (found.status, statuses) == (2, expected | {"shape": "mismatch"})
    assert "bad.pt" in found.err and "y.dat" in found.json["notes"][0]
    assert cli("compare", "actual", "golden", "--key", "both/p").status == 0


def test_child_processes_give_the_same_table():
    golden = {f"t{number}": X * (number + 1) for number in range(250)}
    noisy = {f"t{number}": golden[f"t{number}"] * (1 + 2e-4 * (number // 20)) for number in range(250)}
    write_folder("golden", golden)
    write_folder("actual", noisy | {"t200": X, "t9": X.T, "extra": X})
    Path("actual/t7.npy").write_bytes(b"\x93NUMPY")
    command = sys.executable, "-m", "ascend_gui", "compare", "actual", "golden", "--json"
    ended = subprocess.run(command, capture_output=True, timeout=120)
    assert (ended.returncode, json.loads(ended.stdout)) == (2, ascend_gui.compare("actual", "golden").as_json())


def test_nothing_compared_is_no_pass():
    with pytest.raises(UserError, match="nothing was compared"):
        ascend_gui.compare((X[:0], X[:0]), (X[:0], X[:0]))


def test_runtime_dumps_pair_across_runs_in_the_order_of_their_times(cli):
    for folder, time, factor in (("npu", 1700000000000000, 2), ("cpu", 1800000000000000, 1)):
        Path(folder).mkdir()
        for step, name in enumerate(("Relu.r", "Add.a")):
            (X * factor).tofile(f"{folder}/{name}.{factor}.2.{time + step}.output.0.4_16.float32.ND.bin")
    assert cli("compare", "npu", "cpu", "--json").json["first_divergence"] == "Relu.r.output.0"


def write_msprobe(folder, outputs, *, with_tensors):
    """The model's entry stands first, and its output is that of the last layer. The names run backwards."""
    calls = {"Module.model.Net.forward.0": outputs["layer11"]}
    calls |= {f"Module.{chr(ord('z') - number)}.Linear.forward.0": each for number, each in enumerate(outputs.values())}
    write_folder(
        f"{folder}/dump_tensor_data", {f"{call}.output.0": each for call, each in calls.items() if with_tensors}
    )
    data = {}
    for call, array in calls.items():
        wide = array.astype(float)
        figures = {"Max": wide.max(), "Min": wide.min(), "Mean": wide.mean(), "Norm": np.linalg.norm(wide)}
        entry = {"type": "torch.Tensor", "dtype": f"torch.{array.dtype}", "shape": array.shape, **figures}
        data[call] = {
            "input_args": [{"type": "int", "value": 1}],
            "output": [entry | {"data_name": f"{call}.output.0.npy"}],
        }
    Path(folder, "dump.json").write_text(json.dumps({"task": "statistics", "dump_data_dir": None, "data": data}))
    model, *inner = calls
    Path(folder, "construct.json").write_text(json.dumps({model: None} | dict.fromkeys(inner, model)))


@pytest.mark.parametrize("with_tensors", [True, False])
def test_msprobe(cli, with_tensors):
    write_msprobe("npu/step0/rank0", layers("f2", broken=2), with_tensors=with_tensors)
    write_msprobe("good/step0/rank0", layers("f2"), with_tensors=with_tensors)
    write_msprobe("cpu/step0/proc47", layers("f4"), with_tensors=with_tensors)
    statistics = "npu/step0/rank0/dump.json", "cpu/step0/proc47/dump.json"
    for sides in (("npu", "cpu"), statistics):
        found = cli("compare", *sides, "--json")
        assert (found.status, found.json["first_divergence"]) == (1, "Module.x.Linear.forward.0.output.0")
        assert bool(found.json["notes"]) == (sides is statistics or not with_tensors)
    assert cli("compare", "good", "cpu", "--json").json["first_divergence"] is None
    assert cli("compare", "good/step0/rank0/dump.json", statistics[1]).status == 0


def test_printed_text_from_a_pipe(cli, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(b"tensor([1, 2, 4])")))
    np.save("golden.npy", [1, 2, 3])
    assert cli("compare", "-", "golden.npy", "--json").json["first_mismatch"] == [2]


def test_python_containers_are_judged_member_by_member():
    result = ascend_gui.compare({"y": (X, X + 1), "loss": 0.5, "none": None}, {"y": [X, X], "loss": 0.5})
    assert [(name, bool(verdict)) for name, verdict in result.tensors] == [
        ("y.0", True),
        ("y.1", False),
        ("loss", True),
    ]
    assert (bool(result), result["y.1"].mismatches) == (False, 64)
    assert ascend_gui.compare([X, X], np.stack([X, X])).elements == 128
    assert ascend_gui.compare((X, X + 1e-3), (X, X), baseline=(X, X + 1e-3))


def test_assert_close_fails_with_the_terminals_text():
    golden = np.random.default_rng(0).normal(size=(64, 1000))
    actual = golden.astype("f2")
    ascend_gui.assert_close(actual, expected=golden)
    actual[:, 992:] = 0
    for sides in ((actual, golden), ((X, actual), (X, golden))):
        with pytest.raises(AssertionError) as failure:
            ascend_gui.assert_close(*sides, msg="layer 3")
        assert all(words in str(failure.value) for words in ("layer 3", "512 of 64,000", "Likely cause", "..X\n"))
    with pytest.raises(AssertionError, match=r"^actual against golden\n"):
        ascend_gui.assert_close(actual, golden)


NAN = np.array([1, math.nan])


@pytest.mark.parametrize(
    ("actual", "golden", "options", "words"),
    [
        (X * 1.009, X, {"rtol": 0.01, "atol": 0}, None),
        (X * 1.011, X, {"rtol": 0.01, "atol": 0}, "MISMATCH"),
        (X.ravel(), X, {}, "shape"),
        (X[:0], X[:0], {}, None),
        (X.astype(float), X, {"check_dtype": True}, "dtype is float64"),
        (NAN, NAN.copy(), {}, "equal_nan"),
        (NAN, NAN.copy(), {"equal_nan": True}, None),
        ({"a": X, "b": X}, {"a": X + 0}, {}, "no golden: b"),
        ((X,), (X + 0, X), {}, "No actual"),
        ((X, object()), (X + 0, object()), {}, "Cannot be compared"),
        (1.0, 1.5, {"msg": str.lower}, "mismatch"),
    ],
)
def test_assert_close_decides_as_torch_does(actual, golden, options, words):
    if words is None:
        assert ascend_gui.assert_close(actual, golden, **options) is None
    else:
        with pytest.raises(AssertionError, match=words):
            ascend_gui.assert_close(actual, golden, **options)


def test_torch_tensors():
    torch = pytest.importorskip("torch")
    golden = torch.linspace(1, 2, 64, requires_grad=True).reshape(4, 16)
    ascend_gui.assert_close({"y": golden.bfloat16().T, "top": golden.max(1)}, {"y": golden.T, "top": golden.max(1)})
    with pytest.raises(AssertionError, match="stride"):
        ascend_gui.assert_close(golden.T.contiguous(), golden.T, check_stride=True)


def test_a_notebook_gets_the_heatmap_and_names_as_text():
    one, many = ascend_gui.compare(X + 1, X), ascend_gui.compare({"<b>": X + 1, "y": X}, {"<b>": X, "y": X})
    for page in (one._repr_html_(), many._repr_html_()):
        assert 'src="data:image/png;base64,' in page and "64 of 64" in page and "<script" not in page
    assert "&lt;b&gt;" in many._repr_html_()
