"""Reads the words of a C++ call as the arguments of its Python instruction, and turns the result into answers."""

from collections.abc import Callable, Hashable, Iterator
from enum import Enum
from functools import cache, lru_cache
from importlib import import_module
from itertools import islice
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from ascend_gui.cpp.arena import ORIGIN, Arena
from ascend_gui.cpp.child import Answer
from ascend_gui.cpp.constant_tables import ConstantTables
from ascend_gui.cpp.types import (
    CPP_TYPES,
    DTYPE_CODES,
    array_parts,
    enum_codes,
    is_record,
    is_scalar,
    members,
    public_class,
)
from ascend_gui.emulator.catalog import public_names
from ascend_gui.emulator.kernel.tensors import GlobalAddress, GlobalTensor, LocalTensor, TPosition, scalar_raw
from ascend_gui.emulator.machine.core import fault
from ascend_gui.emulator.machine.declaring import PUBLIC
from ascend_gui.emulator.machine.instruction import INSTRUCTIONS, Instruction
from ascend_gui.emulator.machine.memory import Memory, Region
from ascend_gui.emulator.machine.overloads import Parameter
from ascend_gui.i18n import _
from ascend_gui.tensors.dtypes import DTYPES, DType

Words: TypeAlias = Iterator[int]
Reader: TypeAlias = Callable[["Objects", Words], Any]
_MOST_KNOWN_TENSORS = 4096
_NAMED_DTYPES = {name: DTYPES[dtype] for dtype, name in CPP_TYPES.items()}


