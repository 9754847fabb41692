import copy
import json
import random
import re
from pathlib import Path

import pytest

from ascend_gui.config import edits, entries
from ascend_gui.config.document import Document
from ascend_gui.config.model import read_config
from ascend_gui.config.values import typed_value
from ascend_gui.errors import UserError

VALUES = (0, -1, 2**64 - 1, 1e-5, True, None, "", "a//b", '加"\\😀', [], [8, 2048], {"k": [1]}, [{"a": 1}, [{"b": 2}]])
CONFIG = {
    "op_type": "ScaleSum",
    "inputs": [
        [{"name": "t0", "dtype": "float16", "shape": [4, 16], "data_file": "t0.bin"}, {"name": "t1"}],
        {"name": "count", "dtype": "uint32", "shape": None, "data_value": 6},
    ],
    "outputs": [{"name": "y", "dtype": "int8", "format": "ND", "shape": [2], "data_file": "y.bin"}],
    "attrs": [],
    "unknown": {},
}


def untidy(value, rng):
    """JSON as people leave it. Comments stand only between the members of the top three levels."""

    def gap(depth):
        comments = [f" /* {rng.random()} */ ", f" // {rng.random()}\r\n"] if depth < 2 else []
        return rng.choice(["", " ", "\r\n\t", "\r\n    ", *comments])

    def text(value, depth):
        if isinstance(value, dict):
            members = [f'"{key}":{gap(9)}{text(item, depth + 1)}' for key, item in value.items()]
        elif isinstance(value, list):
            members = [text(item, depth + 1) for item in value]
        else:
            return json.dumps(value)
        body = ",".join(gap(depth) + member + gap(depth) for member in members)
        body += rng.choice(["", "," + gap(depth)]) if members else ""
        return f"{{{body}}}" if isinstance(value, dict) else f"[{body}]"

    return text(value, 0)


def members(value, path=()):
    for key, item in value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ():
        yield (*path, key), value
        yield from members(item, (*path, key))


def comments(text):
    return re.findall(r"(?:/\*|//) 0\.\d+", text)


@pytest.mark.parametrize("seed", range(40))
def test_random_edits_change_only_their_span_and_undo_restores_the_bytes(tmp_path, seed):
    """Each edit is made to plain Python objects too, which say what the text must mean."""
    rng, model = random.Random(seed), copy.deepcopy(CONFIG)
    original = ("\ufeff" + untidy(model, rng)).encode("utf-16-le")
    (file := tmp_path / "c.json").write_bytes(original)
    document, undo = Document.load(file), []
    for step in range(25):
        path, parent = rng.choice(list(members(model)))
        key, value, node = path[-1], copy.deepcopy(rng.choice(VALUES)), document.root.find(path)
        holder, lost = document.root.find(path[:-1]), []
        action = rng.choice(["set", "add", "remove", "swap", "wrap", "rename"])
        if action == "add" and isinstance(parent[key], list):
            edit, bounds = edits.append(document, path, value), node
            parent[key].append(value)
        elif action == "add":
            is_object = isinstance(parent, dict)
            edit, bounds = edits.append(document, path[:-1], value, f"k{step}" if is_object else None), holder
            parent.update({f"k{step}": value}) if is_object else parent.append(value)
        elif action == "remove" and len(model) > 1:
            edit, bounds = edits.remove(document, path), holder
            lost = comments(document.text[node.start : node.end])
            del parent[key]
        elif action == "swap" and isinstance(parent, list) and key:
            edit, bounds = edits.swap(document, path, (*path[:-1], key - 1)), holder
            parent[key - 1], parent[key] = parent[key], parent[key - 1]
        elif action == "wrap":
            edit, bounds = edits.wrap(document, path), node
            parent[key] = [parent[key]]
        elif action == "rename" and isinstance(parent, dict):
            edit, bounds = edits.rename_key(document, path, f"r{step}"), holder
            parent[f"r{step}"] = parent.pop(key)
        else:
            edit, bounds = edits.set_value(document, path, value), node
            lost = comments(document.text[node.start : node.end])
            parent[key] = value
        changed = document.apply(edit)
        assert changed.root.value == model
        assert changed.text.startswith(document.text[: bounds.start])
        assert changed.text.endswith(document.text[bounds.end :])
        assert sorted(comments(changed.text) + lost) == sorted(comments(document.text))
        assert "\n" not in changed.text.replace("\r\n", "")
        assert json.loads(changed.apply(edits.make_strict(changed)).text) == model
        undo.append(document.inverse(edit))
        document = changed
    for edit in reversed(undo):
        document = document.apply(edit)
    document.save()
    assert file.read_bytes() == original


