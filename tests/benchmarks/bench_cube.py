from functools import partial
from importlib.util import find_spec
from itertools import product

import numpy as np

from ascend_gui.emulator.instructions.cube.img2col import Img2col, Sweep
from ascend_gui.jobs import run_job
from ascend_gui.operators.cube.strips import K_BLOCKS, TILE
from ascend_gui.tuning import rare_garbage_collection
from ascend_gui.workflows.run.files import emulate
from tests.benchmarks.timing import Timing, fastest
from tests.cube_cases import checked_case

THREE = {"padList": [1] * 4, "filterH": 3, "filterW": 3}


def measure(folder):
    image = np.random.default_rng(0).normal(size=(1, 256, 56, 56)).astype("f2")
    yield from gathering(image)
    yield from convolving(folder, "that layer to 256 channels", image.shape, 256, size=3, stride=1)
    yield from convolving(folder, "224 x 224 x 3 to 64 channels, 7 x 7 by 2", (1, 3, 224, 224), 64, size=7, stride=2)
    yield from convolving(
        folder, "32 images of 14 x 14 x 256 to 64 channels, 1 x 1", (32, 256, 14, 14), 64, size=1, stride=1
    )
    for dtype in ("float16", "int8", "float32"):
        yield from multiplying(folder, dtype, 1024, 1024, 1024)
    yield from multiplying(folder, "float16", 1001, 777, 1203)
    yield from multiplying(folder, "float16", 1, 4096, 4096)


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


def convolving(folder, name, shape, kernels, size, stride):
    random = np.random.default_rng(1)
    image, weights = (random.normal(size=each).astype("f2") for each in (shape, (kernels, shape[1], size, size)))
    pad, result = size // 2, (shape[0], kernels, shape[2] // stride, shape[3] // stride)
    attrs = {"padList": [pad] * 4, "strideH": stride, "strideW": stride}
    checked = checked_case(folder, "Conv2D", {"x": image, "w": weights}, ("float32", result), attrs)

    def matrices(channels):
        """With the channels filled up to so many."""
        more = 0, channels - shape[1]
        padded = np.pad(image.transpose(0, 2, 3, 1), ((0, 0), (pad, pad), (pad, pad), more))
        windows = np.lib.stride_tricks.sliding_window_view(padded, (size, size), axis=(1, 2))[:, ::stride, ::stride]
        filters = np.pad(weights.transpose(0, 2, 3, 1), ((0, 0), (0, 0), (0, 0), more)).reshape(kernels, -1)
        return windows.transpose(0, 1, 2, 4, 5, 3).reshape(-1, filters.shape[1]), filters.T

    in_blocks = -(-shape[1] // 16) * 16
    return against_numpy(f"Conv2D of {name}", checked, partial(matrices, shape[1]), partial(matrices, in_blocks))


def multiplying(folder, dtype, m, k, n):
    random = np.random.default_rng(2)
    a, b = (random.normal(0, 30, shape).astype(dtype) for shape in ((m, k), (k, n)))
    checked = checked_case(folder, "Matmul", {"a": a, "b": b}, ("int32" if dtype == "int8" else "float32", (m, n)))
    return against_numpy(f"Matmul of {m} x {k} x {n} {dtype}", checked, lambda: (a, b), lambda: (a, b))


def in_tiles(a, b):
    """The arithmetic of the Mmads alone: each tile is widened, multiplied, added and rounded."""
    depth, c = K_BLOCKS * 32 // a.itemsize, np.zeros((len(a), b.shape[1]), "f4")
    for m, n, k in product(range(0, len(a), TILE), range(0, b.shape[1], TILE), range(0, len(b), depth)):
        left, right = a[m : m + TILE, k : k + depth], b[k : k + depth, n : n + TILE]
        c[m : m + TILE, n : n + TILE] += left.astype("f8") @ right.astype("f8")


def against_numpy(work, checked, matrices, cube_matrices):
    """The emulator works on one thread, and NumPy's products on all."""
    with rare_garbage_collection():  # as in the terminal
        ours = fastest(lambda: run_job(emulate(checked)), 3)
    whole = fastest(lambda: np.matmul(*(matrix.astype("f8") for matrix in matrices())), 3)
    yield Timing(work, ours, "one float64 NumPy product", whole)
    yield Timing(work, ours, "the same tiles in NumPy", fastest(lambda: in_tiles(*cube_matrices()), 3), at_most=3)
