from functools import partial
from importlib.util import find_spec

import numpy as np

from ascend_gui.emulator.cube.geometry import Img2col, Sweep
from ascend_gui.jobs import finish
from ascend_gui.workflows.run import emulate
from tests.benchmarks.timing import Timing, fastest
from tests.cube_cases import checked_case

THREE = {"padList": [1] * 4, "filterH": 3, "filterW": 3}


def measure(folder):
    image = np.random.default_rng(0).normal(size=(1, 256, 56, 56)).astype("f2")
    yield from gathering(image)
    yield from convolving(folder, image)


def numpy_gather(in_l1):
    padded = np.pad(in_l1, ((0, 0), (1, 1), (1, 1), (0, 0)))
    windows = np.lib.stride_tricks.sliding_window_view(padded, (3, 3), axis=(1, 2))
    return windows.transpose(1, 2, 0, 4, 5, 3).reshape(56 * 56, -1)


def gathering(image):
    in_l1, sweep = image.reshape(16, 16, 56, 56).transpose(0, 2, 3, 1).copy(), Sweep(56, 1, 1, 3)
    geometry = Img2col(sweep, sweep, 256, 16)
    gather = partial(geometry.gather, in_l1.ravel(), range(geometry.rows), range(geometry.columns), 0)
    assert np.array_equal(gather(), numpy_gather(in_l1))
    work, ours = "img2col of 56 x 56 x 256 float16, 3 x 3", fastest(gather, 15)
    yield Timing(work, ours, "NumPy pad and sliding window", fastest(partial(numpy_gather, in_l1), 15))
    if find_spec("torch"):
        import torch

        unfold = partial(torch.nn.functional.unfold, torch.from_numpy(image), 3, padding=1)
        yield Timing(work, ours, "torch.nn.functional.unfold", fastest(unfold, 15), at_most=1 / 4)


def convolving(folder, image):
    weights = np.random.default_rng(1).normal(size=(256, 256, 3, 3)).astype("f2")
    checked = checked_case(folder, "Conv2D", {"x": image, "w": weights}, ("float32", image.shape), THREE)
    in_l1 = image.reshape(16, 16, 56, 56).transpose(0, 2, 3, 1)
    plain = fastest(lambda: numpy_gather(in_l1).astype("f8") @ weights.reshape(256, -1).T.astype("f8"), 3)
    ours = fastest(lambda: finish(emulate(checked)), 3)
    yield Timing("Conv2D of that layer to 256 channels, tile by tile", ours, "one float64 NumPy product", plain)
