"""Answers the Matmul tiling classes of host code, with those that Python kernels use."""

import re
from typing import Any

import numpy as np

from ascend_gui.cpp.project.host_calls import host_call
from ascend_gui.emulator.library.matmul.tiling import FIELDS, NOT_CANNS, MultiCoreMatmulTiling, TCubeTiling
from ascend_gui.emulator.machine.core import Device
from ascend_gui.emulator.machine.notes import NoteKind
from ascend_gui.i18n import _


@host_call("MatmulTiling")
def matmul_tiling(device: Device, calls: list[list[Any]]) -> bytes:
    """The bytes of the TCubeTiling after these setters, or none if there is no such tiling."""
    planner, tiling = MultiCoreMatmulTiling(), TCubeTiling()
    for name, *numbers in calls:
        getattr(planner, re.sub(r"\B([A-Z])", r"_\1", name).lower())(*numbers)
    device.note(NoteKind.INFO, _(NOT_CANNS))
    return b"" if planner.get_tiling(tiling) else np.array([getattr(tiling, name) for name in FIELDS], "i4").tobytes()
