"""The preview's own examples, which need no files of the user's."""

from contextlib import suppress
from pathlib import Path

import numpy as np

from ascend_gui.config.document import Document
from ascend_gui.config.entries import bin_name, config_entry, new_document, tensor_entry
from ascend_gui.config.model import TensorSpec
from ascend_gui.errors import EXPECTED
from ascend_gui.operators import find_operator
from ascend_gui.operators.cube.staging import logical_layout
from ascend_gui.operators.declaration import Case, Operand
from ascend_gui.presenters.img2col.input_data import counting_period
from ascend_gui.presenters.img2col.scene import bound_case, has_img2col
from ascend_gui.tensors.dtypes import Array
from ascend_gui.workflows.configs.check import CheckedConfig

_MOST_COUNTED = 1 << 23  # a real layer, such as 64 × 224 × 224, takes a few milliseconds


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
        self._written: list[TensorSpec] | None = None

    def renew(self, checked: CheckedConfig) -> bool:
        """Returns whether it changed a file."""
        specs = [spec for spec in checked.config.inputs if spec.is_stored and spec.data_file == bin_name(spec.name)]
        if specs == self._written or not has_img2col(checked) or sum(spec.size for spec in specs) > _MOST_COUNTED:
            return False
        if not (case := bound_case(checked)):
            return False
        files = {spec.path: checked.workspace.folder / spec.data_file for spec in specs}
        with suppress(*EXPECTED):  # the checks say what is wrong
            for operand in case.inputs:
                if (file := files.get(operand.path)) and min(operand.shape, default=0) > 0:
                    file.write_bytes(_counts(case, operand).data)
        self._written = specs
        return True


def _counts(case: Case, operand: Operand) -> Array:
    layout, dtype = logical_layout(operand), operand.dtype
    period = dtype.encode(np.arange(1.0, counting_period(case, operand) + 1))
    return dtype.pack(layout.to_storage(np.resize(period, layout.shape)))
