"""Feeding Load3D from an image that may exceed L1: in strips of rows and, if need be, chunks of channels."""

from dataclasses import dataclass, replace

from ascend_gui import asc
from ascend_gui.emulator.instructions.cube.fractals import L0_BYTES, move
from ascend_gui.emulator.instructions.cube.img2col import Img2col, Sweep, Taps
from ascend_gui.emulator.instructions.cube.load3d import LIMITS
from ascend_gui.emulator.instructions.cube.support import has_only_v1, loads_one_group
from ascend_gui.emulator.machine.chips import Chip
from ascend_gui.emulator.machine.core import current_core
from ascend_gui.emulator.machine.declaring import running_as
from ascend_gui.emulator.machine.instruction import INSTRUCTIONS
from ascend_gui.emulator.machine.memory import Access, Region
from ascend_gui.emulator.machine.patterns import Axis, Strided
from ascend_gui.i18n import _
from ascend_gui.operators.cube.attrs import Padding
from ascend_gui.operators.cube.staging import filling_l1, local, tiles
from ascend_gui.tensors.dtypes import BLOCK_BYTES, DType
from ascend_gui.tensors.layouts import FRACTAL_ROWS
from ascend_gui.tensors.shapes import round_up

TILE = 128  # rows of A and columns of B. With 16 blocks along K, that fills L0A and L0B
K_BLOCKS = L0_BYTES // TILE // BLOCK_BYTES
# L1 holds a tile of B, then its bias, then the left operand. A2 keeps the last 256 bytes.
BIAS_ADDRESS, LEFT_ADDRESS, _RESERVED = L0_BYTES, L0_BYTES + 4 * TILE, 256


@dataclass(frozen=True)
class Strips:
    geometry: Img2col
    stops: int  # rows of the output per strip
    groups: int  # C0 channel groups per chunk. With 0, not even the smallest piece fits

    @classmethod
    def plan(cls, geometry: Img2col, dtype: DType, chip: Chip) -> "Strips":
        down, across = geometry.down, geometry.across
        lines = (chip.l1_bytes - LEFT_ADDRESS - _RESERVED) // (across.size * BLOCK_BYTES)  # of one group
        all_groups = -(-geometry.channels // geometry.c0)
        groups = min(
            1 if loads_one_group(chip, dtype) else all_groups,
            lines // min(down.reach, down.size),
            LIMITS["k_start_pt"][1] // (geometry.taps * geometry.c0),
        )
        height = lines // max(groups, 1)
        stops = min(
            down.stops if down.size <= height else (height - down.reach) // down.stride + 1,
            LIMITS["m_start_pt"][1] // across.stops,
            # Each tile of rows goes through all the chunks, so a taller strip would be loaded in vain.
            down.stops if groups == all_groups else -(-TILE // across.stops),
        )
        return cls(geometry, max(stops, 1), groups)

    def chip_error(self, chip: Chip) -> str | None:
        if self.groups:
            return None
        return _("Even one row of windows of {c0} channels is too large for a Load3D on {chip}.").format(
            c0=self.geometry.c0, chip=chip.name
        )

    def row_tiles(self, rows: range) -> list[range]:
        return tiles(rows, TILE, self._rows)

    def column_tiles(self, columns: range) -> list[range]:
        return tiles(columns, K_BLOCKS * self.geometry.c0, self._columns)

    def piece(self, rows: range, columns: range) -> tuple[int, int, Taps]:
        """The first channel and pixel row of the piece that holds a tile, and the tile within that piece."""
        whole = self.geometry
        (strip, m), (chunk, k) = divmod(rows.start, self._rows), divmod(columns.start, self._columns)
        first_line, down = _cut(whole.down, strip * self.stops, self.stops)
        first_channel = chunk * self.groups * whole.c0
        geometry = replace(whole, down=down, channels=min(self.groups * whole.c0, whole.channels - first_channel))
        tile = range(m, m + round_up(len(rows), FRACTAL_ROWS)), range(k, k + round_up(len(columns), whole.c0))
        return first_channel, first_line, Taps(geometry, *tile)

    @property
    def _rows(self) -> int:
        return self.stops * self.geometry.across.stops

    @property
    def _columns(self) -> int:
        return self.groups * self.geometry.c0 * self.geometry.taps


def _cut(down: Sweep, first_stop: int, stops: int) -> tuple[int, Sweep]:
    """The first pixel row that these output rows need, and their geometry from there. Only image edges are padded."""
    low, high = down.at(first_stop, 0), down.at(min(first_stop + stops, down.stops) - 1, down.taps - 1) + 1
    first, last = max(low, 0), min(high, down.size)
    if first >= last:  # nothing but padding, and an empty image would make the load do nothing
        return 0, down._replace(size=1, before=high - low, after=0)
    return first, down._replace(size=last - first, before=first - low, after=high - last)


class ImageLoader:
    """One core's Load3D calls on NC1HWC0 images in GM. It remembers which piece lies in L1."""

    def __init__(self, strips: Strips, images: Region, image_size: int, padding: Padding) -> None:
        self.strips, self.images, self.image_size, self.padding = strips, images, image_size, padding
        self.l1 = local("L1", images.dtype, LEFT_ADDRESS)
        self._held: object = None
        asc.TPipe()  # which clears the padding register on the newer chips
        if padding.setter:
            asc.set_load_data_padding_value(*padding.setter)

    def load(self, image: int, rows: range, dst: Region, columns: range, *, transposed: bool = False) -> None:
        channel, line, window = self.strips.piece(rows, columns)
        if self._held != (piece := (image, channel, line, window.geometry)):
            self._held = piece
            with filling_l1():
                self._copy_in(self.images[image * self.image_size :], channel, line, window.geometry)
        pad, config = self.padding.field.number, asc.IsResetLoad3dConfig(True, self.padding.is_set_padding)
        if not has_only_v1(current_core().chip):
            asc.load_data(dst, self.l1, asc.LoadData3DParamsV2.of(window, pad, transposed=transposed), config)
            return
        for top in range(0, len(window.rows), FRACTAL_ROWS):
            params = asc.LoadData3DParamsV1.of(window._replace(rows=window.rows[top:]), pad)
            asc.load_data(dst[top * len(window.columns) :], self.l1, params, config)

    def _copy_in(self, image: Region, channel: int, line: int, piece: Img2col) -> None:
        whole, c0 = self.strips.geometry, piece.c0
        for first in range(0, piece.channels, c0):
            source = image[(channel + first) * whole.pixels + line * whole.across.size * c0 :]
            target, lanes = self.l1[first * piece.pixels :], min(c0, piece.channels - first)
            if lanes == c0:
                asc.data_copy(target, source, piece.pixels * c0)
            else:
                packed, spread = (Strided((Axis(piece.pixels, pitch), Axis(lanes, 1))) for pitch in (lanes, c0))
                running_as(INSTRUCTIONS["DataCopyPad"], move)(Access(target, packed), Access(source, spread))
