"""A config drafted from a project's definition and one case's data, with where each fact was found."""

import math
from collections.abc import Sequence
from contextlib import suppress
from copy import deepcopy
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from ascend_gui.config.entries import Entry, new_document
from ascend_gui.config.importers.templates import Template, members
from ascend_gui.config.input_names import holds_indices, likely_shape
from ascend_gui.config.model import TensorSpec, read_config
from ascend_gui.config.reference import parse_formula
from ascend_gui.config.values import attr_dtype, fits
from ascend_gui.cpp.project.folder import folded_name
from ascend_gui.errors import EXPECTED, UserError
from ascend_gui.i18n import _
from ascend_gui.tensors.dtypes import Array, find_dtype
from ascend_gui.tensors.filetypes import open_tensor
from ascend_gui.tensors.shapes import Shape
from ascend_gui.workflows.configs.usual_formulas import offered_formula
from ascend_gui.workflows.folders.data_files import CaseData, DataFile
from ascend_gui.workflows.references.formulas import evaluate

_USUAL_SHAPE = [8, 2048]
_MAX_TRIED = 1 << 22  # elements


@dataclass
class Draft:
    title: str
    config: Entry
    origins: dict[str, str] = field(default_factory=dict)  # by the name of a tensor or attr; "reference" too
    guessed: set[str] = field(default_factory=set)  # the names whose shape or value nothing states
    from_formula: set[str] = field(default_factory=set)  # the outputs whose shape the formula gave
    device_outputs: dict[str, Path] = field(default_factory=dict)  # by the output's name
    script: Path | None = None
    is_reference_typed: bool = False

    @property
    def entries(self) -> list[Entry]:
        return [entry for side in ("inputs", "outputs", "params") for entry in members(self.config.get(side, ()))]


def drafted(title: str, templates: Sequence[Template], data: CaseData | None) -> Draft:
    """`templates` are one operator's rows of dtypes. The row that agrees best with the data is taken."""

    def agreement(template: Template) -> int:
        entries = list(members(template.config["inputs"]))
        pairs = zip(entries, _matched(entries, data.of_role("input") if data else []), strict=True)
        return sum(bool(file and str(file.array.dtype) == entry["dtype"]) for entry, file in pairs)

    draft = Draft(title, deepcopy(max(templates, key=agreement).config), script=data.script if data else None)
    inputs, outputs = (
        [each for each in members(draft.config[side]) if each["shape"]] for side in ("inputs", "outputs")
    )
    files = [
        *_matched(inputs, data.of_role("input") if data else []),
        *_matched(outputs, data.of_role("golden") if data else []),
    ]
    for entry, file in zip((*inputs, *outputs), files, strict=True):
        if data and not file and entry.get("param_type") == "optional" and entry in inputs:
            entry |= {"shape": None, "data_file": None}
        else:
            _fill(draft, entry, file, inputs[0]["shape"] if inputs else [-2], is_input=entry in inputs)
    _fill_attrs(draft, data)
    for entry, file in zip(outputs, _matched(outputs, data.of_role("device") if data else []), strict=True):
        if file and file.path and _fits(entry, file.path):
            draft.device_outputs[entry["name"]] = file.path
    _choose_goldens(draft, list(zip((*inputs, *outputs), files, strict=True)), data)
    return draft


def _matched(entries: list[Entry], files: list[DataFile]) -> list[DataFile | None]:
    """By name if that accounts for every file or every tensor, and else in order."""
    named = {file.tensor_name: file for file in reversed(files)}
    by_name = [
        named.get(folded_name(entry["name"])) or named.get(folded_name(entry["name"]).removeprefix("input"))
        for entry in entries
    ]
    if sum(map(bool, by_name)) == min(len(entries), len(files)):
        return by_name
    return [*files, *[None] * len(entries)][: len(entries)]


def _fill(draft: Draft, entry: Entry, file: DataFile | None, first: list[int], *, is_input: bool) -> None:
    """`first` is the shape of the first input, which is the best guess for the others."""
    array = file.array if file else None
    if array and array.dtype and (not entry["dtype"] or (is_input and array.is_sure)):
        entry["dtype"] = array.dtype.name
    entry["dtype"] = entry["dtype"] or "float16"
    like = tuple(first) if min(first) > 0 else None
    stated = array.shape if array else None
    shape, origin = (stated, file.origin) if file and array and stated and array.is_sure else (None, "")
    if file and file.path and not shape:
        shape, origin = _shape_in_file(entry, file.path, [stated, like]), _("the size of {file}").format(file=file.name)
    entry["shape"] = list(shape or stated or (_guess(entry, first, is_input=is_input) if like else _USUAL_SHAPE))
    draft.origins[entry["name"]] = origin if shape else ""
    draft.guessed.update([] if shape else [entry["name"]])
    if is_input and array and array.recipe:
        entry["generate"] = array.recipe
    elif is_input and like and not file and holds_indices(entry["name"], find_dtype(entry["dtype"])):
        entry["generate"] = {"range": [0, min(like) - 1]}
    entry["data_file"] = file.path.as_posix() if file and file.path and _fits(entry, file.path) else ""


