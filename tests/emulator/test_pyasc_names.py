"""Names that only pyasc has."""

import numpy as np

from ascend_gui import asc
from tests.emulator.rig import on_core


def test_an_automatic_tensor_is_one_buffer_for_each_line_and_needs_no_flags():
    addresses = []

    def tile(dtype):
        return asc.LocalTensorAuto(dtype, (2, 32))

    @asc.jit
    def kernel(x, z):
        source, target = asc.GlobalTensor(), asc.GlobalTensor()
        source.set_global_buffer(x)
        target.set_global_buffer(z)
        for start in asc.static_range(0, 256, 64):
            given = tile(x.dtype)
            made = tile(z.dtype)
            addresses.append((given.address, made.address))
            asc.data_copy(given, source[start:], 64)
            asc.muls(made, given, 2, 64)
            asc.data_copy(target[start:], made, 64)

    x, z = np.arange(256, dtype="f4"), np.zeros(256, "f4")
    assert kernel[1](x, z).hazards == []
    assert (z == 2 * x).all()
    assert set(addresses) == {(0, 256)}


def test_the_scalar_helpers_give_the_vendors_figures():
    assert asc.scalar_get_count_of_value(0xFFFF, 1) == 16
    assert asc.scalar_get_count_of_value(0xFFFF, 0) == 48
    assert [asc.scalar_get_sff_value(28, 1), asc.scalar_get_sff_value(0, 1), asc.scalar_get_sff_value(3, 0)] == [
        2,
        -1,
        2,
    ]
    assert asc.scalar_count_leading_zero(0x0FFFFFFFFFFFFFFF) == 4
    assert [asc.count_bits_cnt_same_as_sign_bit(each) for each in (0x0F00 << 48, -2, -1, 0)] == [3, 62, -1, -1]


def test_a_tensor_keeps_its_shape_tag_and_length():
    def body(rig):
        whole, part = rig.local(np.arange(64, dtype="f4")), rig.blank("float32", 8)
        part.set_addr_with_offset(whole, 16)
        part.set_buffer_len(64)
        part.set_user_tag(13)
        part.set_shape_info(asc.ShapeInfo(asc.array(asc.uint32, [2, 8])))
        facts = part.get_value(0), part.get_size(), part.get_user_tag(), asc.get_shape_size(part.get_shape_info())
        return *facts, asc.property(asc.TOTAL_L0C_SIZE), asc.number(300, asc.uint8), asc.ceildiv(9, 4)

    assert on_core(body)[0] == (16, 16, 13, 16, 128 << 10, 44, 3)
