"""The files that the user chose as a device's outputs, which are remembered for each config."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject

from ascend_gui.config.model import TensorSpec
from ascend_gui.config.workspace import BACKENDS
from ascend_gui.files import stamp_if_any
from ascend_gui.presenters.sources import GOLDEN, file_source
from ascend_gui.window.data.inspector import Inspector
from ascend_gui.window.state.settings import Settings
from ascend_gui.workflows.compare.comparison_set import Source
from ascend_gui.workflows.run.device_results import DeviceFile

_KEY = "device_outputs"
_MAX_REMEMBERED = 200


class DeviceOutputs(QObject):
    def __init__(self, inspector: Inspector, settings: Settings) -> None:
        super().__init__(inspector)
        self.inspector, self.session, self.settings = inspector, inspector.session, settings
        self.chosen: dict[str, list[str | None]] = {}  # the file and its member, by the output's name
        self.session.opened.connect(self._recall)
        self.session.saved.connect(self._store)
        inspector.listed.connect(self._note)

    def show(self, files: Mapping[str, Path]) -> None:
        self._show({name: [str(file), None] for name, file in files.items()})

    def _recall(self) -> None:
        self.chosen = {}
        stored = (
            self.settings.get(_KEY, dict[str, object]()).get(str(self.session.document.path))
            if self.session.checked
            else None
        )
        if isinstance(stored, dict):
            self._show(stored)

    def _show(self, files: Mapping[str, object]) -> None:
        checked, comparisons = self.session.checked, self.inspector.comparisons
        for spec in checked.config.outputs if checked else ():
            match files.get(spec.name):
                case [str(file), str() | None as member] if spec.is_stored and stamp_if_any(Path(file)):
                    comparisons.added.setdefault(spec.path, []).append(
                        source := partial(self._source, Path(file), member)
                    )
                    comparisons.chosen[spec.path] = source(spec).key, GOLDEN
                    self.chosen[spec.name] = [file, member]
        self.inspector.refresh()

    def _source(self, file: Path, member: str | None, spec: TensorSpec) -> Source:
        """Nobody has just chosen this file, so it is judged only if it is as new as the inputs and the kernel."""
        checked, source = self.session.checked, file_source(file, spec, member)
        if checked and (found := stamp_if_any(file)):
            return replace(source, why_stale=DeviceFile(file.name, file, found.modified_ns).why_stale(checked))
        return source

    def _note(self) -> None:
        spec, actual = self.inspector.spec, self.inspector.request.actual
        if spec and spec.direction == "output" and actual and actual.path and actual.key not in (*BACKENDS, GOLDEN):
            chosen = [str(actual.path), actual.reading.member if actual.reading else None]
            if self.chosen.get(spec.name) != chosen:
                self.chosen[spec.name] = chosen
                self._store()

    def _store(self) -> None:
        if self.chosen and not self.session.untitled:
            remembered, key = self.settings.get(_KEY, dict[str, object]()), str(self.session.document.path)
            remembered.pop(key, None)
            self.settings.update(**{_KEY: dict([*remembered.items(), (key, self.chosen)][-_MAX_REMEMBERED:])})
