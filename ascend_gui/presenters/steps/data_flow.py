"""How data moves in a run: the tiles into which the cores cut each tensor, and which tile each buffer holds."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import MutableSequence, Sequence
from functools import cached_property
from typing import NamedTuple, TypeAlias

from ascend_gui.emulator.machine.instruction import Pipe, Trait
from ascend_gui.emulator.machine.memory import Access, Memory, Region
from ascend_gui.emulator.machine.trace import Record
from ascend_gui.jobs import Job
from ascend_gui.presenters.steps.buffers import Buffers, step_list
from ascend_gui.tensors.dtypes import BLOCK_BYTES

NONE = -1  # in place of a tile's number or core
_STEPS_PER_PAUSE = 256

BufferKey: TypeAlias = tuple[Memory, int]  # the byte at which the buffer starts


class Tile(NamedTuple):
    """The bytes of a tensor in GM that one instruction moves. A part that no instruction touches has no core."""

    start: int
    stop: int
    core: int = NONE
    number: int = NONE  # counts the tiles that this core takes of this tensor
    step: int = NONE  # the first that touches it


class DataFlow:
    def __init__(self, buffers: Buffers) -> None:
        self.buffers = buffers
        self.tiles: dict[Memory, list[Tile]] = {}  # by address
        self.outputs: set[Memory] = set()  # the tensors that are written
        self.tile_at = step_list()  # by step, the number of the tile that it works on
        self.filled: set[BufferKey] = set()  # the buffers that are copied in from GM
        self.emptied: set[BufferKey] = set()  # the buffers that are copied out to GM
        self.copied: set[Memory] = set()  # the tensors that more than the scalar unit touches
        self._shared: set[Memory] = set()  # the tensors of which several cores take the same tile
        self._own_tiles: dict[tuple[Memory, int], list[Tile]] = {}
        self._writes: dict[BufferKey, MutableSequence[int]] = defaultdict(step_list)
        self._queue_calls: dict[BufferKey, MutableSequence[int]] = defaultdict(step_list)
        self._taken: dict[tuple[Memory, int], dict[tuple[int, int], Tile]] = defaultdict(dict)  # by core, then bytes
        self._keys: dict[BufferKey, BufferKey] = {}  # by the address of an operand

    @classmethod
    def of(cls, buffers: Buffers) -> Job["DataFlow"]:
        flow, trace = cls(buffers), buffers.trace
        for step, record in enumerate(trace):
            if step in buffers.allocation_steps:
                flow._keys.clear()
            flow._follow(step, record)
            if not step % _STEPS_PER_PAUSE:
                yield step / len(trace)
        for (memory, _core), taken in flow._taken.items():
            flow.tiles.setdefault(memory, []).extend(taken.values())
        flow._shared = {
            memory for memory, tiles in flow.tiles.items() if len({tile[:2] for tile in tiles}) < len(tiles)
        }
        flow.tiles = {memory: _with_gaps(sorted(tiles), memory.size) for memory, tiles in flow.tiles.items()}
        return flow

    def tiles_for(self, memory: Memory, core: int) -> list[Tile]:
        """All tiles of a tensor. Where cores share tiles, they would lie on top of each other, so only this core's."""
        if memory not in self._shared or (memory, core) not in self._taken:
            return self.tiles[memory]
        if (memory, core) not in self._own_tiles:
            self._own_tiles[memory, core] = sorted(self._taken[memory, core].values())
        return self._own_tiles[memory, core]

    def tile_of(self, access: Access, core: int) -> Tile:
        return self._taken[access.region.memory, core][access.region.address, access.end()]

    def latest_tile(self, memory: Memory, core: int, step: int) -> Tile | None:
        """The last tile that a core had taken by this step, or else its first."""
        tiles = self._in_order.get((memory, core))
        return tiles[max(bisect_right(tiles, step, key=lambda tile: tile.step) - 1, 0)] if tiles else None

    def content(self, buffer: BufferKey, step: int) -> int | None:
        """The number of the tile in a buffer after this step. None if nothing has written the buffer."""
        written = _latest(self._writes.get(buffer, []), step)
        return None if written is None else self.tile_at[written]

    def last_queue_call(self, buffer: BufferKey, step: int) -> str:
        called = _latest(self._queue_calls.get(buffer, []), step)
        return "" if called is None else self.buffers.trace[called].name

    @cached_property
    def _in_order(self) -> dict[tuple[Memory, int], list[Tile]]:
        return {key: list(taken.values()) for key, taken in self._taken.items()}

    def _follow(self, step: int, record: Record) -> None:
        """A copy works on its tile in GM. Any other instruction works on the latest tile among its sources."""
        if not record.reads and not record.writes:
            self.tile_at.append(NONE)
            for buffer in record.arguments:
                if isinstance(buffer, Region):
                    self._queue_calls[buffer.memory, buffer.address].append(step)
            return
        reads, writes = ([self._key(each.region, step) for each in side] for side in (record.reads, record.writes))
        in_gm = [each for each in record.reads + record.writes[:1] if each.region.memory.is_global]
        numbers = [self._take(each, record.core, step).number for each in in_gm]
        if in_gm and record.pipe is not Pipe.S:
            self.copied.update(each.region.memory for each in in_gm)
        numbers = numbers or [self.tile_at[steps[-1]] for key in reads if (steps := self._writes.get(key))]
        self.tile_at.append(max(numbers, default=NONE))
        for key in writes[:1]:
            if key[0].is_global and record.has(Trait.REFORMATS) and reads[0][0] not in self.outputs:
                continue  # the framework prepares an input
            if key[0].is_global:
                self.outputs.add(key[0])
                self.emptied.update(reads)
            else:
                self._writes[key].append(step)
                if in_gm:
                    self.filled.add(key)

    def _take(self, access: Access, core: int, step: int) -> Tile:
        taken, span = self._taken[access.region.memory, core], (access.region.address, access.end())
        return taken.get(span) or taken.setdefault(span, Tile(*span, core, len(taken), step))

    def _key(self, region: Region, step: int) -> BufferKey:
        if (place := (region.memory, region.address)) not in self._keys and not region.memory.is_global:
            name, start = self.buffers.tensor(region, step)
            self._keys[place] = place if name == region.memory.name else (region.memory, start)
        return self._keys.get(place, place)


def _latest(steps: Sequence[int], step: int) -> int | None:
    index = bisect_right(steps, step)
    return steps[index - 1] if index else None


def _with_gaps(tiles: list[Tile], size: int) -> list[Tile]:
    found, reached = [], 0
    for tile in tiles:
        found += [Tile(reached, tile.start), tile] if tile.start > reached else [tile]
        reached = max(reached, tile.stop)
    return [*found, Tile(reached, size)] if size - reached >= BLOCK_BYTES else found  # less may be padding
