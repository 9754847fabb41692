"""Iterate, GetTensorC and IterateAll. The vendor's stage their operands through L1 and L0; here a tile is one step."""

from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from copy import copy
from itertools import product
from typing import Any

import numpy as np

from ascend_gui.emulator.instructions.cube.fractals import in_fractals
from ascend_gui.emulator.kernel.cross_core import meet
from ascend_gui.emulator.library.matmul.callbacks import Callbacks, Requests
from ascend_gui.emulator.library.matmul.factors import Tile, alone
from ascend_gui.emulator.library.matmul.operands import CubeFormat, MatmulType, matrix, part
from ascend_gui.emulator.library.matmul.settings import MatmulOptions, TilePolicy
from ascend_gui.emulator.machine.checks import checked_route, not_emulated, require_family, require_tensors
from ascend_gui.emulator.machine.core import current_core, fault
from ascend_gui.emulator.machine.declaring import instruction
from ascend_gui.emulator.machine.instruction import Pipe, Trait
from ascend_gui.emulator.machine.memory import Access, Memory, Region
from ascend_gui.emulator.machine.notes import NoteKind
from ascend_gui.emulator.machine.patterns import Axis, Strided
from ascend_gui.emulator.machine.teams import Role
from ascend_gui.i18n import _
from ascend_gui.tensors.layouts import FRACTAL_ROWS

_OUTPUT = "uint8_t en_atomic = 0, bool en_sequential_write = false"


