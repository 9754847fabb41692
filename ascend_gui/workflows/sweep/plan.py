"""Which cases a sweep tries: those that the user asks for, or else the sizes at which kernels break."""

import itertools
import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

from ascend_gui.config.axes import sweep_setting
from ascend_gui.emulator.machine.chips import CHIPS
from ascend_gui.errors import UserError, suggest
from ascend_gui.i18n import _
from ascend_gui.tensors.dtypes import BLOCKS_PER_REPEAT, DType, dtype_named
from ascend_gui.tensors.shapes import Shape
from ascend_gui.workflows.sweep.case_files import listed_cases
from ascend_gui.workflows.sweep.cases import Case, CaseMaker
from ascend_gui.workflows.sweep.other_ranks import off_grid_cases

MAX_CASES = 10_000
_MAX_REPEATS = 255
# A long case varies one axis alone, so it may be large. The others are many, and stay small and quick.
_LONG_ELEMENTS, _LONG_STEPS = 1 << 22, 250_000
_USUAL_ELEMENTS, _USUAL_STEPS = 1 << 17, 30_000
_PRIMES = 1009, 100_003
Lengths: TypeAlias = dict[str, int]  # of the named axes


@dataclass(frozen=True)
class Choices:
    """What the user asks to sweep. The config's `sweep` key and the defaults give the rest."""

    shapes: Sequence[Shape] = ()
    dtypes: Sequence[DType] = ()
    attrs: dict[str, list[Any]] = field(default_factory=dict)
    case_file: Path | None = None

    @property
    def lists_shapes(self) -> bool:
        return bool(self.shapes or self.case_file)


class Tiling(NamedTuple):
    """How the kernel split a case."""

    cores: int = 1
    tile: int = 0  # elements
    steps: int = 0  # instructions
    key: int | None = None  # of a project


def planned_cases(maker: CaseMaker, choices: Choices, tiling: Callable[[DType], Tiling]) -> list[Case]:
    cases = list(itertools.islice(_cases(maker, choices, tiling), MAX_CASES + 1))
    if len(cases) > MAX_CASES:
        raise UserError(_("A sweep has at most {limit:,} cases. Ask for fewer.").format(limit=MAX_CASES))
    return cases


def _cases(maker: CaseMaker, choices: Choices, tiling: Callable[[DType], Tiling]) -> Iterator[Case]:
    document = maker.checked.document
    if choices.case_file:
        yield from listed_cases(maker, choices.case_file)
        return
    defined = [row[maker.first.name] for row in maker.dtype_rows if maker.first.name in row]
    stated = list(map(dtype_named, document.value_at(("sweep", "dtypes")) or ()))
    stated_attrs = {name: each for name, each in sweep_setting(document, "attrs").items() if isinstance(each, list)}
    attrs = {name: values for name, values in (stated_attrs | choices.attrs).items() if values}
    dtypes = choices.dtypes or stated or [maker.own_dtype, *([] if choices.shapes else defined)]
    for number, (dtype, *values) in enumerate(itertools.product(dict.fromkeys(dtypes), *attrs.values())):
        chosen = dict(zip(attrs, values, strict=True))
        if choices.shapes:
            yield from (maker.at_shape(shape, dtype, chosen) for shape in dict.fromkeys(choices.shapes))
            continue
        for lengths, budget in _grid(maker, dtype, tiling(dtype), is_thorough=not number):
            yield replace(maker.at_lengths(lengths, dtype, chosen), budget=budget)
        if not number and not _stated_sizes(maker):
            yield from (replace(case, budget=_LONG_STEPS) for case in off_grid_cases(maker, dtype, chosen))


