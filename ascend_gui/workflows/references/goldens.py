"""Running a config's reference on its inputs."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from ascend_gui.config.input_data import attr_value, scalar_tensor
from ascend_gui.config.model import Config, TensorSpec
from ascend_gui.config.reference import argument_names, function_in, parse_formula, uses_torch
from ascend_gui.config.syntax import JsonPath
from ascend_gui.diff.verdict.rules import Rule
from ascend_gui.i18n import _
from ascend_gui.tensors.arrays import from_array
from ascend_gui.tensors.boxes import CHUNK
from ascend_gui.tensors.dtypes import FLOAT64, Array, DType, dtype_named
from ascend_gui.tensors.shapes import format_shape
from ascend_gui.tensors.tensor import Tensor
from ascend_gui.workflows.configs.check import CheckedConfig
from ascend_gui.workflows.references.formulas import evaluate, evaluate_rounding
from ascend_gui.workflows.references.process import BadReference, call_in_process

_ENOUGH_FOR_A_SCALE = 32  # values
_MOST_DRAWN = 1 << 12  # elements of all inputs


class Golden(NamedTuple):
    tensor: Tensor
    baseline: Tensor | None = None  # the same formula, computed at the precision of the tensors
    typical: Tensor | None = None

    def under(self, rule: Rule, dtype: DType) -> Tensor:
        return self.rounded(dtype) if rule.name == "exact" else self.tensor

    def informing(self, rule: Rule) -> Rule:
        return replace(rule, baseline=self.baseline, typical=self.typical) if rule.name == "default" else rule

    def rounded(self, dtype: DType) -> Tensor:
        return replace(self.tensor, dtype=dtype, data=dtype.encode(self.tensor.values()))


class OtherShapes(BadReference):
    """The reference gives outputs other shapes than the config does."""

    shapes: dict[JsonPath, object]  # the values that would make the config agree


class Computed(NamedTuple):
    """What a reference gave for one output, in logical order."""

    values: Array
    baseline: Array | None = None
    typical: Array | None = None  # with the results for other random inputs


def reference_goldens(checked: CheckedConfig) -> dict[JsonPath, Golden]:
    """Runs the user's code, in this process if it is a NumPy formula."""
    return as_goldens(checked.config, run_reference(checked, checked.workspace.open))


def run_reference(checked: CheckedConfig, read: Callable[[TensorSpec], Tensor]) -> list[Computed]:
    """One result for each present output, in whatever shape the reference gives it."""
    config, outputs = checked.config, checked.config.used_outputs
    arguments = _arguments(config, read)
    baselines: Sequence[Array | None] = []
    if function := function_in(config.reference, checked.workspace.folder):
        request = {"file": str(function.file), "function": function.name}
        compute = partial(call_in_process, request | ({"msopst": _msopst_order(config)} if function.is_msopst else {}))
    elif uses_torch(formula := parse_formula(config.reference, argument_names(config))):
        compute = partial(call_in_process, {"formula": formula})
    else:
        compute = partial(evaluate, formula)
        floats = [spec.dtype for spec in config.tensors if spec.is_stored and spec.dtype and spec.dtype.kind == "float"]
        if floats and (widest := max(floats, key=lambda dtype: dtype.mantissa_bits)).bits <= 32:
            baselines = evaluate_rounding(formula, arguments, widest)
    results = compute(arguments)
    if len(results) != len(outputs):
        message = _("The number of the reference's results is {count}, but the config's outputs are {names}.")
        raise BadReference(message.format(count=len(results), names=", ".join(spec.name for spec in outputs)))
    if any(result.dtype.kind not in "biufc" for result in results):
        raise BadReference(_("The reference gives something other than numbers."))
    return list(map(Computed, results, baselines or [None] * len(results), _typical(checked, compute, results)))


