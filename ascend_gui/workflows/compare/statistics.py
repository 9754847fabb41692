"""Comparing two tensors of which only msprobe's statistics are known."""

import math

from ascend_gui.diff.verdict.rules import Rule
from ascend_gui.i18n import _
from ascend_gui.tensors.filetypes.msprobe import Statistics
from ascend_gui.tensors.shapes import format_shape
from ascend_gui.workflows.compare.table import MASK_SIZE, TableRow, relative_error, rounding_of

_ROUNDINGS = 16  # that a statistic may be off by
_LEAST_TOLERANCE = 2.0**-13  # the default rule's for float32


def statistics_row(name: str, actual: Statistics, golden: Statistics, rule: Rule) -> TableRow:
    shape, errors = format_shape(actual.shape), _errors(actual, golden, rule.atol or 0)
    if not errors:
        return TableRow(name, "empty", shape)
    rounding = max(map(rounding_of, (actual.dtype, golden.dtype, rule.judge_as)))
    usual = 0 if rule.name == "exact" or not rounding else max(_ROUNDINGS * rounding, _LEAST_TOLERANCE)
    tolerance, worst = usual if rule.rtol is None else rule.rtol, max(errors, key=errors.__getitem__)
    passed = errors[worst] <= tolerance
    message = _("{figure} is {actual:.6g}, and the golden's is {golden:.6g}.").format(
        figure=worst, actual=actual.figures[worst], golden=golden.figures[worst]
    )
    record = {
        "passed": passed,
        "rule": {"name": "statistics", "rtol": tolerance, "atol": rule.atol or 0, "allow": 0},
        "statistics": {
            figure: [side.figures[figure] if math.isfinite(side.figures[figure]) else None for side in (actual, golden)]
            for figure in errors
        },
    }
    status = "pass" if passed else "mismatch"
    error = None if -math.inf < golden.figures.get("Min", 0) < -MASK_SIZE else errors[worst]
    return TableRow(name, status, shape, error, message if errors[worst] else "", rounding, record)


def _errors(actual: Statistics, golden: Statistics, atol: float) -> dict[str, float]:
    """The relative error of each statistic. A mean near zero is measured against the root mean square."""
    expected, errors = golden.figures, {}
    peak = max(
        (abs(expected[name]) for name in ("Max", "Min") if math.isfinite(expected.get(name, math.inf))), default=0
    )
    norm = expected.get("Norm", math.inf)
    scales = {"Norm": norm, "Mean": norm / math.sqrt(math.prod(golden.shape) or 1)} if math.isfinite(norm) else {}
    for name in (name for name in expected if name in actual.figures):
        first, second = actual.figures[name], expected[name]
        if name == "Norm" and math.inf in (first, second):  # it is kept in the tensor's dtype, where it can overflow
            continue
        if math.isfinite(first - second):
            errors[name] = relative_error(max(abs(first - second) - atol, 0), scales.get(name, peak))
        else:
            errors[name] = 0 if str(first) == str(second) else math.inf
    return errors
