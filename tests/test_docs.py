"""The manual's examples run, its links lead somewhere, and its generated page is current."""

import json
import os
import re
import runpy
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
PAGES = sorted([*ROOT.glob("README*.md"), *ROOT.glob("docs/*.md")])


def write_op_info_examples(folder):
    """The files of a build that the manual's commands name."""
    keys = "name=x", "dtype=float16,float32", "format=ND,ND", "paramType=required"
    lines = [f"{group}.{key}" for group in ("input0", "output0") for key in keys]
    (folder / "aic-ascend910b-ops-info.ini").write_text("\n".join(["[MatMul]", *lines]))
    tensor = {"name": "x", "index": 0, "dtype": "float16", "format": "ND", "paramType": "required", "shape": [-2]}
    entry = {"inputs": [tensor], "outputs": [tensor | {"name": "z"}]}
    (folder / "AddCustom_1f2e_param.json").write_text(json.dumps({"op_type": "AddCustom", "op_list": [entry]}))


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.MULTILINE | re.DOTALL)


def commands(page):
    lines = (shlex.split(line, comments=True) for block in blocks(page, "sh") for line in block.splitlines())
    return [words for words in lines if words[:1] in (["ascend-gui"], ["cd"])]


@pytest.mark.parametrize("page", [page for page in PAGES if commands(page)], ids=lambda page: page.name)
def test_every_command_runs(page, tmp_path):
    write_op_info_examples(tmp_path)
    for program, *arguments in commands(page):
        if program == "cd":
            os.chdir(*arguments)
        else:
            ended = subprocess.run([sys.executable, "-m", "ascend_gui", *arguments], capture_output=True, text=True)
            assert ended.returncode in (0, 1) and "Traceback" not in ended.stderr, (arguments, ended.stderr)


@pytest.mark.parametrize(
    "code", [code for page in PAGES for code in blocks(page, "python")], ids=lambda code: str(len(code))
)
def test_every_python_example_runs(code, tmp_path):
    assert "assert" in code
    (tmp_path / "example.py").write_text(code, "utf-8")
    runpy.run_path("example.py", run_name="__main__")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`]*`", "", page.read_text("utf-8"), flags=re.DOTALL)
    for file, anchor in re.findall(r"\]\(([\w./-]*)(?:#([\w-]+))?\)", prose):
        target = page.parent / (file or page.name)
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


def test_the_operator_page_is_current():
    script = runpy.run_path(str(ROOT / "docs" / "operator_tables.py"))
    assert script["PAGE"].read_text("utf-8") == script["page"]()


def test_the_table_of_calls_and_the_stubs_are_current():
    files = runpy.run_path(str(ROOT / "docs" / "instruction_tables.py"))["FILES"]
    assert [file.name for file, text in files.items() if file.read_text("utf-8") != text()] == []
