import pytest

from ascend_gui.config.document import Document
from ascend_gui.jobs import run_job
from ascend_gui.presenters.lessons import lessons, lessons_about
from ascend_gui.workflows.configs.check import check
from ascend_gui.workflows.configs.samples import copy_samples
from ascend_gui.workflows.run.files import emulate


@pytest.mark.parametrize("name", lessons())
def test_a_lesson_starts_sound_and_unsolved_and_its_solution_solves_it(name, tmp_path):
    lesson, document = lessons()[name], Document.load(*copy_samples([name], tmp_path))
    assert not check(document).errors
    assert not lesson.is_solved(run_job(emulate(check(document))))
    if lesson.solution.kernel:
        (document.path.parent / lesson.file).write_text(lesson.solved_kernel(), encoding="utf-8")
    solved = check(document.apply(lesson.solving_edit(document)), cores=lesson.solution.cores or None)
    assert not solved.errors
    assert lesson.is_solved(run_job(emulate(solved)))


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
    assert {cli("run", config).status for config in configs} == {0, 1}
