"""Problems of tensors and attrs that the schema cannot state."""

from collections import Counter
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import Any

from ascend_gui.config.checks.files import fitting_fixes
from ascend_gui.config.document import Document
from ascend_gui.config.entries import free_name
from ascend_gui.config.model import AttrSpec, Config, TensorSpec
from ascend_gui.config.problem import Fix, Problem, excerpt, setting_fix
from ascend_gui.config.syntax import JsonPath
from ascend_gui.config.values import ATTR_DTYPES, attr_dtype, fits, holds, retyped
from ascend_gui.config.workspace import Workspace
from ascend_gui.errors import UserError, nearest, suggest
from ascend_gui.i18n import _
from ascend_gui.tensors.dtypes import DTYPES, dtype_named
from ascend_gui.tensors.layouts import FORMATS, format_named
from ascend_gui.tensors.shapes import Shape, format_shape, parse_shape

# Valid spellings in the vendor's operators, for dtypes and formats that we do not support.
_UNREADABLE = ("complex32", "uint1")
_UNFOLDED = ("C1HWNCOC0", "FRACTAL_Z_C04", "FRACTAL_ZN_LSTM", "FRACTAL_ZN_RNN", "ND_RNN_BIAS")


def tensor_problems(document: Document, workspace: Workspace, spec: TensorSpec) -> Iterator[Problem]:
    entry = document.value_at(spec.path)
    yield from _dtype_problems(spec, entry["dtype"])
    yield from _format_problems(spec)
    if not spec.ignore:
        yield from _shape_problems(workspace, spec, entry["shape"])
    yield from _presence_problems(spec, entry)
    if spec.is_scalar and spec.dtype and not holds(spec.dtype, spec.value):
        message = _("{value} is not a value of {dtype}.").format(value=excerpt(spec.value), dtype=spec.dtype)
        path = (*spec.path, "data_value")
        yield Problem(message, path, fixes=_retyping(path, spec.value, spec.dtype.name))


def _dtype_problems(spec: TensorSpec, spelling: str) -> Iterator[Problem]:
    path = (*spec.path, "dtype")
    if not spelling:
        yield Problem(_("The dtype of {name} is still to fill in.").format(name=spec.name), path)
    elif spelling == "int":
        message = _("The vendor does not say how wide “int” is. Name the width.")
        yield Problem(message, path, fixes=(setting_fix(path, "int32"), setting_fix(path, "int64")))
    elif spelling in _UNREADABLE:
        yield Problem(_("{dtype} is a dtype of the vendor's that Ascend GUI cannot read.").format(dtype=spelling), path)
    else:
        try:
            dtype = dtype_named(spelling)
        except UserError as error:
            yield Problem(str(error), path, fixes=_respelling(path, spelling, DTYPES))
            return
        if dtype.name != spelling:
            message = _("ascendebug spells “{spelling}” as {dtype}.").format(spelling=spelling, dtype=dtype)
            yield Problem(message, path, "warning", fixes=(setting_fix(path, dtype.name),))


def _format_problems(spec: TensorSpec) -> Iterator[Problem]:
    path = (*spec.path, "format")
    if spec.format.upper() in _UNFOLDED:
        message = _("Ascend GUI does not know the layout {format}, so it takes the shape as the stored one.")
        yield Problem(message.format(format=spec.format), path, "warning")
        return
    try:
        format_named(spec.format)
    except UserError as error:
        yield Problem(str(error), path, fixes=_respelling(path, spec.format, (*FORMATS, "NZ")))


def _shape_problems(workspace: Workspace, spec: TensorSpec, sizes: list[Any] | None) -> Iterator[Problem]:
    path = (*spec.path, "shape")
    if sizes and spec.shape is None:  # the schema takes 8.0 for a whole number
        message = _("The sizes of {name} must be written without a point or an exponent.").format(name=spec.name)
        yield Problem(message, path, fixes=(setting_fix(path, [int(size) for size in sizes]),))
    elif any(size < 0 for size in sizes or ()):
        message = _("The shape of {name} is still to fill in: sizes are whole numbers from 0.")
        yield Problem(message.format(name=spec.name), path, fixes=fitting_fixes(workspace, spec))
    else:
        try:
            _refuse_beyond_limits(spec.shape or ())
            _layout = spec.layout  # which raises where the shape cannot go with the format
        except UserError as error:
            yield Problem(str(error), path)


@lru_cache(256)
def _refuse_beyond_limits(shape: Shape) -> None:
    """Apply the limits of a shape that is typed in the window."""
    parse_shape(format_shape(shape))


