import time

import pytest

from ascend_gui.jobs import run_job
from ascend_gui.termination import USERS_CLOCK, TimeUp, time_limit


def test_a_limit_counts_only_while_the_users_clock_runs():
    reached = []
    with pytest.raises(TimeUp), time_limit(0.5):
        with USERS_CLOCK.stopped():
            time.sleep(0.7)
        reached.append("after the build")
        time.sleep(30)
    assert reached


def test_time_that_ends_while_a_job_reports_its_progress_still_ends_in_the_job():
    def job():
        try:
            with time_limit(0.2):
                yield 0
                time.sleep(30)
        except TimeUp:
            return "stopped here"

    assert run_job(job(), lambda _share: time.sleep(30)) == "stopped here"
