import copy
import json
import random
from pathlib import Path

import jsonschema
import numpy as np
import pytest

from ascend_gui.bundled import resource
from ascend_gui.config.document import Document
from ascend_gui.config.edits import set_value
from ascend_gui.config.entries import new_document
from ascend_gui.config.importers import is_template, read_templates
from ascend_gui.errors import UserError
from ascend_gui.workflows.configs.check import check
from tests.config.test_edits import VALUES, members

SCHEMA = jsonschema.Draft202012Validator(json.loads(resource("config.schema.json").read_bytes()))


def port(name, index, dtype, kind="required", format="ND"):
    return {"name": name, "index": index, "dtype": dtype, "format": format, "paramType": kind, "shape": [-2]}


PARAM = {
    "op_type": "Pick",
    "op_list": [
        {
            "inputs": [port("w", 1, "double", "optional", "FRACTAL_NZ"), [port("xs", 0, dtype, "dynamic")]],
            "outputs": [port("w", 0, dtype)],
            "attrs": [
                {"name": "axes", "dtype": "listint", "value": []},
                {"name": "eps", "dtype": "float", "value": 0.0},
            ],
        }
        for dtype in ("float", "int8")
    ],
}
INI = """[Pick]
input10.name=last
input2.name=x
input2.dtype=float16,float
input2.format=ND
output0.name=y
output0.dtype=int8,int32
attr.list=eps,axes,mode
attr_axes.type=listInt
attr_axes.defaultValue=[1, 2]
attr_eps.type=float
attr_eps.defaultValue=1e-12
attr_mode.type=str
attr_mode.defaultValue=50%
[Other]
output0.name=y
"""
OPS_INFO = {"Pick": {"output0": {"name": "y", "dtype": "bool"}, "attr": {"list": "k"}, "attr_k": {"type": "bool"}}}
MSOPGEN = [
    {
        "op": "Pick",
        "input_desc": [{"name": "x", "type": ["fp16", "bf16"], "format": ["ND"]}, {"name": "s", "type": ["all"]}],
        "output_desc": [{"name": "y", "type": ["fp32"], "param_type": "dynamic"}],
        "attr_desc": [{"name": "on", "type": "bool", "default_value": "false"}],
    }
]
MSOPST = [
    {
        "case_name": "one",
        "op": "Pick",
        "input_desc": [
            {"format": ["ND"], "type": ["float16", "int8"], "shape": [[2], [3, 4]], "value": "in/x.bin"},
            {"name": "b", "format": "UNDEFINED", "type": "UNDEFINED", "shape": []},
        ],
        "output_desc": [{"name": "y", "type": "float", "shape": [-1, 4], "typical_shape": [5, 4]}],
        "attr": [{"name": "k", "type": "int", "value": 2**63 - 1}],
    }
]
ACL = [
    {
        "op": "Pick",
        "input_desc": [{"name": f"x{n}", "dynamic_input": "x", "type": "int32", "shape": [n]} for n in (0, 1)],
        "output_desc": [
            {"format": "NC1HWC0", "type": "float16", "shape": [1, 1, 2, 2, 16], "origin_shape": [1, 3, 2, 2]}
        ],
    }
]
VALUED = [
    {
        "case_name": "valued",
        "op": "Pick",
        "input_desc": [
            {"name": "dims", "type": "int64", "shape": [2, 2], "value": [[1, -2], [3, 2**63 - 1]]},
            {"name": "ranks", "type": ["int32", "int8"], "shape": [500], "value_range": [[3, 5], [20, 21]]},
            {"name": "noise", "type": "float", "shape": [4000], "data_distribute": ["normal"], "value_range": [10, 2]},
            {"name": "odd", "type": "float", "shape": [4], "data_distribute": "beta", "value_range": [2, 5]},
        ],
        "output_desc": [{"name": "y", "type": ["int32", "int8"], "shape": [4]}],
    }
]
MSPROF = {
    "kernel_name": "pick",
    "test_cases": [
        {
            "param_desc": [
                {"param_type": "input", "name": "x", "type": "float16", "shape": [8], "data_path": "x.bin"},
                {"param_type": "output", "name": "y", "type": "float16", "shape": [8]},
                {"param_type": "workspace", "user_workspace_size": 4096},
            ]
        }
    ],
}


