"""What the img2col preview shows of a Load3D or Conv2D config. Nothing here builds the whole matrix."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ascend_gui.config.document import Document
from ascend_gui.config.entries import bin_name, config_entry, new_document, tensor_entry
from ascend_gui.config.problems import Problem
from ascend_gui.emulator.chips import CHIPS, Chip
from ascend_gui.emulator.cube.geometry import PAD, UNDEFINED, Img2col, Indices, Taps
from ascend_gui.emulator.cube.padding import pad_number
from ascend_gui.errors import EXPECTED, UserError
from ascend_gui.i18n import _
from ascend_gui.operators import conv2d, find_operator, load3d
from ascend_gui.operators.cube_attrs import Padding, padding_of
from ascend_gui.operators.cube_staging import layout_for, logical_layout
from ascend_gui.operators.declaration import Case, Operator
from ascend_gui.tensors.dtypes import Array, DType
from ascend_gui.workflows.check import Checked
from ascend_gui.workflows.img2col.sources import Source, counting_source, open_source

DATA = 0  # a cell's kind, beside PAD and UNDEFINED
_MOST_TAPS, _MOST_COLUMNS, _MOST_PRODUCTS = 1 << 12, 1 << 20, 1 << 22  # all is drawn on the window's thread
_MOST_COUNTED = 1 << 20
_WINDOWS = {"Load3D": load3d.window_of, "Conv2D": conv2d.window_of}


def applies(checked: Checked | None) -> bool:
    return bool(checked and checked.operator and checked.operator.name in _WINDOWS)


def window_of(operator: Operator, case: Case) -> Taps:
    return _WINDOWS[operator.name](case)


def obstacles(operator: Operator, case: Case) -> list[Problem]:
    """What keeps the matrix from being known. An output of the wrong shape or dtype does not."""
    return _not_about_outputs(case, operator.problems(case))


def _not_about_outputs(case: Case, problems: list[Problem]) -> list[Problem]:
    harmless = {(*output.path, key) for output in case.outputs for key in ("shape", "dtype")}
    return [problem for problem in problems if problem.path not in harmless]


def bound(checked: Checked) -> Case | None:
    """The case, sound or not, if it has the images that the controls act on."""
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
    sources: list[Source]  # the image; for Conv2D, then the weights and any bias

    @classmethod
    def of(cls, checked: Checked, chip: Chip | None = None) -> "Scene | None":
        """None while the config has an error that leaves the matrix unknown. `chip` is the user's choice."""
        operator, case = checked.operator, bound(checked)
        errors = [error for error in checked.errors if not error.about_data and error.path != ("op_type",)]
        if not operator or not case or _not_about_outputs(case, errors) or obstacles(operator, case):
            return None
        window = window_of(operator, case)
        if window.geometry.taps > _MOST_TAPS or window.geometry.columns > _MOST_COLUMNS:
            message = _("This filter is too large to preview: the limits are {taps:,} taps and {columns:,} columns.")
            raise UserError(message.format(taps=_MOST_TAPS, columns=_MOST_COLUMNS))
        sources = [open_source(checked.workspace, *each) for each in zip(case.inputs, _periods(window), strict=False)]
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
    def buffer(self) -> str:
        return "L0A" if self.is_convolution else load3d.buffer_of(self.case)

    @property
    def is_transposed(self) -> bool:
        return not self.is_convolution and load3d.is_transposed(self.case)

    @property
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
        return sum(float(bias.at(*[0] * (len(bias.shape) - 1), kernel)) for bias in self.sources[2:])

    def outputs(self, image: int, kernel: int, m: Indices) -> Array:
        """Conv2D's results for rows of the matrix, summed in float64."""
        if np.size(m) * self.geometry.columns > _MOST_PRODUCTS:
            raise UserError(_("These outputs have too many products to preview. Run the config to see them."))
        k = np.arange(self.geometry.columns)
        values, _kinds = self.cells(image, np.asarray(m)[..., None], k)
        with np.errstate(all="ignore"):
            return np.asarray(values @ self.weights(kernel, k) + self.bias(kernel))


def padded_outputs(operator: Operator, case: Case) -> Array | None:
    """Which elements of a sound case's output have a window that touches padding, flat and in storage order.

    For Load3D those are the cells that hold the pad value. None for any other operator.
    """
    if operator.name not in _WINDOWS:
        return None
    geometry, rows, columns = window_of(operator, case)
    if operator.name == "Conv2D":
        layout = layout_for(case.outputs[0], conv2d.logical_shape(case))
        ho, wo = np.ogrid[: geometry.down.stops, : geometry.across.stops]
        touched = geometry.down.touches_padding(ho) | geometry.across.touches_padding(wo)
        return layout.to_storage(np.broadcast_to(touched, layout.shape))
    layout = layout_for(case.outputs[0], load3d.logical_shape(case))
    touched = geometry.gather(np.zeros(geometry.channels * geometry.pixels, bool), rows, columns, True)
    touched = touched.T if load3d.is_transposed(case) else touched
    return layout.to_storage(np.pad(touched, ((0, 0), (0, layout.shape[1] - touched.shape[1]))))


def teaching_config(op_type: str) -> Document:
    """A 3 × 3 filter on a small image with a border of −1. `CountingData` makes its inputs."""
    operator = find_operator(op_type)
    assert operator
    shapes = {"fmap": (1, 16, 4, 4), "matrix": (16, 144)}
    filter_attrs = {"filterH": 3, "filterW": 3} if operator.name == "Load3D" else {}
    values = {"padList": [1] * 4, **filter_attrs, "loadDataPaddingValue": -1, "padValue": 0, "isSetPadding": False}
    dtypes = {attr.name: attr.dtype for attr in operator.attrs}
    inputs, outputs = (
        [
            tensor_entry(slot.name, slot.dtype, shapes.get(slot.name, slot.shape), slot.format)
            for slot in slots
            if not slot.optional
        ]
        for slots in (operator.inputs, operator.outputs)
    )
    outputs = [entry | {"data_file": ""} for entry in outputs]
    attrs = [{"name": name, "dtype": dtypes[name], "value": value} for name, value in values.items()]
    return new_document(config_entry(operator.name, inputs, outputs, attrs), Path(f"{operator.name.lower()}.json"))


class CountingData:
    """Keeps the input files of a teaching config counting 1, 2, 3, whatever shape and dtype they are given."""

    def __init__(self) -> None:
        self._written: object = None

    def renew(self, checked: Checked) -> bool:
        """Whether it changed a file."""
        specs = [spec for spec in checked.config.inputs if spec.is_stored and spec.data_file == bin_name(spec.name)]
        if specs == self._written or not applies(checked) or sum(spec.size for spec in specs) > _MOST_COUNTED:
            return False
        with suppress(*EXPECTED):  # the preview says what is wrong
            if scene := Scene.of(checked):
                names = {spec.path: spec.data_file for spec in specs}
                for operand, period in zip(scene.case.inputs, _periods(scene.window), strict=False):
                    if name := names.get(operand.path):
                        source, dtype = counting_source(operand, period), operand.dtype
                        values = logical_layout(operand).to_storage(source.at(*np.indices(source.shape)))
                        (checked.workspace.folder / name).write_bytes(dtype.pack(dtype.encode(values)).tobytes())
                self._written = specs
        return self._written is specs


def _periods(window: Taps) -> tuple[int | None, ...]:
    """Of counting data: each plane of the weights starts again."""
    return None, window.geometry.taps, None
