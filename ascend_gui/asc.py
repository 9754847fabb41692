"""The names that kernels are written in. They follow pyasc, Huawei's Python front end for Ascend C."""

from ascend_gui.emulator.copies import DataCopyParams, data_copy
from ascend_gui.emulator.core import current_core
from ascend_gui.emulator.cube import *  # noqa: F403
from ascend_gui.emulator.vector import BinaryRepeatParams, add

__all__ = ["BinaryRepeatParams", "DataCopyParams", "add", "data_copy", "get_block_idx", "get_block_num"]


def get_block_idx() -> int:
    return current_core().index


def get_block_num() -> int:
    return current_core().count
