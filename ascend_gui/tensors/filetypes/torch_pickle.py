"""What `torch.save` writes, read without torch.

The pickle in such a file could call any Python function. Here it gets only stand-ins that build plain records.
"""

import codecs
import math
import pickle
import struct
from collections import OrderedDict
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, BinaryIO, ClassVar, NamedTuple

import numpy as np

from ascend_gui.errors import UserError
from ascend_gui.i18n import _
from ascend_gui.tensors.arrays import Loader, from_array
from ascend_gui.tensors.dtypes import UINT8, Array, dtype_named, find_dtype
from ascend_gui.tensors.filetypes.members import (
    file_bytes,
    in_saved_order,
    leaves,
    loader_of,
    member_label,
    reporting_damage,
    tensor_within,
)
from ascend_gui.tensors.gather import gather
from ascend_gui.tensors.layouts import Layout
from ascend_gui.tensors.logical_order import in_logical_order
from ascend_gui.tensors.shapes import Shape, checked_rank
from ascend_gui.tensors.tensor import Reader, Tensor

MOST_BYTES = 256_000_000  # of the pickle itself; the elements of tensors lie outside it
_MOST_EXPANDED = 1 << 32  # elements of a view that repeats its storage
_STORAGE_DTYPES = {
    "Half": "float16",
    "Float": "float32",
    "Double": "float64",
    "BFloat16": "bfloat16",
    "Char": "int8",
    "Short": "int16",
    "Int": "int32",
    "Long": "int64",
    "Byte": "uint8",
    "Untyped": "uint8",
    "Bool": "bool",
    "ComplexFloat": "complex64",
    "ComplexDouble": "complex128",
}


class _Storage(NamedTuple):
    key: str
    dtype: str


class _View(NamedTuple):
    """A torch tensor. Its offset and strides count elements of its storage."""

    storage: _Storage
    offset: int
    shape: Shape
    strides: Shape
    flags: dict[str, bool] | None = None  # `conj` and `neg`, which torch applies when the tensor is read


class _NumpyObject:
    """A NumPy array or dtype, as the arguments and the state that its pickle gives."""

    def __init__(self, *arguments: Any) -> None:
        self.arguments = arguments

    def __setstate__(self, state: Any) -> None:
        self.state = state


class _NumpyArray(_NumpyObject):
    def open(self, path: Path) -> Tensor:
        _version, shape, element, is_column_major, content = self.state
        stored = np.dtype(str(element.state[1]) + str(element.arguments[0]))
        array = np.frombuffer(content, stored).reshape(shape, order="F" if is_column_major else "C")
        return replace(from_array(array, label=path.name), origin=path)


def _view(storage: _Storage, offset: int, shape: Shape, strides: Shape, *more: Any) -> _View:
    """After `requires_grad` and the hooks come the flags, or for torch_npu a format that the saved data is not in."""
    return _View(storage, offset, shape, strides, more[2] if more[2:] and isinstance(more[2], dict) else None)


def _view_with_dtype(storage: _Storage, *arguments: Any) -> _View:
    *usual, dtype = arguments[:6]
    return _view(storage._replace(dtype=dtype), *usual, *arguments[6:])


def _first(value: Any, *_others: Any) -> Any:
    return value


def _nothing(*_arguments: Any) -> None:
    return None


_STAND_INS: dict[str, Callable[..., Any]] = {
    "collections.OrderedDict": OrderedDict,
    "collections.defaultdict": lambda *_factory: {},
    "_codecs.encode": lambda text, _encoding: codecs.encode(text, "latin1"),  # how protocol 2 spells bytes
    "torch._utils._rebuild_tensor_v3": _view_with_dtype,
    "torch._tensor._rebuild_from_type_v2": lambda rebuild, _kind, arguments, _state: rebuild(*arguments),
    "numpy.core.multiarray._reconstruct": _NumpyArray,
    "numpy.dtype": _NumpyObject,
    **dict.fromkeys(
        (
            "torch._utils._rebuild_tensor",
            "torch._utils._rebuild_tensor_v2",
            "torch_npu.utils.storage._rebuild_npu_tensor",
        ),
        _view,
    ),
    **dict.fromkeys(
        (
            "torch._utils._rebuild_parameter",
            "torch._utils._rebuild_parameter_with_state",
            "torch._utils._rebuild_device_tensor_from_cpu_tensor",
            "torch._utils._rebuild_device_tensor_from_numpy",
            "torch.Size",
        ),
        _first,
    ),
    **dict.fromkeys(
        (
            *("torch.Tensor", "torch.nn.parameter.Parameter", "torch.device", "torch_npu.npu._format.Format"),
            *("numpy.ndarray", "numpy.core.multiarray.scalar"),
            *(f"builtins.{name}" for name in ("bytes", "complex", "dict", "list", "set")),
        ),
        _nothing,
    ),
}


