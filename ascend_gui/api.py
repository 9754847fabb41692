"""`compare`, `assert_close` and `show`, for scripts, tests and notebooks."""

import io
import os
from collections.abc import Callable, Iterable, Sequence
from contextlib import redirect_stdout
from dataclasses import fields, replace
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from ascend_gui.diff.diagnosis.findings import Diagnosis
from ascend_gui.diff.verdict.rules import Rule
from ascend_gui.i18n import _
from ascend_gui.jobs import run_job
from ascend_gui.tensors.dtypes import DType, dtype_named
from ascend_gui.tensors.filetypes.objects import containers_of, tensors_in
from ascend_gui.tensors.filetypes.reading import Inputs, ReadOptions, refuse_same_file
from ascend_gui.tensors.shapes import parse_shape
from ascend_gui.workflows.compare.many import TableComparison
from ascend_gui.workflows.compare.pairs import compare_and_explain
from ascend_gui.workflows.compare.report import (
    Section,
    notebook_html,
    sections_of_table,
    write_report,
    write_table_report,
)


class Verdict(Diagnosis):
    def __bool__(self) -> bool:
        """So that `assert compare(...)` means what it says."""
        return self.passed

    def __repr__(self) -> str:
        return f"<{self.headline}: {self.count_text}; {self.rule_text}>"

    def _repr_html_(self) -> str:
        return run_job(notebook_html([Section(self.pair.actual.label, self)]))


class MemberVerdict(NamedTuple):
    name: str
    comparison: Verdict | None  # None where the elements could not be compared


class TableVerdict:
    """The result for many tensors. `result[name]` is the verdict of one."""

    def __init__(self, comparison: TableComparison) -> None:
        self._comparison, self.table = comparison, comparison.table
        self.passed, self.notes = bool(self.table.passed), self.table.notes
        self.only_actual, self.only_golden = self.table.names("only_actual"), self.table.names("only_golden")
        self.first_divergence = self.table.divergence and self.table.divergence.name
        self._rows = {str(row.name): row for row in self.table.rows if not row.status.startswith("only_")}

    def __bool__(self) -> bool:
        return self.passed

    def __repr__(self) -> str:
        return f"<{self.table.headline}: {self.table.count_text}. {self.table.divergence_text}".strip() + ">"

    def __getitem__(self, name: str | int) -> Verdict | None:
        row = self._rows[str(name)]
        actual, golden = row.sides
        if not (row.record and actual and golden):
            return None
        rule = self._comparison.rule_for(row.name)
        return _verdict(row.diagnosis or run_job(compare_and_explain(actual(), golden(), rule)))

    @cached_property
    def tensors(self) -> list[MemberVerdict]:
        return [MemberVerdict(name, self[name]) for name in self._rows]

    def as_json(self) -> dict[str, Any]:
        return self.table.as_json()

    def _repr_html_(self) -> str:
        return run_job(notebook_html(sections_of_table(self.table)[:1], self.table))


def compare(
    actual: Any,
    golden: Any,
    *,
    dtype: Any = None,
    golden_dtype: Any = None,
    shape: Sequence[int] | int | str | None = None,
    format: str = "ND",
    golden_format: str | None = None,
    key: int | str | None = None,
    dump: int | str | None = None,
    rule: str = "default",
    rtol: float | None = None,
    atol: float | None = None,
    allow: float | None = None,
    baseline: Any = None,
    judge_as: Any = None,
    report: str | os.PathLike[str] | None = None,
) -> Verdict | TableVerdict:
    """Judge `actual` against `golden`.

    Each is a NumPy array, a torch tensor on any device, a dict, list or tuple of those, the path of a file or
    folder, or a printed tensor. The options are those of `ascend-gui compare`. The result is true if it passed, and
    has the keys of `--json` as attributes. Bad input raises `ascend_gui.errors.UserError`, or `OSError` for a file
    that cannot be opened.
    """
    like = _reading(dtype, shape, format, dump if key is None else key)
    containers = containers_of(
        {"actual": actual, "golden": golden} | ({} if baseline is None else {"baseline": baseline})
    )
    inputs = Inputs(containers[:2], like, _dtype(golden_dtype), golden_format)
    rtol, atol, allow = (None if each is None else float(each) for each in (rtol, atol, allow))  # NumPy's are not JSON
    chosen = Rule(rule, rtol, atol, allow, _dtype(judge_as))
    if inputs.are_many:
        many = TableComparison(inputs, chosen, *containers[2:])
        run_job(many.fill())
        if report:
            run_job(write_table_report(Path(report), many.table))
        return TableVerdict(many)
    first, second = inputs.open_pair()
    refuse_same_file(first, second)
    if baseline is not None:
        chosen = replace(chosen, baseline=inputs.open_like_actual(containers[2]))
    comparison = run_job(compare_and_explain(first, second, chosen))
    if report:
        run_job(write_report(Path(report), [Section(first.label, comparison)]))
    return _verdict(comparison)


