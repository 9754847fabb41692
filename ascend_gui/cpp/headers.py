"""The folder of generated headers, which is made again when the emulator or the generator changes."""

import json
from functools import cache
from pathlib import Path

from ascend_gui.cpp import cache as build_cache
from ascend_gui.cpp.host_headers import HOST_HEADERS
from ascend_gui.files import stamp

# Headers of CANN that programs include by name. All that we have of them is in kernel_operator.h.
_ALIASES = """kernel_operator_intf.h kernel_utils.h kernel_common.h kernel_tensor.h kernel_tpipe.h kernel_type.h
kernel_log.h kernel_macros.h kernel_event.h kernel_basic_intf.h kernel_vec_intf.h kernel_cube_intf.h
kernel_operator_list_tensor_intf.h basic_api/kernel_basic_intf.h basic_api/kernel_operator_list_tensor_intf.h
kernel_tiling/kernel_tiling.h cpu_debug_launch.h tikicpulib.h utils/debug/asc_dump.h utils/debug/asc_printf.h
utils/debug/asc_assert.h basic_api/kernel_operator_block_sync_intf.h impl/dav_c220/kernel_operator_reg_others_impl.h"""
_MATH = "acos acosh asin asinh atan atanh cos cosh erf erfc exp log power sin sinh tan tanh"
_MATH_HEADERS = "lib/math/kernel_operator_{}_intf.h", "lib/math/{}.h", "adv_api/math/{}.h"
_ALIASES += "".join(f" {header.format(name)}" for name in _MATH.split() for header in _MATH_HEADERS)
_ALIASES += " lib/sigmoid/kernel_operator_sigmoid_intf.h lib/pad/kernel_operator_pad_intf.h adv_api/pad/broadcast.h"
_MATMUL_ALIASES = """lib/matmul_intf.h lib/matmul/matmul.h lib/matmul/matmul_intf.h lib/matmul/tiling.h matmul_intf.h
adv_api/matmul/matmul.h adv_api/matmul/matmul_intf.h adv_api/matmul_intf.h"""


def generated_folder() -> Path:
    folder = build_cache.entry("", _version())
    if not build_cache.is_cached(folder):
        from ascend_gui.cpp.declarations import cube_tiling, declarations

        header, calls = declarations()
        files = dict.fromkeys(_ALIASES.split(), "#include <kernel_operator.h>\n") | HOST_HEADERS
        files |= dict.fromkeys(_MATMUL_ALIASES.split(), "#include <ascend_gui/matmul.h>\n")
        files["ascend_gui/cube_tiling.h"] = cube_tiling()
        files |= {"ascend_gui/declarations.h": header, "calls.json": json.dumps(calls)}
        with build_cache.making(folder) as draft:
            for name, text in files.items():
                (draft / name).parent.mkdir(parents=True, exist_ok=True)
                (draft / name).write_text(text, encoding="utf-8")
    return folder


@cache
def _version() -> str:
    package = Path(__file__).parents[1]
    files = sorted([*package.glob("emulator/**/*.py"), *package.glob("cpp/*.py"), package / "tensors" / "dtypes.py"])
    return build_cache.digest([(file.name, stamp(file)) for file in files])


def call_table() -> list[tuple[str, str, int]]:
    """By the number that the header gives each call: its instruction's module and name, and which overload it is."""
    table: list[tuple[str, str, int]] = json.loads((generated_folder() / "calls.json").read_bytes())
    return table
