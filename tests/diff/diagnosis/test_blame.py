"""Each fault is one changed line of a kernel, and the first cause must name that line."""

import re

import numpy as np
import pytest

from tests.configs import write_config

KERNEL = """\
from ascend_gui import asc

@asc.jit
def kernel(x, y, z):
    xg, yg, zg = asc.GlobalTensor(), asc.GlobalTensor(), asc.GlobalTensor()
    for tensor, address in ((xg, x), (yg, y), (zg, z)):
        tensor.set_global_buffer(address)
    a, b, c = (asc.LocalTensor(asc.float32, asc.TPosition.VECCALC, n * 1024, 256) for n in range(3))
    for i in range(4):
        at = (asc.get_block_idx() * 4 + i) * 256
        asc.data_copy(a, xg[at:], 256)
        asc.data_copy(b, yg[at:], 256)
        asc.pipe_barrier(asc.PipeID.PIPE_ALL)
        asc.mul(c, a, b, 256)
        asc.pipe_barrier(asc.PipeID.PIPE_ALL)
        asc.adds(c, c, 1.0, 256)
        asc.pipe_barrier(asc.PipeID.PIPE_ALL)
        asc.data_copy(zg[at:], c, 256)
        asc.pipe_barrier(asc.PipeID.PIPE_ALL)
"""


@pytest.mark.parametrize(
    ("old", "new", "others"),
    [
        ("yg[at:], 256", "yg[at:], 128", {14}),
        ("yg[at:]", "yg[i * 256 :]", set()),
        ("xg[at:]", "xg[at ^ 256 :]", set()),
        ("1.0, 256", "1.0, 192", set()),
        ("1.0, 256", "2.0, 256", {14}),
        ("zg[at:], c, 256", "zg[at:], c, 192", set()),
        ("zg[at:]", "zg[at ^ 256 :]", set()),
    ],
)
def test_the_line_at_fault_is_named(cli, tmp_path, old, new, others):
    x, y = np.random.default_rng(0).normal(size=(2, 2048)).astype("f4")
    config = write_config(tmp_path, "Mine", {"x": x, "y": y}, {"z": x * y + 1})
    (tmp_path / "k.py").write_text(KERNEL.replace(old, new))
    (result,) = cli("run", config, "--kernel", tmp_path / "k.py", "--block-num", "2", "--json").json["results"]
    summary = result["outputs"][0]["comparison"]["causes"][0]["summary"]
    line = KERNEL[: KERNEL.index(old)].count("\n") + 1
    assert {line} <= set(map(int, re.findall(r"k\.py:(\d+)", summary))) <= {line, *others}, summary


def test_a_race_between_cores_that_spoils_the_values_is_the_cause(cli, tmp_path):
    x, y = np.random.default_rng(0).normal(size=(2, 2048)).astype("f4")
    config = write_config(tmp_path, "Mine", {"x": x, "y": y}, {"z": x * y + 1})
    store = "asc.data_copy(zg[at:], c, 256)"
    (tmp_path / "k.py").write_text(KERNEL.replace(store, f"{store}; asc.data_copy(zg[512:], a, 64)"))
    (result,) = cli("run", config, "--kernel", tmp_path / "k.py", "--block-num", "2", "--json").json["results"]
    assert "Race between cores, at DataCopy (k.py:18)" in result["outputs"][0]["comparison"]["causes"][0]["summary"]
