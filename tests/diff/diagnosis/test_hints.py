import numpy as np

from ascend_gui.config.document import Document
from ascend_gui.diff.diagnosis import diagnose
from ascend_gui.diff.verdict.rules import Rule
from ascend_gui.jobs import run_job
from ascend_gui.workflows.configs.check import check
from ascend_gui.workflows.run.device_results import judge_backends
from ascend_gui.workflows.run.files import emulate
from ascend_gui.workflows.run.hints import hints_for
from ascend_gui.workflows.run.judging import judge
from tests.configs import write_config


def checked(path):
    return check(Document(path.read_text(encoding="utf-8"), path))


def diagnosed(result):
    result = run_job(judge(result, Rule()))
    (output,) = result.outputs
    return run_job(diagnose(output.comparison, hints_for(result, output)))


def test_the_trace_tells_what_was_never_computed(add_custom):
    found = diagnosed(run_job(emulate(checked(add_custom))))
    assert found.causes[0].summary == (
        "The first 3 elements are right, and the rest fail. They are from memory that nothing wrote."
    )


def test_a_device_result_that_equals_an_input(tmp_path):
    x, y = np.random.default_rng(0).normal(size=(2, 500)).astype(np.float32)
    config = write_config(tmp_path, "Mine", {"x": x, "y": y}, {"z": x * y})
    (folder := tmp_path / "debug_workspace/Mine/npu/output").mkdir(parents=True)
    y.tofile(folder / "z.bin")
    (tmp_path / "x.bin").write_bytes(b"cut")
    (result,) = run_job(judge_backends(checked(config), Rule("default")))
    cause = result.outputs[0].comparison.causes[0]
    assert cause.pattern == "nothing-written"
    assert "equal to the input y" in cause.summary


def test_a_wrong_pad_value_is_found_by_the_geometry(tmp_path):
    rng = np.random.default_rng(0)
    image, weights = (rng.normal(size=shape).astype(np.float16) for shape in ((1, 16, 12, 12), (16, 16, 3, 3)))
    padded = np.pad(image.astype(float), ((0, 0), (0, 0), (0, 0), (1, 1)))
    windows = np.lib.stride_tricks.sliding_window_view(padded, (3, 3), axis=(2, 3))
    golden = np.einsum("nchwij,kcij->nkhw", windows, weights).astype(np.float32)
    attrs = {"padList": [1, 1, 0, 0], "padValue": 1}
    config = write_config(tmp_path, "Conv2D", {"image": image, "weights": weights}, {"y": golden}, attrs)
    cause = diagnosed(run_job(emulate(checked(config)))).causes[0]
    assert cause.pattern == "padding-border"
    assert cause.covers(np.arange(13)).tolist() == [True] + [False] * 10 + [True, True]
