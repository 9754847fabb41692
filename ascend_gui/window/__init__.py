"""The desktop window: the only package that imports Qt."""

import PySide6  # noqa: F401  pyqtgraph takes the binding that is loaded, and would otherwise prefer PyQt
