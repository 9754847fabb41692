"""The fields that override a rule's numbers."""

from dataclasses import replace

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QGridLayout, QLineEdit, QWidget

from ascend_gui.diff.verdict.comparison import Comparison
from ascend_gui.diff.verdict.rules import Rule
from ascend_gui.errors import UserError
from ascend_gui.i18n import _
from ascend_gui.window.widgets.basics import label
from ascend_gui.window.widgets.theme import monospace


class Tolerances(QWidget):
    edited = Signal(object)  # a Rule
    refused = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self.rule = Rule()
        tips = {
            "rtol": _("Relative tolerance"),
            "atol": _("Absolute tolerance"),
            "allow": _("Share of elements that may fail, from 0 to 1"),
        }
        self.fields = {name: QLineEdit() for name in tips}
        grid = QGridLayout(self)
        grid.setContentsMargins(0, 2, 0, 0)
        grid.setVerticalSpacing(1)
        for column, (name, field) in enumerate(self.fields.items()):
            field.setToolTip(tips[name])
            field.setAccessibleName(tips[name])
            field.setFont(monospace())
            field.editingFinished.connect(self._edit)
            grid.addWidget(label(name, "muted"), 0, column)
            grid.addWidget(field, 1, column)

    def show_rule_of(self, comparison: Comparison) -> None:
        """A number that the user did not give is the field's placeholder."""
        self.rule = comparison.pair.rule
        for name, field in self.fields.items():
            given = getattr(self.rule, name)
            field.setPlaceholderText(f"{comparison.rule[name]:.3g}")
            if not field.hasFocus():
                field.setText("" if given is None else f"{given:.15g}")

    def _edit(self) -> None:
        texts = [field.text().strip() for field in self.fields.values()]
        try:
            rtol, atol, allow = (float(text) if text else None for text in texts)
            rule = replace(self.rule, rtol=rtol, atol=atol, allow=allow)
        except ValueError:
            self.refused.emit(_("A tolerance is a finite number from 0."))
        except UserError as error:
            self.refused.emit(str(error))
        else:
            if rule != self.rule:
                self.edited.emit(rule)