class Products(Callbacks):
    def __init__(self, types: list[MatmulType], options: MatmulOptions) -> None:
        super().__init__(types, options)
        self._sums: dict[range, Region] = {}  # they stand for L0C: one for each range of K
        self._tiles = deque[Tile]()  # that Iterate has still to report
        self._ready = deque[Tile]()  # that GetTensorC has still to fetch
        self._is_ahead = False  # an Iterate that does not wait has computed them all
        self._fetched = 0  # tiles or batches in the workspace

    @instruction(
        "Matmul::IterateAll",
        Pipe.MTE3,
        f"<bool sync = true, T>(Tensor<T> tensor, {_OUTPUT}, bool wait_iterate_all = false, bool fake_msg = false)",
    )
    def iterate_all(
        self,
        tensor: Region,
        en_atomic: int = 0,
        sync: bool = True,
        en_sequential_write: bool = False,
        wait_iterate_all: bool = False,
        fake_msg: bool = False,
    ) -> None:
        """Computes the core's whole share into a tensor."""
        if self.options.is_partial_output:
            raise fault(_("it does not work with {setting}.").format(setting="isPartialOutput"))
        if not fake_msg:  # which only keeps two cores' calls in pairs
            self._run(self._all_tiles(tensor, en_atomic, bool(en_sequential_write)))

    def _all_tiles(self, tensor: Region, en_atomic: int, is_sequential: bool) -> Requests:
        with self._with_team():
            self._require_operands()
            if not self._gets(tensor):
                return
            is_whole = not (
                is_sequential or self.options.policy or self.options.callbacks or self._split_axis(tensor) >= 0
            )
            self._loaded.clear()
            for number, tile in enumerate([self._share] if is_whole else self._listed_tiles()):
                start = number * self.tiling.base_m * self.tiling.base_n if is_sequential else 0
                if self.options.callbacks:
                    yield from self._sum_tile(self._sums_of(tile), tile, self._bias_of(tile))
                    yield from self._fetch(tensor[start:], tile, en_atomic, is_sequential)
                    continue
                tile, place = self._own_part(tensor, tile, is_sequential)
                if tile.rows and tile.columns:
                    with alone(en_atomic, tensor.dtype):
                        c = Access(tensor[start:], place)
                        self._multiply(c, tile, self._factors(tile), self._bias_of(tile), converts=True)
                    self._fill_rows(c)

    def _listed_tiles(self) -> list[Tile]:
        tiling, policy, share = self.tiling, self.options.policy, self._share
        bases = tiling.base_m, tiling.base_n, tiling.base_k if self.options.is_partial_output else len(share.depth)
        down, across, deep = (
            [along[at : at + base] for at in range(0, len(along), max(base, 1))]
            for along, base in zip(share, bases, strict=True)
        )
        places = list(product(range(len(down)), range(len(across))))
        if tiling.iterate_order != 1:
            places.sort(key=lambda place: place[1])
        return [
            Tile(down[row], across[column], depth)
            for row, column in places
            if policy != (TilePolicy.LOWER if row < column else TilePolicy.UPPER) or row == column
            for depth in deep
        ]

    @instruction(
        "Matmul::Iterate",
        Pipe.MTE3,
        "<bool sync = true>(bool en_partial_sum = false) -> bool",
        "<bool sync = true, T>(bool en_partial_sum, Local<T> local_c_matrix) -> bool",
    )
    def next_tile(self, en_partial_sum: bool = False, sync: bool = True, local_c_matrix: Region | None = None) -> bool:
        """Computes the next tile, or without `sync` all of them. False once none is left."""
        if self.options.enable_mix_dual_master:
            raise fault(_("it does not work with {setting}.").format(setting="enableMixDualMaster"))
        is_first = not self._is_iterating
        if is_first:
            with self._with_team():
                self._require_operands()
            self._tiles, self._fetched = deque(self._listed_tiles()), 0
            self._is_ahead = not sync and local_c_matrix is None
            self._loaded.clear()
            self._sums = self._sums if en_partial_sum else {}
        self._is_iterating = bool(self._tiles)
        if self._is_iterating and (is_first or not self._is_ahead):
            self._ready = deque(self._tiles if self._is_ahead else [self._tiles[0]])
            self._run(self._sum_tiles(list(self._ready), bool(en_partial_sum), local_c_matrix))
        if self._is_iterating:
            self._tiles.popleft()
        return self._is_iterating

    def _sum_tiles(self, tiles: list[Tile], adds: bool, in_l0c: Region | None) -> Requests:
        is_plain = not (self.options.policy or self.options.callbacks or self.options.is_partial_output)
        for tile in [self._share] if self._is_ahead and is_plain else tiles:
            sums = self._sums_of(tile)
            if in_l0c:
                checked_route(in_l0c, sums.region, {("GM", "L0C")})
                sums = Access(in_l0c, in_fractals("FRACTAL_NZ", len(tile.rows), len(tile.columns), FRACTAL_ROWS))
            yield from self._sum_tile(sums, tile, [sums] if adds else self._bias_of(tile))

    def _sums_of(self, tile: Tile) -> Access:
        m, n, _k = self.task.single
        key = tile.depth if self.options.is_partial_output else range(0)
        if key not in self._sums or self._sums[key].size < m * n:
            dtype = self._sum_dtype()
            self._sums[key] = Region(Memory.blank("Matmul", dtype.nbytes(m * n), is_global=True), dtype, 0, m * n)
        return Access(self._sums[key], part(Strided((Axis(m, n), Axis(n, 1))), tile.rows, tile.columns))

    @instruction(
        "Matmul::GetTensorC",
        Pipe.MTE3,
        f"<bool sync = true, T>(Tensor<T> tensor, {_OUTPUT})",
        f"<bool sync = true, T>(Global<T> tensor, Local<T> optional_tensor, {_OUTPUT})",
        traits=Trait.MOVES,
    )
    def get_tensor_c(
        self,
        tensor: Region | None = None,
        en_atomic: int = 0,
        en_sequential_write: bool = False,
        sync: bool = True,
        optional_tensor: Region | None = None,
    ) -> Any:
        """Copies the tile that Iterate has computed: to its place in C, or to the tensor's start."""
        if not self._ready:
            raise fault(_("no tile is ready. Call Iterate first."))
        if tensor is None:
            return self._in_workspace(self.fetch_to_workspace())
        require_tensors(*(targets := [each for each in (tensor, optional_tensor) if each is not None]))
        tile = self._ready.popleft() if self._is_ahead else self._ready[0]
        return self._run(self._fetch_to_each(targets, tile, en_atomic, bool(en_sequential_write)))

    @instruction("Matmul::FetchToWorkspace", None, "() -> int64_t")
    def fetch_to_workspace(self) -> int:
        """GetTensorC with no tensor: the tile goes to the next place in the workspace. Gives that place."""
        start, self._fetched = self._fetched * self.tiling.base_m * self.tiling.base_n, self._fetched + 1
        self.get_tensor_c(self._in_workspace(start), en_sequential_write=True)
        return int(start)

    def async_get_tensor_c(self, c: Region) -> None:
        self.get_tensor_c(c, en_sequential_write=True, sync=False)

    def _fetch_to_each(self, targets: list[Region], tile: Tile, en_atomic: int, is_sequential: bool) -> Requests:
        for tensor in filter(self._gets, targets):
            yield from self._fetch(tensor, tile, en_atomic * (tensor is targets[0]), is_sequential)

    def _fetch(self, tensor: Region, tile: Tile, en_atomic: int, is_sequential: bool) -> Requests:
        tile, place = self._own_part(tensor, tile, is_sequential)
        target, sums = Access(tensor, place), self._sums_of(tile)
        if self._has_callback(2) and tensor.memory.is_global:
            yield from self._store(target, sums, tile, en_atomic)
        elif place.size:
            with alone(en_atomic, tensor.dtype):
                current_core().issue((target,), (sums,))
                target.write(self._converted(sums.read(), tensor.dtype, tile.columns), sums.defined())
            self._fill_rows(target)

    def _own_part(self, tensor: Region, tile: Tile, is_sequential: bool) -> tuple[Tile, Strided]:
        """What this core gets of a tile, and where that lies in the tensor. On the core, C is its share alone."""
        (m, n, _k), (org_m, org_n, _ka, _kb, org_kc) = self.task.single, self.task.whole
        sizes, own, place = [m, n], list(tile), [tile.rows, tile.columns]
        if (axis := self._split_axis(tensor)) >= 0:
            if axis and len(tile.columns) % (2 * FRACTAL_ROWS):
                text = _("Assumed: SplitN cuts a tail in the middle, and gives an odd column to the first vector core.")
                current_core().note(NoteKind.ASSUMED, text)
            half, start = -(-len(tile[axis]) // 2), tile[axis].start // 2
            own[axis] = tile[axis][half * current_core().role.sub_block :][:half]
            sizes[axis], place[axis] = -(-sizes[axis] // 2), range(start, start + len(own[axis]))
        whole = (org_m, org_kc or org_n) if tensor.memory.is_global else (sizes[0], org_kc or sizes[1])
        if is_sequential:
            place, whole = [range(len(along)) for along in place], (len(place[0]), len(place[1]))
        pattern = matrix(self.types[2].format, whole, whole, self._c0_of_result(tensor.dtype), False)
        return Tile(*own), part(pattern, *place)

    def _fill_rows(self, c: Access) -> None:
        """ND_ALIGN fills the last block of each row with zeros."""
        assert isinstance(c.pattern, Strided)
        (rows, columns), dtype = c.pattern.axes, c.region.dtype
        end = columns.start + columns.length
        if self.types[2].format is CubeFormat.ND_ALIGN and (spare := -end % dtype.per_block):
            filler = Access(c.region, Strided((rows, columns._replace(start=end, length=spare))))
            with alone():
                current_core().issue((filler,), ())
                filler.write(np.zeros((), dtype.storage))

    def _team(self) -> list[Role]:
        """The cores that ask for one product together. The first one's settings count."""
        core = current_core()
        block = core.launch.blocks[core.role.block]
        if self.options.enable_mix_dual_master:
            return block
        shares_both = self.types[0].is_shared and self.types[1].is_shared and core.role.is_vector
        return [role for role in block if role.is_vector] if shares_both else [core.role]

    @contextmanager
    def _with_team(self) -> Iterator[None]:
        core, (first, *others) = current_core(), self._team()
        if not others:
            yield
            return
        letters = core.launch.signals.letters
        if core.role == first:
            for other in others:
                letters[other].append(copy(self.task))
        meet(core, [first, *others], "matmul")
        if core.role != first and letters[core.role]:
            self.task = letters[core.role].popleft()
        if any(each.tensor.memory.kind == "UB" for each in self._require_operands()):
            raise not_emulated(_("An operand in UB that two cores share"))
        yield
        meet(core, [first, *others], "matmul")

    def _gets(self, tensor: Region) -> bool:
        """Whether this core stores the results that go to a tensor."""
        require_tensors(tensor)
        core, team = current_core(), self._team()
        if tensor.memory.is_global or len(team) == 1:
            return core.role == team[0]
        require_family(_("a result in UB when A and B are both shared"), "950")
        return core.role.is_vector

    def _split_axis(self, tensor: Region) -> int:
        """Along which axis two vector cores each get half of a tile, or -1."""
        if tensor.memory.is_global or sum(role.is_vector for role in self._team()) < 2:
            return -1
        return int(self.options.policy is TilePolicy.SPLIT_N)
