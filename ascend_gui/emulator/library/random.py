"""PhiloxRandom: the counter-based generator Philox-4x32 of Salmon and others (2011)."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ascend_gui.emulator.library.declaring import library_call, only_950, record
from ascend_gui.emulator.library.formula import begin
from ascend_gui.emulator.machine.checks import require_range, require_support, require_tensors
from ascend_gui.emulator.machine.core import fault
from ascend_gui.emulator.machine.declaring import U32
from ascend_gui.emulator.machine.memory import Access, Region
from ascend_gui.emulator.machine.patterns import Span
from ascend_gui.emulator.machine.trace import in_proportion
from ascend_gui.i18n import _
from ascend_gui.tensors.dtypes import Array

_MULTIPLIERS, _KEY_STEPS = (0xD2511F53, 0xCD9E8D57), (0x9E3779B9, 0xBB67AE85)
_WORD, _WORDS = 0xFFFFFFFF, 4  # a counter gives this many


@record
class PhiloxRandomParams(NamedTuple):
    """The first `column` numbers of rows that start `stride` apart in the stream."""

    stride: U32 = 0
    row: U32 = 0
    column: U32 = 0


@library_call(
    "PhiloxRandom",
    "<uint16_t rounds = 7, T>(Local<T> dst, ascend_gui::Words<2> _key, ascend_gui::Words<4> _counter, "
    "uint16_t count|PhiloxRandomParams count, uint32_t[2] key = @_key.at, uint32_t[4] counter = @_counter.at)",
    support=only_950("u32 s32 f32"),
)
def philox_random(
    dst: Region, key: Sequence[int], counter: Sequence[int], count: int | PhiloxRandomParams, rounds: int = 7
) -> None:
    """Random bits, or floats from 0 to below 1."""
    require_tensors(dst)
    require_support(dst.dtype)
    require_range("rounds", rounds, 7, 10)
    stride, rows, columns = count if isinstance(count, PhiloxRandomParams) else (0, 1, count)
    require_range("count", rows * columns, 0, dst.memory.size // 4)
    if isinstance(count, PhiloxRandomParams) and (stride % _WORDS or columns % _WORDS or stride < columns):
        raise fault(_("stride and column must be multiples of 4, and stride at least column."))
    begin([write := Access(dst, Span(rows * columns))], [], None, [list(key), list(counter), count], in_proportion)
    steps = np.add.outer(np.arange(rows) * (stride // _WORDS), np.arange(-(-columns // _WORDS)))
    bits = _philox(key, counter, steps.ravel().astype(np.uint64), rounds)[: rows * columns]
    write.write(bits.view(dst.dtype.storage) if dst.dtype.is_integral else (bits % 2**23 / 2**23).astype(np.float32))


def _philox(key: Sequence[int], counter: Sequence[int], steps: Array, rounds: int) -> Array:
    """The words for the 128-bit counter plus each step."""
    words, carry = [], steps
    for word in counter:
        words.append((carry + int(word)) & _WORD)
        carry = (carry + int(word)) >> 32
    for number in range(rounds):
        first, second = words[0] * _MULTIPLIERS[0], words[2] * _MULTIPLIERS[1]
        keys = [(int(word) + number * step) & _WORD for word, step in zip(key, _KEY_STEPS, strict=True)]
        words = [second >> 32 ^ words[1] ^ keys[0], second & _WORD, first >> 32 ^ words[3] ^ keys[1], first & _WORD]
    return np.stack(words, 1).astype(np.uint32).ravel()
