"""What a program with its own main() needs to use PlatformAscendC and the library's host functions."""

import json

from ascend_gui.bundled import resource
from ascend_gui.cpp.build import Unit
from ascend_gui.cpp.project.exchange import Exchange
from ascend_gui.cpp.project.host_calls import reply_line
from ascend_gui.cpp.server import Program, Request

HOST_UNITS = [Unit(resource(f"cpp/host/{name}.cpp"), has_kernels=False) for name in ("library", "in_program")]


def _answer(program: Program, message: str) -> str:
    answer = Exchange(program.device, "main").answer(*json.loads(message))
    return "" if answer is None else reply_line(answer)


HOST_REQUESTS: dict[str, Request] = {"host call": _answer}