def assert_close(
    actual: Any,
    golden: Any = None,
    *,
    expected: Any = None,
    equal_nan: bool = False,
    check_dtype: bool = False,
    check_device: bool = False,
    check_layout: bool = False,
    check_stride: bool = False,
    allow_subclasses: bool = True,
    msg: str | Callable[[str], str] | None = None,
    **options: Any,
) -> None:
    """As `torch.testing.assert_close`, but a failure says where the tensors differ, and the likely cause.

    `options` are those of `compare`. Both `rtol` and `atol`, with no `rule`, mean exactly what they mean to torch.
    `expected` is torch's name for `golden`. The dtypes and devices may differ, unless a `check_` option says otherwise.
    """
    __tracebackhide__ = True  # pytest then shows the caller's line
    golden = expected if golden is None else golden
    if options.get("rtol") is not None and options.get("atol") is not None and "rule" not in options:
        options = {"rule": "isclose", "allow": 0} | options
    is_reshaped = any(options.get(name) for name in ("shape", "format", "golden_format", "key"))
    checked = {"dtype": check_dtype, "device": check_device, "layout": check_layout, "stride": check_stride}
    checked |= {"shape": not is_reshaped, "__class__": not allow_subclasses}
    first, second = tensors_in(actual), tensors_in(golden)
    failure = _attribute_failure(first, second, [name for name, is_checked in checked.items() if is_checked])
    are_empty = first.keys() == second.keys() and all(0 in getattr(each, "shape", ()) for each in first.values())
    if not failure and not (first and are_empty):
        failure = _value_failure(compare(actual, golden, **options), equal_nan)
    if failure:
        raise AssertionError(msg(failure) if callable(msg) else f"{msg}\n{failure}" if msg else failure)


def _attribute_failure(actual: dict[str, Any], golden: dict[str, Any], attributes: list[str]) -> str:
    for name in (name for name in actual if name in golden):
        for attribute in attributes:
            values = [getattr(side[name], attribute, None) for side in (actual, golden)]
            values = [each() if attribute == "stride" and each else each for each in values]
            first, second = (
                str(tuple(each) if isinstance(each, tuple) else each).removeprefix("torch.") for each in values
            )
            if first != second and not any(each is None for each in values):
                message = _("{name}: the {attribute} is {actual}, and the golden's is {golden}.")
                return message.format(name=name or "actual", attribute=attribute, actual=first, golden=second)
    return ""


def _value_failure(result: Verdict | TableVerdict, equal_nan: bool) -> str:
    """The terminal's text. As in torch, a NaN in both sides fails, and so does a member that only the actual has."""
    from ascend_gui.cli.tables import say_table
    from ascend_gui.cli.verdicts import say_comparison

    with redirect_stdout(io.StringIO()) as text:
        if isinstance(result, TableVerdict) and not result:
            say_table(result.table)
        elif isinstance(result, Verdict) and not result:
            say_comparison(result.pair.actual.shown_name, result)
    if not result:
        return text.getvalue()
    if isinstance(result, Verdict):
        nan_counts = {"actual": result.metrics["actual_nan"]}
    elif result.only_actual:
        return _("These have no golden: {names}.").format(names=", ".join(result.only_actual))
    else:
        nan_counts = {row.name: (row.record or {}).get("metrics", {}).get("actual_nan") for row in result.table.rows}
    message = _("{name}: {count:,} elements are NaN on both sides. Give equal_nan=True if that is right.")
    return "\n".join(
        message.format(name=name, count=count) for name, count in nan_counts.items() if count and not equal_nan
    )


def show(
    actual: Any,
    golden: Any = None,
    *,
    dtype: Any = None,
    golden_dtype: Any = None,
    shape: Sequence[int] | int | str | None = None,
    format: str = "ND",
    golden_format: str | None = None,
    key: int | str | None = None,
    dump: int | str | None = None,
) -> None:
    """Open the window on one tensor, a pair or many pairs, given as for `compare`, and wait until it is closed."""
    from ascend_gui.window_launcher import window_opener

    containers = containers_of({"actual": actual} | ({} if golden is None else {"golden": golden}))
    like = _reading(dtype, shape, format, dump if key is None else key)
    inputs = Inputs(containers, like, _dtype(golden_dtype), golden_format)
    window_opener()(**{"many": inputs} if inputs.are_many else {"tensors": inputs.open_pair()})


def _verdict(diagnosis: Diagnosis) -> Verdict:
    return Verdict(**{field.name: getattr(diagnosis, field.name) for field in fields(diagnosis)})


def _reading(dtype: Any, shape: Sequence[int] | int | str | None, format: str, key: int | str | None) -> ReadOptions:
    sizes = ",".join(map(str, shape)) if isinstance(shape, Iterable) and not isinstance(shape, str) else str(shape)
    parsed = None if shape is None else parse_shape(sizes, open_axis=True)
    return ReadOptions(_dtype(dtype), parsed, format, None if key is None else str(key))


def _dtype(given: Any) -> DType | None:
    return None if given is None else dtype_named(getattr(given, "__name__", str(given)))
