"""Cores that work together, and what goes wrong between them."""

import numpy as np
import pytest

from ascend_gui import asc
from ascend_gui.emulator.machine.core import KernelFault
from tests.emulator.hazards.kit import AT, F32, barrier, filled, found, gm, hazards_of, sync, ub

MIXED = asc.KernelType.MIX_AIC_1_2
PIPE = asc.PipeID


def store(z, start, value, count=8):
    asc.data_copy(gm(z + start), filled(value), count)


def pass_on(z, source, target):
    barrier()
    asc.data_copy(ub(512), gm(z + source), 8)
    sync("MTE2_MTE3")
    asc.data_copy(gm(z + target), ub(512), 8)


def workspaces(z):
    counts = gm(z + 512).typed(asc.int32)
    return counts, ub(4096, 512, asc.int32)


def clean(tensor):
    asc.data_cache_clean_and_invalid(asc.CacheLine.SINGLE_CACHE_LINE, tensor)


def all_vector_cores():
    asc.cross_core_set_flag(3, 0, PIPE.PIPE_MTE3)
    asc.cross_core_wait_flag(3)


def neighbours_by_ib(z):
    asc.ib_set(*workspaces(z), asc.get_block_idx(), 0)
    asc.ib_wait(*workspaces(z), (asc.get_block_idx() + 1) % 4, 0)


@pytest.mark.parametrize(
    "meet",
    [lambda z: asc.sync_all(), lambda z: asc.sync_all(*workspaces(z)), lambda z: all_vector_cores(), neighbours_by_ib],
)
def test_after_a_meeting_a_core_reads_what_its_neighbour_stored(meet):
    def kernel(x, z):
        own = asc.get_block_idx()
        store(z, 8 * own, own + 1)
        meet(z)
        pass_on(z, 8 * ((own + 1) % 4), 32 + 8 * own)

    assert found(kernel, 4, z=(z := np.zeros(1024, "f4"))) == []
    assert z[32:64:8].tolist() == [2, 3, 4, 1]
    meet = id
    (race,) = hazards_of(kernel, 4)
    assert (race.kind.value, race.count, [place.core for place in race.places]) == ("core-race", 4, [0, 1])


def test_a_cross_core_flag_covers_only_its_own_pipe():
    def kernel(x, z):
        store(z, 8 * asc.get_block_idx(), 1)
        asc.cross_core_set_flag(0, 0, PIPE.PIPE_V)
        asc.cross_core_wait_flag(0)
        pass_on(z, 8 - 8 * asc.get_block_idx(), 32 + 8 * asc.get_block_idx())

    assert found(kernel, 2) == ["core-race"]


def test_a_block_has_a_cube_core_and_two_vector_cores():
    def kernel(x, z):
        seen.append((asc.ascend_is_aic(), asc.get_block_idx(), asc.get_sub_block_idx(), asc.get_task_ration()))
        assert asc.get_block_num() == 2 and asc.ascend_is_aiv() != asc.ascend_is_aic()

    seen = []
    assert found(kernel, 2, kernel_type=MIXED) == []
    assert sorted(seen) == [(0, 0, 0, 2), (0, 1, 1, 2), (0, 2, 0, 2), (0, 3, 1, 2), (1, 0, 0, 1), (1, 1, 0, 1)]


@pytest.mark.parametrize("by_flag", [True, False])
def test_a_cube_core_waits_for_both_of_its_vector_cores(by_flag):
    def kernel(x, z):
        own, l1 = asc.get_block_idx(), ub(0, 16, F32, AT.A1)
        store(z, 8 * own, own + 1)  # which does nothing on a cube core
        if not by_flag:
            asc.sync_all(False)
        elif asc.ascend_is_aiv():
            asc.cross_core_set_flag(1, 2, PIPE.PIPE_MTE3)
        else:
            asc.cross_core_wait_flag(1)
        asc.data_copy(l1, gm(z + 16 * own), 16)
        sync("MTE2_MTE3")
        asc.data_copy(gm(z + 64 + 16 * own), l1, 16)

    assert found(kernel, 2, z=(z := np.zeros(128, "f4")), kernel_type=MIXED) == []
    assert z[64::8].tolist() == [1, 2, 3, 4, 0, 0, 0, 0]


def test_the_chain_lets_cores_add_up_in_turn_round_after_round():
    def kernel(x, z):
        asc.init_determine_compute_workspace(*workspaces(z))
        for _round in range(2):
            asc.wait_pre_block(*workspaces(z))
            turns.append(asc.get_block_idx())
            store(z, 0, len(turns))
            asc.notify_next_block(*workspaces(z))

    turns = []
    assert found(kernel, 3) == [] and turns == [0, 1, 2] * 2


def test_a_barrier_that_one_core_skips_is_a_deadlock():
    (deadlock,) = hazards_of(lambda x, z: asc.get_block_idx() < 3 and asc.sync_all(), 4)
    assert deadlock.kind.value == "deadlock" and "3 of 4 cores" in deadlock.message
    assert [place.instruction for place in deadlock.places] == ["SyncAll"]


def test_a_barrier_over_more_blocks_than_cores_is_a_deadlock():
    assert [found(lambda x, z: asc.sync_all(), blocks) for blocks in (48, 49)] == [[], ["deadlock"]]
    with pytest.raises(KernelFault, match="at most 48 blocks"):
        found(lambda x, z: asc.sync_all(), 60_000)


