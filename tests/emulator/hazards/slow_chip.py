"""A slow model of a chip, which shares nothing with the checker: it has no clocks, and plays out one order of events.

A core's program is a list of steps:

    ("move", pipe, targets, sources, addend)   cells are (memory, block); each target gets its source plus the addend
    ("set", a, b, id), ("wait", a, b, id), ("barrier", pipe or "ALL")
    ("signal", pipe), ("await",)               a cross-core flag of mode 0

The scalar unit issues the steps in order. A pipe starts its steps in order, but they may finish in any. A move reads
when it starts and writes when it finishes.
"""

from collections import Counter, defaultdict


class SlowChip:
    def __init__(self, programs, memory, vector_is_serial):
        self.programs, self.memory, self.vector_is_serial = programs, dict(memory), vector_is_serial
        self.issued = [0] * len(programs)
        self.queued = defaultdict(list)  # by core and pipe: the steps that have not started
        self.running = defaultdict(list)  # those that have not finished
        self.flags, self.signals, self.awaited = Counter(), Counter(), Counter()
        self.values, self.writers = {}, defaultdict(tuple)
        self.seen = {}  # by move: all the writes, in order, that its sources had had

    def play(self, choose):
        """`choose` picks one of the events that can happen next."""
        while events := list(self._events()):
            kind, core, at = choose(events)
            getattr(self, kind)(core, at, self.programs[core][at])
        assert self.issued == [len(program) for program in self.programs], "it hangs"
        return self

    def _events(self):
        for core, program in enumerate(self.programs):
            if (at := self.issued[core]) < len(program) and self._can_issue(core, program[at]):
                yield "issue", core, at
        for (core, pipe), steps in list(self.queued.items()):
            if steps and self._can_start(core, pipe, self.programs[core][steps[0]]):
                yield "start", core, steps[0]
        for (core, _pipe), steps in self.running.items():
            for at in steps:  # a set fires only when all before it have finished
                if self.programs[core][at][0] == "move" or at == steps[0]:
                    yield "finish", core, at

    def _can_issue(self, core, step):
        if step == ("barrier", "ALL"):
            return not any(
                steps for table in (self.queued, self.running) for (own, _), steps in table.items() if own == core
            )
        if step[0] == "await":
            return all(self.signals[other] > self.awaited[core] for other in range(len(self.programs)))
        return step[0] != "wait" or step[2] != "S" or self.flags[(core, *step[1:])]

    def _can_start(self, core, pipe, step):
        if step[0] == "barrier" or (step[0] == "move" and pipe == "V" and self.vector_is_serial):
            return not self.running[core, pipe]
        return step[0] != "wait" or self.flags[(core, *step[1:])]

    def issue(self, core, at, step):
        self.issued[core] += 1
        if step[0] == "await":
            self.awaited[core] += 1
        elif step[0] == "wait" and step[2] == "S":
            self.flags[(core, *step[1:])] -= 1
        elif step != ("barrier", "ALL"):
            self.queued[core, step[2] if step[0] == "wait" else step[1]].append(at)

    def start(self, core, at, step):
        self.queued[core, step[2] if step[0] == "wait" else step[1]].remove(at)
        if step[0] == "wait":
            self.flags[(core, *step[1:])] -= 1
        elif step[0] != "barrier":
            self.running[core, step[1]].append(at)
        if step[0] == "move":
            self.values[core, at] = [self.memory[cell] + step[4] for cell in step[3]]

    def finish(self, core, at, step):
        self.running[core, step[1]].remove(at)
        if step[0] == "set":
            self.flags[(core, *step[1:])] += 1
        elif step[0] == "signal":
            self.signals[core] += 1
        else:  # a slow move may read as late as this
            self.seen[core, at] = [self.writers[cell] for cell in step[3]]
            for cell, value in zip(step[2], self.values[core, at], strict=True):
                self.memory[cell] = value
                self.writers[cell] += ((core, at),)


def outcomes(programs, memory, vector_is_serial, random, shuffles):
    """Chips that have run the programs: each move in turn as late as it can be, and then at random."""

    def last(move):
        return lambda events: min(events, key=lambda event: event == ("finish", *move))

    moves = [
        (core, at) for core, program in enumerate(programs) for at, step in enumerate(program) if step[0] == "move"
    ]
    for choose in [*map(last, moves), *[random.choice] * shuffles]:
        yield SlowChip(programs, memory, vector_is_serial).play(choose)
