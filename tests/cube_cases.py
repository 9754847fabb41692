"""Runs the cube's operators on arrays."""

import numpy as np

from ascend_gui.config.document import Document
from ascend_gui.emulator.machine.chips import chip_named
from ascend_gui.jobs import run_job
from ascend_gui.workflows.configs.check import check
from ascend_gui.workflows.run.files import emulate
from tests.configs import write_config

A2, C950, C310B, C310P, X90 = "Ascend910B2", "Ascend950PR_9599", "Ascend310B1", "Ascend310P3", "KirinX90"


def stored(folder, name, data, dtype, shape, format="ND"):
    """An input whose file holds `data` as it is. For int4 and bfloat16, `data` has small whole numbers."""
    if dtype == "int4":
        nibbles = data.ravel().astype("u1") & 15
        data = np.pad(nibbles, (0, nibbles.size % 2)).reshape(-1, 2) @ np.array([1, 16], "u1")
    elif dtype == "bfloat16":
        data = (data.astype("f4").view("u4") >> 16).astype("u2")
    else:
        data = data.astype(dtype)
    data.tofile(folder / f"{name}.bin")
    return {"dtype": dtype, "shape": [*map(int, shape)], "format": format, "data_file": f"{name}.bin"}


def checked_case(folder, op_type, inputs, output, attrs=None, chip=None):
    """`output` is its dtype, shape and perhaps format."""
    outputs = {"y": dict(zip(("dtype", "shape", "format"), output, strict=False))}
    return check(Document.load(write_config(folder, op_type, inputs, outputs, attrs)), chip and chip_named(chip))


def run_case(*arguments, **options):
    """The output's values in storage order, and the result."""
    result = run_job(emulate(checked_case(*arguments, **options)))
    assert not result.hazards
    return result.outputs[0].tensor.values(), result
