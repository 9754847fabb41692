"""Answers calls of a reference, pickled on standard input and output.

This runs in the user's Python, which may be 3.7 and has only NumPy of what we use.
"""

from __future__ import annotations

import inspect
import math
import os
import pickle
import queue
import runpy
import sys
import threading
import traceback
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

PROTOCOL = 4


def packed(value: Any) -> Any:
    """An array as a tuple of plain values, since NumPy's own pickles differ between its versions."""
    return (value.dtype.str, value.shape, value.tobytes()) if isinstance(value, np.ndarray) else value


def unpacked(value: Any) -> Any:
    return np.frombuffer(value[2], value[0]).reshape(value[1]).copy() if isinstance(value, tuple) else value


def _call(request: dict[str, Any]) -> Any:
    arguments = {name: unpacked(value) for name, value in request["arguments"].items()}
    if "formula" in request:
        import torch

        return eval(
            request["formula"], {"np": np, "math": math, "erf": torch.erf, "torch": torch, **_tensors(arguments)}
        )
    module, wants_tensors = _load(request["file"])
    function = module.get(request["function"])
    if not callable(function):
        raise NameError(f"{request['file']} has no function {request['function']}")
    parameters = inspect.signature(function).parameters
    if "msopst" in request:
        order = request["msopst"]
        tensors = [{**tensor, "value": arguments.get(tensor["name"])} for tensor in order["tensors"]]
        return function(*[*tensors, *(arguments[name] for name in order["attrs"])][: len(parameters)])
    if all(parameter.kind != parameter.VAR_KEYWORD for parameter in parameters.values()):
        arguments = {name: value for name, value in arguments.items() if name in parameters}
    return function(**(_tensors(arguments) if wants_tensors else arguments))


@lru_cache(None)
def _load(file: str) -> tuple[dict[str, Any], bool]:
    """The file's names, and whether it takes torch tensors: it imports torch, and converts no array itself."""
    sys.path.insert(0, str(Path(file).parent))
    module = runpy.run_path(file, run_name="__reference__")
    has_torch = any(str(getattr(each, "__name__", "")).split(".")[0] == "torch" for each in module.values())
    return module, has_torch and b"from_numpy" not in Path(file).read_bytes()


def _tensors(arguments: dict[str, Any]) -> dict[str, Any]:
    import torch

    return {name: torch.from_numpy(each) if isinstance(each, np.ndarray) else each for name, each in arguments.items()}


def _array(result: Any) -> Any:
    if hasattr(result, "detach"):  # a torch tensor; NumPy lacks bfloat16
        result = (result.double() if result.is_floating_point() else result).detach().cpu().numpy()
    array = np.asarray(result)
    return array if array.dtype.kind in "biufc" else array.astype(np.float64)


def _reply(request: dict[str, Any]) -> dict[str, Any]:
    try:
        with np.errstate(all="ignore"):
            result = _call(request)
        if result is None:
            raise TypeError("it returned None")
        return {
            "results": [packed(_array(each)) for each in (result if isinstance(result, (tuple, list)) else [result])]
        }
    except (Exception, SystemExit) as error:
        frames = [frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename == request.get("file")]
        place = f"{frames[-1].filename}:{frames[-1].lineno}: " if frames else ""
        return {"error": f"{place}{type(error).__name__}: {error}", "lacks_module": isinstance(error, ImportError)}


def _listen(stream: Any, requests: queue.Queue[Any]) -> None:
    """When the caller ends, so does this process, even in an endless loop."""
    try:
        while True:
            requests.put(pickle.load(stream))
    finally:
        os._exit(0)


if __name__ == "__main__":
    replies, pending = os.fdopen(os.dup(1), "wb"), queue.Queue()  # type: ignore[var-annotated]
    os.dup2(2, 1)  # what the reference prints must not get into the replies
    sys.dont_write_bytecode = True
    threading.Thread(target=_listen, args=(os.fdopen(os.dup(0), "rb"), pending), daemon=True).start()
    while True:
        pickle.dump(_reply(pending.get()), replies, PROTOCOL)
        replies.flush()
