"""LoadData, which is one of several loads, by its parameters."""

from collections.abc import Callable
from typing import Any

from ascend_gui.emulator.instructions.cube.load2d import LoadData2DParamsV2, load_2d, load_2d_v2
from ascend_gui.emulator.instructions.cube.load3d import DEFAULT_CONFIG, LoadData3DParamsV2, load_3d
from ascend_gui.emulator.instructions.cube.load3d_forms import (
    LoadData3DParamsV1,
    LoadData3DParamsV2Pro,
    load_3d_pro,
    load_3d_v1,
)
from ascend_gui.emulator.instructions.cube.microscaling import load_2d_mx
from ascend_gui.emulator.machine.declaring import public
from ascend_gui.emulator.machine.memory import Region

_LOADS: dict[type, Callable[..., None]] = {
    LoadData2DParamsV2: load_2d_v2,
    LoadData3DParamsV1: load_3d_v1,
    LoadData3DParamsV2: load_3d,
    LoadData3DParamsV2Pro: load_3d_pro,
}


@public
def load_data(dst: Region, src: Region, params: Any, config: Any = DEFAULT_CONFIG, *mx: Any) -> None:
    """A load of fractals or of an img2col window, by its parameters. `config` is the C++ template argument."""
    if isinstance(params, Region):  # the scales of an MX operand, and then its two records
        load_2d_mx(dst, src, params, config, *mx)
        return
    is_configured = isinstance(params, LoadData3DParamsV1 | LoadData3DParamsV2)
    _LOADS.get(type(params), load_2d)(dst, src, params, *[config] * is_configured)
