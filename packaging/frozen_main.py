"""The frozen app's entry point. Its one executable also stands in for Python, where a kernel or script needs it."""

import multiprocessing
import os
import runpy
import sys
from pathlib import Path

from ascend_gui.cli import main


def run_as_python(script: str, *arguments: str) -> None:
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(encoding="utf-8", line_buffering=True)  # a frozen app ignores PYTHONUNBUFFERED
    sys.argv = [script, *arguments]
    sys.path.insert(0, str(Path(script).parent))
    runpy.run_path(script, run_name="__main__")


if __name__ == "__main__":
    multiprocessing.freeze_support()
    if sys.platform == "linux":
        # The loader has read it already. Programs that we start, such as a browser, must not get our libraries.
        os.environ["LD_LIBRARY_PATH"] = os.environ.get("LD_LIBRARY_PATH_ORIG", "")
    if sys.argv[1:2] == ["--as-python"]:
        run_as_python(*sys.argv[2:])
    else:
        sys.exit(main())
