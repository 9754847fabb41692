import json
import os
import plistlib
import re
import runpy
import subprocess
import sys
from pathlib import Path
from string import Formatter
from types import SimpleNamespace

import pytest
from babel.messages.pofile import read_po

from ascend_gui import i18n
from ascend_gui.cli.arguments import COMMANDS
from ascend_gui.state import state_folder

tool = SimpleNamespace(**runpy.run_path(str(Path(__file__).parents[1] / "packaging" / "translations.py")))
CHINESE = re.compile("[\u4e00-\u9fff]")
ADVICE = "Run packaging/translations.py; see docs/translating.md."
# Python 3.10 does not pass the word "argument" through gettext.
UNTRANSLATED = "expected|invalid" + "|argument" * (sys.version_info >= (3, 11))
PO = tool.LOCALE / "zh_CN.po"


@pytest.fixture(scope="module")
def catalog():
    return tool.merged(PO)


@pytest.fixture
def chinese(monkeypatch):
    monkeypatch.setenv("LANGUAGE", "zh_CN")


def fixed_parts(text):
    """What a translation must keep: placeholders with their formats, options, file patterns and access keys."""
    fields = {field[1:] for field in Formatter().parse(text) if field[1] is not None}
    return fields | set(re.findall(r"%(?:\(\w+\))?[sr]|--[a-z][-a-z]+|\*\.\w+|;;|&\w", text))


def test_every_message_is_translated(catalog):
    assert [message.id for message in catalog if not all(tool.forms(message.string))] == [], ADVICE


def test_the_files_are_current(catalog, tmp_path):
    """So they hold no fuzzy or unused message either. The names of source files may lag."""

    def entries(file):
        with file.open("rb") as stream:
            read = read_po(stream)
        return {(each.context, each.id): (each.string, each.fuzzy) for each in read if each.id}, read.obsolete

    tool.save(catalog, fresh := tmp_path / PO.name)
    assert entries(PO) == entries(fresh), ADVICE
    assert PO.with_suffix(".mo").read_bytes() == fresh.with_suffix(".mo").read_bytes(), ADVICE


def test_translations_keep_their_placeholders(catalog):
    wrong = [
        (message.id, translation)
        for message in catalog
        for translation in tool.forms(message.string)
        if message.id and translation and fixed_parts(translation) != fixed_parts(tool.forms(message.id)[-1])
    ]
    assert not wrong


@pytest.mark.parametrize(
    ("variables", "expected"),
    [
        *(
            ({"LANG": name}, "zh_CN")
            for name in ("zh_CN.UTF-8", "zh_CN.GB18030", "zh_SG", "zh-Hans-CN", "zh", "zh.UTF-8")
        ),
        *(({"LANG": name}, "en") for name in ("zh_TW.UTF-8", "zh-Hant", "zh_HK", "de_DE", "C")),
        ({"LC_ALL": "C.UTF-8", "LC_MESSAGES": "zh_CN", "LANG": "zh_CN"}, "en"),
        ({"LC_ALL": "", "LC_MESSAGES": "zh_CN", "LANG": "en_US"}, "zh_CN"),
        ({"LANGUAGE": "fr:zh_CN:en", "LC_ALL": "en_US"}, "zh_CN"),
        ({"LANGUAGE": "en_GB:zh_CN", "LANG": "zh_CN"}, "en"),
    ],
)
def test_the_language_follows_the_environment(no_locale, monkeypatch, variables, expected):
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    assert i18n.language() == expected


@pytest.fixture
def no_locale(monkeypatch):
    for name in ("LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG"):
        monkeypatch.delenv(name, raising=False)


@pytest.mark.parametrize(("identifier", "expected"), [(0x0804, "zh_CN"), (0x0404, "en"), (0x0409, "en")])
def test_the_language_follows_windows(no_locale, monkeypatch, identifier, expected):
    kernel32 = SimpleNamespace(GetUserDefaultUILanguage=lambda: identifier)
    monkeypatch.setattr("ctypes.windll", SimpleNamespace(kernel32=kernel32), raising=False)
    monkeypatch.setattr(i18n, "sys", SimpleNamespace(platform="win32"))
    assert i18n.language() == expected


