"""Runs a program's data script in the user's Python, and logs the dtype and shape of each array that it saves.

    python run_data_script.py LOG SCRIPT [ARGUMENT...]

A .bin file says neither. NumPy's `tofile` cannot be replaced, so the script's calls of it are wrapped instead.
This file imports nothing of Ascend GUI, and suits Python 3.7.
"""

import ast
import builtins
import json
import os
import sys
import types
from pathlib import Path
from typing import Any

_WRAPPER = "__ascend_gui_saving__"


class _WrapSaves(ast.NodeTransformer):
    def visit_Call(self, call: ast.Call) -> ast.Call:
        self.generic_visit(call)
        if isinstance(call.func, ast.Attribute) and call.func.attr == "tofile":
            call.func = ast.Call(ast.Name(_WRAPPER, ast.Load()), [call.func.value], [])
        return call


def main() -> None:
    log, script = Path(sys.argv[1]), sys.argv[2]

    def saving(array: Any) -> Any:
        def tofile(file: Any, *arguments: Any, **named: Any) -> None:
            array.tofile(file, *arguments, **named)
            if isinstance(file, (str, os.PathLike)) and hasattr(array, "dtype") and not (arguments or named):
                with log.open("a") as stream:
                    print(json.dumps([str(Path(file).resolve()), str(array.dtype), array.shape]), file=stream)

        return tofile

    setattr(builtins, _WRAPPER, saving)
    tree = ast.fix_missing_locations(_WrapSaves().visit(ast.parse(Path(script).read_bytes(), script)))
    module = sys.modules["__main__"] = types.ModuleType("__main__")
    module.__file__ = script
    sys.argv, sys.path[0] = sys.argv[2:], str(Path(script).parent)
    exec(compile(tree, script, "exec", dont_inherit=True), vars(module))


if __name__ == "__main__":
    _runner = sys.modules["__main__"]  # which must outlive its place in sys.modules
    main()
