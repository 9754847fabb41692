"""Calling a reference in the user's Python, which may have torch. The process stays, since torch is slow to import."""

import ast
import atexit
import pickle
import subprocess
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from ascend_gui.errors import UserError
from ascend_gui.files import Stamp, stamp
from ascend_gui.i18n import _, join_sentences
from ascend_gui.tensors.dtypes import Array
from ascend_gui.workflows.configs.user_python import users_python
from ascend_gui.workflows.references import server
from ascend_gui.workflows.references.server import PROTOCOL, packed, unpacked


class BadReference(UserError):
    """The reference, not the kernel, is at fault."""


def call_in_process(request: dict[str, Any], arguments: dict[str, Any]) -> list[Array]:
    if "formula" in request:
        request = {"formula": ast.unparse(request["formula"])}
    version = "file" in request and (request["file"], stamp(Path(request["file"])))
    process = _server(tuple(users_python()), version or None)
    assert process.stdin
    assert process.stdout
    try:
        pickle.dump(
            request | {"arguments": {name: packed(each) for name, each in arguments.items()}}, process.stdin, PROTOCOL
        )
        process.stdin.flush()
        reply = pickle.load(process.stdout)
    except (EOFError, OSError):
        _server.cache_clear()
        message = _("The Python that ran the reference ended with status {status} before it had a result.")
        raise BadReference(message.format(status=_stop(process))) from None
    except BaseException:  # interrupted: its next reply would answer this request
        _server.cache_clear()
        _stop(process)
        raise
    if "error" in reply:
        advice = _("Set ASCEND_GUI_PYTHON to a Python that has this module.") if reply["lacks_module"] else ""
        raise BadReference(join_sentences(_("The reference failed: {reason}").format(reason=reply["error"]), advice))
    return list(map(unpacked, reply["results"]))


@cache
def _server(python: tuple[str, ...], _version: tuple[str, Stamp] | None) -> "subprocess.Popen[bytes]":
    command = [*python, server.__file__]
    process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    atexit.register(_stop, process)
    return process


def _stop(process: "subprocess.Popen[bytes]") -> int:
    with suppress(OSError), process:
        process.kill()
    return process.wait()
