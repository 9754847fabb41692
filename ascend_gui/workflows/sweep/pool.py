"""Worker processes for the cases of a sweep. A crash or a hang costs one case, and its worker is replaced."""

import gc
import os
import time
from collections import deque
from collections.abc import Mapping
from contextlib import nullcontext, suppress
from dataclasses import dataclass, replace
from multiprocessing.connection import wait
from multiprocessing.process import BaseProcess
from typing import Any

from ascend_gui.diff.verdict.rules import Rule
from ascend_gui.i18n import _
from ascend_gui.jobs import Job
from ascend_gui.workflows.configs.check import CheckedConfig
from ascend_gui.workflows.configs.user_files import Stamps, recording_reads
from ascend_gui.workflows.run.child_process import spawn
from ascend_gui.workflows.run.files import known_sources
from ascend_gui.workflows.sweep.cases import Case
from ascend_gui.workflows.sweep.trial import MOST_SLOWDOWN, Outcome, Trials, time_for

_POLL_SECONDS = 0.05
_GRACE_SECONDS = 120  # for builds and the reference; a kernel stops at its own time limit, and names its line


@dataclass(eq=False)
class _Worker:
    process: BaseProcess
    pipe: Any
    index: int | None = None  # of its case
    deadline: float = 0

    def kill(self) -> None:
        self.process.kill()
        self.process.join()
        self.process.close()
        self.pipe.close()


class Pool:
    def __init__(self, checked: CheckedConfig, rule: Rule, *, keeps_excerpts: bool) -> None:
        self.checked, self.rule, self.keeps_excerpts = checked, rule, keeps_excerpts
        self.size = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
        self.workers: list[_Worker] = []
        self.made_from = known_sources(checked)  # and what the workers report to have read

    def close(self) -> None:
        while self.workers:
            self.workers.pop().kill()

    def run(self, cases: Mapping[int, Case], outcomes: list[Outcome | None]) -> Job[None]:
        """Fills in the outcome of each case, at its index, as it ends."""
        waiting, done = deque(cases), 0
        while done < len(cases):
            self._hand_out(cases, waiting)
            ready = wait([worker.pipe for worker in self.workers if worker.index is not None], _POLL_SECONDS)
            for worker in list(self.workers):
                if (index := worker.index) is not None and (outcome := self._poll(worker, cases[index], ready)):
                    worker.index, done = None, done + 1
                    outcomes[index] = outcome
            yield done / len(cases)

    def run_one(self, case: Case) -> Job[Outcome]:
        outcomes: list[Outcome | None] = [None]
        yield from self.run({0: case}, outcomes)
        assert outcomes[0]
        return outcomes[0]

    def _hand_out(self, cases: Mapping[int, Case], waiting: deque[int]) -> None:
        idle = [worker for worker in self.workers if worker.index is None]
        while waiting and (idle or len(self.workers) < self.size):
            if not idle:
                self.workers.append(_Worker(*spawn(_serve, self.checked, self.rule)))
            worker = idle.pop() if idle else self.workers[-1]
            worker.index = waiting.popleft()
            seconds = time_for(self.checked, cases[worker.index]) * (1 if self.checked.timeout else 1 + MOST_SLOWDOWN)
            worker.deadline = time.monotonic() + seconds + _GRACE_SECONDS
            with suppress(OSError):  # a worker that has died is noticed when its pipe is read
                worker.pipe.send(cases[worker.index])

    def _poll(self, worker: _Worker, case: Case, ready: list[Any]) -> Outcome | None:
        if worker.pipe not in ready:
            is_late = time.monotonic() > worker.deadline
            return self._lost(worker, case, _("The case did not end, so its process was killed.")) if is_late else None
        try:
            reply: tuple[Outcome, Stamps] = worker.pipe.recv()
        except (EOFError, OSError):
            worker.process.join(1)
            text = _("The process that ran the case ended with status {status}.")
            return self._lost(worker, case, text.format(status=worker.process.exitcode))
        self.made_from.update(reply[1] | self.made_from)
        outcome = reply[0] if self.keeps_excerpts else replace(reply[0], excerpt=None)
        return replace(outcome, case=case) if outcome.case == case else outcome  # so that it is kept once

    def _lost(self, worker: _Worker, case: Case, message: str) -> Outcome:
        self.workers.remove(worker)
        worker.kill()
        return Outcome(case, "fault", message)


def _serve(pipe: Any, checked: CheckedConfig, rule: Rule) -> None:
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # what kernels print in many cases at once is of no use
    read: Stamps = {}
    trials = Trials(checked, rule)
    gc.freeze()  # so that collecting does not scan the imports
    with suppress(EOFError, ConnectionError, KeyboardInterrupt):
        while True:
            case = pipe.recv()
            with recording_reads(read) if checked.kernel else nullcontext():
                outcome = trials.run(case)
            pipe.send((outcome, read))
            gc.collect()  # a device's memories are large, and lie in reference cycles
