"""The img2col tab. It builds nothing until a Load3D or Conv2D config is open."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from ascend_gui.config.document import Document
from ascend_gui.i18n import _
from ascend_gui.presenters.img2col.grid import Focus
from ascend_gui.presenters.img2col.scene import has_img2col
from ascend_gui.presenters.img2col.teaching import CountingData, teaching_config
from ascend_gui.window.state.commands import Command
from ascend_gui.window.state.session import Session
from ascend_gui.window.widgets.lazy_pane import LazyPane
from ascend_gui.window.widgets.picture import Picture

if TYPE_CHECKING:
    from ascend_gui.window.img2col.page import Img2colPage


class Img2colPane(LazyPane):
    page: "Img2colPage | None"

    def __init__(self, session: Session, start_new: Callable[[Document], None]) -> None:
        super().__init__()
        self.session, self.start_new = session, start_new
        self._example: CountingData | None = None  # while the open config is our own example
        self.setMinimumSize(480, 360)
        session.opened.connect(self._start_afresh)
        session.changed.connect(self._refresh)

    def applies(self) -> bool:
        return has_img2col(self.session.checked)

    def commands(self) -> list[Command]:
        return [
            Command("view.img2col", _("img2col preview"), partial(self.teach, "Load3D"), starts_group=True),
            Command("view.conv2d", _("Conv2D preview"), partial(self.teach, "Conv2D")),
            Command("edit.copy_ascend_c", _("Copy Load3D as Ascend C"), self._copy_code, enabled=self.applies),
        ]

    def shared_commands(self) -> dict[str, Callable[[], object]]:
        acts: dict[str, Callable[[Img2colPage], object]] = {
            "run.play": lambda page: page.bar.play.click(),
            "view.zoom_in": lambda page: page.bar.zoom_in.click(),
            "view.zoom_out": lambda page: page.bar.zoom_out.click(),
            "view.fit": lambda page: page.views.fit(),
        }
        return {name: partial(self._do, act) for name, act in acts.items()}

    def picture(self) -> Picture | None:
        if not (self.page and self.page.scene and (grid := self.page.views.image.grid)):
            return None
        views = self.page.views
        return Picture("img2col", views, range(grid.geometry.rows), lambda row: views.set_focus(Focus(row)))

    def teach(self, op_type: str) -> None:
        """Shows the open config if it is of this operator, and else a small example."""
        checked = self.session.checked
        if not (checked and checked.operator and checked.operator.name == op_type):
            self.start_new(teaching_config(op_type))
            if self.session.checked is not checked:  # else the user has kept the old one
                self.count_inputs()
        if self.applies():
            self.wanted.emit()

    def fold_settings(self, is_folded: bool) -> None:
        self._do(lambda page: page.bar.settings.setChecked(not is_folded))

    def _do(self, act: Callable[["Img2colPage"], object]) -> None:
        if self.page:
            act(self.page)

    def count_inputs(self) -> None:
        """Makes the inputs of an example or a lesson follow its shapes."""
        if self.applies():
            self._example = CountingData()
            self._refresh()

    def _copy_code(self) -> None:
        assert self.page
        self.page.copy_code()

    def _start_afresh(self) -> None:
        self._example = None
        if self.page:
            self.page.start_afresh()

    def _refresh(self) -> None:
        checked = self.session.checked
        if checked and self._example and self.session.untitled and self._example.renew(checked):
            self.session.recheck()  # which comes back here
            return
        if not self.page and self.applies():
            from ascend_gui.window.img2col.page import Img2colPage

            self.hold(Img2colPage(self.session))
        if self.page:
            self.page.refresh()