def test_the_language_follows_macos(no_locale, monkeypatch, tmp_path):
    monkeypatch.setattr(Path, "home", lambda: tmp_path)
    monkeypatch.setattr(i18n, "sys", SimpleNamespace(platform="darwin"))
    assert i18n.preferred_language() == "en"
    (folder := tmp_path / "Library" / "Preferences").mkdir(parents=True)
    (folder / ".GlobalPreferences.plist").write_bytes(plistlib.dumps({"AppleLanguages": ["zh-Hans-US", "en-US"]}))
    assert i18n.preferred_language() == "zh_CN"


@pytest.mark.parametrize(
    ("system", "settings", "expected"),
    [
        ("en", '{"language": "zh_CN"}', "zh_CN"),
        ("zh_CN", '{"language": "en"}', "en"),
        *(("zh_CN", text, "zh_CN") for text in ('{"language": ""}', '{"language": [1]}', "[]", "{")),
    ],
)
def test_the_setting_overrides_the_system(monkeypatch, system, settings, expected):
    monkeypatch.setenv("LANGUAGE", system)
    state_folder().mkdir()
    (state_folder() / "settings.json").write_text(settings)
    assert i18n.language() == expected


def test_an_empty_message_stays_empty(chinese):
    assert i18n._("") == ""


def test_a_run_and_its_report_are_in_chinese(chinese, cli, add_custom, tmp_path):
    out = cli("run", add_custom, "--report", "report.html").out
    report = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert '<html lang="zh-CN">' in report
    for text in (
        "32 个元素中有 29 个未通过",
        "可能原因：只有第一段正确",
        "前 3 个元素正确，其余出错。它们来自",
        "标杆",
    ):
        assert text in out
        assert text in report


@pytest.mark.parametrize("command", ["run", "check"])
def test_json_changes_only_in_its_sentences(cli, add_custom, command):
    def assert_alike(english, chinese):
        if isinstance(english, dict):
            assert list(english) == list(chinese)
            assert_alike(list(english.values()), list(chinese.values()))
        elif isinstance(english, list):
            for pair in zip(english, chinese, strict=True):
                assert_alike(*pair)
        elif not (isinstance(english, str) and " " in english):
            assert english == chinese

    english = cli(command, add_custom, "--json").json
    i18n.use_language("zh_CN")
    chinese = cli(command, add_custom, "--json").json
    assert_alike(english, chinese)
    assert CHINESE.search(json.dumps(chinese, ensure_ascii=False))


@pytest.mark.parametrize("command", [[], *([name] for name in COMMANDS)])
def test_help_is_in_chinese(chinese, cli, capsys, command):
    with pytest.raises(SystemExit):
        cli(*command, "--help")
    out = capsys.readouterr().out
    assert out.startswith("用法：")
    assert not re.search(r"\b(the|and|options|arguments)\b", out)


@pytest.mark.parametrize(
    "arguments",
    ["run", "run a --nope", "run a --block-num x", "run a --chip", "generate a --range 1", "json x", "run a --json=1"],
)
def test_argparse_complains_in_chinese(chinese, cli, capsys, arguments):
    with pytest.raises(SystemExit):
        cli(*arguments.split())
    complaint = capsys.readouterr().err.splitlines()[-1].partition("：错误：")[2]
    assert CHINESE.search(complaint)
    assert not re.search(UNTRANSLATED, complaint)


@pytest.mark.parametrize(("encoding", "expected"), [("gbk", "不存在"), ("ascii", "does not exist")])
def test_a_terminal_that_cannot_show_chinese_gets_english(chinese, encoding, expected):
    command = [sys.executable, "-m", "ascend_gui", "run", "absent.json"]
    ended = subprocess.run(command, env=os.environ | {"PYTHONIOENCODING": encoding}, capture_output=True)
    assert expected in ended.stderr.decode(encoding)
