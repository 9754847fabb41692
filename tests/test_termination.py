import time

import pytest

from ascend_gui.termination import USERS_CLOCK, TimeUp, time_limit


def test_a_limit_counts_only_while_the_users_clock_runs():
    reached = []
    with pytest.raises(TimeUp), time_limit(0.5):
        with USERS_CLOCK.stopped():
            time.sleep(0.7)
        reached.append("after the build")
        time.sleep(30)
    assert reached
