import json
import os
import random
import subprocess
import sys
import zipfile
from pathlib import Path, PureWindowsPath

import numpy as np
import pytest

from ascend_gui.config.checks.files import repoint
from ascend_gui.config.document import Document
from ascend_gui.config.edits import set_value
from ascend_gui.workflows.configs.check import check
from tests.config.test_edits import VALUES, members
from tests.configs import rewrite, write_config


@pytest.fixture
def config(tmp_path):
    x = np.zeros((4, 8), "f2")
    return write_config(tmp_path, "Mine", {"x": x, "y": x}, {"z": x}, {"axes": [1], "eps": 0.5})


def problems(document):
    return [problem for problem in check(document).problems if "relative path" not in problem.message]


@pytest.mark.parametrize(
    ("old", "new", "severity", "message", "fixed"),
    [
        ('"float16"', '"flaot16"', "error", "Did you mean float16?", True),
        ('"float16"', '"half"', "warning", "spells “half” as float16", True),
        ('"float16"', '"complex32"', "error", "cannot read", False),
        ('"float16"', '""', "error", "still to fill in", False),
        ('"ND"', '"NCWH"', "error", "is not a format", True),
        ('"shape"', '"shpae"', "error", "Did you mean shape?", True),
        ('"data_file": "z', '"datafile": "z', "error", "Did you mean data_file?", True),
        ('"outputs"', '"output"', "error", "Did you mean outputs?", True),
        ('"gen_data": false', '"gen_data": "False"', "error", "must be true or false", True),
        ('"required"', '"requierd"', "error", "must be required or optional", True),
        ('"ND"', '"ND", "generate": {"rnage": [0, 1]}', "warning", "Did you mean range?", True),
        ('"ND"', '"ND", "generate": {"range": [0]}', "error", "range must be two numbers", False),
        ('"format": "ND",', "", "warning", "wants a format", True),
        ("0.5", '"big"', "error", 'eps must be of type float, which "big" is not', True),
        ("0.5", "null", "warning", "The value of eps is still to fill in", False),
        ('"list_int"', '"int"', "error", "axes must be of type int", True),
        ('"list_int"', '"list_itn"', "warning", "Did you mean list_int?", True),
        ('"ignore": false,', '"ignore": true, "ignore": false,', "warning", "ignore stands twice", True),
        ('"name": "y"', '"name": "x"', "error", "x is used twice", True),
        ('"name": "eps"', '"name": "axes"', "error", "axes is used twice", True),
        ('"name": "eps"', '"name": "eps\\u200b "', "error", "spaces around it", True),
        ("4,", '"4",', "error", "Each item of shape must be a whole number", True),
        ("4,", "NaN,", "error", "Each item of shape must be a whole number", False),
        ("4,", "-1,", "error", "shape of x is still to fill in", True),
        ("4,", "4.0,", "error", "without a point", True),
        ("4,", "2,", "error", "has 64 bytes, but float16 [2, 8] needs 32", True),
        ('"ignore": false', '"ignore": true', "error", "ignore may not be true", True),
        ('"z.bin"', '"x.bin"', "warning", "share the file name x.bin", False),
        ('"x.bin"', '"/home/hw/run/x.bin"', "error", "x.bin does not exist", True),
        ('"x.bin"', r'"D:\\run\\x.bin"', "error", "x.bin does not exist" if os.name == "nt" else "Windows path", True),
        ('"x.bin"', r'".\x.bin"', "error", "backslash", True),
        ('"x.bin"', '""', "error", "x has no data_file", True),
        ('"x.bin"', f'"{"x" * 300}"', "error", "does not exist", False),
        ('"x.bin"', '"x.bin", // the left one\n', "warning", "strict JSON", True),
        ('"op_type": "Mine",', "“op_type”：“Mine”，", "error", "full-width quote", True),
        ('"Mine",', '"Mi，ne”,', "error", "full-width quote", True),
    ],
)
def test_each_slip_is_named_once_and_its_first_fix_mends_it(config, old, new, severity, message, fixed):
    rewrite(config, old, new)
    document = Document.load(config)
    (problem,) = problems(document)
    assert (problem.severity, message in problem.message) == (severity, True), problem.message
    changes = [fix.change for fix in problem.fixes if callable(fix.change)]
    assert bool(changes) == fixed
    if fixed:
        assert problems(document.apply(changes[0](document))) == []


def test_every_form_is_sound(tmp_path):
    def tensor(name, file, **keys):
        (tmp_path / file).write_bytes(bytes(8))
        return {"name": name, "dtype": "int32", "shape": [2], "data_file": str(tmp_path / file), **keys}

    fixed = {"format": "ND", "param_type": "required"}
    scalar = {"name": "n", "dtype": "uint64", "shape": None, "data_value": 2**64 - 1}
    absent = {"name": "bias", "dtype": "int32", "shape": None, "param_type": "optional", "data_file": None}
    for form in (
        {
            "inputs": [[tensor("a", "a.bin", **fixed), tensor("b", "b.bin", **fixed)], scalar, absent],
            "outputs": [tensor("a", "want.bin", **fixed, value_depend="true", mine=1)],
            "checkpoint_dump_path": "",
        },
        {
            "params": [
                tensor("a", "want.bin", param_type="output"),
                [tensor("a", "a.bin", param_type="input")],
                scalar | {"param_type": "input"},
            ],
            "kernel_info": {"kernel_source": ["k.cpp"], "kernel_name": "k", "kernel_includes": []},
        },
    ):
        assert check(Document(json.dumps({"op_type": "Mine", **form}), tmp_path / "c.json")).problems == []


