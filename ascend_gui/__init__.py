"""Edit, emulate and debug Ascend C operators without an NPU."""

__version__ = "0.1.0"
