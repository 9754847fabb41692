import json

import numpy as np
import pytest

from ascend_gui.jobs import run_job
from ascend_gui.workflows.folders.contents import folder_contents, project_drafts
from ascend_gui.workflows.folders.drafts import take_shape
from ascend_gui.workflows.folders.script_text import ScriptText
from tests.sweep_project import write_scale
from tests.sweep_rows_project import write_center

SCRIPT = """\
import os
import numpy as np

ROWS = 3

def make(shape, kind=np.float32):
    alpha = 4.0
    data = np.random.uniform(-2, 5, shape).astype(kind)
    os.makedirs("input", exist_ok=True)
    os.makedirs("output", exist_ok=True)
    data.tofile("./input/input_a.bin")
    (data * alpha).tofile(os.path.join("output", "golden.bin"))

if __name__ == "__main__":
    make([ROWS, 2 * 25])
"""


def write_case(home, operator="Scale", *, with_files=False):
    (home / "scripts").mkdir(parents=True)
    (home / "scripts/gen_data.py").write_text(SCRIPT)
    (home / "main.cpp").write_text(f"int main() {{ aclnn{operator}GetWorkspaceSize(); }}")
    x = np.arange(150, dtype="f4")
    for name, array in {"input/input_a": x, "output/golden": 4 * x, "output/output_y": x}.items() if with_files else ():
        (home / name).parent.mkdir(exist_ok=True)
        array.tofile(home / f"{name}.bin")


def tensors(draft):
    return [(entry["dtype"], entry["shape"]) for entry in draft.entries]


@pytest.mark.parametrize(
    ("code", "shape", "dtype", "limits"),
    [
        ("np.random.randint(0, 9, (2, 3), dtype=np.int32)", (2, 3), "int32", [0, 8]),
        ("np.random.uniform(low=1, high=2, size=[7]).astype('float16')", (7,), "float16", [1, 2]),
        ("np.random.uniform(0, 3, [7]).astype(np.int32)", (7,), "int32", [0, 2]),
        ("np.random.randn(6).astype(np.half).reshape(-1, 3)", (2, 3), "float16", None),
        ("torch.rand(4, 5).to(torch.bfloat16)", (4, 5), "bfloat16", [0, 1]),
        ("torch.empty([4]).uniform_(-3, 3).half().numpy()", (4,), "float16", [-3, 3]),
        ("tf.random.uniform([9], minval=-4, maxval=-1, dtype=tf.float16).numpy()", (9,), "float16", [-4, -1]),
        ("np.matmul(np.ones([2, 3]), np.zeros((3, 5))) + np.ones(5)", (2, 5), "float64", None),
        ("np.ones([0] * 10**9)", None, None, None),
        ("loop()", None, None, None),
    ],
)
def test_a_scripts_arrays_are_read_from_its_text(tmp_path, code, shape, dtype, limits):
    (tmp_path / "gen.py").write_text(f"open('ran', 'w')\ndef loop(): return loop()\nx = {code}\nx.tofile('x.bin')")
    file = ScriptText(tmp_path / "gen.py").files.get("x.bin")
    found = file and (
        file.array.shape,
        file.array.dtype and file.array.dtype.name,
        (file.array.recipe or {}).get("range"),
    )
    assert (found or (None,) * 3, (tmp_path / "ran").exists()) == ((shape, dtype, limits), False)


def test_a_projects_cases_are_found_with_their_data(tmp_path):
    write_scale(tmp_path / "Scale")
    write_case(tmp_path / "Full", with_files=True)
    write_case(tmp_path / "Other", "Sinh")
    write_case(tmp_path / "Plain")
    assert [item.kind for item in run_job(folder_contents(tmp_path))] == ["config", "project", *["program"] * 3]
    full, plain = project_drafts(tmp_path / "Scale")
    assert tensors(full) == tensors(plain) == [("float32", [3, 50])] * 2
    assert (full.origins["x"], full.config["attrs"][0]["value"], full.guessed) == ("gen_data.py:11", 4.0, set())
    assert ("reference" in full.config, full.device_outputs) == (False, {"y": tmp_path / "Full/output/output_y.bin"})
    assert (plain.config["reference"], plain.entries[0]["generate"]) == ("x * alpha", {"range": [-2, 5]})


def test_file_names_and_msopst_files_state_cases(tmp_path):
    write_scale(tmp_path)
    (tmp_path / "input").mkdir()
    for name in ("input/x_float32_2x6.bin", "golden_y.bin"):
        np.ones(12, "f4").tofile(tmp_path / name)
    side = [{"format": "ND", "type": "float16", "shape": [5]}]
    case = {"case_name": "a", "op": "Scale", "input_desc": side, "output_desc": side, "calc_expect_func_file": "f.py:f"}
    (tmp_path / "st.json").write_text(json.dumps([case]))
    named, listed = project_drafts(tmp_path)
    assert (tensors(named), named.entries[1]["data_file"]) == (
        [("float32", [2, 6])] * 2,
        str(tmp_path / "golden_y.bin"),
    )
    assert (tensors(listed)[0], listed.config["reference"]) == (("float16", [5]), f"msopst:{tmp_path}/f.py:f")


@pytest.mark.parametrize(("name", "shape"), [("bias", [7]), ("value", [1]), ("other", [5, 7])])
def test_a_guessed_shape_goes_by_the_name_and_follows_the_first_input(tmp_path, name, shape):
    write_center(tmp_path, [('Input("bias")', f'Input("{name}")')])
    (draft,) = project_drafts(tmp_path)
    take_shape(draft, draft.entries[0], [5, 7])
    assert [entry["shape"] for entry in draft.entries] == [[5, 7], shape, [5, 7]]


def test_the_axes_of_a_square_case_are_not_tied(tmp_path):
    write_scale(tmp_path / "Scale")
    write_case(tmp_path / "Test")
    (tmp_path / "Test/scripts/gen_data.py").write_text(SCRIPT.replace("2 * 25", "ROWS"))
    (draft,) = project_drafts(tmp_path / "Scale")
    assert draft.config["sweep"] == {"axes": {"x": ["B", "N"], "y": ["B", "N"]}}
