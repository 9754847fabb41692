"""Getting a config's tensors into the formats that the cube reads, and its results back out."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from ascend_gui import asc
from ascend_gui.config.problem import Problem
from ascend_gui.emulator.machine.core import Device, current_core
from ascend_gui.emulator.machine.memory import Memory, Region
from ascend_gui.i18n import _
from ascend_gui.jobs import run_job
from ascend_gui.operators.declaration import Operand
from ascend_gui.operators.framework import trans_data
from ascend_gui.tensors.dtypes import DType
from ascend_gui.tensors.layouts import Layout, find_format
from ascend_gui.tensors.shapes import Shape, round_up

IMAGE_FORMATS = ("NCHW", "NHWC", "NC1HWC0", "NC1HWC0_C04", "ND")
_PERMUTED = ("NHWC", "HWCN")


def logical_layout(operand: Operand) -> Layout:
    """Where an operand's elements lie. The logical order of images and weights is NCHW."""
    name = find_format(operand.format)
    if name in _PERMUTED and len(operand.shape) == 4:
        return Layout.permuted(name, tuple(operand.shape[name.index(letter)] for letter in "NCHW"))
    return operand.layout or Layout.plain(operand.shape)


def layout_for(operand: Operand, logical: Shape) -> Layout:
    """The operand's format, at another logical shape."""
    if (name := find_format(operand.format)) in _PERMUTED:
        return Layout.permuted(name, logical)
    layout = operand.layout
    return Layout.of(layout.name, logical, layout.storage[-1]) if layout else Layout.plain(logical)


def written_shape(operand: Operand, logical: Shape) -> Shape:
    """A logical shape as this operand's entry in the config writes it."""
    is_logical = operand.layout and len(operand.shape) == len(logical)
    return logical if is_logical else layout_for(operand, logical).storage


def format_problems(operand: Operand, formats: Sequence[str]) -> Iterator[Problem]:
    if find_format(operand.format) not in formats:
        message = _("The format of {name} must be one of {names}.").format(name=operand.name, names=", ".join(formats))
        yield Problem(message, (*operand.path, "format"))


def image_problems(operand: Operand, formats: Sequence[str] = IMAGE_FORMATS) -> Iterator[Problem]:
    yield from format_problems(operand, formats)
    if len(shape := logical_layout(operand).shape) != 4 or not all(shape):
        message = _("{name} needs the four axes N, C, H and W, none of them empty.")
        yield Problem(message.format(name=operand.name), (*operand.path, "shape"))


def staged(device: Device, region: Region, layout: Layout, wanted: Layout) -> Region:
    """An input in the `wanted` layout, with zeros as filler."""
    if _is_same(layout, wanted):
        return region
    copy = workspace(region, layout, wanted)
    reformat(device, copy, wanted, region, layout)
    return copy


def workspace(region: Region, layout: Layout, wanted: Layout) -> Region:
    """Space in GM for a tensor in the `wanted` layout. It is the region itself if the layouts store alike."""
    if _is_same(layout, wanted):
        return region
    size = round_up(wanted.size, region.dtype.per_block)
    memory = Memory.blank(f"{region.memory.name} ({wanted.name})", region.dtype.nbytes(size), is_global=True)
    return Region(memory, region.dtype, 0, size)


def reformat(device: Device, dst: Region, new: Layout, src: Region, old: Layout) -> None:
    if dst is not src:
        run_job(device.launch(1, lambda: trans_data(dst, new, src, old)))


def _is_same(one: Layout, other: Layout) -> bool:
    return (one.storage, one.axes, one.padded) == (other.storage, other.axes, other.shape)


def local(memory: str, dtype: DType, address: int = 0) -> Region:
    """A local tensor that covers one of this core's buffers, from a byte offset to its end."""
    buffer = current_core().memory(memory)
    return Region(buffer, dtype, address, (buffer.size - address) * 8 // dtype.bits)


def hand_over(source: str, target: str) -> None:
    """Makes one pipe wait for the earlier work of another."""
    event = asc.HardEvent[f"{source}_{target}"]
    asc.set_flag(event, 0)
    asc.wait_flag(event, 0)


@contextmanager
def filling_l1() -> Iterator[None]:
    """Copies into L1 come after the loads of what it held, and before the loads of what they bring."""
    hand_over("MTE1", "MTE2")
    yield
    hand_over("MTE2", "MTE1")


def cores_for(device: Device, tasks: Sequence[object]) -> int:
    return min(len(tasks), device.cores or device.chip.cube_cores)


def tiles(whole: range, size: int, fence: int = 0) -> list[range]:
    """Split a length into pieces of at most `size`. No piece crosses a multiple of `fence`."""
    pieces, start = [], whole.start
    while start < whole.stop:
        stop = min(start + size, whole.stop, round_up(start + 1, fence) if fence else whole.stop)
        pieces.append(range(start, stop))
        start = stop
    return pieces
