"""Overruns, unwritten memory, and the limits of queues and flags."""

import math

import numpy as np
import pytest

from ascend_gui import asc
from ascend_gui.emulator.machine.core import KernelFault
from tests.emulator.hazards.kit import AT, EVENT, F32, barrier, filled, found, gm, hazards_of, sync, ub


def queue(pipe, position=AT.VECIN, buffers=1, depth=1):
    pipe.init_buffer(made := asc.TQue(position, depth), buffers, 256)
    return made


@pytest.mark.parametrize(("count", "expected"), [(8, []), (16, ["overrun?"]), (24, ["overrun?"]), (32, ["overrun"])])
def test_an_allocation_is_rounded_up_and_has_one_more_block(count, expected):
    z = np.zeros(9, "f4")
    assert found(lambda x, z: asc.data_copy(gm(z), filled(3), count), z=z) == expected
    assert z[:count].tolist() == [3] * min(count, 9)


@pytest.mark.parametrize(("stored", "expected"), [(8, ["overrun?"]), (16, ["undefined", "overrun?"])])
def test_a_read_past_the_end_goes_on_and_brings_unwritten_bytes(stored, expected):
    def kernel(x, z):
        asc.data_copy(ub(), gm(x + 1012), 64)
        barrier()
        asc.data_copy(gm(z), ub(), stored)

    assert found(kernel, z=(z := np.ones(stored, "f4"))) == expected
    assert z.tolist() == [*range(1012, 1024), 0, 0, 0, 0][:stored]


def test_a_strided_store_far_past_the_end_keeps_what_lies_inside():
    def kernel(x, z):
        asc.data_copy(gm(z), filled(3), asc.DataCopyParams(3, 1, 0, 1000))

    assert found(kernel, z=(z := np.zeros(16, "f4"))) == ["overrun"] and z.tolist() == [3] * 8 + [0] * 8


@pytest.mark.parametrize(("is_in_use", "expected"), [(True, ["overrun"]), (False, ["overrun?"])])
def test_a_write_into_the_next_buffer_is_an_error_if_that_is_in_use(is_in_use, expected):
    def kernel(x, z):
        pipe, small, scales = asc.TPipe(), asc.TBuf(), asc.TBuf()
        pipe.init_buffer(small, 32)
        pipe.init_buffer(scales, 32)
        asc.duplicate(scales.get(F32), 1, 8 * is_in_use)
        asc.duplicate(small.get(F32), 2, 12)

    assert found(kernel) == expected
    message = hazards_of(kernel)[0].message
    assert "16 bytes past the end of small" in message and ("overwrites scales" in message) == is_in_use


def test_an_undefined_output_is_traced_to_the_call_that_read_the_unwritten_memory():
    def kernel(x, z):
        asc.add(ub(256), ub(256), filled(1), 64)
        asc.muls(ub(512), ub(256), 2, 64)
        barrier()
        asc.data_copy(gm(z), ub(512), 64)

    (hazard,) = hazards_of(kernel)
    assert [place.instruction for place in hazard.places] == ["Add", "DataCopy"]
    assert "64 of the 1,024 elements of z" in hazard.message and "byte 256 of UB" in hazard.message


def test_a_scalar_read_of_unwritten_memory_or_of_an_unset_size_gives_poison():
    def kernel(x, z):
        assert math.isnan(ub().get_value(0)) and ub(dtype=asc.int32).get_value(0) == 0x5A5A5A5A
        assert not range(min(20, gm(x).get_size())) and gm(x, 20)[5:].get_size() == 15

    assert found(kernel) == ["undefined?"] * 2


def test_an_address_from_unwritten_memory_is_an_error():
    assert found(lambda x, z: asc.gather(ub(256), filled(1), ub(512, 64, asc.uint32), 0, 64)) == ["undefined"]


def test_a_flag_is_set_once_and_awaited():
    def twice(x, z):
        for call in (asc.set_flag, asc.set_flag, asc.wait_flag, asc.wait_flag):
            call(EVENT.MTE2_V, 0)

    assert found(twice) == found(lambda x, z: asc.set_flag(EVENT.MTE2_V, 0)) == ["flag"]


def test_a_literal_id_may_be_one_that_a_queue_holds():
    def kernel(x, z):
        inputs = queue(pipe := asc.TPipe())
        inputs.free_tensor(inputs.alloc_tensor(F32))
        assert pipe.fetch_event_id(EVENT.V_MTE2) == 1
        sync("V_MTE2")

    assert found(kernel) == ["flag?"]


