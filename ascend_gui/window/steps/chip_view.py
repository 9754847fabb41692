"""The picture of the chip: inputs in GM at the top, the current core in the middle, and outputs at the bottom."""

from bisect import bisect_left
from collections.abc import Sequence
from itertools import groupby

from PySide6.QtCore import QPointF, QRectF, Qt, QVariantAnimation, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPainterPath, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from ascend_gui.emulator.machine.memory import Access, Memory
from ascend_gui.emulator.machine.trace import Record
from ascend_gui.i18n import _
from ascend_gui.presenters.steps.chip import UNIT_COLUMN, UNITS, BufferBox, ChipScene, Move, moves, overlaps
from ascend_gui.presenters.steps.data_flow import NONE, Tile
from ascend_gui.window.steps.shapes import curve, draw_arrow, draw_box, draw_note, elbows
from ascend_gui.window.widgets.basics import tooltip
from ascend_gui.window.widgets.drawing import LEFT, RIGHT, blend, smaller
from ascend_gui.window.widgets.theme import colours

_MOVE_MS = 350
_MOST_INPUTS, _MOST_OUTPUTS, _USUAL_BUFFERS = 3, 2, 4  # rows
_CORE_ROWS = 5  # the two titles, a buffer, and the gaps above and below the core
_CORE_GAP, _PADDING, _CHANNEL = 7, 8, 12  # pixels


