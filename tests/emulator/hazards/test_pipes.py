"""Races between the pipes of one core."""

import numpy as np
import pytest

from ascend_gui import asc
from ascend_gui.emulator.machine import core
from ascend_gui.emulator.machine.hazards import local_races
from tests.emulator.hazards.kit import AT, EVENT, F32, barrier, filled, found, gm, hazards_of, sync, ub


def doubling(without=(), tiles=4, buffers=1):
    def kernel(x, z):
        pipe, in_queue, out_queue = asc.TPipe(), asc.TQue(AT.VECIN, 1), asc.TQue(AT.VECOUT, 1)
        pipe.init_buffer(in_queue, buffers, 256)
        pipe.init_buffer(out_queue, buffers, 256)
        for start in range(0, 64 * tiles, 64):
            tile = in_queue.alloc_tensor(F32)
            asc.data_copy(tile, gm(x + start), 64)
            if "in" not in without:
                in_queue.enque(tile)
                in_queue.deque(F32)
            result = out_queue.alloc_tensor(F32)
            if "late free" in without:
                in_queue.free_tensor(tile)
            asc.muls(result, tile, 2, 64)
            if "late free" not in without:
                in_queue.free_tensor(tile)
            out_queue.enque(result)
            asc.data_copy(gm(z + start), out_queue.deque(F32), 64)
            out_queue.free_tensor(result)

    return kernel


@pytest.mark.parametrize("buffers", [1, 2])
def test_queues_order_a_pipeline(buffers):
    assert found(doubling(buffers=buffers)) == []


def test_a_race_is_told_once_with_both_lines_the_buffer_and_the_fix():
    race = hazards_of(doubling(["in"]))[0]
    assert (race.kind.value, race.severity, race.count) == ("race", "error", 4)
    assert [(place.instruction, place.pipe.name, place.writes) for place in race.places] == [
        ("DataCopy", "MTE2", True),
        ("Muls", "V", False),
    ]
    assert race.code == ["asc.data_copy(tile, gm(x + start), 64)", "asc.muls(result, tile, 2, 64)"]
    assert "in_queue (bytes 0 to 255 of UB)" in race.message
    assert "call enque after" in race.fix and "deque before" in race.fix


def test_a_tensor_that_is_freed_too_early_is_also_a_race():
    assert found(doubling(["late free"])) == ["race", "queue?"]
    assert found(doubling(["late free"], tiles=1)) == ["queue?"]


def test_a_queue_orders_only_the_pipes_of_its_position():
    def kernel(x, z):
        asc.TPipe().init_buffer(queue := asc.TQue(AT.VECIN, 1), 1, 256)
        asc.data_copy(tile := queue.alloc_tensor(F32), gm(x), 64)
        queue.enque(tile)
        asc.data_copy(gm(z), queue.deque(F32), 64)
        queue.free_tensor(tile)

    (race,) = hazards_of(kernel)
    assert "joins only MTE2 and V" in race.message and "fetch_event_id(asc.HardEvent.MTE2_MTE3)" in race.fix


@pytest.mark.parametrize(
    ("between", "is_race"),
    [
        ("", True),
        ("MTE2_MTE3", False),
        ("MTE3_MTE2", True),
        ("MTE2_V V_MTE3", False),
        ("V_MTE3 MTE2_V", True),
        ("MTE2_S", False),
        ("MTE2", True),
        ("ALL", False),
    ],
)
def test_order_is_transitive_and_has_a_direction(between, is_race):
    def kernel(x, z):
        asc.data_copy(ub(), gm(x), 64)
        for call in between.split():
            sync(call) if "_" in call else barrier(call)
        asc.data_copy(gm(z), ub(), 64)

    assert found(kernel) == ["race"] * is_race


def test_a_set_covers_only_the_work_before_it():
    def kernel(x, z):
        asc.set_flag(EVENT.MTE2_V, 0)
        asc.data_copy(ub(), gm(x), 64)
        asc.wait_flag(EVENT.MTE2_V, 0)
        asc.abs(ub(), ub(), 64)

    (race,) = hazards_of(kernel)
    assert "may read" in race.message and "asc.set_flag(asc.HardEvent.MTE2_V, 0)" in race.fix


@pytest.mark.parametrize(("shift", "expected"), [(8, []), (16, ["race"])])
def test_interleaved_strides_share_no_byte(shift, expected):
    def kernel(x, z):
        every_other_block = asc.DataCopyParams(4, 1, 0, 1)
        asc.data_copy(ub(0, 128), gm(x), every_other_block)
        asc.data_copy(ub(0, 128)[shift:], gm(x), every_other_block)
        barrier()
        asc.data_copy(gm(z), ub(), asc.DataCopyParams(4, 1, 1, 1))
        asc.data_copy(gm(z + shift), ub(), asc.DataCopyParams(4, 1, 1, 1))

    assert found(kernel) == expected * 2


