"""Files with another encoding, case or spelling read as the clean ones do."""

import json

import pytest

from ascend_gui.config.document import Document
from ascend_gui.config.edits import set_values
from ascend_gui.config.importers import read_templates
from ascend_gui.workflows.configs.check import check

GBK = "加法算子，聟 表".encode("gbk")  # 聟 reads as a line break in UTF-8
INI = """[Pick]
input0.name=x
input0.dtype=float16
input0.paramType=optional
output0.name=y
output0.dtype=int8
attr.list=keepDims
attr_keepDims.type=listInt
attr_keepDims.defaultValue={}
"""


def imported(file, content):
    file.write_bytes(content)
    (template,) = read_templates(Document.load(file))
    return template.config


def test_a_gbk_comment_survives_an_edit(tmp_path):
    (file := tmp_path / "c.json").write_bytes(content := b'{"op_type": "Old" // ' + GBK + b"\n}")
    document = Document.load(file)
    document.apply(set_values(document, {("op_type",): "新"})).save()
    assert file.read_bytes() == content.replace(b"Old", "新".encode())


def test_a_gbk_value_is_named(tmp_path):
    (file := tmp_path / "c.json").write_bytes('{"op_type": "加法"}'.encode("gbk"))
    assert [each.path for each in check(Document.load(file)).problems if "GBK" in each.message] == [("op_type",)]


@pytest.mark.parametrize("spell", [str, str.upper, str.lower, str.title])
@pytest.mark.parametrize("comment", [b"", b"; " + GBK + b"\n"])
def test_an_ini_may_have_keys_in_any_case_and_a_gbk_comment(tmp_path, spell, comment):
    heading, *pairs = (line.split("=") for line in INI.splitlines())
    text = "\n".join([*heading, *(f"{spell(key)}={value}" for key, value in pairs)])
    config = imported(tmp_path / "a.ini", comment + text.encode())
    (x,), (y,) = config["inputs"], config["outputs"]
    assert (x["name"], x["param_type"], y["dtype"]) == ("x", "optional", "int8")
    assert config["attrs"] == [{"name": "keepDims", "dtype": "list_int", "value": []}]


@pytest.mark.parametrize("kind", ["list_int", "listFloat", "list_string", "list_list_int"])
@pytest.mark.parametrize("default", [{}, "{}"])
def test_braces_are_an_empty_list(tmp_path, kind, default):
    attrs = [{"name": "axes", "type": kind, "default_value": default}]
    prototype = [{"op": "Pick", "input_desc": [{"name": "x", "type": ["fp16"]}], "attr": attrs}]
    assert imported(tmp_path / "a.json", json.dumps(prototype).encode())["attrs"][0]["value"] == []
