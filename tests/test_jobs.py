import os

import pytest

from ascend_gui.jobs import run_job, side_by_side


def job(log, name, turns, fails=False):
    try:
        for _turn in range(turns):
            log.append(name)
            yield 0
    finally:
        log.append(name.upper())
    if fails:
        raise ValueError(name)
    return name


@pytest.fixture(autouse=True)
def two_cores(monkeypatch):
    monkeypatch.setattr(os, "cpu_count", lambda: 2)


def test_a_job_runs_on_each_core_and_the_results_keep_their_order():
    log = []
    assert run_job(side_by_side([job(log, "a", 4), job(log, "b", 1), job(log, "c", 1)])) == ["a", "b", "c"]
    assert "".join(log) == "abaBacaCA"


def test_the_first_jobs_error_is_raised_and_the_others_are_stopped():
    log = []
    with pytest.raises(ValueError, match="a"):
        run_job(side_by_side([job(log, "a", 4, fails=True), job(log, "b", 1, fails=True), job(log, "c", 99)]))
    assert log[-1] == "C" and log.count("c") < 5
