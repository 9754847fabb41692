"""The dialog of an opened folder: its operators and cases on the left, and what was found for one on the right."""

import os
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QDialog,
    QDialogButtonBox,
    QLineEdit,
    QSplitter,
    QTreeWidget,
    QTreeWidgetItem,
    QVBoxLayout,
    QWidget,
)

from ascend_gui.config.entries import new_document
from ascend_gui.config.model import read_config
from ascend_gui.errors import EXPECTED, explain
from ascend_gui.i18n import N_, _
from ascend_gui.window.project.findings_table import FindingsTable, relative
from ascend_gui.window.widgets.basics import captioned, column, label, tooltip
from ascend_gui.window.widgets.chooser import has_words
from ascend_gui.window.widgets.theme import monospace
from ascend_gui.workflows.configs.projects import check_project
from ascend_gui.workflows.configs.usual_formulas import offered_formula
from ascend_gui.workflows.folders.contents import Item, project_drafts
from ascend_gui.workflows.folders.drafts import Draft

_KINDS = {"config": N_("config"), "project": N_("operator"), "program": N_("program")}


class FolderDialog(QDialog):
    def __init__(self, parent: QWidget, folder: Path, items: list[Item]) -> None:
        super().__init__(parent)
        self.setWindowTitle(_("Open {folder}").format(folder=folder))
        self.folder, self.items = folder, items
        self.item = items[0]
        self.draft: Draft | None = None  # of a project
        self.runs = False  # the user wants the verdict at once
        self.allows = (
            False  # and has pressed the button below the warning, which is the one question before a first run
        )
        self._drafts: dict[Item, list[Draft] | str] = {}  # or why there are none
        self.filter, self.list = (
            QLineEdit(placeholderText=_("Filter")),
            QTreeWidget(columnCount=2),
        )
        self.filter.setAccessibleName(_("Filter"))
        self.list.setAccessibleName(_("Operators and cases"))
        self.list.setHeaderHidden(True)
        self.list.setTextElideMode(Qt.TextElideMode.ElideLeft)
        self.list.header().setStretchLastSection(False)
        self.list.header().setSectionResizeMode(0, self.list.header().ResizeMode.Stretch)
        self.list.header().setSectionResizeMode(1, self.list.header().ResizeMode.ResizeToContents)
        self.rows: list[QTreeWidgetItem] = []
        for item in items:
            name = relative(item.path, folder) if item.path != folder else folder.name
            self.rows.append(QTreeWidgetItem(self.list, [name, _(_KINDS[item.kind])]))
            self.rows[-1].setToolTip(0, tooltip(str(item.path)))
        self.heading, self.facts = label(bold=True, wrap=True), label(wrap=True)
        self.table, self.golden, self.golden_origin = FindingsTable(), QLineEdit(), label(tone="muted", wrap=True)
        self.golden.setFont(monospace())
        self.error = label(tone="bad", wrap=True)
        self.guesses = label(
            _("Check the guesses. Double-click a shape or a value to change it."), "warning", wrap=True
        )
        golden = captioned(_("Golden"), self.golden)
        warning = label(_("“Open and run” builds this project, and runs its code with your permissions."), wrap=True)
        self.details = column(self.table, self.guesses, golden, self.golden_origin, self.error, warning)
        policy = self.details.sizePolicy()
        policy.setRetainSizeWhenHidden(True)
        self.details.setSizePolicy(policy)
        self.choices = column(self.filter, self.list)
        split = QSplitter(childrenCollapsible=False)
        split.setObjectName("plain")
        split.addWidget(self.choices)
        split.addWidget(column(self.heading, self.facts, self.details, margin=6, spacing=8))
        split.setSizes([330, 720])
        self.buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
        self.opening = self.buttons.addButton(_("Open"), QDialogButtonBox.ButtonRole.AcceptRole)
        self.running = self.buttons.addButton(_("Open and run"), QDialogButtonBox.ButtonRole.AcceptRole)
        layout = QVBoxLayout(self)
        layout.addWidget(split, 1)
        layout.addWidget(self.buttons)
        self.running.setDefault(True)
        self.running.setMinimumWidth(self.running.sizeHint().width() * 6 // 5)  # the default button's text is bold
        self.buttons.clicked.connect(self._note_button)
        self.buttons.accepted.connect(self.accept)
        self.buttons.rejected.connect(self.reject)
        self.filter.textChanged.connect(self._narrow)
        self.list.currentItemChanged.connect(self._choose)
        self.list.itemDoubleClicked.connect(self._run_unasked)
        self.table.refused.connect(self.error.setText)
        self.table.edited.connect(self._describe)
        self.golden.textEdited.connect(self._take_golden)
        self.list.setCurrentItem(self.rows[0])
        self.choices.setVisible(len(items) > 1 or self.rows[0].childCount() > 0)
        self.resize(1060 if self.choices.isVisibleTo(self) else 780, 520)
        (self.list if self.choices.isVisibleTo(self) else self.golden).setFocus()

    def _note_button(self, button: QWidget) -> None:
        self.runs = self.allows = button is self.running

    def _run_unasked(self) -> None:
        self.running.click()
        self.allows = False

    def _narrow(self, words: str) -> None:
        for row in self.rows:
            row.setHidden(not has_words(f"{row.text(0)} {row.text(1)}", words))
        if shown := [row for row in self.rows if not row.isHidden()]:
            self.list.setCurrentItem(shown[0])

    def _choose(self, row: QTreeWidgetItem) -> None:
        top = row.parent() or row
        self.item, self.draft = self.items[self.list.indexOfTopLevelItem(top)], None
        found = self._drafts_of(top) if self.item.kind == "project" else ""
        self.heading.setText(top.text(0))
        if isinstance(found, list):
            self._show_draft(found[max(top.indexOfChild(row), 0)])
        else:
            usual = (
                _("A config.")
                if self.item.kind == "config"
                else _("A program with its own main(). Run builds it, and runs its scripts.")
            )
            self.facts.setText(found or usual)
        self.details.setVisible(self.draft is not None)
        for button in (self.opening, self.running):
            button.setEnabled(self.item.kind != "project" or self.draft is not None)

    def _drafts_of(self, row: QTreeWidgetItem) -> list[Draft] | str:
        """A project is read when it is first chosen, since a repository may hold hundreds."""
        if self.item not in self._drafts:
            try:
                drafts = self._drafts[self.item] = project_drafts(self.item.path)
                for draft in drafts if drafts[1:] else ():
                    QTreeWidgetItem(row, [draft.title, _("case")]).setToolTip(0, tooltip(draft.title))
                row.setExpanded(True)
            except EXPECTED as error:
                self._drafts[self.item] = explain(error)
        return self._drafts[self.item]

    def _show_draft(self, draft: Draft) -> None:
        self.draft, project, config = draft, self.item.path, draft.config
        files = [
            each
            for each in (str(draft.script or ""), *(entry.get("data_file") for entry in draft.entries))
            if each and Path(each).is_absolute()
        ]
        home = (
            Path(os.path.commonpath([project, *files]))
            if all(Path(each).drive == project.drive for each in files)
            else project
        )
        kernel, chip, problems = check_project(project, config["op_type"], None)
        facts = [
            _("Definition: {folder}").format(folder=relative(project / "op_host", home)),
            problems[0].message if problems else _("Kernel: {file}").format(file=relative(kernel.file, home)),
            _("Chip: {chip}").format(chip=chip.name),
            _("Data script: {file}").format(file=relative(draft.script, home))
            if draft.script
            else _("No data script was found."),
        ]
        self.heading.setText(draft.title)
        self.facts.setText("\n".join(facts))
        self.table.show_draft(draft, home)
        self.golden.setText(config.get("reference", ""))
        offer = offered_formula(read_config(new_document(config, Path())))
        self.golden.setPlaceholderText(_("try {formula}").format(formula=offer) if offer else _("formula"))
        self.error.clear()
        self._describe()

    def _take_golden(self, text: str) -> None:
        assert self.draft
        self.draft.config.pop("reference", None)
        self.draft.config.update({"reference": text.strip()} if text.strip() else {})
        self.draft.is_reference_typed = True
        self.table.show_draft(self.draft, self.table.home)
        self._describe()

    def _describe(self) -> None:
        assert self.draft
        config = self.draft.config
        self.guesses.setVisible(bool(self.draft.guessed))
        if config.get("reference") and self.draft.is_reference_typed:
            text = _("A NumPy formula over the names above, or FILE.py:FUNC.")
        elif config.get("reference"):
            text = _("From: {origin}. Check that it is what you mean.").format(origin=self.draft.origins["reference"])
        elif all(entry.get("data_file") for entry in self.draft.entries if entry["shape"]):
            text = _("The golden is the case's own. A sweep needs a formula.")
        else:
            text = _(
                "No golden was found. Type a NumPy formula over the names above, or FILE.py:FUNC. "
                "With none, a run finds only faults and hazards."
            )
        self.golden_origin.setText(text)
