"""The names that kernels are written in. They follow pyasc, Huawei's Python front end for Ascend C."""

from ascend_gui.emulator.copies import DataCopyExtParams as DataCopyExtParams
from ascend_gui.emulator.copies import DataCopyPadExtParams as DataCopyPadExtParams
from ascend_gui.emulator.copies import DataCopyPadParams as DataCopyPadParams
from ascend_gui.emulator.copies import DataCopyParams as DataCopyParams
from ascend_gui.emulator.copies import data_copy as data_copy
from ascend_gui.emulator.copies import data_copy_pad as data_copy_pad
from ascend_gui.emulator.core import current_core
from ascend_gui.emulator.cube import *  # noqa: F403
from ascend_gui.emulator.pipes import HardEvent as HardEvent
from ascend_gui.emulator.pipes import PipeID as PipeID
from ascend_gui.emulator.pipes import TBuf as TBuf
from ascend_gui.emulator.pipes import TPipe as TPipe
from ascend_gui.emulator.pipes import TQue as TQue
from ascend_gui.emulator.pipes import TQueBind as TQueBind
from ascend_gui.emulator.pipes import get_tpipe_ptr as get_tpipe_ptr
from ascend_gui.emulator.pipes import pipe_barrier as pipe_barrier
from ascend_gui.emulator.pipes import set_flag as set_flag
from ascend_gui.emulator.pipes import wait_flag as wait_flag
from ascend_gui.emulator.tensors import GlobalAddress as GlobalAddress
from ascend_gui.emulator.tensors import GlobalTensor as GlobalTensor
from ascend_gui.emulator.tensors import LocalTensor as LocalTensor
from ascend_gui.emulator.tensors import TPosition as TPosition
from ascend_gui.emulator.vector import BinaryRepeatParams as BinaryRepeatParams
from ascend_gui.emulator.vector import add as add


def get_block_idx() -> int:
    return current_core().index


def get_block_num() -> int:
    return current_core().count
