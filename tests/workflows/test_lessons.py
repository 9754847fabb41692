"""tests/window/test_learning.py plays each lesson from its start to its own solution. Here are the other answers."""

import pytest

from ascend_gui.config.document import Document
from ascend_gui.config.edits import set_values
from ascend_gui.errors import UserError
from ascend_gui.jobs import run_job
from ascend_gui.presenters.glossary import with_terms
from ascend_gui.presenters.lesson_files import read_lesson, write_lesson_folder
from ascend_gui.presenters.lessons import Lesson, Marking, json_path, lessons, lessons_about
from ascend_gui.presenters.marking import Mark, mark
from ascend_gui.workflows.configs.check import check
from ascend_gui.workflows.configs.samples import STARTER, copy_samples
from ascend_gui.workflows.run.files import emulate
from ascend_gui.workflows.run.stop import RunStopped
from tests.lesson_answers import RIGHT, WRONG


def marked(lesson, document, cores=0):
    checked = check(document, cores=cores or lesson.marking.launch or None)
    assert not checked.errors
    try:
        return run_job(mark(lesson, run_job(emulate(checked))))
    except RunStopped as stopped:
        return Mark(False, str(stopped))


def answered(name, folder, changes):
    """The mark of the solution with these changes: values by their path in the config, or pieces of its code."""
    lesson, document = lessons()[name], Document.load(*copy_samples([name], folder))
    document, sources = document.apply(lesson.solving_edit(document)), lesson.solved_files()
    for old, new in changes.items():
        if old.startswith(("attrs/", "inputs/", "outputs/", "op_type", "reference")):
            document = document.apply(set_values(document, {json_path(old): new}))
        else:
            assert any(old in code for code in sources.values())
            sources = {file: code.replace(old, new) for file, code in sources.items()}
    for file, code in sources.items():
        (document.path.parent / file).write_text(code, encoding="utf-8")
    return marked(lesson, document, lesson.solution.cores)


@pytest.mark.parametrize(("name", "changes"), RIGHT, ids=[name for name, _changes in RIGHT])
def test_another_right_answer_counts(name, changes, tmp_path):
    assert (given := answered(name, tmp_path, changes)).is_solved, given.reason


@pytest.mark.parametrize(("name", "changes", "reason"), WRONG, ids=[each[0] for each in WRONG])
def test_a_wrong_answer_does_not_count(name, changes, reason, tmp_path):
    given = answered(name, tmp_path, changes)
    assert not given.is_solved
    assert reason in given.reason if reason else not given.reason


def test_the_starter_project_passes_a_sweep(cli, tmp_path):
    assert cli("sweep", *copy_samples([STARTER], tmp_path), "--shape", "1", "--shape", "3,70001").status == 0


@pytest.mark.parametrize("name", ["add_custom", "bug_echo", "write_tiling"])
def test_a_teachers_folder_is_a_lesson_wherever_it_is_moved(name, tmp_path):
    (config,) = copy_samples([name], tmp_path / "teacher")
    made = Lesson("第一课", ["One.", "Two."], "Fix <b>it</b>", "", "", marking=Marking(sweep=name == "write_tiling"))
    write_lesson_folder(made, check(Document.load(config)), tmp_path / "out")
    with pytest.raises(UserError, match="exists already"):
        write_lesson_folder(made, check(Document.load(config)), tmp_path / "out")
    (tmp_path / "teacher").rename(tmp_path / "gone")
    document = Document.load((tmp_path / "out").rename(tmp_path / "student") / config.name)
    lesson, course = read_lesson(document.path), lessons()[name]
    assert (lesson.title, lesson.text, lesson.task) == (made.title, made.text, made.task)
    assert not marked(lesson, document).is_solved
    for file, code in course.solved_files().items():
        ((check(document).project or document.path.parent) / file).write_text(code, encoding="utf-8")
    document = document.apply(
        set_values(document, {json_path(key): each for key, each in course.solution.values.items()})
    )
    assert marked(lesson, document).is_solved
    assert "no longer" in marked(lesson, document.apply(set_values(document, {("reference",): "x"}))).reason


@pytest.mark.parametrize("text", ["", "[]", '{"title": 3, "task": "x"}', '{"course": "nothing"}', "{"])
def test_a_broken_lesson_file_is_named(text, tmp_path):
    (tmp_path / "a.lesson.json").write_text(text)
    with pytest.raises(UserError, match=r"a\.lesson\.json"):
        read_lesson(tmp_path / "a.json")


def test_a_term_is_linked_once_and_other_text_stays_text():
    assert with_terms("Cores <b> `UB<1>` core HUB", "", set()) == (
        '<a href="core" style="">Cores</a> &lt;b&gt; <code>UB&lt;1&gt;</code> core HUB'
    )
    assert with_terms("op_host/max_tiling.cpp", "", set()) == "op_host/max_tiling.cpp"


@pytest.mark.parametrize(
    ("name", "pattern"),
    [
        ("strides", "row-pitch"),
        ("tiling", "core-slice"),
        ("lost_tail", "tail-32B"),
        ("rounding", "rounding"),
        ("nz_layout", "layout"),
        ("bug_echo", "good-prefix"),
        ("bug_stripes", "lane-periodic"),
        ("bug_drift", "row-pitch"),
    ],
)
def test_the_diagnosis_names_the_fault_that_a_lesson_teaches(name, pattern, cli, tmp_path):
    (result,) = cli("run", *copy_samples([name], tmp_path), "--json").json["results"]
    assert result["outputs"][0]["comparison"]["causes"][0]["pattern"] == pattern
    assert lessons_about(pattern)


def test_every_copied_sample_runs(cli):
    configs = cli("samples", "all").out.splitlines()
    assert len(configs) == len(lessons()) >= 15
    assert (checked := cli("check", *configs)).status == 0 and "relative" not in checked.out
    in_python = [
        config for config, lesson in zip(configs, lessons().values(), strict=True) if ".cpp" not in lesson.file
    ]
    assert {cli("run", config).status for config in in_python if "ub_size" not in config} == {0, 1}