@pytest.mark.parametrize(("chip", "most"), [("A2", 8), ("Ascend910A", 4)])
def test_each_buffer_at_a_position_holds_an_event_id(chip, most):
    def use(count, frees_events=False):
        def kernel(x, z):
            pipe = asc.TPipe()
            for each in [queue(pipe) for _ in range(count)]:
                each.free_tensor(each.alloc_tensor(F32))
                if frees_events:
                    each.free_all_event()

        return found(kernel, chip=chip)

    assert (use(most), use(most + 1), use(most + 1, True)) == ([], ["flag"], [])


def test_a_tensor_that_is_never_freed_or_used_in_the_queue_is_a_warning():
    def kernel(x, z):
        outputs = queue(asc.TPipe(), AT.VECOUT)
        outputs.enque(tile := outputs.alloc_tensor(F32))
        asc.duplicate(tile, 1, 64)

    in_queue, never_freed = hazards_of(kernel)
    assert "deque" in in_queue.fix and "never freed" in never_freed.message and not never_freed.is_error


@pytest.mark.parametrize(
    ("chip", "call", "message"),
    [
        ("A2", lambda pipe: [pipe.init_buffer(asc.TBuf(), 32) for _ in range(65)], "at most 64 buffers"),
        ("A2", lambda pipe: (queue(pipe), queue(asc.TPipe())), "another TPipe"),
        ("A2", lambda pipe: barrier("S"), "PIPE_S takes no barrier"),
        ("A2", lambda pipe: queue(asc.TBufPool()), "Call init_buf_pool"),
        ("Ascend910A", lambda pipe: asc.set_flag(EVENT.MTE2_V, 4), "outside 0 to 3"),
        ("310P", lambda pipe: sync("M_FIX"), "does not take M_FIX"),
        ("310P", lambda pipe: asc.sync_all(), "without a workspace"),
    ],
)
def test_what_a_chip_lacks_stops_the_run(chip, call, message):
    with pytest.raises(KernelFault, match=message):
        found(lambda x, z: call(asc.TPipe()), chip=chip)


def test_a_second_tpipe_may_follow_one_that_was_destroyed():
    def kernel(x, z):
        for pipe in (asc.TPipe(), asc.TPipe()):
            pipe.init_buffer(buffer := asc.TBuf(), 256)
            asc.data_copy(buffer.get(F32), gm(x), 64)
            pipe.destroy()

    assert found(kernel) == []


def test_a_bound_queue_lies_at_its_destination():
    def kernel(x, z):
        asc.TPipe().init_buffer(bound := asc.TQueBind(AT.A1, AT.A2, 1), 1, 512)
        assert bound.alloc_tensor(asc.half).memory.name == "L0A"

    found(kernel)


def test_a_queue_of_depth_0_works_on_the_tensor_that_it_is_given():
    def kernel(x, z):
        inputs, tiles = queue(asc.TPipe(), buffers=2, depth=0), [asc.LocalTensor(F32), asc.LocalTensor(F32)]
        for number, tile in enumerate(tiles):
            inputs.alloc_tensor(tile)
            asc.data_copy(tile, gm(x + 64 * number), 64)
            inputs.enque(tile)
        for tile in reversed(tiles):
            inputs.deque(tile)
            asc.abs(tile, tile, 64)
            inputs.free_tensor(tile)
        assert [tile.get_phy_addr() for tile in tiles] == [0, 256]

    assert found(kernel) == []


@pytest.mark.parametrize("resets", [True, False])
def test_pools_share_their_bytes_once_the_first_is_reset(resets):
    def kernel(x, z):
        pipe, first, second = asc.TPipe(), asc.TBufPool(AT.VECCALC), asc.TBufPool(AT.VECCALC)
        pipe.init_buffer(asc.TBuf(), 64)
        pipe.init_buf_pool(first, 256)
        pipe.init_buf_pool(second, 256, first)
        for pool in (first, second):
            inputs = queue(pool)
            asc.data_copy(tile := inputs.alloc_tensor(F32), gm(x), 64)
            inputs.enque(tile)
            asc.abs(ub(1024), inputs.deque(F32), 64)
            inputs.free_tensor(tile)
            assert tile.get_phy_addr() == 64
            if resets:
                pool.reset()

    assert set(found(kernel)) == (set() if resets else {"race"})


def test_a_buffer_of_no_bytes_can_be_freed():
    def kernel(x, z):
        asc.TPipe().init_buffer(empty := asc.TQue(AT.VECIN, 1), 2, 0)
        for _tile in range(3):
            empty.free_tensor(empty.alloc_tensor(F32))

    assert found(kernel) == []