class ChipView(QWidget):
    chosen = Signal(int)  # the step that moves a tile which was clicked

    def __init__(self) -> None:
        super().__init__()
        self.scene: ChipScene | None = None
        self.rival: Record | None = None  # an instruction that nothing orders against the current one
        self.tiles: dict[tuple[Memory, Tile], QRectF] = {}
        self.buffers: dict[BufferBox, QRectF] = {}
        self._unit = QRectF()
        self._gaps = 0.0, 0.0  # the heights between GM and the core, above and below it
        self.motion = QVariantAnimation(self, startValue=0.0, endValue=1.0, duration=_MOVE_MS)
        self.motion.valueChanged.connect(self._repaint)
        self.setMouseTracking(True)
        self.setAccessibleName(_("The chip"))
        self.restyle()

    @property
    def row(self) -> int:
        return self.fontMetrics().height() + 4

    def restyle(self) -> None:
        self.setMinimumHeight(7 * self.row)

    def wanted_height(self) -> int:
        if not self.scene:
            return 0
        columns = [box.column for box in self.scene.boxes]
        buffers = min(max(map(columns.count, columns), default=1), _USUAL_BUFFERS)
        return (sum(map(len, self._tensors(self.scene, _MOST_INPUTS + _MOST_OUTPUTS))) + buffers + 4) * self.row + 6

    def show_scene(self, scene: ChipScene | None, rival: Record | None = None) -> None:
        is_new = scene and not (self.scene and self.scene.step == scene.step)
        self.scene, self.rival = scene, rival
        if scene and is_new and self.isVisible() and moves(scene.record):
            self.motion.stop()
            self.motion.start()
        self.setAccessibleDescription(f"{scene.core_title}. {scene.unit_title}" if scene else "")
        self.update()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        tips = (box.tip for box, rect in self.buffers.items() if rect.contains(event.position()))
        tile = self._tile_at(event.position())
        self.setToolTip(tooltip(_tile_tip(*tile) if tile else next(tips, "")))
        self.setCursor(
            Qt.CursorShape.PointingHandCursor if tile and tile[1].core != NONE else Qt.CursorShape.ArrowCursor
        )

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if (found := self._tile_at(event.position())) and found[1].core != NONE:
            self.chosen.emit(found[1].step)

    def paintEvent(self, event: QPaintEvent) -> None:
        self.tiles, self.buffers = {}, {}
        if not (scene := self.scene):
            return
        row, width = self.row, self.width()
        inputs, outputs = self._tensors(scene, self.height() // row - _CORE_ROWS)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setFont(smaller(self.font()))
            names = [painter.fontMetrics().horizontalAdvance(memory.name) for memory in inputs + outputs]
            left = min(max(names, default=0), width // 5) + _PADDING
            painter.setPen(QColor(colours().muted))
            title = (
                _("Global memory (GM), cut into tiles") if names else _("No instruction touches global memory (GM).")
            )
            painter.drawText(QRectF(0, 0, width, row), LEFT, title)
            top, bottom = (len(inputs) + 1) * row, self.height() - len(outputs) * row
            for start, tensors in ((row, inputs), (bottom, outputs)):
                for index, memory in enumerate(tensors):
                    self._paint_tensor(painter, scene, memory, QRectF(left, start + index * row, width - left, row - 3))
            gap = row
            self._paint_core(painter, scene, QRectF(left, top + gap - 3, width - left - 1, bottom - top - 2 * gap + 3))
            self._gaps = top + gap / 2 - 5, bottom - gap / 2 - 2
            self._paint_rival(painter, QPointF(left + _CHANNEL + 2, top + gap - 3 + row / 2))
            self._paint_moves(painter, scene.record)

    def _repaint(self) -> None:
        self.update()

    def _tensors(self, scene: ChipScene, rows: int) -> tuple[list[Memory], list[Memory]]:
        """The inputs and the outputs that get one of these rows."""
        outputs = scene.tensors(written=True, most=min(max(rows // 2, 1), _MOST_OUTPUTS))
        return scene.tensors(written=False, most=min(max(rows - len(outputs), 1), _MOST_INPUTS)), outputs

    def _tile_at(self, point: QPointF) -> tuple[Memory, Tile] | None:
        return next((tile for tile, rect in self.tiles.items() if rect.contains(point)), None)

    def _paint_tensor(self, painter: QPainter, scene: ChipScene, memory: Memory, area: QRectF) -> None:
        """Draws as many tiles as fit, around the core's latest. A gap separates the tiles of two cores."""
        theme, flow, tiles = colours(), scene.flow, scene.flow.tiles_for(memory, scene.core)
        name = painter.fontMetrics().elidedText(memory.name, Qt.TextElideMode.ElideRight, int(area.left()) - 4)
        painter.setPen(QColor(theme.text))
        painter.drawText(QRectF(0, area.top(), area.left(), area.height()), LEFT, name)
        accesses = scene.record.reads + scene.record.writes[:1]
        current = [flow.tile_of(each, scene.core) for each in accesses if each.region.memory is memory]
        anchor = current[0] if current else flow.latest_tile(memory, scene.core, scene.step) or tiles[0]
        narrowest = painter.fontMetrics().horizontalAdvance("0" * max(len(str(anchor.number + 9)), 2)) + _PADDING
        shown = tiles
        if len(tiles) > (room := int(area.width() // (narrowest + _CORE_GAP))):
            page = max(room - 4, 1)  # the rest has the counts of the hidden tiles
            first = bisect_left(tiles, anchor) // page * page
            shown, margin = tiles[first : first + page], 2 * (narrowest + _CORE_GAP)
            painter.setPen(QColor(theme.muted))
            painter.drawText(area, LEFT, f"‹ {first:,}" if first else "")
            painter.drawText(area, RIGHT, f"{rest:,} ›" if (rest := len(tiles) - first - len(shown)) else "")
            area = area.adjusted(margin * bool(first), 0, -margin * bool(rest), 0)
        cores = [list(group) for _core, group in groupby(shown, lambda tile: tile.core)]
        width = (area.width() - _CORE_GAP * (len(cores) - 1)) / len(shown)
        hue, x = theme.good if memory in flow.outputs else theme.accent, area.left()
        for group in cores:
            for tile in group:
                rect = self.tiles[memory, tile] = QRectF(x, area.top(), width - 2, area.height())
                self._paint_tile(painter, scene, tile, rect, hue, is_current=tile in current)
                x += width
            x += _CORE_GAP

    def _paint_tile(
        self, painter: QPainter, scene: ChipScene, tile: Tile, rect: QRectF, hue: str, *, is_current: bool
    ) -> None:
        theme, is_own = colours(), tile.core == scene.core
        if tile.core == NONE:
            draw_box(
                painter,
                rect,
                QColor(theme.surface),
                [_("not touched"), "/"],
                theme.muted,
                QPen(QColor(theme.muted), 1, Qt.PenStyle.DotLine),
            )
        elif is_current:
            draw_box(painter, rect, QColor(hue), [str(tile.number)], theme.surface)
        else:
            fill = blend(hue, 0.32 if is_own else 0.13) if tile.step <= scene.step else blend(theme.muted, 0.12)
            draw_box(painter, rect, fill, [str(tile.number)] * is_own, theme.text)

    def _paint_core(self, painter: QPainter, scene: ChipScene, area: QRectF) -> None:
        theme, row = colours(), self.row
        draw_box(painter, area, blend(theme.muted, 0.04), [], theme.text, QPen(QColor(theme.border)))
        inside = area.adjusted(_CHANNEL + 5, 0, -_CHANNEL - 5, -3)
        title = _("Core {core}").format(core=scene.core) if self.rival else scene.core_title  # a race needs the room
        title = painter.fontMetrics().elidedText(title, Qt.TextElideMode.ElideRight, int(inside.width()))
        painter.setPen(QColor(theme.muted))
        painter.drawText(QRectF(inside.topLeft(), QPointF(inside.right(), inside.top() + row)), RIGHT, title)
        inside.setTop(inside.top() + row)
        columns = sorted({UNIT_COLUMN, *(box.column for box in scene.boxes)})
        gap = inside.width() / (len(columns) * 4 + 2)
        width = min((inside.width() - gap * (len(columns) - 1)) / len(columns), 10 * row)
        pitch = (inside.width() - width) / max(len(columns) - 1, 1)
        for index, column in enumerate(columns):
            rect = QRectF(inside.left() + index * pitch, inside.top(), width, inside.height())
            if column == UNIT_COLUMN:
                self._paint_unit(painter, scene, rect)
            else:
                self._paint_column(painter, [box for box in scene.boxes if box.column == column], rect)

    def _paint_unit(self, painter: QPainter, scene: ChipScene, area: QRectF) -> None:
        theme, is_busy = colours(), scene.record.pipe in UNITS and bool(moves(scene.record))
        height = min(1.5 * self.row, area.height())
        self._unit = QRectF(area.left(), area.center().y() - height / 2, area.width(), height)
        pen = QPen(QColor(theme.accent if is_busy else theme.border), 1.5)
        texts = [scene.unit_title, scene.record.name] if is_busy else [scene.unit_title]
        draw_box(painter, self._unit, QColor(theme.surface), texts, theme.text if is_busy else theme.muted, pen)

    def _paint_column(self, painter: QPainter, boxes: list[BufferBox], area: QRectF) -> None:
        """If they do not all fit, the buffers that are in use stay."""
        theme, rival = colours(), [end for move in self._rival_moves() for end in move if end]
        room = max(int(area.height() // (self.row - 3)), 1)
        kept = sorted(boxes, key=lambda box: (not box.is_used, not any(map(box.holds, rival))))[:room]
        pitch = min(area.height() / len(kept), self.row + 6)
        top = area.center().y() - pitch * len(kept) / 2
        for index, box in enumerate(box for box in boxes if box in kept):
            rect = self.buffers[box] = QRectF(area.left(), top + index * pitch + 1, area.width(), pitch - 3)
            hue = theme.accent if box.column < UNIT_COLUMN else theme.good
            fill = QColor(hue) if box.is_used else blend(theme.muted, 0.12) if box.tile is None else blend(hue, 0.32)
            pen = QPen(QColor(theme.warning), 2) if any(map(box.holds, rival)) else None
            draw_box(painter, rect, fill, box.texts, theme.surface if box.is_used else theme.text, pen)
        if hidden := len(boxes) - len(kept):
            painter.setPen(QColor(theme.muted))
            painter.drawText(QRectF(area.left(), area.bottom() + 3, area.width(), self.row - 4), RIGHT, f"+{hidden}")

    def _rect_of(self, access: Access | None, core: int) -> QRectF | None:
        assert self.scene
        if access is None:
            return self._unit
        if access.region.memory.is_global:
            return self.tiles.get((access.region.memory, self.scene.flow.tile_of(access, core)))
        return next((rect for box, rect in self.buffers.items() if box.holds(access)), None)

    def _rival_moves(self) -> list[Move]:
        """Only those that touch the bytes which the two instructions share."""
        if not self.rival or not (scene := self.scene):
            return []
        return [move for move in moves(self.rival) if any(overlaps(end, scene.record) for end in move)]

    def _paths(self, moved: Sequence[Move], core: int) -> list[QPainterPath]:
        paths = []
        for source, target in moved:
            start, end = self._rect_of(source, core), self._rect_of(target, core)
            from_gm, to_gm = (bool(each and each.region.memory.is_global) for each in (source, target))
            if start and end and from_gm != to_gm and source and target:
                paths.append(elbows(self._route(start, end) if from_gm else self._route(end, start)[::-1]))
            elif start and end and start != end:
                paths.append(curve(start, end, is_vertical=from_gm or to_gm))
        return paths

    def _route(self, tile: QRectF, buffer: QRectF) -> list[QPointF]:
        """From a tile to the outer side of a buffer, along the edge of the core, so that it crosses no box."""
        is_above, is_left = tile.top() < buffer.top(), buffer.left() < self._unit.left()
        x, y = buffer.left() - _CHANNEL if is_left else buffer.right() + _CHANNEL, self._gaps[not is_above]
        across, down = tile.center().x(), buffer.center().y()
        corners = (across, tile.bottom() if is_above else tile.top()), (across, y), (x, y), (x, down)
        return [*(QPointF(*corner) for corner in corners), QPointF(buffer.left() if is_left else buffer.right(), down)]

    def _paint_rival(self, painter: QPainter, note: QPointF) -> None:
        if not (rival := self.rival) or not self.scene:
            return
        for path in self._paths(self._rival_moves(), rival.core):
            draw_arrow(painter, path, colours().warning, is_dashed=True)
        text = _("Nothing orders this against {instruction} on {place}")
        is_here = rival.pipe and rival.core == self.scene.core
        place = rival.pipe.name if rival.pipe and is_here else _("core {number}").format(number=rival.core)
        draw_note(painter, note, text.format(instruction=rival.name, place=place), colours().warning, self.width())

    def _paint_moves(self, painter: QPainter, record: Record) -> None:
        paths, colour = self._paths(moves(record), record.core), colours().accent
        for path in paths:
            draw_arrow(painter, path, colour)
        if paths and record.pipe and record.pipe not in UNITS:
            y = min(self._gaps, key=lambda y: abs(y - paths[0].pointAtPercent(0.5).y()))
            box, text = paths[0].boundingRect(), _("{pipe} copies").format(pipe=record.pipe.name)
            is_long = box.width() > 2 * painter.fontMetrics().horizontalAdvance(text)
            draw_note(
                painter, QPointF(box.center().x() if is_long else box.right() + _PADDING, y), text, colour, self.width()
            )
        if self.motion.state() == self.motion.State.Running:
            self._paint_data(painter, paths, is_computed=record.pipe in UNITS)

    def _paint_data(self, painter: QPainter, paths: Sequence[QPainterPath], *, is_computed: bool) -> None:
        """A block travels along each arrow. Sources reach the unit before the result leaves it."""
        share = self.motion.currentValue()
        if is_computed and len(paths) > 1:
            paths, share = (paths[:-1], 2 * share) if share < 0.5 else (paths[-1:], 2 * share - 1)
        for path in paths:
            centre = path.pointAtPercent(share)
            draw_box(painter, QRectF(centre - QPointF(7, 5), centre + QPointF(7, 5)), QColor(colours().accent), [], "")


def _tile_tip(memory: Memory, tile: Tile) -> str:
    text = _("No instruction touches bytes {first:,} to {last:,} of {name}.")
    if tile.core != NONE:
        text = _("Tile {number} of core {core}: bytes {first:,} to {last:,} of {name}. Click to go to its step.")
    return text.format(number=tile.number, core=tile.core, first=tile.start, last=tile.stop - 1, name=memory.name)