def test_a_cross_core_flag_must_be_awaited():
    assert found(lambda x, z: asc.cross_core_set_flag(0, 0, PIPE.PIPE_V), 2) == ["flag"]


def test_a_barrier_in_software_needs_a_cleared_workspace():
    assert found(lambda x, z: asc.sync_all(*workspaces(z)), 2, z=np.ones(1024, "f4")) == ["undefined"]


@pytest.mark.parametrize(
    ("mode", "expected"), [(asc.set_atomic_add, 2.5 + 6), (asc.set_atomic_max, 3), (asc.set_atomic_min, 0)]
)
def test_atomic_copies_combine_and_do_not_race(mode, expected):
    def kernel(x, z):
        mode(F32)
        store(z, 0, asc.get_block_idx())
        asc.set_atomic_none()
        store(z, 8 + 8 * asc.get_block_idx(), 1)

    assert found(kernel, 4, z=(z := np.full(40, 2.5, "f4"))) == []
    assert z.tolist() == [expected] * 8 + [1] * 32


@pytest.mark.parametrize("waits", [True, False])
def test_clearing_must_come_before_every_cores_atomic_sum(waits):
    def kernel(x, z):
        if not asc.get_block_idx():
            store(z, 0, 0)
        asc.sync_all() if waits else barrier()
        asc.set_atomic_add(F32)
        store(z, 0, 1)

    assert found(kernel, 3) == ["core-race"] * (not waits)


def test_a_copy_of_another_width_cannot_be_atomic():
    with pytest.raises(KernelFault, match="atomic mode is on for float16"):
        found(lambda x, z: (asc.set_atomic_add(asc.half), store(z, 0, 1)))


@pytest.mark.parametrize(
    ("start", "value", "expected"),
    [
        (lambda core: 4 * core, lambda core: core, ["core-race"]),
        (lambda core: 4 * core, lambda core: 5, ["core-race?"]),
        (lambda core: 8 * core, lambda core: core, []),
        (lambda core: 12 + 4 * core, lambda core: core, ["overrun?", "core-race?"]),  # they share only padding
    ],
)
def test_two_cores_that_write_the_same_bytes(start, value, expected):
    def kernel(x, z):
        store(z, start(asc.get_block_idx()), value(asc.get_block_idx()))

    assert found(kernel, 2, z=np.zeros(16, "f4")) == expected


@pytest.mark.parametrize(("pitch", "expected"), [(1, ["cache-line"]), (15, ["cache-line"]), (16, [])])
def test_scalar_writes_of_two_cores_must_not_share_a_line(pitch, expected):
    assert found(lambda x, z: gm(z).set_value(pitch * asc.get_block_idx(), 1), 2) == expected


def test_cores_may_take_turns_at_a_line_that_each_cleans():
    def kernel(x, z):
        for turn in range(2):
            if turn == asc.get_block_idx():
                gm(z).set_value(turn, 1)
                clean(gm(z))
            asc.sync_all()

    assert found(kernel, 2) == []


@pytest.mark.parametrize("cleans", [True, False])
def test_a_copy_does_not_see_a_scalar_write_until_it_is_cleaned(cleans):
    def kernel(x, z):
        gm(z).set_value(17, 1)
        clean(gm(z + 16 * cleans))
        pass_on(z, 16, 64)

    assert found(kernel) == ["cache-line"] * (not cleans)


@pytest.mark.parametrize("cleans", [True, False])
def test_a_cached_line_hides_a_later_copy(cleans):
    def kernel(x, z):
        gm(z).get_value(15)
        store(z, 0, 1)
        clean(gm(z + 16 * (not cleans)))
        gm(z).get_value(0)

    assert found(kernel) == ["cache-line"] * (not cleans)


@pytest.mark.parametrize("waits", [True, False])
@pytest.mark.parametrize("producer", [0, 1])
def test_a_core_that_polls_lets_the_others_run_and_learns_what_the_sign_waited_for(producer, waits):
    def kernel(x, z):
        sign = gm(z + 32)
        if asc.get_block_idx() == producer:
            store(z, 0, 7)
            sync("MTE3_S" if waits else "V_S")
            sign.set_value(0, 1)
            clean(sign)
            return
        while sign.get_value(0) != 1:
            clean(sign)
        pass_on(z, 0, 64)

    assert found(kernel, 2, z=(z := np.zeros(128, "f4"))) == ["core-race"] * (not waits)
    assert z[64] == 7


def test_a_loop_that_only_counts_is_no_poll():
    def kernel(x, z):
        store(z, 16 * asc.get_block_idx(), 1)
        core = 0
        while core < asc.get_block_idx():
            gm(z).get_value(16 * core)
            core += 1

    assert found(kernel, 2) == ["core-race"]


@pytest.mark.parametrize(("start", "expected"), [(1, []), (6, ["core-race"])])
def test_cores_that_store_every_other_element_race_only_where_they_meet(start, expected):
    def kernel(x, z):
        core, every_other = asc.get_block_idx(), asc.DataCopyExtParams(4, 4, 0, 4)
        asc.data_copy_pad(gm(z + core * start), filled(core), every_other)

    assert found(kernel, 2) == expected
