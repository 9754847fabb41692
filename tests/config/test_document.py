import json
from pathlib import Path

import pytest

from ascend_gui.config.document import Document
from ascend_gui.config.edits import set_value
from ascend_gui.config.workspace import file_name
from ascend_gui.errors import UserError

TEXT = '// 加法\r\n{ "a" :[1,2], /* keep */\r\n\t"b": {"c": 1e-5,},\r\n\t"😀": "x"\r\n}'


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be"])
@pytest.mark.parametrize("bom", ["", "\ufeff"])
def test_a_save_keeps_every_byte_that_was_not_edited(tmp_path, encoding, bom):
    path = tmp_path / "c.json"
    path.write_bytes((bom + TEXT).encode(encoding))
    document = Document.load(path)
    document.apply(set_value(document, ("a",), [3, 4, 5])).save()
    assert path.read_bytes() == (bom + TEXT.replace("[1,2]", "[3,4,5]")).encode(encoding)


def test_a_new_key_takes_the_indent_of_its_neighbours():
    document = Document(TEXT, Path())
    assert document.apply(set_value(document, ("d",), None)).text == TEXT.replace('"x"', '"x",\r\n\t"d": null')


def test_values_are_those_of_pythons_json():
    text = r'{"n": [18446744073709551615, -0.0, 1E+2, true, null], "s": "\u4e2d\n\"", "n": [[], {}]}'
    assert Document(text, Path()).root.value == json.loads(text)


def places(node):
    return node.key, node.key_start, node.start, node.end, node.comma, node.value, [*map(places, node.children)]


@pytest.mark.parametrize(
    "text", [' {"a\\":" :\t[1 , [ ], {}] ,\r\n"": {"b,": "]"}, "😀": -Infinity }\n', "[[[1e5]],null]", ' "x" ', "[]"]
)
def test_a_comment_at_the_end_changes_no_place(text):
    """Strict JSON takes another way through the parser."""
    assert places(Document(text, Path()).root) == places(Document(text + "//", Path()).root)


@pytest.mark.parametrize(
    ("text", "message", "position"),
    [
        ('{"a": 1，\n"b": 2}', "full-width comma", (1, 8)),
        ('{“a": 1}', "full-width quote", (1, 2)),
        ('{"a”: "b"}', "full-width quote", (1, 4)),
        ('{"a": "b”,\n"c": 1}', "full-width quote", (1, 9)),
        ('{"a":\xa01}', "no-break space", (1, 6)),
        ('{"a": True}', "found “True”", (1, 7)),
        ('{"a": 1\n "b": 2}', "a comma", (2, 2)),
        ('{"a": "C:\\data"}', "backslash", (1, 10)),
        ("", "end of the file", (1, 1)),
        ("[" * 100, "limit of 64", (1, 65)),
        ("[" * 65 + "]" * 65, "limit of 64", (1, 65)),
    ],
)
def test_a_fault_has_a_cause_and_a_place(text, message, position):
    document = Document(text, Path())
    assert message in str(document.parsed)
    assert document.position(document.parsed.offset) == position


def test_bytes_that_are_not_unicode_are_named(tmp_path):
    (tmp_path / "c.json").write_bytes("{}".encode("utf-16")[:-1])
    with pytest.raises(UserError, match="not Unicode"):
        Document.load(tmp_path / "c.json")


def test_a_save_goes_through_a_link_and_keeps_the_mode(tmp_path):
    real, link = tmp_path / "real.json", tmp_path / "link.json"
    real.write_text("{}")
    real.chmod(0o600)
    link.symlink_to(real)
    Document("[]", link).save()
    assert (link.is_symlink(), real.read_text(), real.stat().st_mode & 0o777) == (True, "[]", 0o600)


@pytest.mark.parametrize("name", ["../x", "..", "/etc/x", "a\\b", "C:x", ""])
def test_a_name_stays_in_its_folder(tmp_path, name):
    assert (tmp_path / file_name(name)).resolve().parent == tmp_path.resolve()
