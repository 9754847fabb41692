"""What the usual names of inputs suggest, where nothing states a shape or a range."""

import re

from ascend_gui.tensors.dtypes import DType

_INDICES = re.compile(r"(?i)ind(ex|ices)|idx|target|label")
_ONE_NUMBER = re.compile(r"(?i)value|scalar|alpha|eps(ilon)?|lr|ax[ie]s|dim|(clip\w*)?(min|max)v?|\w*threshold")
_ONE_ROW = re.compile(r"(?i)gamma|beta|bias")


def holds_indices(name: str, dtype: DType | None) -> bool:
    return bool(dtype and dtype.is_integral and _INDICES.search(name))


def likely_shape(name: str, first: list[int]) -> list[int]:
    """Of an input that comes after one of the shape `first`."""
    return [1] if _ONE_NUMBER.fullmatch(name) else first[-1:] if _ONE_ROW.fullmatch(name) else list(first)