@pytest.fixture
def convert(cli, tmp_path):
    def call(source, *options, name="source.json"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(source if isinstance(source, str) else json.dumps(source))
        converted = cli("convert", name, *options)
        if converted.json:
            SCHEMA.validate(converted.json)
        return converted

    return call


def values(config):
    return {attr["name"]: attr["value"] for attr in config["attrs"]}


def test_a_param_file_gives_a_template_whose_placeholders_are_flagged(convert, cli):
    converted = convert(PARAM, name="Pick_1f_param.json")
    (listed,), weight = converted.json["inputs"]
    assert (listed["name"], listed["dtype"], listed["param_type"]) == ("xs0", "float32", "required")
    assert (weight["dtype"], weight["format"], weight["param_type"]) == ("float64", "NZ", "optional")
    assert converted.json["outputs"][0]["data_file"] != weight["data_file"]
    assert ("entry 0 of 2" in converted.err, "eps.value" in converted.err) == (True, True)

    assert cli("json", "convert", "--binary-op-json", "Pick_1f_param.json", "--converted-json", "c.json").status == 0
    checked = cli("check", "c.json")
    assert checked.status == 1
    assert all(
        f"{what} is still to fill in" in checked.out for what in ("shape of xs0", "value of axes", "value of eps")
    )
    assert "ascend-gui convert" in cli("check", "Pick_1f_param.json").out


def test_real_attr_values_are_kept(convert, tmp_path):
    assert values(convert(PARAM, name="pick_binary.json").json) == {"axes": [], "eps": 0}
    convert(INI, name="out/autogen/aic-ascend910b-ops-info.ini")
    built = convert(PARAM, name="out/op_kernel/binary/ascend910b/gen/Pick_1f_param.json")
    assert values(built.json) == {"axes": [1, 2], "eps": 1e-12}


def test_ops_info_is_read_in_columns(convert):
    assert "--op: Pick, Other" in convert(INI).err
    assert len(convert(INI, "--list").out.splitlines()) == 3
    assert "from 0 to 1" in convert(INI, "--op", "Pick", "--entry", "2").err
    config = convert(INI, "--op", "pick", "--entry", "1").json
    assert [(each["name"], each["dtype"]) for each in config["inputs"]] == [("x", "float32"), ("last", "")]
    assert list(values(config).items()) == [("eps", 1e-12), ("axes", [1, 2]), ("mode", "50%")]
    untidy = INI.replace("eps,axes,mode", '"eps,axes,mode"').replace("\n", "\r")
    assert convert(untidy, "--op", "Pick", "--entry", "1").json == config
    assert values(convert(OPS_INFO).json) == {"k": None}
    assert "list 2 and 3 combinations" in convert(INI.replace("int8,", "int8,int16,")).err
    assert convert(INI.replace("int8,", "int8,int16,"), "--op", "Other").status == 0
    assert "Line 2 is neither" in convert(INI.replace("input10.name=", "")).err


def test_msopgen(convert):
    config = convert(MSOPGEN, "--entry", "1").json
    assert [each["dtype"] for each in (*config["inputs"], *config["outputs"][0])] == ["bfloat16", "", "float32"]
    assert values(config)["on"] is False


def test_cases_keep_their_shapes_and_files(convert, tmp_path):
    config = convert(MSOPST, "--entry", "2").json
    data, absent = config["inputs"]
    assert (data["dtype"], data["shape"], Path(data["data_file"])) == ("float16", [3, 4], tmp_path / "in/x.bin")
    assert (absent["shape"], absent["param_type"], config["outputs"][0]["shape"]) == (None, "optional", [5, 4])
    assert values(config) == {"k": 2**63 - 1}

    config = convert(ACL).json
    assert [each["name"] for each in config["inputs"][0]] == ["x0", "x1"]
    assert config["outputs"][0]["ori_shape"] == [1, 3, 2, 2]

    profile = convert(MSPROF)
    assert [each["param_type"] for each in profile.json["params"]] == ["input", "output"]
    assert "workspace parameter is left out" in profile.err


def test_the_values_and_ranges_of_a_case_reach_its_data(convert, cli):
    listed = convert(VALUED, "--list").out.splitlines()
    expected = "int32 [500] 3…5", "int32 [500] 20…21", "int8 [500] 3…5", "int8 [500] 20…21"
    assert all(words in line for words, line in zip(expected, listed, strict=True))
    assert "beta distribution of odd is not carried over" in convert(VALUED, "--entry", "1", "-o", "c.json").err
    assert cli("generate", "c.json").status == 0
    assert np.fromfile("dims.bin", "i8").tolist() == [1, -2, 3, 2**63 - 1]
    assert set(np.fromfile("ranks.bin", "i4")) == {20, 21}
    noise = np.fromfile("noise.bin", "f4")
    assert (noise.mean(), noise.std()) == pytest.approx((10, 2), abs=0.1)

    cli("generate", "c.json", "--force", "--value", "7")
    assert set(np.fromfile("ranks.bin", "i4")) == {7}


def test_nothing_is_replaced_unasked_and_the_source_never(convert, tmp_path):
    (tmp_path / "mine.json").write_text("mine")
    assert (convert(ACL, "-o", "mine.json").status, (tmp_path / "mine.json").read_text()) == (2, "mine")
    assert convert(ACL, "-o", "mine.json", "--force").status == 0
    assert convert(ACL, "-o", "./source.json", "--force").status == 2
    assert json.loads((tmp_path / "source.json").read_text()) == ACL


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('[{"op": 1，}]', "source.json:1:10: Expected"),
        ('{"op_type": "A"}', "a config already"),
        ("[1]", "not describe"),
        ('[{"output_desc": []}]', "op is missing"),
    ],
)
def test_other_files_are_named_for_what_they_are(convert, text, message):
    assert message in convert(text).err


