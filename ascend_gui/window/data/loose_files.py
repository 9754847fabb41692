"""Opening tensors that come without a config, and opening them again."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from ascend_gui.errors import EXPECTED, explain
from ascend_gui.i18n import _
from ascend_gui.tensors.filetypes.reading import TensorFile
from ascend_gui.tensors.shapes import format_shape
from ascend_gui.tensors.tensor import Tensor
from ascend_gui.window.data.inspector import Inspector
from ascend_gui.window.data.reading_dialog import ask_readings
from ascend_gui.window.data.recent import Recent, RecentTensors
from ascend_gui.window.state.commands import Command
from ascend_gui.workflows.compare.comparison_set import Source


class LooseFiles(QObject):
    opened = Signal()

    def __init__(self, pane: QWidget, inspector: Inspector, recent: RecentTensors) -> None:
        super().__init__(pane)
        self.pane, self.inspector, self.session, self.recent = pane, inspector, inspector.session, recent
        self._last: Sequence[Callable[[], Source]] = ()
        inspector.pair_changed.connect(self._note_shown)

    def back_command(self) -> Command:
        """The command also reopens arrays from Python, which the list of recent files cannot hold."""
        title = _("Back to the last tensor files")
        return Command("data.reopen", title, lambda: self._open(self._last), enabled=lambda: bool(self._last))

    def recent_files(self) -> list[Recent]:
        return [Recent(files[0].path, _title(files), partial(self._reopen, files)) for files in self.recent.entries()]

    def open_files(self, paths: list[Path]) -> None:
        if files := ask_readings(self.pane, paths, self.recent.readings()):
            self._open([partial(Source.of_file, *file) for file in files])

    def open_tensors(self, tensors: Sequence[Tensor]) -> None:
        self._open([partial(Source.of_tensor, tensor) for tensor in tensors])

    def _reopen(self, files: list[TensorFile]) -> None:
        """It asks again only where a file no longer fits the way that it was read."""
        if all(map(_fits, files)):
            self._open([partial(Source.of_file, *file) for file in files])
            return
        try:
            self.open_files([file.path for file in files])
        except EXPECTED as error:
            self.session.failed.emit(explain(error))

    def _open(self, sources: Sequence[Callable[[], Source]]) -> None:
        if self.session.checked and self.session.history.isClean():
            self.session.open(None)
        self._last = sources
        self.inspector.open_loose(sources)
        self.opened.emit()

    def _note_shown(self) -> None:
        inspector = self.inspector
        if inspector.spec or not inspector.opened_pair or inspector.opened_pair.failure:
            return
        sources = inspector.request.sources
        files = [TensorFile(source.path, source.reading) for source in sources if source.path and source.reading]
        if files and len(files) == len(sources):
            self.recent.note(files)


def _fits(file: TensorFile) -> bool:
    try:
        return bool(file.open())
    except EXPECTED:
        return False


def _title(files: list[TensorFile]) -> str:
    (path, reading), golden = files[0], files[-1].path
    title = str(path)
    if len(files) == 2:
        title = _("{actual} against {golden}").format(
            actual=path, golden=golden.name if golden.parent == path.parent else golden
        )
    facts = reading.dtype, reading.shape and format_shape(reading.shape), reading.format != "ND" and reading.format
    return f"{title} ({' '.join(map(str, filter(None, facts)))})" if any(facts) else title
