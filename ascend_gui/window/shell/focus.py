"""Moving the keyboard's focus from pane to pane, without passing every field on the way."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QAbstractButton, QAbstractScrollArea, QScrollArea, QTabWidget, QWidget


def enter(pane: QWidget) -> None:
    """Focuses the pane's main part. If the focus is in the pane already, its next tab comes to the front."""
    if isinstance(pane, QTabWidget) and pane.isAncestorOf(pane.window().focusWidget() or pane.window()):
        tabs = [(pane.currentIndex() + by) % pane.count() for by in range(1, pane.count() + 1)]
        pane.setCurrentIndex(next(filter(pane.isTabVisible, tabs), 0))
    page = pane.currentWidget() if isinstance(pane, QTabWidget) else pane
    parts = [
        each
        for each in (page, *page.findChildren(QWidget))
        if each.isVisible() and each.isEnabled() and each.focusPolicy() & Qt.FocusPolicy.TabFocus
    ]
    views = [each for each in parts if isinstance(each, QAbstractScrollArea) and not isinstance(each, QScrollArea)]
    buttons = [each for each in parts if isinstance(each, QAbstractButton)]
    largest = max(views, key=lambda view: view.width() * view.height(), default=None)
    (largest or next(iter(buttons or parts), pane)).setFocus(Qt.FocusReason.TabFocusReason)