@pytest.mark.parametrize(("between", "expected"), [("MTE3_V", ["race"]), ("MTE3_MTE2", [])])
def test_a_core_must_wait_for_its_own_store_to_gm(between, expected):
    def kernel(x, z):
        asc.data_copy(gm(z), filled(1), 64)
        sync(between)
        asc.data_copy(ub(512), gm(z + 32), 64)

    assert found(kernel) == expected


@pytest.mark.parametrize(
    ("options", "expected"), [({}, []), ({"auto_sync": False}, ["race"]), ({"auto_sync": False, "chip": "950"}, [])]
)
def test_two_vector_instructions_need_the_compiler_or_the_950(options, expected):
    def kernel(x, z):
        asc.duplicate(ub(), 1, 64)
        asc.abs(ub(256), ub(), 64)

    assert found(kernel, **options) == expected


@pytest.mark.parametrize(("auto_sync", "expected"), [(True, []), (False, ["race"] * 3)])
def test_the_compiler_syncs_the_scalar_unit_and_that_orders_other_pipes_too(auto_sync, expected):
    def kernel(x, z):
        asc.data_copy(ub(), gm(x), 64)
        ub(256).set_value(0, ub().get_value(3))
        asc.add(ub(512), ub(), ub(256), 1)

    assert found(kernel, auto_sync=auto_sync) == expected


@pytest.mark.parametrize(("in_queue", "expected"), [(True, []), (False, ["race"])])
def test_insert_sync_orders_a_queues_tensor_and_drops_the_kernels_flags(in_queue, expected):
    def kernel(x, z):
        asc.TPipe().init_buffer(queue := asc.TQue(AT.VECIN, 1), 1, 256)
        asc.data_copy(tile := queue.alloc_tensor(F32) if in_queue else ub(2048), gm(x), 64)
        sync("MTE2_V")
        asc.abs(ub(512), tile, 64)
        if in_queue:
            queue.free_tensor(tile)

    assert found(kernel, insert_sync=True) == expected


@pytest.mark.parametrize(("size", "expected"), [(32, ["race"]), (64, [])])
def test_only_a_short_mmad_needs_a_barrier_before_the_next(size, expected):
    def kernel(x, z):
        a, b, c = ub(0, 1024, asc.half, AT.A2), ub(0, 1024, asc.half, AT.B2), ub(0, 4096, F32, AT.CO1)
        for is_first in (True, False):
            asc.mmad(c, a, b, asc.MmadParams(size, size, 16, cmatrix_init_val=is_first))

    assert set(found(kernel)) == set(expected)


@pytest.mark.parametrize(("unit_flag", "expected"), [(0, ["race"]), (3, [])])
def test_the_unit_flag_hands_a_result_to_fixpipe(unit_flag, expected):
    def kernel(x, z):
        a, b = (ub(0, 128, F32, position) for position in (AT.A2, AT.B2))
        for operand in (a, b):
            asc.load_data(operand, gm(x), asc.LoadData2DParams(0, 1, 1))
        sync("MTE2_M")
        asc.mmad(c := ub(0, 256, F32, AT.CO1), a, b, asc.MmadParams(16, 16, 8, unit_flag=unit_flag))
        asc.fixpipe(gm(z), c, asc.FixpipeParamsV220(16, 16, 16, 16, unit_flag=unit_flag))

    assert found(kernel) == expected


def test_the_trace_lists_each_wait_with_its_set():
    def kernel():
        asc.set_flag(EVENT.MTE2_V, 0)
        asc.set_flag(EVENT.V_MTE3, 0)
        asc.wait_flag(EVENT.V_MTE3, 0)
        asc.wait_flag(EVENT.MTE2_V, 0)

    waits = list(asc.jit(kernel)[1]().trace.waits())
    assert [(a, source.name, b, target.name) for a, source, b, target in waits] == [
        (1, "V", 2, "MTE3"),
        (0, "MTE2", 3, "V"),
    ]


def test_checks_go_on_past_the_traces_limit_in_bounded_memory(monkeypatch):
    monkeypatch.setattr(core, "MAX_STEPS", 10)
    monkeypatch.setattr(local_races, "_MOST_FOOTPRINTS", 64)
    monkeypatch.setattr(local_races, "_KEPT_PER_PIPE", 8)

    def kernel(x, z):
        asc.data_copy(ub(), gm(x), 64)
        for row in range(500):
            asc.duplicate(ub(1024 + 32 * row, 8), 1, 8)
        assert len(core.current_core().checker.footprints) <= 64
        asc.abs(ub(), ub(), 64)

    (race,) = hazards_of(kernel)
    assert [place.step for place in race.places] == [0, 501]


def test_a_sum_that_ends_on_the_scalar_unit_needs_no_flag_before_its_copy():
    def kernel(x, z):
        asc.reduce_sum(ub(512, 8), filled(2), ub(1024), 64)
        asc.data_copy_pad(gm(z), ub(512, 8), asc.DataCopyExtParams(1, 4, 0, 0))

    assert found(kernel, z=(z := np.zeros(1, "f4"))) == [] and z[0] == 128
