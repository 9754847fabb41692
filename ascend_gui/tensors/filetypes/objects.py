"""What a Python caller gives: arrays and torch tensors, dicts, lists and tuples of them, paths, or printed text."""

import os
import re
from collections.abc import Mapping
from numbers import Number
from pathlib import Path
from typing import Any

import numpy as np

from ascend_gui.errors import UserError
from ascend_gui.files import exists
from ascend_gui.i18n import _
from ascend_gui.tensors.arrays import Loader, from_array, torch_elements
from ascend_gui.tensors.dtypes import DType
from ascend_gui.tensors.filetypes import PRINTED
from ascend_gui.tensors.filetypes.containers import Container, container_of_text, open_container
from ascend_gui.tensors.filetypes.members import in_saved_order, leaves, member_label
from ascend_gui.tensors.shapes import Shape
from ascend_gui.tensors.tensor import Tensor


def containers_of(sources: Mapping[str, Any]) -> list[Container]:
    """One for each source, which is given under its label. Beside one nameless tensor, a list is one tensor too."""
    containers = [_container(source, label) for label, source in sources.items()]
    if not any("" in each.members for each in containers):
        return containers
    return [
        Container.of_loaders(label, {"": _loader(source, label)})
        if isinstance(source, list | tuple) and len(container.members) == len(source) > 1
        else container
        for (label, source), container in zip(sources.items(), containers, strict=True)
    ]


def tensors_in(source: Any) -> dict[str, Any]:
    """By name. A list of plain numbers is one tensor."""
    return leaves(source, _is_tensor, type(source).__name__)


def _is_tensor(item: object) -> bool:
    if isinstance(item, list | tuple):
        return bool(item) and _holds_numbers(item)
    return not isinstance(item, Mapping | str | None)  # an unknown object is refused when it is loaded, not skipped


def _holds_numbers(items: Any, depth: int = 0) -> bool:
    return depth < 32 and all(
        isinstance(item, Number | np.generic) or (isinstance(item, list | tuple) and _holds_numbers(item, depth + 1))
        for item in items
    )


def _container(source: Any, label: str) -> Container:
    if isinstance(source, str) and re.search(PRINTED, source) and not exists(Path(source)):
        return container_of_text(source, label)
    if isinstance(source, str | os.PathLike):
        return open_container(Path(source))
    tensors = tensors_in(source) or ({} if isinstance(source, Mapping) else {"": source})
    if not tensors:
        raise UserError(_("{file} holds no tensor.").format(file=label))
    names = in_saved_order(tensors)
    return Container.of_loaders(label, {name: _loader(tensors[name], member_label(label, name)) for name in names})


def _loader(source: Any, label: str) -> Loader:
    """A device's tensor is copied to the host only when it is loaded, so that many need not fit there at once."""

    def load(dtype: DType | None, shape: Shape | None) -> Tensor:
        array, coded = _elements(source)
        return from_array(array, coded or dtype, shape, label)

    return load


def _elements(source: Any) -> tuple[Any, DType | None]:
    """An array, and the dtype whose bit codes it holds if NumPy lacks that."""
    if not hasattr(source, "detach"):
        try:
            return np.asarray(source, order="C"), None
        except ValueError as error:  # a list of tensors that differ in shape
            raise UserError(_("One side is one tensor, and the other holds several. Choose one with key=.")) from error
    array, own = torch_elements(source.cpu().to_dense().resolve_conj().resolve_neg())
    return array, None if array.dtype.name == own.name else own
