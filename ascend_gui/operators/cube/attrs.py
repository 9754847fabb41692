"""The geometry and padding attrs that Load3D and Conv2D share."""

from collections.abc import Iterator
from typing import NamedTuple

from ascend_gui.config.problem import Problem
from ascend_gui.emulator.instructions.cube.img2col import Img2col, Sweep
from ascend_gui.emulator.instructions.cube.load3d import LIMITS
from ascend_gui.emulator.instructions.cube.padding import PadValue
from ascend_gui.emulator.instructions.cube.support import padding_error
from ascend_gui.emulator.machine.chips import Chip
from ascend_gui.errors import UserError
from ascend_gui.i18n import N_, _
from ascend_gui.operators.cube.staging import logical_layout
from ascend_gui.operators.declaration import Attr, Case
from ascend_gui.tensors.dtypes import dtype_named
from ascend_gui.tensors.shapes import round_up

FILTER_LIMITS = (1, 511)
GEOMETRY_ATTRS = (
    Attr("padList", "list_int", [0, 0, 0, 0], N_("Pixels of padding: [left, right, top, bottom]."), (0, 255)),
    Attr("strideH", "int", 1, N_("Rows that the window moves down per step."), LIMITS["stride_h"]),
    Attr("strideW", "int", 1, N_("Columns that the window moves right per step."), LIMITS["stride_w"]),
    Attr("dilationFilterH", "int", 1, N_("Rows from one filter tap to the next."), LIMITS["dilation_filter_h"]),
    Attr("dilationFilterW", "int", 1, N_("Columns from one filter tap to the next."), LIMITS["dilation_filter_w"]),
)
PADDING_ATTRS = (
    Attr("padValue", "float", 0, N_("What pads while isSetPadding is true. For 8-bit floats, the raw byte.")),
    Attr(
        "isSetPadding", "bool", True, N_("True: the load writes padValue to the padding register before it reads it.")
    ),
    Attr(
        "loadDataPaddingValue",
        "float",
        None,
        N_("The argument of SetLoadDataPaddingValue, which pads while isSetPadding is false. Absent: no such call."),
    ),
    Attr("loadDataPaddingType", "string", None, N_("The dtype of that argument. Absent: that of the data.")),
)


class Padding(NamedTuple):
    """The two ways to set the pad value, and the flag that chooses between them."""

    field: PadValue  # params.padValue
    setter: PadValue | None
    is_set_padding: bool

    @property
    def winner(self) -> PadValue | None:
        return self.field if self.is_set_padding else self.setter

    @property
    def bits(self) -> int:
        return self.winner.bits if self.winner else 0


def padding_of(case: Case) -> Padding:
    attrs, data = case.attrs, case.inputs[0].dtype
    number, dtype = attrs["loadDataPaddingValue"], dtype_named(attrs["loadDataPaddingType"] or data.name)
    setter = None if number is None else PadValue(number, dtype)
    return Padding(PadValue.field(attrs["padValue"], data), setter, attrs["isSetPadding"])


def geometry_of(case: Case, filter_h: int, filter_w: int, channels: int | None = None) -> Img2col:
    attrs, image = case.attrs, case.inputs[0]
    (left, right, top, bottom), c0 = attrs["padList"], image.dtype.per_block
    _images, all_channels, height, width = logical_layout(image).shape
    return Img2col(
        Sweep(height, top, bottom, filter_h, attrs["strideH"], attrs["dilationFilterH"]),
        Sweep(width, left, right, filter_w, attrs["strideW"], attrs["dilationFilterW"]),
        channels or round_up(all_channels, c0),
        c0,
    )


def shared_problems(case: Case) -> Iterator[Problem]:
    image = case.inputs[0]
    if image.dtype.bits not in (4, 8, 16, 32):
        yield Problem(_("No cube takes {dtype}.").format(dtype=image.dtype), (*image.path, "dtype"))
    if len(case.attrs["padList"]) != 4:
        yield case.attr_problem("padList", _("padList is four numbers from 0 to 255: left, right, top, bottom."))
    try:
        padding = padding_of(case)
    except UserError as error:
        yield case.attr_problem("loadDataPaddingType", str(error))
        return
    for name, value in (("padValue", padding.field), ("loadDataPaddingValue", padding.setter)):
        if value and (reason := value.value_error()):
            yield case.attr_problem(name, reason)


def setter_error(case: Case, chip: Chip) -> str | None:
    setter = padding_of(case).setter
    return padding_error(chip, setter.dtype) if setter else None
