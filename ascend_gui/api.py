"""`compare` and `show`, for scripts and notebooks."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import fields
from pathlib import Path
from typing import Any

import numpy as np

from ascend_gui.diff.diagnosis.findings import Diagnosis
from ascend_gui.diff.verdict.rules import Rule
from ascend_gui.jobs import run_job
from ascend_gui.tensors.arrays import Loader, from_array, torch_elements
from ascend_gui.tensors.dtypes import DType, dtype_named
from ascend_gui.tensors.filetypes.reading import ReadOptions, loaders_of, open_pair, refuse_same_file
from ascend_gui.tensors.shapes import parse_shape
from ascend_gui.tensors.tensor import Tensor
from ascend_gui.workflows.compare.pairs import compare_and_explain
from ascend_gui.workflows.compare.report import Section, write_report


class Verdict(Diagnosis):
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
    baseline: Any = None,
    judge_as: Any = None,
    report: str | os.PathLike[str] | None = None,
) -> Verdict:
    """Judge `actual` against `golden`. Each is a path, a NumPy array or a CPU torch tensor.

    The options are those of `ascend-gui compare`. The result is true if it passed, and has the keys of `--json`
    as attributes. Bad input raises `ascend_gui.errors.UserError`, or `OSError` for a file that cannot be opened.
    """
    like = _reading(dtype, shape, format, dump)
    first, second = _opened([actual, golden], like, golden_dtype, golden_format)
    refuse_same_file(first, second)
    rtol, atol, allow = (None if each is None else float(each) for each in (rtol, atol, allow))  # NumPy's are not JSON
    baseline = None if baseline is None else _opened([actual, baseline], like, None, None)[1]
    comparison = run_job(compare_and_explain(first, second, Rule(rule, rtol, atol, allow, _dtype(judge_as), baseline)))
    if report:
        run_job(write_report(Path(report), [Section(first.label, comparison)]))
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
    from ascend_gui.window_launcher import window_opener

    sources = [actual] if golden is None else [actual, golden]
    window_opener()(tensors=_opened(sources, _reading(dtype, shape, format, dump), golden_dtype, golden_format))


def _reading(dtype: Any, shape: Sequence[int] | int | str | None, format: str, dump: int | str | None) -> ReadOptions:
    sizes = ",".join(map(str, shape)) if isinstance(shape, Iterable) and not isinstance(shape, str) else str(shape)
    parsed = None if shape is None else parse_shape(sizes, open_axis=True)
    return ReadOptions(_dtype(dtype), parsed, format, None if dump is None else str(dump))


def _dtype(given: Any) -> DType | None:
    return None if given is None else dtype_named(getattr(given, "__name__", str(given)))


def _opened(sources: list[Any], like: ReadOptions, golden_dtype: Any, golden_format: str | None) -> list[Tensor]:
    sides = [_side(source, label) for source, label in zip(sources, ("actual", "golden"), strict=False)]
    return open_pair(loaders_of(sides, like.member), like, _dtype(golden_dtype), golden_format)


def _side(source: Any, label: str) -> Path | Loader:
    if isinstance(source, str | os.PathLike):
        return Path(source)
    coded = None
    if hasattr(source, "detach"):
        source, own = torch_elements(source.cpu().resolve_conj().resolve_neg())
        coded = None if source.dtype.name == own.name else own
    array = np.asarray(source, order="C")  # so that no load copies it again
    return lambda dtype, shape: from_array(array, coded or dtype, shape, label)