def test_files_that_pose_as_raw_data(config, tmp_path):
    with (tmp_path / "x.bin").open("wb") as stream:
        np.save(stream, np.zeros((4, 8), "f2"))
    with zipfile.ZipFile(tmp_path / "y.bin", "w") as archive:
        archive.writestr("data", "0")
    npy, archive = problems(Document.load(config))
    assert (".npy file" in npy.message, "zip archive" in archive.message) == (True, True)


def test_a_file_that_was_sound_is_judged_again_once_it_changes(config, tmp_path):
    assert problems(Document.load(config)) == []
    (tmp_path / "x.bin").write_bytes(bytes(2))
    (problem,) = problems(Document.load(config))
    assert "has 2 bytes" in problem.message


def test_the_same_slip_in_two_entries_is_named_at_each(tmp_path):
    config = {"op_type": "Mine", "inputs": [1, 1, True], "outputs": []}
    found = problems(Document(json.dumps(config), tmp_path / "c.json"))
    assert [(each.path[1], each.message.split()[-1]) for each in found] == [(0, "1."), (1, "1."), (2, "true.")]


def test_a_layout_that_we_know_is_not_called_unknown(tmp_path):
    image = {"dtype": "float16", "format": "NC1HWC0_C04", "shape": [1, 3, 2, 2], "data_file": "x.bin"}
    np.zeros((1, 1, 2, 2, 4), "f2").tofile(tmp_path / "x.bin")
    assert problems(Document.load(write_config(tmp_path, "Mine", {"x": image}, {}))) == []


def test_the_dtype_and_shape_that_fit_a_file_are_offered(config, tmp_path):
    np.zeros((4, 8), "f4").tofile(tmp_path / "x.bin")
    np.save(tmp_path / "y.npy", np.zeros((3, 5), "i1"))
    rewrite(config, "y.bin", "y.npy")
    document = Document.load(config)
    raw, npy = problems(document)
    assert {"Set shape to [8, 8]", "Set dtype to float32"} <= {fix.title for fix in raw.fixes}
    entry = document.apply(npy.fixes[0].change(document)).value_at(("inputs", 1))
    assert (entry["dtype"], entry["shape"]) == ("int8", [3, 5])


def test_paths_are_made_absolute_or_moved(config, tmp_path):
    document = Document.load(config)
    (relative,) = check(document).problems
    absolute = check(document.apply(relative.fixes[0].change(document)))
    assert (absolute.problems, absolute.config.inputs[0].data_file) == ([], (tmp_path / "x.bin").as_posix())

    rewrite(config, '"x.bin"', '"/srv/job/input/x.bin"')
    (tmp_path / "copy/input").mkdir(parents=True)
    (tmp_path / "copy/input/x.bin").touch()
    checked = check(Document.load(config))
    moved = check(checked.document.apply(repoint(checked.document, checked.workspace, tmp_path / "copy")))
    assert [Path(spec.data_file) for spec in moved.config.inputs] == [
        tmp_path / "copy/input/x.bin",
        tmp_path / "copy/y.bin",
    ]


def test_a_slow_extra_of_jsonschema_is_left_for_others_to_import(config, tmp_path):
    (tmp_path / "rfc3987_syntax.py").write_text("print('imported'); is_valid_syntax = None")
    code = "from ascend_gui.cli import main; main(['check', 'config.json']); print('checked'); import rfc3987_syntax"
    printed = subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path, text=True, encoding="utf-8")
    assert printed.split()[-2:] == ["checked", "imported"]


def test_no_value_in_any_place_breaks_the_checks_or_their_fixes(add_custom):
    document, rng = Document.load(add_custom), random.Random(1)
    for path, _parent in members(document.root.value):
        for value in rng.sample([*VALUES, [-2], [2**70], "\ud800"], 3):
            changed = document.apply(set_value(document, path, value))
            for problem in check(changed).problems:
                assert problem.position(changed)[0] <= changed.text.count("\n")
                for fix in problem.fixes:
                    assert isinstance(fix.change, str) or changed.apply(fix.change(changed)).root.children


def first_fixed(document):
    (problem,) = problems(document)
    return document.apply(problem.fixes[0].change(document))


@pytest.mark.parametrize(
    ("dtype", "slip", "meant"),
    [
        ("int", "3", 3),
        ("int", 3.0, 3),
        ("float", "1e-5", 1e-5),
        ("bool", "False", False),
        ("bool", 1, True),
        ("list_int", 3, [3]),
        ("list_int", "1, 2", [1, 2]),
    ],
)
def test_a_value_in_the_wrong_form_is_mended_and_keeps_its_dtype(config, dtype, slip, meant):
    document = Document.load(config)
    document = document.apply(set_value(document, ("attrs", 0), {"name": "a", "dtype": dtype, "value": slip}))
    assert repr(first_fixed(document).value_at(("attrs", 0))) == repr({"name": "a", "dtype": dtype, "value": meant})


@pytest.mark.parametrize("path", [r"C:\data\x.bin", r"C:\users\x.bin", r"D:\temp\bin\t.bin", r"D:\\a\new.bin"])
def test_any_windows_path_with_single_backslashes_is_mended(config, path):
    rewrite(config, "x.bin", path)
    assert first_fixed(Document.load(config)).value_at(("inputs", 0, "data_file")) == PureWindowsPath(path).as_posix()


def test_the_fix_of_an_item_names_its_list(config):
    document = Document.load(config)
    (problem,) = problems(document.apply(set_value(document, ("inputs", 0, "shape"), [4, "8"])))
    assert [fix.title for fix in problem.fixes] == ["Set shape[1] to 8"]