class _Unpickler(pickle._Unpickler):
    """Not the one in C, which fills gigabytes for one wrong index. BYTEARRAY8 would too, for a wrong length."""

    dispatch: ClassVar = dict(pickle._Unpickler.dispatch)
    del dispatch[pickle.BYTEARRAY8[0]]

    def __init__(self, stream: BinaryIO, path: Path) -> None:
        super().__init__(stream)
        self.path = path
        self.storages: dict[str, _Storage] = {}

    def find_class(self, module: str, name: str) -> Any:
        module = module.replace("numpy._core", "numpy.core").replace("__builtin__", "builtins")
        if stand_in := _STAND_INS.get(f"{module}.{name}", _first if module == "torch.return_types" else None):
            return partial(stand_in)  # a new object, since a pickle can set its attributes
        if module.partition(".")[0] in ("torch", "torch_npu") and name.removesuffix("Storage") in _STORAGE_DTYPES:
            return _STORAGE_DTYPES[name.removesuffix("Storage")]
        if (module, name) == ("torch.torch_version", "TorchVersion"):
            return str
        if module == "torch" and (find_dtype(name) or name.startswith(("float", "complex"))):
            return name
        message = _(
            "{file} is a pickle that needs {name}. Only tensors in dicts, lists and tuples are read, so that no code "
            "from the file runs. Save just those, such as a state_dict()."
        )
        raise UserError(message.format(file=self.path, name=f"{module}.{name}"))

    def persistent_load(self, saved: Any) -> _Storage:
        _kind, dtype, key, *_device_and_size = saved
        return self.storages.setdefault(key, _Storage(key, dtype))


def too_large(path: Path) -> UserError:
    return UserError(_("{file} holds over 256 MB beside its torch tensors, which is the limit.").format(file=path))


def unpickle(stream: BinaryIO, path: Path, storages: dict[str, _Storage] | None = None) -> Any:
    """The next pickle in the stream. The storages that it names are added to `storages`."""
    unpickler = _Unpickler(stream, path)
    unpickler.storages = {} if storages is None else storages
    with reporting_damage(path):
        try:
            return unpickler.load()
        except (pickle.UnpicklingError, struct.error, MemoryError) as error:
            raise ValueError(error) from error


def members(path: Path) -> dict[str, Loader]:
    """A file from before PyTorch 1.6: five pickles, then each storage after its length."""
    whole, blocks = file_bytes(path), {}
    storages: dict[str, _Storage] = {}
    with path.open("rb") as stream, reporting_damage(path):
        _magic, _protocol, _system, saved, keys = (unpickle(stream, path, storages) for _number in range(5))
        for key in keys:
            size = dtype_named(storages[key].dtype).nbytes(int.from_bytes(stream.read(8), "little"))
            blocks[key] = tensor_within(whole, stream.tell(), UINT8, (size,))
            stream.seek(size, 1)
    return members_of(saved, blocks.__getitem__, path)


def members_of(saved: object, storage_bytes: Callable[[str], Tensor], path: Path) -> dict[str, Loader]:
    def open_leaf(leaf: _View | _NumpyArray) -> Tensor:
        return _open_view(leaf, storage_bytes(leaf.storage.key)) if isinstance(leaf, _View) else leaf.open(path)

    found = leaves(saved, lambda item: isinstance(item, _View | _NumpyArray), path)
    return {
        name: loader_of(partial(open_leaf, found[name]), member_label(path.name, name))
        for name in in_saved_order(found)
    }


def _open_view(view: _View, block: Tensor) -> Tensor:
    dtype = dtype_named(view.storage.dtype.replace("e8m0fnu", "e8m0"))
    shape, strides, start = checked_rank(tuple(map(int, view.shape))), tuple(view.strides), dtype.nbytes(view.offset)
    order = sorted(range(len(shape)), key=lambda axis: -strides[axis])
    if 0 in shape or _is_dense(shape, strides):
        tensor = tensor_within(block, start if all(shape) else 0, dtype, shape)
    elif _is_dense(stored := tuple(shape[axis] for axis in order), tuple(strides[axis] for axis in order)):
        tensor = in_logical_order(
            replace(tensor_within(block, start, dtype, stored), layout=Layout.transposed(shape, order))
        )
    else:
        if min(*shape, *strides) < 0 or math.prod(shape) > max(block.size, _MOST_EXPANDED):
            raise ValueError(f"shape {shape}, strides {strides}")
        span = 1 + sum((size - 1) * stride for size, stride in zip(shape, strides, strict=True))
        tensor = _strided(tensor_within(block, start, dtype, (span,)), shape, strides)
    return _with_flags(tensor, view.flags) if view.flags else tensor


def _is_dense(shape: Shape, strides: Shape) -> bool:
    return all(size == 1 or strides[axis] == math.prod(shape[axis + 1 :]) for axis, size in enumerate(shape))


def _strided(storage: Tensor, shape: Shape, strides: Shape) -> Tensor:
    def read(start: int, stop: int) -> Array:
        position = np.unravel_index(np.arange(start, stop), shape)
        return gather(storage, np.dot(strides, position))

    return replace(storage, shape=shape, data=lambda: nullcontext(read), origin=storage.path)


def _with_flags(tensor: Tensor, flags: dict[str, bool]) -> Tensor:
    @contextmanager
    def reader() -> Iterator[Reader]:
        def read(start: int, stop: int) -> Array:
            values = tensor.dtype.decode(read_stored(start, stop))
            values = values.conj() if flags.get("conj") else values
            return tensor.dtype.encode(-values if flags.get("neg") else values)

        with tensor.reader() as read_stored:
            yield read

    return replace(tensor, data=reader, origin=tensor.path)
