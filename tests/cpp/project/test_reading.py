"""What is read from a project's text, with nothing built."""

import json
import shutil

import pytest

from ascend_gui.config.document import Document
from ascend_gui.cpp import build
from ascend_gui.cpp.project.constants import Constants
from ascend_gui.cpp.project.definition_text import read_definitions
from ascend_gui.cpp.project.folder import Project
from ascend_gui.cpp.project.tiling import fields_of, structs_in
from ascend_gui.emulator.machine.chips import chip_named
from ascend_gui.workflows.configs.check import check
from ascend_gui.workflows.configs.relocate import keep_files_found
from ascend_gui.workflows.configs.samples import copy_samples
from tests.abuse.sound_inputs import OP_DEF
from tests.cpp.project.projects import PROBE, write_project


@pytest.fixture(autouse=True)
def no_compiler(monkeypatch):
    monkeypatch.setattr(build, "find_compiler", None)


def test_convert_lists_each_combination_of_dtypes(cli, probe):
    assert [line.split(None, 2)[2] for line in cli("convert", probe, "--list").out.splitlines()] == [
        "float32, float32 → float32",
        "float32, float16 → float32",
        "int32, float32 → int32",
        "int32, float16 → int32",
    ]


@pytest.mark.parametrize("saved", ["utf-8", "utf-8-sig", "gbk"])
def test_convert_reads_ports_and_defaults(cli, tmp_path, saved):
    project = write_project(tmp_path / "p", PROBE)
    text = "// 算子定义\n" + PROBE["op_host/probe.cpp"]
    (project / "op_host/probe.cpp").write_bytes(text.replace("\n", "\r\n").encode(saved))
    config = cli("convert", project).json
    assert [(each["name"], each["param_type"]) for each in config["inputs"]] == [
        ("x", "required"),
        ("bias", "optional"),
    ]
    attrs = [("scale", "float", None), ("mode", "string", "a;b)"), ("axes", "list_int", [0, -1])]
    assert [tuple(each.values()) for each in config["attrs"]] == attrs
    assert config["project"] == project.as_posix()
    cli("convert", project, "-o", project / "probe.json")
    assert "project" not in json.loads((project / "probe.json").read_text())


def test_what_one_chip_changes_leaves_the_others_alone(tmp_path):
    (definition,) = read_definitions(Project(write_project(tmp_path, {"op_host/op.cpp": OP_DEF})))
    on_chips = (definition.on(chip_named(name)).inputs[0].argument("DataType") for name in ("910B2", "310P3"))
    assert list(on_chips) == [["DT_FLOAT16", "DT_FLOAT"], ["DT_FLOAT16"]]


def test_convert_makes_tensor_lists(cli, lists):
    config = cli("convert", lists).json
    assert [[each["name"] for each in config[side][0]] for side in ("inputs", "outputs")] == [["x0"], ["x0"]]


def test_convert_takes_an_op_info_file_where_a_macro_hides_the_definition(cli, tmp_path):
    project = write_project(tmp_path / "p", {"op_host/my_op.cpp": "DEFINE(MyOp)", "op_kernel/my_op.cpp": ""})
    assert "No operator definition can be read" in cli("convert", project).err
    port = [{"name": "x", "type": ["int8"], "format": ["ND"]}]
    (tmp_path / "MyOp.json").write_text(json.dumps([{"op": "MyOp", "input_desc": port, "output_desc": port}]))
    assert cli("convert", project).json["inputs"][0]["dtype"] == "int8"


def test_the_chip_is_one_that_the_definition_names(tmp_path):
    files = {**PROBE, "op_host/probe.cpp": PROBE["op_host/probe.cpp"].replace("ascend910b", "ascend310b")}
    project = write_project(tmp_path, files | {"c.json": '{"op_type": "Probe", "inputs": [], "outputs": []}'})
    checked = check(Document.load(project / "c.json"))
    assert (checked.chip.name, checked.kernel.file) == ("Ascend310B1", project / "op_kernel/probe.cpp")


@pytest.mark.parametrize("copy", [False, True])
def test_a_config_that_is_saved_elsewhere_keeps_its_project(tmp_path, copy):
    document = Document.load(*copy_samples(["cpp_axpy"], tmp_path / "old"))
    (new := tmp_path / "new").mkdir()
    (new / "c.json").write_text(document.apply(keep_files_found(check(document), new, copy=copy)).text)
    if copy:
        shutil.rmtree(tmp_path / "old")
    checked = check(Document.load(new / "c.json"))
    assert not checked.errors
    assert checked.kernel.file.is_file()


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("{ge::DT_FLOAT, B}", ["DT_FLOAT", 10]),
        ("static_cast<int64_t>(-A)", -4),
        ("1e-5f", 1e-5),
        ("0x10UL / 3", 5),
        ("TWICE", "TWICE"),
        ("LOOP", "LOOP"),
        ("f(1)", None),
        ('"a" * 99999999999', None),
    ],
)
def test_constants(text, value):
    code = "#define A 4\nconstexpr int B = A * 2 + 2;\n#define TWICE 1\n#define TWICE 2\n#define LOOP LOOP"
    assert Constants(code).value(text) == value


@pytest.mark.parametrize(
    ("members", "data", "fields"),
    [
        ("uint8_t a; uint16_t b, c[2];", "01ff020003000400", {"a": 1, "b": 2, "c": [3, 4]}),
        ("uint8_t a; uint16_t b;", "010200", {"a": 1, "b": 2}),
        ("float f = 1.0f; int get() { return 1; }", "cdcccc3d", {"f": 0.1}),
        ("Unknown a;", "0100000002000000", {"words": [1, 2]}),
        ("uint32_t a;", "0100000002000000", {"words": [1, 2]}),
    ],
)
def test_the_fields_of_a_plain_struct(members, data, fields):
    assert fields_of(bytes.fromhex(data), "S", structs_in(f"struct S {{ {members} }};")) == fields
