"""AIPP, pixel by pixel."""

import numpy as np
import pytest

from ascend_gui import asc
from ascend_gui.emulator.machine.core import KernelFault
from tests.emulator.rig import far, on_core, values

IMAGE = np.random.default_rng(0).integers(0, 256, (6, 8, 4), "u1")
RGB, FORMAT = IMAGE[..., :3].copy(), asc.AippInputFormat


def loaded(planes, format, shape, params, dtype=asc.uint8, **settings):
    def body(rig):
        config = asc.AippParams(dtype, **{"c_padding_params": asc.AippChannelPaddingParams(1, 9)} | settings)
        asc.set_aipp_functions(*(far(plane.ravel()) for plane in planes), format, config)
        asc.load_image_to_local(dst := rig.blank(dtype, np.prod(shape)), asc.LoadImageToLocalParams(*params))
        return values(dst, np.prod(shape)).reshape(shape)

    return on_core(body, "950")[0]


def test_a_crop_with_swapped_channels():
    swaps = asc.AippSwapParams(is_swap_rb=True, is_swap_ax=True)
    pixels = loaded([IMAGE], FORMAT.XRGB8888_U8, (3, 4, 4), (4, 3, 2, 1, 8), swap_params=swaps)
    assert np.array_equal(pixels[..., :3], IMAGE[1:4, 2:6, :0:-1]) and (pixels[..., 3] == 9).all()


@pytest.mark.parametrize(
    ("mode", "columns"), [(1, [0, 0, 0, 1, 2, 3, 3]), (2, [2, 3, 0, 1, 2, 3, 0]), (3, [1, 0, 0, 1, 2, 3, 3])]
)
def test_padding_from_the_image(mode, columns):
    padding = asc.AippPaddingParams(mode)
    pixels = loaded([RGB], FORMAT.RGB888_U8, (2, 7, 4), (4, 2, 0, 0, 8, 0, 0, 2, 1), padding_params=padding)
    assert np.array_equal(pixels[..., :3], RGB[:2, columns])


def test_constants_pad_only_the_sides():
    padding = asc.AippPaddingParams(0, 1, 2, 3, 4)
    pixels = loaded([RGB], FORMAT.RGB888_U8, (2, 3, 4), (2, 2, 0, 0, 8, 0, 0, 1, 0), padding_params=padding)
    assert (pixels[:, 0] == [1, 2, 3, 4]).all() and np.array_equal(pixels[:, 1:, :3], RGB[:2, :2])
    with pytest.raises(KernelFault, match="top_pad_size is 1"):
        loaded([RGB], FORMAT.RGB888_U8, (3, 2, 4), (2, 2, 0, 0, 8, 1))


def test_normalised_halves_fill_a_block_each():
    settings = {"dtc_params": asc.AippDataTypeConvParams(1, 2, 3, 4, 4, 4, 0.5, 0.25, 2)}
    settings["c_padding_params"] = asc.AippChannelPaddingParams()
    pixels = loaded([RGB], FORMAT.RGB888_U8, (6, 8, 16), (8, 6, 0, 0, 8), asc.float16, **settings)
    assert np.array_equal(pixels[..., :3], (RGB - np.array([5, 6, 7])) * [0.5, 0.25, 2]) and not pixels[..., 3:].any()


def test_yuv_becomes_rgb_by_the_matrix_of_jpeg():
    luma, chroma = IMAGE[..., 0].copy(), IMAGE[:3, :4, 1:3].copy()
    csc = asc.AippColorSpaceConvParams(True, 256, 0, 359, 256, -88, -183, 256, 454, 0, 0, 128, 128)
    pixels = loaded([luma, chroma], FORMAT.YUV420SP_U8, (6, 8, 4), (8, 6, 0, 0, 8), csc_params=csc)
    u, v = (chroma.repeat(2, 0).repeat(2, 1) - 128.0).transpose(2, 0, 1)
    expected = np.dstack([luma + 1.402 * v, luma - 0.344 * u - 0.714 * v, luma + 1.772 * u]).clip(0, 255)
    assert np.abs(pixels[..., :3] - expected).max() < 1.5
