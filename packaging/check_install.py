"""Uses an installed program as a newcomer would, far from the checkout: `check_install.py PROGRAM [--no-window]`.

It serves for a wheel, an install from Git and the frozen app alike.
"""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

SCRIPT = """
import sys
import numpy as np

x = np.arange(32, dtype=np.int32)
for name, array in {"x": x, "y": x, "z": 2 * x}.items():
    array.tofile(f"{sys.argv[2]}/{name}.bin")
"""
REFERENCE = "def axpy(x, y, alpha):\n    return alpha * x + y\n"
PROGRAMS = Path(__file__).resolve().parents[1] / "tests" / "cpp" / "programs"


def check(program: Path, folder: Path, *, window: bool) -> None:
    def call(*arguments: str, status: int = 0, language: str = "en", path: str = "") -> str:
        environment = os.environ | {"PATH": path, "LANGUAGE": language}
        environment |= dict.fromkeys(["XDG_STATE_HOME", "ASCEND_GUI_CACHE"], str(folder))
        ended = subprocess.run([program, *arguments], cwd=folder, env=environment, capture_output=True, timeout=300)
        if ended.returncode != status or b"Traceback" in ended.stderr:
            sys.exit(f"{arguments} ended with {ended.returncode}, not {status}:\n{ended.stderr.decode()}")
        return (ended.stdout + ended.stderr).decode()

    call("samples", ".")
    sample = "add_custom/add_custom.json"
    assert "29 of 32" in call("run", sample, "--report", "report.html", status=1)
    assert "data:image/png" in (folder / "report.html").read_text(encoding="utf-8")
    assert "元素" in call("run", sample, status=1, language="zh_CN")
    call("check", *(str(file) for file in folder.glob("*/*.json") if file.stem == file.parent.name))

    config = json.loads((folder / sample).read_bytes())
    (folder / "typo.json").write_text(json.dumps(config | {"gen_data": "no"}))
    assert "gen_data" in call("check", "typo.json", status=1)  # only the schema knows

    (folder / "make.py").write_text(SCRIPT)
    (folder / "made.json").write_text(json.dumps(config | {"gen_data": True, "data_script": "make.py", "attrs": []}))
    call("generate", "made.json")
    assert "PASS" in call("run", "made.json")

    (folder / "kernel.py").write_text("import numpy as np\ndef kernel(x, y, z):\n    np.stack([])\n")
    assert "kernel.py:3: ValueError" in call("run", "made.json", "--kernel", "kernel.py", status=2)

    project, tools = "cpp_axpy/cpp_axpy.json", os.environ["PATH"]  # it needs the machine's compiler
    assert "PASS" in call("run", project, path=tools)

    (folder / "axpy.py").write_text(REFERENCE)  # it runs in a process of its own, and so do the cases
    shapes = [word for size in range(1, 41) for word in ("--shape", f"{size},64")]
    swept = json.loads(call("sweep", project, "--reference", "axpy.py:axpy", *shapes, "--json", path=tools))
    assert [case["status"] for case in swept["cases"]] == ["pass"] * 40

    shutil.copytree(PROGRAMS / "scale", folder / "scale")  # a project with a data script and an aclnn program
    assert "PASS" in call("run", "scale/test", path=tools)

    if window:
        call(sample, "--screenshot", "window.png")
        assert (folder / "window.png").read_bytes().startswith(b"\x89PNG")
    else:
        assert "needs PySide6" in call(sample, status=2)


if __name__ == "__main__":
    with TemporaryDirectory(prefix="安装 check ") as scratch:
        check(Path(sys.argv[1]).absolute(), Path(scratch), window="--no-window" not in sys.argv)
    print(f"{sys.argv[1]} works.")
