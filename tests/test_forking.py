import signal
import subprocess
import sys

import pytest

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks")
START = "import os, signal, time\nfrom ascend_gui.forking import in_forked_processes\nparent = os.getpid()\n"


def run(code):
    """In a process of its own, as this one has threads. It returns once every child has closed its output too."""
    return subprocess.run([sys.executable, "-c", START + code], capture_output=True, text=True, timeout=60)


def test_results_come_in_order_from_other_processes():
    ended = run("print(list(in_forked_processes(lambda n: (n * n, os.getpid() == parent), 11, batch=2)))")
    assert ended.stdout == f"{[(n * n, False) for n in range(11)]}\n"


def test_the_work_of_a_killed_child_is_still_done():
    ended = run(
        "work = lambda n: os.kill(os.getpid(), signal.SIGKILL) if n == 5 and os.getpid() != parent else n\n"
        "print(list(in_forked_processes(work, 20, batch=2)))"
    )
    assert ended.stdout == f"{list(range(20))}\n"


def test_an_error_is_raised_once_in_the_parent():
    ended = run("list(in_forked_processes(lambda n: 1 / (n - 5), 20, batch=2))")
    assert ended.returncode == 1 and ended.stderr.count("ZeroDivisionError") == 1


def test_closing_ends_children_that_are_busy():
    ended = run(
        "results = in_forked_processes(lambda n: time.sleep(600 * n), 20, batch=1)\n"
        "next(results), results.close(), os.wait()"
    )
    assert "ChildProcessError" in ended.stderr


def test_children_end_when_their_parent_is_killed():
    ended = run(
        "results = in_forked_processes(lambda n: bytes(1 << 20), 1000, batch=1)\n"
        "next(results), os.kill(parent, signal.SIGKILL)"
    )
    assert ended.returncode == -signal.SIGKILL
