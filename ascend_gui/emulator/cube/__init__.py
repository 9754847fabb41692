"""The cube unit. `asc` offers all that is listed here."""

from ascend_gui.emulator.cube.load3d import IsResetLoad3dConfig, LoadData3DParamsV2, set_fmatrix
from ascend_gui.emulator.cube.loads import LoadData2DParams, Nd2NzParams, load_data
from ascend_gui.emulator.cube.padding import FmatrixMode, set_load_data_padding_value
from ascend_gui.emulator.cube.products import (
    CFG_COLUMN_MAJOR,
    CFG_NZ,
    CFG_ROW_MAJOR,
    CO2Layout,
    FixpipeConfig,
    FixpipeParamsV220,
    MmadParams,
    QuantModes,
    fixpipe,
    mmad,
)

__all__ = [
    "CFG_COLUMN_MAJOR",
    "CFG_NZ",
    "CFG_ROW_MAJOR",
    "CO2Layout",
    "FixpipeConfig",
    "FixpipeParamsV220",
    "FmatrixMode",
    "IsResetLoad3dConfig",
    "LoadData2DParams",
    "LoadData3DParamsV2",
    "MmadParams",
    "Nd2NzParams",
    "QuantModes",
    "fixpipe",
    "load_data",
    "mmad",
    "set_fmatrix",
    "set_load_data_padding_value",
]