def _typical(
    checked: CheckedConfig, compute: Callable[[dict[str, Any]], list[Array]], results: list[Array]
) -> list[Array | None]:
    """A few random values may all lie near zero. Alone they would get less tolerance than they get among many."""
    config, workspace = checked.config, checked.workspace
    drawn = {
        at: result.ravel()
        for at, result in enumerate(results)
        if result.dtype.kind == "f" and 0 < result.size < _ENOUGH_FOR_A_SCALE
    }
    if not (drawn and workspace.in_memory and sum(spec.size for spec in config.used_inputs) <= _MOST_DRAWN):
        return [None] * len(results)
    for seed in range(1, -(-_ENOUGH_FOR_A_SCALE // min(each.size for each in drawn.values()))):
        with suppress(BadReference, IndexError):  # the verdict does not rest on these inputs
            others = compute(_arguments(config, replace(workspace, seed=seed).open))
            drawn = {at: np.append(values, others[at])[:CHUNK] for at, values in drawn.items()}
    return [drawn.get(at) for at in range(len(results))]


def logical_shape(spec: TensorSpec) -> tuple[int, ...]:
    return spec.layout.shape if spec.layout else spec.shape or ()


def as_goldens(config: Config, results: Sequence[Computed]) -> dict[JsonPath, Golden]:
    if shapes := other_shapes(config, results):
        spec = next(spec for spec in config.used_outputs if (*spec.path, "shape") in shapes)
        given = format_shape(results[config.used_outputs.index(spec)].values.shape)
        message = _("The reference gives {name} the shape {given}, but the config says {shape}. Make them agree.")
        error = OtherShapes(message.format(name=spec.name, given=given, shape=format_shape(logical_shape(spec))))
        error.shapes = shapes
        raise error
    return {spec.path: _golden(spec, result) for spec, result in zip(config.used_outputs, results, strict=True)}


def fraction_notes(config: Config, goldens: dict[JsonPath, Golden]) -> list[str]:
    """As for `x / y` on integers, where only the user knows how the operator rounds."""
    message = _("The reference gives fractions for {name}, which is {dtype}. Round them, as with np.trunc or np.rint.")
    whole = (spec for spec in config.used_outputs if spec.path in goldens and spec.dtype and spec.dtype.is_integral)
    with np.errstate(invalid="ignore"):
        fractional = [spec for spec in whole if _has_fractions(goldens[spec.path].tensor)]
    return [message.format(name=spec.name, dtype=spec.dtype) for spec in fractional]


def _has_fractions(golden: Tensor) -> bool:
    return golden.dtype is FLOAT64 and bool((golden.values() % 1 > 0).any())


def other_shapes(config: Config, results: Sequence[Computed]) -> dict[JsonPath, object]:
    given = zip(config.used_outputs, (result.values for result in results), strict=True)
    return {(*spec.path, "shape"): list(values.shape or [1]) for spec, values in given if not _fits(values, spec)}


def _fits(values: Array, spec: TensorSpec) -> bool:
    """Whether a result has an output's shape, apart from axes of length 1. Either of them may be flat."""
    given, wanted = ([size for size in shape if size != 1] for shape in (values.shape, logical_shape(spec)))
    return given == wanted or (min(len(given), len(wanted)) == 1 and values.size == np.prod(wanted))


def _arguments(config: Config, read: Callable[[TensorSpec], Tensor]) -> dict[str, Any]:
    attrs = {attr.name: attr_value(attr) for attr in config.attrs}
    return attrs | {spec.name: _argument(spec, read) for spec in config.inputs}


def _argument(spec: TensorSpec, read: Callable[[TensorSpec], Tensor]) -> Any:
    """An input in logical order, with floats widened. A Scalar is a number, and an absent input is None."""
    if spec.is_absent:
        return None
    if spec.is_scalar:
        return scalar_tensor(spec).values()[0].item()
    values = read(spec).values()
    values = spec.layout.to_logical(values) if spec.layout else values.reshape(spec.shape or ())
    return values.astype({"f": np.float64, "c": np.complex128}.get(values.dtype.kind, values.dtype))


def _msopst_order(config: Config) -> dict[str, Any]:
    tensors = [
        {"name": spec.name, "shape": list(spec.shape or ()), "dtype": str(spec.dtype), "format": spec.format}
        for spec in (*config.inputs, *config.outputs)
    ]
    return {"tensors": tensors, "attrs": [attr.name for attr in config.attrs]}


def _golden(spec: TensorSpec, result: Computed) -> Golden:
    assert spec.dtype
    values = result.values
    dtype = spec.dtype
    with np.errstate(all="ignore"):
        if values.dtype.kind == "c" and dtype.kind != "complex":
            raise BadReference(_("The reference gives complex numbers for {name}.").format(name=spec.name))
        # The output's own dtype serves where it holds the results, or where integers wrap as they do on a chip.
        wraps = values.dtype.kind in "biu" and dtype.is_integral
        if not wraps and not np.array_equal(dtype.decode(dtype.encode(values)), values, equal_nan=True):
            dtype = dtype_named("complex128") if dtype.kind == "complex" else FLOAT64
    baseline = result.baseline if spec.dtype.kind == "float" else None
    return Golden(
        _tensor(spec, dtype, values),
        None if baseline is None else _tensor(spec, spec.dtype, baseline),
        None if result.typical is None or spec.layout else from_array(result.typical),
    )


def _tensor(spec: TensorSpec, dtype: DType, values: Array) -> Tensor:
    raw = dtype.encode(values).ravel()
    stored = spec.layout.to_storage(raw) if spec.layout else raw
    return Tensor(dtype, spec.stored_shape, stored, _("the reference"), layout=spec.layout)
