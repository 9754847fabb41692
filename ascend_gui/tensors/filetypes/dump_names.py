"""What the name of a raw dump says about it."""

import json
import re
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from ascend_gui.errors import UserError
from ascend_gui.files import stamp
from ascend_gui.tensors.dtypes import DType, dtype_named, find_dtype
from ascend_gui.tensors.layouts import find_format
from ascend_gui.tensors.shapes import Shape

# msaccucmp convert: Add.add_1.5.2.1700000000000000.output.0.8_64.float16.ND.bin
_CONVERTED = re.compile(r"(.+\.(?:input|output)\.\d+)\.((?:\d{1,12}_)*\d{1,12})?\.(\w+)\.(\w+)\.bin")
_MSOPST_GOLDEN = re.compile(r".+_expect_output_\d+_(\w+)\.bin")
_SIZES = re.compile(r"\d{1,12}(x\d{1,12})+")


class NamedFacts(NamedTuple):
    stem: str  # the name without the suffix and, for msaccucmp, without these facts
    dtype: DType | None = None
    shape: Shape | None = None
    format: str = "ND"


def facts_in_name(path: Path) -> NamedFacts:
    """The vendor's names, and those like `x_float16_8x64_NZ.bin`. A dtype alone in such a name proves too little."""
    if (found := _CONVERTED.fullmatch(path.name)) and (format := find_format(found[4])):
        return NamedFacts(found[1], find_dtype(found[3]), tuple(map(int, re.findall(r"\d+", found[2] or ""))), format)
    if found := _MSOPST_GOLDEN.fullmatch(path.name):
        return NamedFacts(path.stem, find_dtype(found[1]))
    words = re.split(r"[-_.]", path.stem)
    dtypes, sizes = set(filter(None, map(find_dtype, words))), list(filter(_SIZES.fullmatch, words))
    formats = set(filter(None, map(find_format, filter(str.isupper, words))))
    if len(dtypes) == len(sizes) == 1 and len(formats) < 2:
        return NamedFacts(path.stem, dtypes.pop(), tuple(map(int, sizes[0].split("x"))), *formats)
    return NamedFacts(path.stem, indexed_dtype(path))


def indexed_dtype(path: Path) -> DType | None:
    """show_kernel_debug_data lists the dtype of each dump in an index_dtype.json, in a folder above it."""
    tag = re.search(r"_index_(\d+)_loop_", path.name)
    for index in (folder / "index_dtype.json" for folder in (path.absolute().parents[:3] if tag else ())):
        with suppress(OSError, ValueError, LookupError, TypeError, UserError):
            stamp(index)  # refuses a pipe
            return dtype_named(str(json.loads(index.read_bytes())[tag and tag[1]]))
    return None
