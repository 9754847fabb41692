"""`compare` and `show`, for scripts and notebooks."""

import os
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

from ascend_gui.diff.comparison import Comparison
from ascend_gui.diff.rules import Rule
from ascend_gui.jobs import finish
from ascend_gui.tensors.dtypes import DType, dtype_named
from ascend_gui.tensors.loading import DTypeDiffers, from_array, torch_elements
from ascend_gui.tensors.shapes import parse_shape
from ascend_gui.tensors.tensor import Tensor
from ascend_gui.workflows.compare import Reading, compare_and_explain


class Verdict(Comparison):
    def __bool__(self) -> bool:
        """So that `assert compare(...)` means what it says."""
        return self.passed

    def __repr__(self) -> str:
        return f"<{self.headline}: {self.count_text}; {self.rule_text}>"


def compare(
    actual: Any,
    golden: Any,
    *,
    dtype: Any = None,
    golden_dtype: Any = None,
    shape: Sequence[int] | int | str | None = None,
    format: str = "ND",
    golden_format: str | None = None,
    dump: int | str | None = None,
    rule: str = "default",
    rtol: float | None = None,
    atol: float | None = None,
    allow: float | None = None,
    report: str | os.PathLike[str] | None = None,
) -> Verdict:
    """Judge `actual` against `golden`. Each is a path, a NumPy array or a CPU torch tensor.

    The options are those of `ascend-gui compare`. The result is true if it passed, and has the keys of `--json`
    as attributes. Bad input raises `ascend_gui.errors.UserError`, or `OSError` for a file that cannot be opened.
    """
    reading = _reading(dtype, shape, format, dump)
    first, second = _tensor(actual, "actual", reading), _golden(golden, reading, golden_dtype, golden_format)
    numbers = (None if number is None else float(number) for number in (rtol, atol, allow))  # NumPy's are not JSON
    comparison = finish(compare_and_explain(first, second, Rule(rule, *numbers)))
    if report:
        from ascend_gui.workflows.report import Section, write_report

        finish(write_report(Path(report), [Section(first.label, comparison)]))
    return Verdict(**{field.name: getattr(comparison, field.name) for field in fields(comparison)})


def show(
    actual: Any,
    golden: Any = None,
    *,
    dtype: Any = None,
    golden_dtype: Any = None,
    shape: Sequence[int] | int | str | None = None,
    format: str = "ND",
    golden_format: str | None = None,
    dump: int | str | None = None,
) -> None:
    """Open the window on one tensor or a pair, given as for `compare`, and wait until it is closed."""
    from ascend_gui.launch import window_opener

    reading = _reading(dtype, shape, format, dump)
    tensors = [_tensor(actual, "actual", reading)]
    if golden is not None:
        tensors.append(_golden(golden, reading, golden_dtype, golden_format))
    window_opener()(tensors=tensors)


def _reading(dtype: Any, shape: Sequence[int] | int | str | None, format: str, dump: int | str | None) -> Reading:
    sizes = ",".join(map(str, shape)) if isinstance(shape, Iterable) and not isinstance(shape, str) else str(shape)
    return Reading(
        _dtype(dtype), None if shape is None else parse_shape(sizes), format, None if dump is None else str(dump)
    )


def _dtype(given: Any) -> DType | None:
    return None if given is None else dtype_named(getattr(given, "__name__", str(given)).removeprefix("torch."))


def _golden(source: Any, like: Reading, dtype: Any, format: str | None) -> Tensor:
    """It is read as the actual is, unless it names another dtype of its own, which is often wider."""
    reading = replace(like, dtype=_dtype(dtype), format=format or like.format)
    if dtype is None:
        with suppress(DTypeDiffers):
            return _tensor(source, "golden", replace(reading, dtype=like.dtype))
    return _tensor(source, "golden", reading)


def _tensor(source: Any, label: str, reading: Reading) -> Tensor:
    if isinstance(source, str | os.PathLike):
        return reading.open(Path(source))
    dtype = reading.dtype
    if hasattr(source, "detach"):
        source, own = torch_elements(source.cpu().resolve_conj().resolve_neg())
        dtype = dtype if source.dtype.name == own.name else own
    return reading.arrange(lambda shape: from_array(source, dtype, shape, label))
