"""`compare` and `show`, for scripts and notebooks."""

import os
from collections.abc import Sequence
from dataclasses import fields
from pathlib import Path
from typing import Any

from ascend_gui.diff.comparison import Comparison
from ascend_gui.diff.rules import Rule
from ascend_gui.jobs import finish
from ascend_gui.tensors.dtypes import dtype_named
from ascend_gui.tensors.loading import from_array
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
    shape: Sequence[int] | str | None = None,
    format: str = "ND",
    golden_format: str | None = None,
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
    first = _tensor(actual, "actual", dtype, shape, format)
    second = _golden(golden, golden_dtype, dtype, shape, golden_format or format)
    comparison = finish(compare_and_explain(first, second, Rule(rule, rtol, atol, allow)))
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
    shape: Sequence[int] | str | None = None,
    format: str = "ND",
    golden_format: str | None = None,
) -> None:
    """Open the window on one tensor or a pair, given as for `compare`, and wait until it is closed."""
    from ascend_gui.launch import window_opener

    tensors = [_tensor(actual, "actual", dtype, shape, format)]
    if golden is not None:
        tensors.append(_golden(golden, golden_dtype, dtype, shape, golden_format or format))
    window_opener()(tensors=tensors)


def _golden(source: Any, dtype: Any, actual_dtype: Any, shape: Sequence[int] | str | None, format: str) -> Tensor:
    """An array of floats names its own dtype, which is often wider than the actual's."""
    holds_floats = "float" in str(getattr(source, "dtype", ""))
    return _tensor(source, "golden", dtype or (None if holds_floats else actual_dtype), shape, format)


def _tensor(source: Any, label: str, dtype: Any, shape: Sequence[int] | str | None, format: str) -> Tensor:
    if hasattr(source, "detach"):
        source, dtype = _from_torch(source, dtype)
    reading = Reading(
        None if dtype is None else dtype_named(getattr(dtype, "__name__", str(dtype)).removeprefix("torch.")),
        None if shape is None else parse_shape(shape if isinstance(shape, str) else ",".join(map(str, shape))),
        format,
    )
    if isinstance(source, str | os.PathLike):
        return reading.open(Path(source))
    return reading.arrange(lambda shape: from_array(source, reading.dtype, shape, label))


def _from_torch(tensor: Any, dtype: Any) -> tuple[Any, Any]:
    import torch

    tensor = tensor.detach().cpu().resolve_conj()
    if tensor.is_floating_point() and tensor.dtype not in (torch.float16, torch.float32, torch.float64):
        return tensor.view(torch.int16 if tensor.element_size() == 2 else torch.uint8).numpy(), tensor.dtype
    return tensor.numpy(), dtype
