"""Steps shows the calls of the high-level library, whose operands have many shapes."""

import numpy as np

from ascend_gui.window.shell.app import settle
from tests.configs import rewrite, write_config
from tests.window.driving import click_command, open_files, press

KERNEL = """\
from ascend_gui import asc


def kernel(x, z):
    source, target, pipe = asc.GlobalTensor(), asc.GlobalTensor(), asc.TPipe()
    source.set_global_buffer(x, 64), target.set_global_buffer(z, 64)
    rows, sums, tops, spread = (asc.LocalTensor(x.dtype, asc.TPosition.VECCALC, 256 * at, 64) for at in range(4))
    work = asc.LocalTensor(asc.uint8, asc.TPosition.VECCALC, 1024, 1024)
    asc.data_copy(rows, source, 64)
    asc.pipe_barrier(asc.PipeID.PIPE_ALL)
    asc.adv.softmax(rows, sums, tops, rows, asc.adv.SoftmaxTiling(src_m=4, src_k=16), work)
    asc.adv.reduce_sum(sums, rows, (4, 16), 1)
    asc.adv.broadcast(spread, sums, (4, 16), (4, 1))
    asc.adv.log(rows, spread, 64)
    asc.pipe_barrier(asc.PipeID.PIPE_ALL)
    asc.data_copy(target, rows, 64)
"""


def test_each_call_is_a_step_and_a_result_leads_back_through_them(window, tmp_path):
    (file := tmp_path / "mine.py").write_text(KERNEL)
    config = write_config(tmp_path, "Mine", {"x": np.arange(64, dtype="f4") / 9}, {"z": np.ones(64, "f4")})
    rewrite(config, '"gen_data"', '"kernel_info": {"kernel_source": "mine.py", "kernel_name": "kernel"}, "gen_data"')
    open_files(window, config)
    window.session.trusted.add(file)
    click_command(window, "run.run")
    window.data.navigator.go(20)
    settle(window)
    assert "Log on core 0" in window.data.sidebar.element.origin.text()
    press(window, "F12")
    page, names = window.steps.page, []
    for step in range(len(trace := window.session.result.trace)):
        page.player.go(step)
        settle(window)
        names.append(trace[page.player.step].name)
    assert [name for name in names if name[0] in "SRBL"] == ["SoftMax", "ReduceSum", "Broadcast", "Log"]