@pytest.mark.parametrize("source", [PARAM, OPS_INFO, MSOPGEN, MSOPST, VALUED, ACL, MSPROF])
def test_a_damaged_source_gives_a_sound_config_or_a_message(source):
    rng = random.Random(0)
    for number in range(len(list(members(source)))):
        for value in rng.sample(VALUES, 4):
            damaged = copy.deepcopy(source)
            path, parent = list(members(damaged))[number]
            parent[path[-1]] = value
            try:
                template = read_templates(Document(json.dumps(damaged), Path("s.json")))[0]
            except UserError as error:
                assert "s.json" in str(error)
            else:
                assert SCHEMA.is_valid(template.config) and isinstance(template.summary, str)


def test_every_file_of_the_corpus_opens_or_converts(corpus, tmp_path):
    files = sorted(file for file in (corpus / "files").glob("*/*") if file.suffix in (".json", ".ini"))
    assert len(files) > 30
    faults = set()
    for file in files:
        document = Document.load(file)
        assert is_template(document) != file.parent.name.startswith("ascendebug"), file
        documents = [document]
        if is_template(document):
            documents = [new_document(each.config, tmp_path / "c.json") for each in read_templates(document)]
            assert all(SCHEMA.is_valid(each.root.value) for each in documents), file
        for each in documents[:: max(1, len(documents) // 8)]:
            unknown = each.apply(set_value(each, ("op_type",), "Unknown"))  # leaves out what built-in operators ask
            faults |= {error.message for error in check(unknown).errors if not error.about_data}
    true_faults = ("still to fill in", "cannot read", "The key outputs is missing")
    assert [fault for fault in faults if not any(words in fault for words in true_faults)] == []
