"""MatmulCallBackFunc: functions of the kernel's that load the tiles of A or B, or store those of C.

Only C++ can call them. So a product is a generator of requests, and matmul.h serves them one by one.
"""

from collections.abc import Generator, Iterator
from typing import Any, NamedTuple

from ascend_gui.emulator.instructions.cube.fractals import in_fractals, move
from ascend_gui.emulator.kernel.pipes import get_tpipe_ptr
from ascend_gui.emulator.kernel.queues import TBuf
from ascend_gui.emulator.kernel.tensors import LocalTensor, TPosition
from ascend_gui.emulator.library.matmul.factors import Factors, Tile, alone
from ascend_gui.emulator.library.matmul.operands import CubeFormat, MatmulType, matrix, part
from ascend_gui.emulator.library.matmul.settings import MatmulOptions
from ascend_gui.emulator.machine.core import current_core
from ascend_gui.emulator.machine.declaring import instruction
from ascend_gui.emulator.machine.memory import Access
from ascend_gui.emulator.machine.patterns import Strided
from ascend_gui.tensors.dtypes import BLOCK_BYTES, DTYPES, DType
from ascend_gui.tensors.layouts import FRACTAL_ROWS
from ascend_gui.tensors.shapes import round_up

_POSITIONS = TPosition.A1, TPosition.B1, TPosition.CO1


class Request(NamedTuple):
    """A block of A, B or C, as the product sees it. Its row and column count tiles."""

    side: int
    row: int = 0
    column: int = 0
    height: int = 0
    width: int = 0
    offset: int = 0  # of C's tile in the kernel's tensor, in elements
    stride: int = 0  # of C: elements from row to row, or for NZ blocks from one column of fractals to the next


Requests = Iterator[Request]


class Callbacks(Factors):
    def __init__(self, types: list[MatmulType], options: MatmulOptions) -> None:
        super().__init__(types, options)
        self._buffers: dict[int, TBuf] = {}  # by side
        self._loaded: dict[int, Request] = {}  # what the buffers of A and B hold
        self._waiting: tuple[Requests, Any] = iter(()), None  # a product, and the instruction that began it

    def _has_callback(self, side: int) -> bool:
        return bool(self.options.callbacks >> side & 1)

    def _run(self, work: Requests) -> None:
        self._waiting = work, current_core().instruction
        if not self.options.callbacks:
            next(work, None)

    @instruction("Matmul::NextRequest", None, f"(int64_t[{len(Request._fields)}]& request)")
    def next_request(self) -> Request:
        """Ours, for callbacks: goes on with a product until it needs one. The side is -1 at its end."""
        core = current_core()
        work, core.instruction = self._waiting
        core.is_cube, core.is_vector = core.role.is_cube, core.role.is_vector
        if (request := next(work, None)) and core.launch.is_mixed:
            core.is_cube, core.is_vector = True, False  # on a chip the cube core runs the callback
        return request or Request(-1)

    @instruction("Matmul::BufferOf", None, "(int32_t side) -> Local<int8_t>")
    def buffer_of(self, side: int) -> LocalTensor:
        """Ours, for callbacks: the buffer in L1 or L0C that one is given."""
        return self._buffers[side].get(DTYPES["int8"])

    def _buffer(self, side: int, dtype: DType, shape: tuple[int, int]) -> LocalTensor:
        if side not in self._buffers:
            self._buffers[side], unit = TBuf(_POSITIONS[side]), max(FRACTAL_ROWS, dtype.per_block)
            size = dtype.nbytes(round_up(shape[0], unit) * round_up(shape[1], unit))
            get_tpipe_ptr().init_buffer(buf=self._buffers[side], num=size)
        return self._buffers[side].get(dtype)

    def _sum_tile(self, sums: Access, tile: Tile, starts: list[Access]) -> Requests:
        """Sums a tile's products, in one step unless a callback loads A or B."""
        step = max(self.tiling.base_k, 1) if self._has_callback(0) or self._has_callback(1) else len(tile.depth)
        for at in range(0, len(tile.depth), step):
            piece = tile._replace(depth=tile.depth[at : at + step])
            factors = self._factors(piece)
            for side in filter(self._has_callback, (0, 1)):
                factors[side] = yield from self._load(side, piece)
            with alone():
                self._multiply(sums, piece, factors, starts)
            starts = [sums]

    def _load(self, side: int, tile: Tile) -> Generator[Request, None, Access]:
        """Has the callback load the block that holds a tile of A or B, in NZ. Gives the tile within it."""
        t, (m, n, k), (tensor, transposed) = self.tiling, self.task.single, self._require_operands()[side]
        if side:
            wanted, bases, steps, sizes = (
                (tile.depth, tile.columns),
                (t.base_k, t.base_n),
                (t.step_k_b, t.step_n),
                (k, n),
            )
        else:
            wanted, bases, steps, sizes = (tile.rows, tile.depth), (t.base_m, t.base_k), (t.step_m, t.step_k_a), (m, k)
        full = [
            base * (max(step, 1) if self.options.do_multi_data_load else 1)
            for base, step in zip(bases, steps, strict=True)
        ]
        top, left = (along.start // size * size for along, size in zip(wanted, full, strict=True))
        shape = min(full[0], sizes[0] - top), min(full[1], sizes[1] - left)
        buffer = self._buffer(side, tensor.dtype, (full[0], full[1]))
        if self._loaded.get(side) != (request := Request(side, top // bases[0], left // bases[1], *shape)):
            self._loaded[side] = request
            with alone():
                yield request
        unit = max(FRACTAL_ROWS, tensor.dtype.per_block)  # the cube transposes whole squares along K
        whole = (round_up(shape[0], unit), shape[1]) if side else (shape[0], round_up(shape[1], unit))
        block = matrix(CubeFormat.NZ, shape, whole, tensor.dtype.per_block, transposed)
        rows, columns = (
            range(along.start - at, along.stop - at) for along, at in zip(wanted, (top, left), strict=True)
        )
        return Access(buffer, part(block, rows, columns))

    def _store(self, target: Access, sums: Access, tile: Tile, en_atomic: int) -> Requests:
        """Has the callback take a tile from L0C to its place."""
        t, place, dtype = self.tiling, target.pattern, target.region.dtype
        assert isinstance(place, Strided)
        buffer, (down, across) = self._buffer(2, sums.region.dtype, (t.base_m, t.base_n)), place.axes
        with alone():
            move(Access(buffer, in_fractals("FRACTAL_NZ", *place.shape, FRACTAL_ROWS)), sums)
        offset = sum(int(axis.offset(axis.start)) for axis in place.axes)
        stride = dtype.nbytes(across.jump) // BLOCK_BYTES if across.group else down.step
        position = tile.rows.start // t.base_m, tile.columns.start // t.base_n
        with alone(en_atomic, dtype):
            yield Request(2, *position, down.length, across.length, offset, stride)
