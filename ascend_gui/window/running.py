"""Running the config in the emulator: by command, and by itself where the case is small."""

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QComboBox, QWidget

from ascend_gui.emulator.chips import CHIPS
from ascend_gui.i18n import _
from ascend_gui.jobs import Job
from ascend_gui.window.commands import Command
from ascend_gui.window.session import Session
from ascend_gui.window.widgets import captioned
from ascend_gui.workflows.check import Checked
from ascend_gui.workflows.results import Result
from ascend_gui.workflows.run import emulate, tensor_bytes, write_outputs

SMALL_BYTES = 8 << 20


class Running(QObject):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.session = session
        self.chip_box = QComboBox()
        self.chip_box.addItems([_("automatic"), *(chip.name for chip in CHIPS)])
        self.chip_box.currentIndexChanged.connect(self._choose_chip)
        session.changed.connect(self._preview)

    def commands(self) -> list[Command]:
        return [
            Command("run.run", _("Run"), self.run, ("F5", "Ctrl+R"), self.session.has_config),
            Command("run.cancel", _("Cancel"), self.cancel, ("Shift+F5",)),
        ]

    def toolbar_widgets(self) -> list[QWidget]:
        return [captioned(_("Chip"), self.chip_box)]

    def run(self) -> None:
        self.session.recheck()  # the data files may have changed
        assert self.session.checked
        self.session.runner.start("run", _run_and_write(self.session.checked), self._written, self._failed)

    def cancel(self) -> None:
        self.session.runner.cancel_all(_("Cancelled."))

    def _preview(self) -> None:
        session, checked = self.session, self.session.checked
        if checked and checked.operator and tensor_bytes(checked) <= SMALL_BYTES:
            session.runner.start("run", emulate(checked), session.set_result, self._preview_failed)
        else:
            session.runner.cancel("run")
            session.set_result(None)

    def _written(self, result: Result) -> None:
        self.session.set_result(result)
        self.session.said.emit(
            _("Wrote {files}").format(files=", ".join(str(output.file) for output in result.outputs))
        )

    def _preview_failed(self, message: str) -> None:
        self.session.set_result(None, message)

    def _failed(self, message: str) -> None:
        self.session.set_result(None, message)
        self.session.failed.emit(message)

    def _choose_chip(self, row: int) -> None:
        self.session.chip = CHIPS[row - 1] if row else None
        self.session.recheck()


def _run_and_write(checked: Checked) -> Job[Result]:
    return write_outputs((yield from emulate(checked)))
