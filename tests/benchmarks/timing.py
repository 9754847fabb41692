import os
import subprocess
import sys
import time
from dataclasses import dataclass


@dataclass
class Timing:
    work: str
    ours: float
    baseline: str
    theirs: float
    at_most: float | None = None  # the target for ours / theirs
    megabytes: float | None = None

    def __str__(self):
        ratio = self.ours / self.theirs
        memory = f", {self.megabytes:.0f} MB" if self.megabytes else ""
        target = f"{_ratio(self.at_most)}: {'met' if ratio <= self.at_most else 'MISSED'}" if self.at_most else ""
        cells = self.work, _time(self.ours) + memory, self.baseline, _time(self.theirs), _ratio(ratio), target
        return f"| {' | '.join(cells)} |"


class Memory(Timing):
    """A row whose figures are peak megabytes."""

    def __str__(self):
        ratio = self.ours / self.theirs
        target = f"{self.at_most}x its memory: {'met' if ratio <= self.at_most else 'MISSED'}"
        cells = self.work, f"{self.ours:.0f} MB", self.baseline, f"{self.theirs:.0f} MB", f"{ratio:.2f}x its memory"
        return f"| {' | '.join(cells)} | {target} |"


def _time(seconds):
    unit, scale = ("s", 1) if seconds >= 1 else ("ms", 1e3) if seconds >= 1e-3 else ("µs", 1e6)
    return f"{seconds * scale:.3g} {unit}"


def _ratio(ratio):
    return f"{1 / ratio:.1f}x faster" if ratio < 1 else f"{ratio:.1f}x its time"


def fastest(work, rounds=5):
    """Seconds."""
    times = []
    for _ in range(rounds):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def process_megabytes(*arguments):
    """The peak memory of `python ARGUMENTS`."""
    # A child of ours would start with our own peak, so a small process in between starts it.
    between = (
        "import os, subprocess, sys; child = subprocess.Popen(sys.argv[1:], stdout=subprocess.DEVNULL); "
        "_, status, usage = os.wait4(child.pid, 0); print(os.waitstatus_to_exitcode(status), usage.ru_maxrss)"
    )
    command = [sys.executable, *map(str, arguments)]
    status, kilobytes = map(
        int, subprocess.check_output([sys.executable, "-S", "-c", between, *command], env=_OFFSCREEN).split()
    )
    assert status in (0, 1), command
    return kilobytes / 1000


def process_seconds(*arguments, rounds=5):
    def once():
        ended = subprocess.run([sys.executable, *map(str, arguments)], env=_OFFSCREEN, capture_output=True, text=True)
        assert ended.returncode in (0, 1) and "Traceback" not in ended.stderr, ended.stderr

    return fastest(once, rounds)


_OFFSCREEN = os.environ | {"QT_QPA_PLATFORM": "offscreen"}
