"""A learner's edits to each lesson, kept in `lessons/NAME.json` as {"config": text, "sources": {path: text}}."""

from pathlib import Path
from typing import Any

from ascend_gui.config.edits import difference
from ascend_gui.errors import EXPECTED
from ascend_gui.i18n import _
from ascend_gui.presenters.lessons import Lesson
from ascend_gui.state import read_object
from ascend_gui.window.state.session import Session
from ascend_gui.window.state.settings import write_object
from ascend_gui.window.state.source_files import SourceFile


class KeptWork:
    def __init__(self, session: Session, state: Path | None) -> None:
        self.session, self.folder = session, state and state / "lessons"

    def keep(self, lesson: Lesson) -> bool:
        """Returns whether the work is safe, so that the lesson can be left without a question."""
        texts = {name: self._source(name).text for name in lesson.sources}
        edited = {name: text for name, text in texts.items() if text != lesson.sources[name]}
        config = self.session.document.text
        work = {"sources": edited} | ({"config": config} if config != lesson.document.text else {})
        try:
            if self.folder:
                write_object(self.folder / f"{lesson.name}.json", work)
        except EXPECTED:
            return False
        return bool(self.folder)

    def restore(self, lesson: Lesson) -> bool:
        """Returns whether there was any work."""
        self.put(lesson, read_object(self.folder / f"{lesson.name}.json") if self.folder else {})
        return self.session.is_modified

    def put(self, lesson: Lesson, work: dict[str, Any]) -> None:
        """As edits that Undo takes back. What `work` lacks becomes as the lesson came."""
        config, sources = work.get("config"), work.get("sources")
        text = config if isinstance(config, str) else lesson.document.text
        self.session.edit(difference(self.session.document.text, text), _("Restore edits"))
        for name, own in lesson.sources.items():
            code = str(sources.get(name, own)) if isinstance(sources, dict) else own
            if code != self._source(name).text:
                self._source(name).replace_text(code)

    def _source(self, name: str) -> SourceFile:
        return self.session.sources.get(self.session.document.path.parent / name)
