"""Copying the picture of the tab in front, and saving it as PNG, SVG or an animated GIF."""

from collections.abc import Callable
from io import BytesIO
from pathlib import Path
from typing import Literal

from PySide6.QtCore import QBuffer, QObject, QTimer
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QFileDialog, QWidget

from ascend_gui.files import exists, exporting
from ascend_gui.i18n import _
from ascend_gui.jobs import Job
from ascend_gui.window.shell.svg import svg_of
from ascend_gui.window.state.commands import Command
from ascend_gui.window.state.session import Session
from ascend_gui.window.widgets.basics import confirm
from ascend_gui.window.widgets.picture import Picture

_MOST_FRAMES = 120
_FRAME_MS = 700


class Pictures(QObject):
    def __init__(self, window: QWidget, session: Session, shown: Callable[[], Picture | None]) -> None:
        super().__init__(window)
        self.window, self.session, self.shown = window, session, shown
        self.recorder = QTimer(self, interval=10)
        self.recorder.timeout.connect(self._record)
        self._recording: tuple[Picture, Path, list[bytes]] | None = None

    def commands(self) -> list[Command]:
        def has_picture() -> bool:
            return self.shown() is not None

        def moves() -> bool:
            return (picture := self.shown()) is not None and len(picture.frames) > 1

        return [
            Command("view.copy_picture", _("Copy the picture"), self.copy, ("Ctrl+Alt+C",), has_picture, True),
            Command("view.save_picture", _("Save the picture as PNG or SVG…"), self.save, (), has_picture),
            Command("view.save_animation", _("Save the animation as GIF…"), self.save_animation, (), moves),
        ]

    def copy(self) -> None:
        if picture := self.shown():
            QGuiApplication.clipboard().setPixmap(picture.widget.grab())
            self.session.said.emit(_("Copied the picture."))

    def save(self) -> None:
        if picture := self.shown():
            png, svg = _png(picture.widget), svg_of(picture.widget)  # before the dialog, behind which it may change
            if file := self._ask(f"{picture.name}.png", "PNG (*.png);;SVG (*.svg)"):
                self._write(
                    file, _still(file, "svg", svg) if file.suffix.lower() == ".svg" else _still(file, "png", png)
                )

    def save_animation(self) -> None:
        if (picture := self.shown()) and (file := self._ask(f"{picture.name}.gif", "GIF (*.gif)")):
            self._recording = picture._replace(frames=picture.frames[:_MOST_FRAMES]), file, []
            picture.show_frame(picture.frames[0])
            self.recorder.start()

    def _record(self) -> None:
        """Takes a frame once the work that it started is done."""
        assert self._recording
        picture, file, frames = self._recording
        if not (now := self.shown()) or now.widget is not picture.widget or picture.frames[-1] >= now.frames.stop:
            self.recorder.stop()
            self.session.failed.emit(_("The picture changed, so the animation was not saved."))
        elif not self.session.runner.busy:
            frames.append(_png(picture.widget))
            self.session.said.emit(_("Frame {number} of {count}").format(number=len(frames), count=len(picture.frames)))
            if len(frames) < len(picture.frames):
                picture.show_frame(picture.frames[len(frames)])
            else:
                self.recorder.stop()
                self._write(file, _animation(file, frames))

    def _ask(self, suggested: str, kinds: str) -> Path | None:
        name, kind = QFileDialog.getSaveFileName(self.window, _("Export"), suggested, kinds)
        if not name or Path(name).suffix:
            return Path(name) if name else None
        file = Path(name + (".svg" if "svg" in kind else Path(suggested).suffix))
        question = _("{file} exists already. Replace it?").format(file=file)
        return file if not exists(file) or confirm(self.window, question) else None

    def _write(self, file: Path, job: Job[None]) -> None:
        said = self.session.said
        self.session.runner.start(f"export {file}", job, lambda _none: said.emit(_("Saved {file}").format(file=file)))


def _png(widget: QWidget) -> bytes:
    widget.grab().save(buffer := QBuffer(), "PNG")
    return bytes(buffer.data().data())


def _still(file: Path, kind: Literal["png", "svg"], content: bytes) -> Job[None]:
    yield 0
    with exporting(file, kind) as stream:
        stream.write(content)


def _animation(file: Path, frames: list[bytes]) -> Job[None]:
    from PIL import Image

    images: list[Image.Image] = []
    for frame in frames:
        yield len(images) / len(frames)
        image = Image.open(BytesIO(frame)).convert("RGB")
        images.append(image.resize(images[0].size if images else image.size).quantize(method=Image.Quantize.FASTOCTREE))
    with exporting(file, "gif") as stream:
        images[0].save(stream, "GIF", save_all=True, append_images=images[1:], duration=_FRAME_MS, loop=0)