@pytest.mark.parametrize("indent", [2, 4, "\t"])
def test_new_text_is_laid_out_like_its_neighbours(indent):
    def dumped(value):
        return json.dumps(value, indent=indent)

    first, second = ({"name": name, "dtype": "int", "value": 1} for name in ("a", "a1"))
    document = Document(dumped({"op_type": "X"}), Path())
    for change, attrs in (
        (lambda d: edits.set_attr(d, "a", "int", 1), [first]),
        (lambda d: entries.duplicate(d, ("attrs", 0)), [first, second]),
        (lambda d: edits.wrap(d, ("attrs", 0)), [[first], second]),
        (lambda d: edits.unwrap(d, ("attrs", 0)), [first, second]),
        (lambda d: edits.remove(d, ("attrs", 0)), [second]),
        (lambda d: edits.set_attr(d, "a", "int", 1), [second, first]),
        (lambda d: edits.remove(d, ("attrs", 0), ("attrs", 1), ("attrs", 1, "name")), None),
    ):
        document = document.apply(change(document))
        assert (
            document.text == dumped({"op_type": "X", "attrs": attrs}) if attrs else document.root.value["attrs"] == []
        )


def test_a_comment_stays_on_the_line_that_it_explains():
    document = Document('{\n  "a": 1 // about a\n}', Path())
    assert document.apply(edits.set_value(document, ("b",), 2)).text == '{\n  "a": 1, // about a\n  "b": 2\n}'


def test_copies_get_names_and_files_of_their_own():
    document = Document(json.dumps(CONFIG), Path())
    config = read_config(document.apply(entries.duplicate(document, ("inputs", 0), ("outputs", 0))))
    assert [spec.name for spec in config.tensors] == ["t0", "t1", "t2", "t3", "count", "y", "y1"]
    assert [spec.data_file for spec in config.tensors if spec.data_file] == ["t0.bin", "t2.bin", "y.bin", "y1.bin"]


@pytest.mark.parametrize(
    ("text", "dtype", "value"),
    [
        ("18446744073709551615", "int", 2**64 - 1),
        ("0xFFFFFFFFFFFFFFFF", "int", 2**64 - 1),
        ("-0x1e", "int", -30),
        ("1e-5", "float", 0.00001),
        (".5", "float", 0.5),
        ("-Inf", "float", "-inf"),
        ("True", "bool", True),
        ("0", "bool", False),
        ("1，2 3", "list_int", [1, 2, 3]),
        ("(1, -2)", "list_int", [1, -2]),
        ("{}", "list_int", []),
        ("{{1,2},{3}}", "list_list_int", [[1, 2], [3]]),
        ("NCHW, nd", "list_string", ["NCHW", "nd"]),
        ("007", "string", "007"),
        ("None", "list_int", None),
    ],
)
def test_typed_values(text, dtype, value):
    assert repr(typed_value(text, dtype)) == repr(value)


@pytest.mark.parametrize("text", ["abc", "1e999", "[1", "1,,2"])
def test_what_is_no_value_is_refused(text):
    with pytest.raises(UserError, match="not a number"):
        typed_value(text, "list_int")


@pytest.mark.parametrize("inside", [" // one\n 1 // two\n", "/* one */ 1 /* two */,", "\n 1 /* one */, // two\n "])
def test_taking_members_out_of_a_list_keeps_its_comments(inside):
    document = Document(f"[\n [{inside}], 2]", Path())
    unwrapped = document.apply(edits.unwrap(document, (0,)))
    assert unwrapped.root.value == [1, 2]
    assert re.findall("one|two", unwrapped.text) == ["one", "two"]