def _guess(entry: Entry, first: list[int], *, is_input: bool) -> list[int]:
    return likely_shape(entry["name"], first) if is_input else list(first)


def _shape_in_file(entry: Entry, file: Path, likely: list[Shape | None]) -> Shape | None:
    """A raw file gives only a count, so a likely shape with that count is preferred to a flat one."""
    with suppress(*EXPECTED):
        tensor = open_tensor(file, find_dtype(entry["dtype"]))
        fitting = (shape for shape in likely if shape and math.prod(shape) == tensor.size and len(tensor.shape) < 2)
        return next(fitting, tensor.shape) if tensor.size else None
    return None


def _fits(entry: Entry, file: Path) -> bool:
    with suppress(*EXPECTED):
        return bool(open_tensor(file, find_dtype(entry["dtype"]), tuple(entry["shape"])))
    return False


def _fill_attrs(draft: Draft, data: CaseData | None) -> None:
    constants = {folded_name(name): value for name, value in data.constants.items()} if data else {}
    for attr in draft.config.get("attrs", ()):
        value, dtype = constants.get(folded_name(attr["name"])), attr_dtype(attr["dtype"]) or ""
        value = [value] if dtype.startswith("list_") and isinstance(value, int | float) else value
        if data and data.script and value is not None and dtype and fits(value, dtype):
            attr["value"], draft.origins[attr["name"]] = value, data.script.name
        elif attr["value"] is None:
            draft.guessed.add(attr["name"])
        else:
            draft.origins[attr["name"]] = _("the definition's default")


def _choose_goldens(draft: Draft, tensors: list[tuple[Entry, DataFile | None]], data: CaseData | None) -> None:
    """The case's own files if they are all there; else the operator's usual formula; else the script."""
    stored = [(entry, file) for entry, file in tensors if entry["shape"]]
    if all(entry["data_file"] for entry, _file in stored):
        return
    if formula := offered_formula(read_config(new_document(draft.config, Path()))):
        draft.config["reference"], draft.origins["reference"] = formula, _("the usual formula of this operator's name")
        shape_by_formula(draft)
        if "@" not in formula:
            _untie_axes(draft)
    elif data and data.script and all(file for _entry, file in stored):
        draft.config |= {"data_script": data.script.as_posix(), "gen_data": True}
        for entry, file in stored:
            entry["data_file"] = file.name if file else ""


def _untie_axes(draft: Draft) -> None:
    """Where all tensors have one shape, equal lengths in it are chance. Tied, they would be swept only as squares."""
    shape, *others = (entry["shape"] for entry in draft.entries)
    if shape and all(each == shape for each in others) and len(set(shape)) < len(shape) and min(shape) > 1:
        names = [*"BMKPQRS"[: len(shape) - 1], "N"]
        draft.config["sweep"] = {"axes": {entry["name"]: names for entry in draft.entries}}


def shape_by_formula(draft: Draft) -> None:
    """Gives the outputs whose shapes nothing states those of a NumPy formula, by running it on ones."""
    config = read_config(new_document(draft.config, Path()))
    outputs = [entry for entry in members(draft.config["outputs"]) if entry["shape"]]
    unstated = [each for each in outputs if each["name"] in draft.guessed | draft.from_formula]
    if not unstated or sum(spec.size for spec in config.inputs) > _MAX_TRIED:
        return
    values = {attr.name: attr.value for attr in config.attrs}
    values |= {spec.name: _ones(spec) if spec.shape else spec.value for spec in config.inputs}
    with suppress(UserError):
        results = evaluate(parse_formula(config.reference, list(values)), values)
        for output, result in zip(outputs, results, strict=False):
            if output in unstated:
                output["shape"] = list(result.shape or [1])
                draft.guessed.discard(output["name"])
                draft.from_formula.add(output["name"])
                draft.origins[output["name"]] = _("the formula")


def _ones(spec: TensorSpec) -> Array:
    """Or the values that the config lists, such as paddings, on which the shape may depend."""
    dtype = int if spec.dtype and spec.dtype.is_integral else float
    return np.resize(np.array((spec.recipe or {}).get("values", 1), dtype), spec.shape or ())


def take_shape(draft: Draft, entry: Entry, shape: list[int]) -> None:
    """A shape that the user typed. The guesses that were made from the first input's follow it."""
    first, *inputs = [each for each in members(draft.config["inputs"]) if each["shape"]] or [entry]
    entry["shape"] = shape
    draft.from_formula.discard(entry["name"])
    for each in (each for each in draft.entries if entry is first and each is not first):
        if each["name"] in draft.guessed and each["shape"]:
            each["shape"] = _guess(each, shape, is_input=each in inputs)
            if "range" in each.get("generate", ()) and holds_indices(each["name"], find_dtype(each["dtype"])):
                each["generate"] = {"range": [0, min(shape) - 1]}


def reshape_outputs(draft: Draft) -> None:
    """After the user has given the inputs' shapes, the outputs follow the usual formula. No other may run unasked."""
    formula = offered_formula(read_config(new_document(draft.config, Path())))
    if formula and formula == draft.config.get("reference"):
        shape_by_formula(draft)
