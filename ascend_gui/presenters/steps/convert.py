"""ConvertToTensor, value by value: the bits that come out, and how far they are from what went in."""

from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from ascend_gui.config.input_data import scalar_tensor
from ascend_gui.diff.element import bit_fields
from ascend_gui.emulator.offchip import convert_to_tensor as host
from ascend_gui.i18n import _
from ascend_gui.operators.convert_to_tensor import overload_of
from ascend_gui.tensors.dtypes import DTYPES, Array, DType
from ascend_gui.tensors.tensor import Tensor
from ascend_gui.tensors.text import exact_text
from ascend_gui.workflows.run.results import Result


class Converted(NamedTuple):
    label: str
    value: str
    bits: list[tuple[str, str, str]]  # sign, exponent and mantissa; of both parts of a complex number
    error: str  # empty if there is none
    notes: tuple[str, ...] = ()


class ConvertedValues:
    def __init__(self, result: Result) -> None:
        checked = result.checked
        spec = next(each for each in checked.config.inputs if not each.is_absent)
        assert spec.dtype and checked.operator
        self.output = result.outputs[0].tensor
        self.is_scalar = overload_of(checked.operator.bind(checked.config)) == "aclScalar"
        if spec.is_scalar:
            self.source = scalar_tensor(spec)
        else:
            self.source = checked.workspace.open(spec)

    def row(self, index: int) -> Converted:
        """The result for one element. Its label is the input value."""
        given = self.source.values(index, index + 1)[0]
        return _described(
            exact_text(given, self.source.dtype), given, self.output.raw(index, index + 1), self.output.dtype
        )

    def in_every_dtype(self, index: int) -> list[Converted]:
        """One element, converted to each dtype that the overload allows. The labels are the dtypes."""
        raw, source, rows = self.source.raw(index, index + 1), self.source.dtype, []
        for target in DTYPES.values():
            if target in (host.SCALAR_DTYPES if self.is_scalar else host.ARRAY_DTYPES):
                notes: list[str] = []
                with np.errstate(all="ignore"):
                    made = host.converted(raw, source, target, notes.append, scalar=self.is_scalar)
                rows.append(_described(target.name, source.decode(raw)[0], made, target)._replace(notes=tuple(notes)))
        return rows


def _described(label: str, given: Any, raw: Array, dtype: DType) -> Converted:
    made = dtype.decode(raw)[0]
    bits = bit_fields(Tensor(dtype, (1,), np.ascontiguousarray(raw), label), 0)
    return Converted(label, exact_text(made, dtype), bits, _error(given.item(), made.item()))


def _error(given: Any, made: Any) -> str:
    if given == made or (given != given and made != made):
        return ""
    if not np.isfinite([complex(given), complex(made)]).all():
        return _("lost")
    if isinstance(given, complex) or isinstance(made, complex):
        return f"{abs(made - given):.3g}"
    if isinstance(given, int) and isinstance(made, int):
        return f"{made - given:+d}"
    return f"{float(Fraction(made) - Fraction(given)):+.3g}"  # a float would lose the last bits of an int64