class Objects:
    """The queues and tensors of one core, by the handles that C++ knows them by."""

    def __init__(self, arena: Arena, sizes: dict[Memory, int], constants: ConstantTables | None) -> None:
        self.arena, self._sizes = arena, sizes  # in bytes, as the program asked for them
        self._constants = constants
        self.handles: list[Any] = [None]
        self._tensors: dict[Hashable, Any] = {}

    def add(self, thing: Any) -> None:
        """A loop gets the same few tensors again and again, and each is kept once."""
        if type(thing) is LocalTensor:
            thing = self._tensors.setdefault(
                (thing.memory, thing.address, thing.size, thing.dtype, thing.position), thing
            )
        self.handles.append(thing)

    def object(self, handle: int) -> Any:
        if not 0 < handle < len(self.handles):
            raise fault(_("it was given a tensor or a queue that has no buffer, or that was made outside the kernel."))
        return self.handles[handle]

    def tensor(self, words: Words) -> Any:
        is_local, base, offset, size, code = next(words), next(words), next(words), next(words), next(words)
        if not is_local:
            return self._global_tensor(base, offset, size, dtype_of(code))
        key = self.object(base), offset, size, code
        return self._tensors.get(key) or self._keep(key, _view(*key))

    def _keep(self, key: Hashable, tensor: Any) -> Any:
        if len(self._tensors) > _MOST_KNOWN_TENSORS:
            self._tensors.clear()
        self._tensors[key] = tensor
        return tensor

    def _global_tensor(self, pointer: int, offset: int, size: int, dtype: DType) -> Any:
        key = pointer, size, dtype
        whole = self._tensors.get(key) or self._keep(key, self._pointed_at(*key))
        if 0 <= (start := offset // dtype.bits) <= whole.size:
            return whole[start]
        return self._pointed_at(pointer + offset // 8, -1, dtype) if offset < 0 else self._past_the_end(whole, start)

    def _past_the_end(self, whole: GlobalTensor, start: int) -> GlobalTensor:
        """C++ may point there, so long as it touches nothing."""
        tensor = GlobalTensor()
        tensor.set_global_buffer(whole.get_phy_addr(start))
        return tensor

    def _pointed_at(self, pointer: int, size: int, dtype: DType) -> Any:
        memory, at = self.locate(pointer)
        if not memory.is_global:
            return LocalTensor.over(
                Region(memory, dtype, at, max(memory.size - at, 0) * 8 // dtype.bits), TPosition.VECCALC, dtype
            )
        address, tensor = self.address(pointer, dtype), GlobalTensor()
        tensor.set_global_buffer(address, size // dtype.bits if size >= 0 else None)
        tensor.address += at % dtype.sizeof()  # a pointer need not lie on a whole element
        tensor.size -= bool(at % dtype.sizeof() and tensor.size)
        return tensor

    def address(self, pointer: int, dtype: DType) -> GlobalAddress:
        memory, at = self.locate(pointer)
        return GlobalAddress(memory, dtype, self._sizes.get(memory, 0) * 8 // dtype.bits, at * 8 // dtype.bits)

    def locate(self, pointer: int) -> tuple[Memory, int]:
        if found := self.arena.find(pointer):
            return found
        if not pointer:
            raise fault(_("a GlobalTensor points nowhere. Call set_global_buffer first."))
        if self._constants and (found := self._constants.find(pointer - self.arena.words[ORIGIN])):
            self._sizes[found[0]] = found[0].size
            return found
        raise fault(_("it was given an address that is not in the device's memory."))


def _view(whole: LocalTensor, offset: int, size: int, code: int) -> LocalTensor:
    """The offset and the size count bits. A size below 0 is that of the whole."""
    dtype = dtype_of(code)
    if not offset and size < 0 and dtype is whole.dtype:
        return whole
    if offset < 0:  # NumPy would take such an address, and reach outside the memory
        problem = _("it reaches {count:,} elements before the start of its tensor.")
        raise fault(problem.format(count=-offset // dtype.bits))
    bits, view = whole.size * whole.dtype.bits if size < 0 else size, whole[0]
    view.dtype, view.address = dtype, whole.address + offset // 8
    view.size = max(min(bits - offset, 8 * (view.memory.size - view.address)), 0) // dtype.bits
    return view


def dtype_of(code: int) -> DType:
    if not 0 <= code < len(DTYPE_CODES):
        raise fault(_("its element type is not a dtype of Ascend C."))
    return DTYPE_CODES[code]


def read_scalar(_objects: object, words: Words) -> Any:
    return _number(next(words), next(words))


@lru_cache(maxsize=1024)
def _number(code: int, bits: int) -> Any:
    dtype = dtype_of(code)
    return dtype.decode(np.array([bits], np.int64).view(dtype.storage)[:1]).item()


def read_text(words: Words) -> bytes:
    size = next(words)
    return np.fromiter(islice(words, -(-size // 8)), np.int64).tobytes()[:size]


def _reader(kind: str) -> Reader:
    """Reads a value of a type in the notation of overloads.py."""
    if array := array_parts(kind):
        item = _reader(array[0])
        return lambda objects, words: [item(objects, words) for _item in range(next(words))]
    if kind == "dtype":
        return lambda _objects, words: dtype_of(next(words))
    if is_scalar(kind):
        return read_scalar
    if Parameter(kind, "", "").element:
        return Objects.tensor
    if kind == "GM_ADDR":
        return lambda objects, words: objects.address(next(words), DTYPES["uint8"])
    if found := public_class(kind):
        return _class_reader(found)
    if kind == "bool":
        return lambda _objects, words: bool(next(words))
    return (
        (lambda _objects, words: next(words) % 2**64) if kind == "uint64_t" else (lambda _objects, words: next(words))
    )


def _class_reader(kind: type) -> Reader:
    if issubclass(kind, Enum):
        by_code = {code: kind[name] for name, code in enum_codes(kind).items()}
        return lambda _objects, words: by_code.get(code := next(words), code)
    if is_record(kind):
        readers = [(each.name, _reader(each.type)) for each in members(kind)]
        return lambda objects, words: kind(**{name: read(objects, words) for name, read in readers})
    return lambda objects, words: objects.object(next(words))


class Call(NamedTuple):
    """How to run one overload of an instruction."""

    instruction: Instruction
    readers: list[tuple[str, Reader]]
    is_method: bool
    results: list[str]  # their types
    gives_objects: bool  # which C++ knows by their handles, so that it needs no answer


@cache
def call_of(module: str, name: str, overload_index: int) -> Call:
    import_module(module)
    instruction = INSTRUCTIONS[name]
    overload = instruction.cpp_overloads[overload_index]
    kinds = [(each.name, "dtype" if len(each.type) == 1 else each.type) for each in overload.template if each.is_passed]
    kinds += [(each.name, each.type) for each in overload.parameters if each.is_passed]
    if any(
        kind[0].isupper() and len(kind) > 1 and kind.split("<")[0] not in (*PUBLIC, "Local", "Global", "Tensor")
        for _name, kind in kinds
    ):
        public_names()  # a type of another module
    results = [kind for _place, kind in overload.result_parameters]
    results += [overload.result] * (overload.result not in ("void", "true"))
    is_constructor = instruction.name == instruction.owner
    readers = [(name, _reader(kind)) for name, kind in kinds]
    is_method = bool(instruction.owner) and not is_constructor
    gives_objects = is_constructor or any(kind.startswith("Local<") for kind in results)
    return Call(instruction, readers, is_method, [name] if is_constructor else results, gives_objects)


def answer_of(value: Any, dtype: DType | None) -> Answer:
    """A number as `answer` in types.h reads it. A float that is narrower than a double goes by its bits."""
    if isinstance(value, Enum):
        value = enum_codes(type(value))[value.name]
    if isinstance(value, np.generic) and value.dtype.kind == "f":
        return _bits(np.array([value])), float(value), 0
    if dtype and not dtype.is_integral:
        return _bits(scalar_raw(value, dtype).reshape(1)), float(value.real), 0
    return (int(value or 0) + 2**63) % 2**64 - 2**63, float(value or 0), 0


def _bits(raw: Any) -> int:
    return int.from_bytes(raw.tobytes()[:8], "little", signed=raw.nbytes >= 8)


def result_dtype(kind: str, arguments: dict[str, Any]) -> DType | None:
    """For `T`, the instruction's `dtype`, or else that of its first tensor."""
    if len(kind) > 1:
        return _NAMED_DTYPES.get(kind)
    return arguments.get("dtype") or next((each.dtype for each in arguments.values() if isinstance(each, Region)), None)
