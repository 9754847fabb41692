import re
from pathlib import Path

ROOT = Path(__file__).parent.parent


def test_the_wheel_lists_every_package():
    listed = re.findall(r'^    "(ascend_gui[\w.]*)",$', (ROOT / "pyproject.toml").read_text(), re.MULTILINE)
    present = {".".join(file.parent.relative_to(ROOT).parts) for file in (ROOT / "ascend_gui").rglob("*.py")}
    assert set(listed) == present | {"ascend_gui.manual", "ascend_gui.resources"}
