"""Queues, buffers, event ids and flags."""

import pytest

from ascend_gui import asc
from tests.emulator.rig import on_core

AT, EVENT = asc.TPosition, asc.HardEvent


def queue_of(buffers, depth=1):
    queue = asc.TQue(AT.VECIN, depth)
    asc.TPipe().init_buffer(queue, buffers, 64)
    return queue


def test_a_queue_is_first_in_first_out():
    def body(rig):
        queue = queue_of(3, depth=3)
        first, second, third = (queue.alloc_tensor(asc.half) for _ in range(3))
        for tensor in (second, third, first):
            queue.enque(tensor)
        return [queue.deque(asc.half).get_phy_addr() for _ in range(3)]

    assert on_core(body)[0] == [64, 128, 0]


def test_a_queue_hands_out_its_buffers_in_turn():
    def body(rig):
        queue, addresses = queue_of(3), []
        for _ in range(7):
            tensor = queue.alloc_tensor(asc.half)
            addresses.append(tensor.get_phy_addr())
            queue.free_tensor(tensor)
        return addresses

    assert on_core(body)[0] == [0, 64, 128, 0, 64, 128, 0]


def test_a_queue_tells_its_state():
    def body(rig):
        def state():
            return queue.has_idle_buffer(), queue.has_tensor_in_que(), queue.get_tensor_count_in_que()

        queue = queue_of(1)
        states = [(*state(), queue.vacant_in_que())]
        queue.enque(queue.alloc_tensor(asc.half))
        return [*states, (*state(), queue.vacant_in_que())]

    assert on_core(body)[0] == [(True, False, 0, True), (False, True, 1, False)]


@pytest.mark.parametrize(
    ("position", "pitch"), [(AT.VECIN, 32), (AT.A1, 32), (AT.A2, 512), (AT.B2, 512), (AT.CO1, 1024), (AT.C2, 64)]
)
def test_buffers_start_on_the_boundary_of_their_memory(position, pitch):
    def body(rig):
        queue = asc.TQue(position, 2)
        asc.TPipe().init_buffer(queue, 2, 2)
        return [queue.alloc_tensor(asc.half).get_phy_addr() for _ in range(2)]

    assert on_core(body)[0] == [0, pitch]


def test_a_wait_uses_up_its_flag():
    def body(rig):
        asc.set_flag(EVENT.MTE2_V, 1)
        asc.wait_flag(EVENT.MTE2_V, 1)
        asc.wait_flag(EVENT.MTE2_V, 1)

    (hazard,) = on_core(body)[1].hazards
    assert (hazard.kind.value, hazard.places[0].step) == ("deadlock", 2)


@pytest.mark.parametrize("awaited", [(EVENT.MTE2_V, 2), (EVENT.V_MTE2, 1)])
def test_a_wait_needs_the_flag_of_its_own_event_and_id(awaited):
    device = on_core(lambda rig: (asc.set_flag(EVENT.MTE2_V, 1), asc.wait_flag(*awaited)))[1]
    assert [hazard.kind.value for hazard in device.hazards] == ["deadlock", "flag"]


def test_event_ids_are_reserved_by_alloc_and_not_by_fetch():
    def body(rig):
        pipe = asc.TPipe()
        ids = [pipe.alloc_event_id(EVENT.V_S), pipe.alloc_event_id(EVENT.V_S), pipe.alloc_event_id(EVENT.S_V)]
        ids += [pipe.fetch_event_id(EVENT.V_S), pipe.fetch_event_id(EVENT.V_S)]
        pipe.release_event_id(0, EVENT.V_S)
        return [*ids, pipe.alloc_event_id(EVENT.V_S)]

    assert on_core(body)[0] == [0, 1, 0, 2, 2, 0]
