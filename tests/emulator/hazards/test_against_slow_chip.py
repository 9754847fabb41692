"""Random small programs: the checker must agree with a model that plays out their possible orders."""

from itertools import permutations
from random import Random

import numpy as np
import pytest

from ascend_gui import asc
from tests.emulator.hazards.kit import AT, EVENT, F32, barrier, gm, hazards_of, ub
from tests.emulator.hazards.slow_chip import outcomes

BLOCKS, PIPES = 8, ("MTE2", "V", "MTE3")
PAIRS = [*permutations(PIPES, 2), *((pipe, "S") for pipe in PIPES)]
QUEUES = {"VECIN": ("MTE2", "V"), "VECOUT": ("V", "MTE3")}


def random_move(random):
    """The pipe, then the first block and the gap of the target and of the source, and how many blocks."""
    pipe, count = random.choice(PIPES), random.choice((1, 1, 2))
    places = [(random.randrange(BLOCKS - 2), random.randrange(2) * (pipe != "V")) for _operand in range(2)]
    if pipe == "V" and abs(places[0][0] - places[1][0]) < count:
        places[1] = places[0]
    return "move", pipe, *places, count


def random_calls(random, meetings, sync_share):
    calls, pending = [], []
    for _step in range(random.randrange(3, 8)):
        calls.append(random_move(random))
        while random.random() < sync_share:
            kind = random.choice(("pair", "pair", "set", "wait", "barrier", "queue"))
            if kind in ("pair", "set"):
                flag = *random.choice(PAIRS), 2 + sum(call[0] == "set" for call in calls)
                if flag[2] < 8:
                    calls.append(("set", *flag))
                    (calls if kind == "pair" else pending).append(("wait", *flag))
            elif kind == "wait" and pending:
                calls.append(pending.pop(random.randrange(len(pending))))
            elif kind == "barrier":
                calls.append(("barrier", random.choice((*PIPES, "ALL"))))
            elif kind == "queue":
                calls.append(("queue", random.choice(list(QUEUES))))
    places = sorted(random.randrange(len(calls) + 1) for _meeting in meetings)
    for at, meeting in reversed(list(zip(places, meetings, strict=True))):
        calls.insert(at, meeting)
    return calls + pending


def run(calls, z, queues):
    for number, (kind, *details) in enumerate(calls):
        if kind == "move":
            pipe, (target, target_gap), (source, source_gap), count = details
            near, params = ub(1024, 8 * BLOCKS), asc.DataCopyParams(count, 1, source_gap, target_gap)
            if pipe == "V":
                asc.adds(near[8 * target :], near[8 * source :], 100 * (number + 1), 8 * count)
            else:
                dst, src = (near, gm(z)) if pipe == "MTE2" else (gm(z), near)
                asc.data_copy(dst[8 * target :], src[8 * source :], params)
        elif kind in ("set", "wait"):
            getattr(asc, f"{kind}_flag")(EVENT[f"{details[0]}_{details[1]}"], details[2])
        elif kind == "barrier":
            barrier(details[0])
        elif kind == "queue":
            queue = queues[details[0]]
            queue.enque(queue.alloc_tensor(F32))
            queue.free_tensor(queue.deque(F32))
        elif kind == "SyncAll":
            asc.sync_all()
        else:
            asc.cross_core_set_flag(0, 0, asc.PipeID[f"PIPE_{details[0]}"])
            asc.cross_core_wait_flag(0)


def steps_of(calls, core):
    """The same calls for the slow chip, with queues and SyncAll spelt out as the vendor implements them."""
    steps, freed = [], {}
    for number, (kind, *details) in enumerate(calls):
        if kind == "move":
            pipe, *places, count = details
            memories = "GM" if pipe == "MTE3" else core, "GM" if pipe == "MTE2" else core
            cells = (
                [(memory, first + at * (1 + gap)) for at in range(count)]
                for memory, (first, gap) in zip(memories, places, strict=True)
            )
            steps.append(("move", pipe, *cells, 100 * (number + 1) * (pipe == "V")))
        elif kind == "queue":
            a, b = QUEUES[details[0]]
            steps += [("wait", b, a, freed[a])] if a in freed else []
            steps += [("set", a, b, -number), ("wait", a, b, -number), ("set", b, a, -number)]
            freed[a] = -number
        elif kind == "SyncAll":
            steps += [("barrier", "ALL"), ("signal", "MTE3"), ("await",)]
        elif kind == "flag":
            steps += [("signal", details[0]), ("await",)]
        else:
            steps.append((kind, *details))
    return steps


def checked(programs, auto_sync):
    """The races that the checker finds, and what the emulator leaves in GM."""

    def kernel(x, z):
        pipe, core, queues = asc.TPipe(), asc.get_block_idx(), {name: asc.TQue(AT[name], 1) for name in QUEUES}
        for queue in queues.values():
            pipe.init_buffer(queue, 1, 32)
        for block in range(BLOCKS):
            asc.duplicate(ub(1024 + 32 * block, 8), 10 * (core + 1) + block, 8)
        barrier()
        run(programs[core], z, queues)

    z = np.repeat(np.arange(BLOCKS, dtype="f4"), 8)
    return hazards_of(kernel, len(programs), z=z, auto_sync=auto_sync), z[::8].tolist()


def played(programs, auto_sync, random):
    memory = {("GM", block): block for block in range(BLOCKS)}
    memory |= {(core, block): 10 * (core + 1) + block for core in range(len(programs)) for block in range(BLOCKS)}
    return list(outcomes([steps_of(calls, core) for core, calls in enumerate(programs)], memory, auto_sync, random, 8))


def verdicts(seed):
    random = Random(seed)
    cores, auto_sync, sync_share = random.choice((1, 1, 2, 3)), random.random() < 0.7, random.choice((0.5, 0.8, 0.9))
    meeting = random.choice((("SyncAll",), ("flag", random.choice(PIPES))))
    meetings = [meeting] * random.randrange(5) * (cores > 1)
    programs = [random_calls(random, meetings, sync_share) for _core in range(cores)]
    (hazards, stored), (first, *others) = checked(programs, auto_sync), played(programs, auto_sync, random)
    assert {hazard.kind.value for hazard in hazards} <= {"race", "core-race"}
    results_differ = any(chip.memory != first.memory for chip in others)
    orders_differ = any((chip.writers, chip.seen) != (first.writers, first.seen) for chip in others)
    if not orders_differ:
        assert stored == [first.memory["GM", block] for block in range(BLOCKS)]
    return results_differ, orders_differ, any(hazard.is_error for hazard in hazards), bool(hazards)


@pytest.mark.parametrize("first_seed", range(0, 120, 40))
def test_results_that_can_differ_are_an_error_and_a_fixed_order_is_none(first_seed):
    racy = 0
    for seed in range(first_seed, first_seed + 40):
        results_differ, orders_differ, has_error, has_hazard = verdicts(seed)
        assert has_error or not results_differ, seed
        assert has_hazard == orders_differ, seed
        racy += results_differ
    assert 5 < racy < 35