def edge_sizes(dtype: DType, tiling: Tiling, ub_bytes: int) -> list[int]:
    """Lengths on both sides of each limit: a block, a repeat, the cores, the tile, 255 repeats and UB."""
    block, cores, tile = dtype.per_block, tiling.cores, tiling.tile
    repeat, in_ub = block * BLOCKS_PER_REPEAT, ub_bytes * 8 // dtype.bits
    sizes = {1, block - 1, block, block + 1, repeat, repeat + 1, 2 * repeat - 1, *_PRIMES}
    sizes |= {cores * block, (cores + 1) * block}
    sizes |= {tile, tile + block, cores * tile, cores * tile + 1, cores * (tile + block), cores * 3 * tile}
    sizes |= {_MAX_REPEATS * repeat, (_MAX_REPEATS + 1) * repeat, max(in_ub, 1 << 16) + block}
    sizes.add(cores * max(in_ub // 2 + repeat, (_MAX_REPEATS + 1) * repeat))  # these limits again, on each core
    return sorted(size for size in sizes if size > 0)


def _grid(maker: CaseMaker, dtype: DType, tiling: Tiling, *, is_thorough: bool) -> Iterator[tuple[Lengths, float]]:
    """Lengths, each with its budget. What the user has stated has no limit."""
    own, stated = maker.axes.lengths, _stated_sizes(maker)
    if not (last := next(filter(None, reversed(maker.first_axes)), None)):
        yield {}, math.inf
        return
    fixed = {name: each for name, each in stated.items() if name != last}
    usual = min(max(_USUAL_ELEMENTS, *(spec.size for spec in maker.stored)), _LONG_ELEMENTS)
    points = _points(maker, last, dtype, tiling, is_thorough=is_thorough)
    for (point, is_long), chosen in itertools.product(points, itertools.product(*fixed.values())):
        lengths = point | dict(zip(fixed, chosen, strict=True))
        largest = max(math.prod(maker.axes.shape_of(spec, lengths)) for spec in maker.stored)
        if last in stated or (lengths == own and is_thorough):
            yield lengths, math.inf
        elif lengths == own or largest <= (_LONG_ELEMENTS if is_long else usual):
            yield lengths, _LONG_STEPS if is_long and is_thorough else _USUAL_STEPS


def _points(
    maker: CaseMaker, last: str, dtype: DType, tiling: Tiling, *, is_thorough: bool
) -> Iterator[tuple[Lengths, bool]]:
    """Lengths, and whether the case is a long one. The last axis takes the edge sizes, in each of a few rows.

    Only the first dtype gets all of the rows, and the cases in which one other axis is off by one, or very long.
    """
    own, stated = maker.axes.lengths, _stated_sizes(maker)
    free = [name for name in own if name != last and name not in stated]
    ones = dict.fromkeys(free, 1)
    rows = [ones, dict.fromkeys(free, 3)]
    if is_thorough:
        rows += [{name: own[name] for name in free}, ones | dict.fromkeys(free[:1], tiling.cores + 1)]
    ub_bytes = (maker.checked.chip or CHIPS[0]).ub_bytes
    sizes = stated.get(last) or sorted({own[last], *edge_sizes(dtype, tiling, ub_bytes)})
    for row in {tuple(row.values()): row for row in rows}.values():
        yield from ((row | {last: size}, row == ones) for size in sizes)
    for name in free if is_thorough and last not in stated else ():
        yield own | {name: own[name] + 1}, True
        yield ones | {name: tiling.cores * (_MAX_REPEATS + 1) + 3, last: dtype.per_block}, True


def _stated_sizes(maker: CaseMaker) -> dict[str, list[int]]:
    stated = {name: sizes for name, sizes in sweep_setting(maker.checked.document, "sizes").items() if sizes}
    for name, sizes in stated.items():
        if name not in maker.axes.lengths:
            raise UserError(
                _("The config has no axis {name}. {advice}").format(name=name, advice=suggest(name, maker.axes.lengths))
            )
        if min(sizes) < 1:
            raise UserError(_("The sizes of {name} must be 1 or more.").format(name=name))
    return {name: list(dict.fromkeys(map(int, sizes))) for name, sizes in stated.items()}
