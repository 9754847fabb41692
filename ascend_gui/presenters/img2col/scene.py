"""What the img2col preview shows of a Load3D or Conv2D config. Nothing here builds the whole matrix."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ascend_gui.config.problem import Problem
from ascend_gui.emulator.instructions.cube.img2col import PAD, UNDEFINED, Img2col, Indices, Sweep, Taps
from ascend_gui.emulator.instructions.cube.padding import pad_number
from ascend_gui.emulator.machine.chips import CHIPS, Chip
from ascend_gui.errors import UserError
from ascend_gui.i18n import N_, _
from ascend_gui.operators.cube import conv2d, load3d
from ascend_gui.operators.cube.attrs import Padding, padding_of
from ascend_gui.operators.cube.staging import logical_layout
from ascend_gui.operators.declaration import Case, Operator
from ascend_gui.presenters.img2col.input_data import InputData, open_source
from ascend_gui.tensors.dtypes import Array, DType
from ascend_gui.workflows.configs.check import CheckedConfig

DATA = 0  # a cell's kind, beside PAD and UNDEFINED
_MOST_TAPS, _MOST_COLUMNS, _MOST_PRODUCTS = 1 << 12, 1 << 20, 1 << 22  # all is drawn on the window's thread
OPERATORS = {"Load3D": load3d, "Conv2D": conv2d}
SIDES = N_("left"), N_("right"), N_("top"), N_("bottom")  # of padList


def has_img2col(checked: CheckedConfig | None) -> bool:
    return bool(checked and checked.operator and checked.operator.name in OPERATORS)


def window_of(operator: Operator, case: Case) -> Taps:
    window: Taps = OPERATORS[operator.name].window_of(case)
    return window


def drawing_errors(operator: Operator, case: Case) -> list[Problem]:
    """The errors that leave the matrix unknown. A wrong shape or dtype of the output is not one."""
    return _not_about_outputs(case, operator.problems(case))


def _not_about_outputs(case: Case, problems: list[Problem]) -> list[Problem]:
    harmless = {(*output.path, key) for output in case.outputs for key in ("shape", "dtype")}
    return [problem for problem in problems if problem.path not in harmless]


def bound_case(checked: CheckedConfig) -> Case | None:
    """The case, valid or not, if it has the images that the controls act on."""
    assert checked.operator
    try:
        case = checked.operator.bind(checked.config)
    except UserError:
        return None
    images = case.inputs[: 2 if checked.operator.name == "Conv2D" else 1]
    has_all = len(images) == sum(not slot.optional for slot in checked.operator.inputs) and case.outputs
    return case if has_all and all(len(logical_layout(image).shape) == 4 for image in images) else None


@dataclass(frozen=True)
class Scene:
    case: Case
    chip: Chip
    window: Taps  # the part of the matrix that is loaded
    padding: Padding
    sources: list[InputData]  # the image; for Conv2D, then the weights and any bias

    @classmethod
    def of(cls, checked: CheckedConfig, chip: Chip | None = None) -> "Scene | None":
        """None while the config has an error that leaves the matrix unknown. `chip` is the user's choice."""
        operator, case = checked.operator, bound_case(checked)
        errors = [error for error in checked.errors if not error.about_data and error.path != ("op_type",)]
        if not operator or not case or _not_about_outputs(case, errors) or drawing_errors(operator, case):
            return None
        window = window_of(operator, case)
        if window.geometry.taps > _MOST_TAPS or window.geometry.columns > _MOST_COLUMNS:
            message = _("This filter is too large to preview: the limits are {taps:,} taps and {columns:,} columns.")
            raise UserError(message.format(taps=_MOST_TAPS, columns=_MOST_COLUMNS))
        sources = [open_source(checked.workspace, case, operand) for operand in case.inputs]
        return cls(case, checked.chip or chip or CHIPS[0], window, padding_of(case), sources)

    @property
    def geometry(self) -> Img2col:
        return self.window.geometry

    @property
    def dtype(self) -> DType:
        return self.case.inputs[0].dtype

    @property
    def is_convolution(self) -> bool:
        return len(self.sources) > 1

    @property
    def has_bias(self) -> bool:
        return len(self.sources) > 2

    @property
    def buffer(self) -> str:
        return "L0A" if self.is_convolution else load3d.buffer_of(self.case)

    @property
    def is_transposed(self) -> bool:
        return not self.is_convolution and load3d.is_transposed(self.case)

    @cached_property
    def pad(self) -> float:
        return pad_number(self.padding.bits, self.dtype)

    def pixels(self, image: int, channel: Indices, h: Indices, w: Indices) -> tuple[Array, Array]:
        """The values and kinds of pixels of the padded image."""
        inside = self.geometry.holds(h, w)
        return np.where(inside, self.sources[0].at(image, channel, h, w), self.pad), np.where(inside, DATA, PAD)

    def cells(self, image: int, m: Indices, k: Indices) -> tuple[Array, Array]:
        """The values and kinds of cells of the matrix."""
        values, kinds = self.pixels(image, *self.geometry.pixel(m, k))
        exists = (m < self.geometry.rows) & (k < self.geometry.columns)
        return np.where(exists, values, 0), np.where(exists, kinds, UNDEFINED)

    def weights(self, kernel: int, k: Indices) -> Array:
        return self.sources[1].at(kernel, *self.geometry.tap(k))

    def bias(self, kernel: int) -> float:
        if not self.has_bias:
            return 0
        bias = self.sources[2]
        return float(bias.at(*np.unravel_index(kernel, bias.shape)))

    def outputs(self, image: int, kernel: int, ho: Array, wo: Array) -> Array:
        """Conv2D's results in these rows and columns, summed in float64. A pixel that they share is read once."""
        geometry = self.geometry
        if ho.size * wo.size * geometry.columns > _MOST_PRODUCTS:
            raise UserError(_("These outputs have too many products to preview. Run the config to see them."))
        (h, at_h), (w, at_w) = _pixels_under(geometry.down, ho), _pixels_under(geometry.across, wo)
        pixels, _kinds = self.pixels(image, np.arange(geometry.channels), h[:, None, None], w[:, None])
        windows = pixels[at_h[:, None, :, None], at_w[:, None, :]]  # by ho, wo, kh, kw and channel
        kh, kw, channel = np.ogrid[: geometry.down.taps, : geometry.across.taps, : geometry.channels]
        weights = self.sources[1].at(kernel, channel, kh, kw)
        with np.errstate(all="ignore"):
            return np.asarray(np.tensordot(windows, weights, 3) + self.bias(kernel))


def _pixels_under(sweep: Sweep, stops: Array) -> tuple[Array, Array]:
    """The distinct pixels that the windows cover, and the index of each window tap among them."""
    every = sweep.at(stops[:, None], np.arange(sweep.taps))
    pixels = np.unique(every)
    return pixels, np.asarray(np.searchsorted(pixels, every))