def _presence_problems(spec: TensorSpec, entry: dict[str, Any]) -> Iterator[Problem]:
    ignore, param_type = (*spec.path, "ignore"), (*spec.path, "param_type")
    is_required = entry.get("param_type") == "required"
    if is_required and spec.ignore:
        message = _("{name} is required, so ignore may not be true.").format(name=spec.name)
        yield Problem(message, ignore, fixes=(setting_fix(ignore, False), setting_fix(param_type, "optional")))
    elif is_required and entry["shape"] is None and spec.value is None:
        message = _("{name} is required, but has neither a shape nor a data_value.").format(name=spec.name)
        yield Problem(message, (*spec.path, "shape"), "warning", fixes=(setting_fix(param_type, "optional"),))
    if spec.value is not None and (spec.shape is not None or spec.data_file or spec.direction == "output"):
        message = _("data_value is for a Scalar: an input with a null shape and no data_file.")
        yield Problem(message, (*spec.path, "data_value"), "warning")
    for key, usual in (("param_type", "required"), ("format", "ND")):
        if key not in entry and spec.is_stored and not spec.is_param:
            message = _("ascendebug wants a {key} for {name}.").format(key=key, name=spec.name)
            yield Problem(message, spec.path, "warning", fixes=(setting_fix((*spec.path, key), usual),))


def attr_problems(attr: AttrSpec) -> Iterator[Problem]:
    dtype, dtype_path, value_path = attr_dtype(attr.dtype), (*attr.path, "dtype"), (*attr.path, "value")
    if dtype is None:  # a warning, since the vendor lists none
        message = _("“{name}” is not a known dtype of an attr. {advice}").format(
            name=attr.dtype, advice=suggest(attr.dtype, ATTR_DTYPES)
        )
        yield Problem(message, dtype_path, "warning", fixes=_respelling(dtype_path, attr.dtype, ATTR_DTYPES))
    if attr.value is None:
        yield Problem(_("The value of {name} is still to fill in.").format(name=attr.name), value_path, "warning")
    elif dtype and not fits(attr.value, dtype):
        message = _("{name} must be of type {dtype}, which {value} is not.")
        fitting = [other for other in ATTR_DTYPES if fits(attr.value, other)]
        yield Problem(
            message.format(name=attr.name, dtype=attr.dtype, value=excerpt(attr.value)),
            value_path,
            fixes=(
                *_retyping(value_path, attr.value, dtype),
                *(setting_fix(dtype_path, other) for other in fitting[:1]),
            ),
        )


def name_problems(config: Config) -> Iterator[Problem]:
    """An output may repeat an input's name: it is then computed in place."""
    taken = {spec.name for spec in config.tensors} | {attr.name for attr in config.attrs}
    for group in (config.inputs, config.outputs, config.attrs):
        yield from _name_problems(group, taken)
    yield from _in_place_problems(config)


def _name_problems(group: Iterable[TensorSpec | AttrSpec], taken: set[str]) -> Iterator[Problem]:
    uses: Counter[str] = Counter()
    for entry in group:
        name, path = entry.name, (*entry.path, "name")
        bare = "".join(filter(str.isprintable, name)).strip()
        uses[name] += 1
        if bare != name:
            message = _("The name {name} has spaces around it, or characters that do not show.")
            yield Problem(message.format(name=excerpt(name)), path, fixes=(setting_fix(path, bare),))
        elif name and uses[name] > 1:
            # Only the first repeat gets a fix: finding a free name for each would take quadratic time.
            fixes = (setting_fix(path, free_name(name, taken)),) if uses[name] == 2 else ()
            yield Problem(_("The name {name} is used twice.").format(name=name), path, fixes=fixes)


def _in_place_problems(config: Config) -> Iterator[Problem]:
    inputs = {spec.name: spec for spec in config.inputs if spec.is_stored}
    for spec in config.outputs:
        twin = inputs.get(spec.name, spec)
        if (twin.dtype, twin.shape, twin.format) != (spec.dtype, spec.shape, spec.format):
            message = _("{name} is computed in place, so it needs the dtype, shape and format of its input.")
            yield Problem(message.format(name=spec.name), (*spec.path, "name"), "warning")


def _retyping(path: JsonPath, value: Any, dtype: str) -> tuple[Fix, ...]:
    meant = retyped(value, dtype)
    return () if meant is None else (setting_fix(path, meant),)


def _respelling(path: JsonPath, word: str, known: Iterable[str]) -> tuple[Fix, ...]:
    meant = nearest(word, known)
    return (setting_fix(path, meant),) if meant else ()
