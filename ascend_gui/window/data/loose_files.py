"""Opening tensors that come without a config, and opening them again."""

import itertools
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QFileDialog, QWidget

from ascend_gui.errors import EXPECTED, explain
from ascend_gui.i18n import _
from ascend_gui.presenters.sources import GOLDEN
from ascend_gui.tensors.filetypes.containers import open_container
from ascend_gui.tensors.filetypes.reading import Inputs, ReadOptions, TensorFile
from ascend_gui.tensors.shapes import format_shape
from ascend_gui.tensors.tensor import Tensor
from ascend_gui.window.data.inspector import Inspector
from ascend_gui.window.data.many_tensors import ManyTensors
from ascend_gui.window.data.reading_dialog import actual_first, ask_pasted, ask_readings
from ascend_gui.window.data.recent import Recent, RecentTensors
from ascend_gui.window.state.commands import Command
from ascend_gui.workflows.compare.comparison_set import Source


class LooseFiles(QObject):
    opened = Signal()

    def __init__(self, pane: QWidget, inspector: Inspector, recent: RecentTensors, many: ManyTensors) -> None:
        super().__init__(pane)
        self.pane, self.inspector, self.session, self.recent = pane, inspector, inspector.session, recent
        self.many, self._pastes = many, itertools.count(1)
        self._last: Sequence[Callable[[], Source]] | Inputs = ()
        inspector.pair_changed.connect(self._note_shown)

    def commands(self) -> list[Command]:
        """The last also reopens arrays from Python, which the list of recent files cannot hold."""
        back = _("Back to the last tensor files")
        return [
            Command("data.folders", _("Compare two folders…"), self._choose_folders),
            Command("data.paste", _("Paste a printed tensor"), self._paste, ("Ctrl+Shift+V",)),
            Command("data.reopen", back, lambda: self.open(self._last), enabled=lambda: bool(self._last)),
        ]

    def recent_files(self) -> list[Recent]:
        return [Recent(files[0].path, _title(files), partial(self._reopen, files)) for files in self.recent.entries()]

    def open_files(self, paths: list[Path]) -> None:
        if (inputs := Inputs(list(map(open_container, actual_first(paths))))).are_many:
            self.open(inputs)
        elif files := ask_readings(self.pane, paths, self.recent.readings()):
            self.open([partial(Source.of_file, *file) for file in files])

    def open_tensors(self, tensors: Sequence[Tensor]) -> None:
        self.open([partial(Source.of_tensor, tensor) for tensor in tensors])

    def _reopen(self, files: list[TensorFile]) -> None:
        """It asks again only where a file no longer fits the way that it was read."""
        if all(map(_fits, files)):
            self.open([partial(Source.of_file, *file) for file in files])
            return
        try:
            self.open_files([file.path for file in files])
        except EXPECTED as error:
            self.session.failed.emit(explain(error))

    def _choose_folders(self) -> None:
        actual = QFileDialog.getExistingDirectory(self.pane, _("Folder of the actuals"), str(self.inspector.folder))
        golden = actual and QFileDialog.getExistingDirectory(
            self.pane, _("Folder of the goldens"), str(Path(actual).parent)
        )
        if golden:
            try:
                self.open(Inputs([open_container(Path(actual)), open_container(Path(golden))]))
            except EXPECTED as error:
                self.session.failed.emit(explain(error))

    def _paste(self) -> None:
        """Beside one tensor it becomes the golden, and beside a config's output the actual."""
        inspector = self.inspector
        try:
            tensor = ask_pasted(self.pane, f"{_('pasted')} {next(self._pastes)}")
        except EXPECTED as error:
            self.session.failed.emit(explain(error))
            return
        if not tensor:
            return
        if inspector.spec and inspector.spec.direction == "output":
            inspector.add_source(source := partial(Source.of_tensor, tensor))
            inspector.choose(source().key, GOLDEN)
            self.opened.emit()
        else:
            is_second = len(inspector.comparisons.loose) == 1 and not self.many.comparison
            self.open([*inspector.comparisons.loose[:is_second], partial(Source.of_tensor, tensor)])

    def open(self, sources: Sequence[Callable[[], Source]] | Inputs) -> None:
        if self.session.can_run() and not self.session.is_modified:
            self.session.open(None)
        self._last = sources
        if isinstance(sources, Inputs):
            self.many.open(sources)
            files = [TensorFile(side.path, ReadOptions()) for side in sources.containers if side.path]
            if len(files) == 2:
                self.recent.note(files)
        else:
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
