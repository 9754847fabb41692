"""The preview's controls. Each reads the config and edits it, and the output's shape follows in the same step."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

from ascend_gui.config.document import Document, Edit
from ascend_gui.config.edits import Change, combined, set_attr, set_values, setting
from ascend_gui.config.model import read_config
from ascend_gui.config.problem import Problem
from ascend_gui.config.workspace import Workspace
from ascend_gui.files import Stamp, stamp
from ascend_gui.operators.cube.staging import layout_for, logical_layout, written_shape
from ascend_gui.operators.cube.tiles import usual_result
from ascend_gui.operators.declaration import Case, Operand, Operator
from ascend_gui.presenters.img2col.scene import OPERATORS, SIDES, drawing_errors, window_of
from ascend_gui.tensors.dtypes import dtype_named
from ascend_gui.tensors.layouts import FRACTAL_ROWS
from ascend_gui.tensors.shapes import Shape, round_up

_IMAGE_AXES = {"channels": 1, "height": 2, "width": 3}
_FILTER_AXES = {"filterH": 2, "filterW": 3}
_NO_EDIT = Edit(0, 0, "")


def settings(operator: Operator, case: Case) -> dict[str, Any]:
    """By control: an attr's name, a side, an axis of the image, or dtype. Values may be illegal."""
    image, pads = logical_layout(case.inputs[0]).shape, case.attrs["padList"]
    given_sides = dict(zip(SIDES, pads, strict=False)) if isinstance(pads, list) else {}
    values = {
        **case.attrs,
        **{side: given_sides.get(side, 0) for side in SIDES},
        **{name: image[axis] for name, axis in _IMAGE_AXES.items()},
        "dtype": case.inputs[0].dtype.name,
    }
    if operator.name == "Conv2D":
        values |= {name: logical_layout(case.inputs[1]).shape[axis] for name, axis in _FILTER_AXES.items()}
    return values


class GoldenWatch:
    """Remembers the settings under which a golden was first seen, to tell when it is stale."""

    def __init__(self) -> None:
        self._made_for: dict[tuple[Path, Stamp], dict[str, Any]] = {}

    def stale(self, workspace: Workspace, values: dict[str, Any]) -> list[Path]:
        files = [workspace.data_path(spec) for spec in workspace.config.outputs if workspace.has_data(spec)]
        return [file for file in files if self._made_for.setdefault((file, stamp(file)), values) != values]


def blamed(case: Case, problem: Problem) -> tuple[str, ...]:
    """The controls that a problem is about."""
    for name, (*entry, _value) in case.given.items():
        if problem.path[: len(entry)] == tuple(entry):
            return SIDES if name == "padList" else (name,)
    for operand, axes in zip(case.inputs, (_IMAGE_AXES, _FILTER_AXES), strict=False):
        if problem.path == (*operand.path, "shape"):
            return tuple(axes)
    return ("dtype",) if problem.path == (*case.inputs[0].path, "dtype") else ()


def change(document: Document, operator: Operator, case: Case, name: str, value: Any) -> Edit:
    changes = list(_changes(operator, case, name, value))
    if (case.attrs.get("mExtension") or case.attrs.get("kExtension")) and not drawing_errors(operator, case):
        changes.append(partial(_follow_window, operator, case))
    return combined(document, *changes, partial(_follow_shape, operator))


def _changes(operator: Operator, case: Case, name: str, value: Any) -> Iterator[Change]:
    image, is_convolution = case.inputs[0], operator.name == "Conv2D"
    if name in SIDES:
        pads = settings(operator, case) | {name: value}
        yield _attr(operator, "padList", [pads[side] for side in SIDES])
    elif name == "dtype":
        dtype = dtype_named(value)
        data = case.inputs[:2]
        for operand in (*case.inputs, *case.outputs):
            new = usual_result(dtype) if is_convolution and operand not in data else dtype
            yield setting({(*operand.path, "dtype"): new.name})
            if operand.layout:  # C0 changes, and with it a shape in storage form
                yield partial(_reshape, operand, operand.layout.shape, operand.layout.shape)
    elif name in _IMAGE_AXES:
        yield _resize(image, _IMAGE_AXES[name], value)
        if name == "channels" and is_convolution:
            yield _resize(case.inputs[1], 1, value)
        elif name == "channels" and case.attrs["channelSize"] is not None:
            yield _attr(operator, "channelSize", value)
    elif name in _FILTER_AXES and is_convolution:
        yield _resize(case.inputs[1], _FILTER_AXES[name], value)
        if case.attrs[name] is not None:
            yield _attr(operator, name, value)
    else:
        yield _attr(operator, name, value)


def _attr(operator: Operator, name: str, value: Any) -> Change:
    dtype = next(attr.dtype for attr in operator.attrs if attr.name == name)
    return partial(set_attr, name=name, dtype=dtype, value=value)


def _resize(operand: Operand, axis: int, size: int) -> Change:
    old = logical_layout(operand).shape
    logical = (*old[:axis], size, *old[axis + 1 :])
    return partial(_reshape, operand, logical if operand.layout else layout_for(operand, logical).storage, logical)


def _reshape(operand: Operand, written: Shape, logical: Shape, document: Document) -> Edit:
    shapes = {"shape": written, "ori_shape": logical if operand.layout else written}
    values = {(*operand.path, key): list(shape) for key, shape in shapes.items()}
    return set_values(document, {path: shape for path, shape in values.items() if document.root.find(path)})


def _follow_window(operator: Operator, old: Case, document: Document) -> Edit:
    """A load window that reached the matrix's end still does."""
    new = operator.bind(read_config(document))
    new.attrs.update(mExtension=None, kExtension=None)
    if drawing_errors(operator, new):
        return _NO_EDIT
    was, now = window_of(operator, old), window_of(operator, new)
    changes = []
    for name, part, whole, rest, unit in (
        ("mExtension", was.rows, was.geometry.rows, now.rows, FRACTAL_ROWS),
        ("kExtension", was.columns, was.geometry.columns, now.columns, now.geometry.c0),
    ):
        if old.attrs[name] and part.stop >= whole and rest.stop != whole:
            was_rounded = len(part) % unit == 0
            changes.append(_attr(operator, name, round_up(len(rest), unit) if was_rounded else len(rest)))
    return combined(document, *changes)


def _follow_shape(operator: Operator, document: Document) -> Edit:
    case = operator.bind(read_config(document))
    if drawing_errors(operator, case):
        return _NO_EDIT
    logical = OPERATORS[operator.name].logical_shape(case)
    return _reshape(case.outputs[0], written_shape(case.outputs[0], logical), logical, document)
