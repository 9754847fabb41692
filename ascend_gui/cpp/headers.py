"""The folder of generated headers, which is made again when the emulator or the generator changes."""

import json
import re
from functools import cache
from pathlib import Path

from ascend_gui.cpp import cache as build_cache
from ascend_gui.cpp.host_headers import HOST_HEADERS
from ascend_gui.files import stamp

# Headers of CANN that many programs include by name. All that we have of them is in kernel_operator.h.
_ALIASES = "kernel_operator_list_tensor_intf.h cpu_debug_launch.h tikicpulib.h"
_MATMUL_ALIASES = "lib/matmul_intf.h matmul_intf.h"
_OF_CANN = re.compile(
    r"(basic_api|adv_api|lib|impl|tiling|utils/(debug|std))/(\w+/)*\w+\.h"
    r"|kernel_((operator|struct)_\w+|\w+_intf|utils|common|tensor|tpipe|type|log|macros|event)\.h",
    re.ASCII,
)


def stand_in_for(header: str) -> str:
    """The text for any other of CANN's many kernel headers, once it is found missing. Empty if it is none of them."""
    if not _OF_CANN.fullmatch(header):
        return ""
    if "matmul" in header and not header.endswith("_tiling.h"):
        return "#include <ascend_gui/matmul.h>\n"
    return "#include <tiling/tiling_api.h>\n" if "_tiling" in header else "#include <kernel_operator.h>\n"


def generated_folder() -> Path:
    folder = build_cache.entry("", _version())
    if not build_cache.is_cached(folder):
        from ascend_gui.cpp.declarations import declarations, tilings

        header, calls = declarations()
        files = dict.fromkeys(_ALIASES.split(), "#include <kernel_operator.h>\n") | HOST_HEADERS
        files |= dict.fromkeys(_MATMUL_ALIASES.split(), "#include <ascend_gui/matmul.h>\n")
        files["ascend_gui/tilings.h"] = tilings()
        files |= {"ascend_gui/declarations.h": header, "calls.json": json.dumps(calls)}
        build_cache.make_folder(folder, files)
    return folder


@cache
def _version() -> str:
    package = Path(__file__).parents[1]
    files = sorted([*package.glob("emulator/**/*.py"), *package.glob("cpp/*.py"), package / "tensors" / "dtypes.py"])
    return build_cache.digest([(file.name, stamp(file)) for file in files])


@cache
def call_table() -> list[tuple[str, str, int]]:
    """By the number that the header gives each call: its instruction's module and name, and which overload it is."""
    table: list[tuple[str, str, int]] = json.loads((generated_folder() / "calls.json").read_bytes())
    return table
