"""Edit, emulate and debug Ascend C operators without an NPU."""

from typing import TYPE_CHECKING, Any

from ascend_gui.version import __version__ as __version__

if TYPE_CHECKING:
    from ascend_gui.api import assert_close, compare, show

__all__ = ["assert_close", "compare", "show"]


def __getattr__(name: str) -> Any:
    """On first use, so that a kernel's `from ascend_gui import asc` does not pay for them."""
    if name not in __all__:
        raise AttributeError(name)
    from ascend_gui import api

    return getattr(api, name)
