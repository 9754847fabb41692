"""Other dtypes, contents and planes, each beside plain float32 of the same size: 16 Mi elements in memory."""

from dataclasses import replace

import numpy as np

from ascend_gui.diff.pictures.layers import ErrorLayer
from ascend_gui.diff.pictures.plane import Plane
from ascend_gui.diff.pictures.raster import whole_raster
from ascend_gui.diff.verdict.rules import Rule
from ascend_gui.diff.verdict.scan import compare
from ascend_gui.jobs import run_job
from ascend_gui.tensors.arrays import from_array
from ascend_gui.tensors.dtypes import DTYPES, FLOAT32
from ascend_gui.tensors.layouts import Layout, layout_of
from tests.benchmarks.timing import Timing, fastest

SHAPE = 4096, 4096


def seconds(job):
    return fastest(lambda: run_job(job()), 3)


def measure(folder):
    random = np.random.default_rng(0)
    golden = random.normal(size=SHAPE) * 20
    actual = golden * (1 + random.normal(size=SHAPE) * 1e-7)

    def pair(dtype=FLOAT32, sides=(actual, golden)):
        return [from_array(dtype.encode(side), dtype) for side in sides]

    plain, nz = pair(), layout_of("NZ", SHAPE, FLOAT32)
    images = layout_of("NC1HWC0", (4, 64, 256, 256), FLOAT32)

    def against_nd(layout):
        stored = from_array(layout.to_storage(plain[0].raw()).reshape(layout.storage))
        return replace(stored, layout=layout), replace(plain[1], shape=layout.shape)

    pairs = {name: pair(DTYPES[name]) for name in ("int8", "int64", "float64", "complex64", "float8_e5m2", "int4")} | {
        "half zeros": pair(sides=[np.maximum(side, 0) for side in (actual, golden)]),
        "an all-zero actual": pair(sides=(actual * 0, golden)),
        "NZ against ND": against_nd(nz),
        "NC1HWC0 against NCHW": against_nd(images),
    }
    usual = seconds(lambda: compare(*plain, Rule()))
    for name, sides in pairs.items():
        yield Timing(f"Compare {name}", seconds(lambda sides=sides: compare(*sides, Rule())), "float32", usual, 3)

    errors = ErrorLayer(run_job(compare(*plain, Rule())))
    planes = {
        "2 columns": Plane.overview(Layout.plain((1 << 23, 2))),
        "transposed": Plane.across(Layout.plain(SHAPE), 1, 0, {}),
        "NZ in logical order": Plane.overview(nz),
        "rank 8": Plane.overview(Layout.plain((8,) * 8)),
        "rank 8 by axes 5 and 1": Plane.across(Layout.plain((8,) * 8), 5, 1, {}),
        "NC1HWC0 in logical order": Plane.overview(images),
        "251 x 257 x 259 by axes 0 and 1": Plane.across(Layout.plain((251, 257, 259)), 0, 1, {}),
        "251 x 257 x 259 by axes 0 and 2": Plane.across(Layout.plain((251, 257, 259)), 0, 2, {}),
        "a column-wise slice": Plane.across(Layout.plain((256,) * 3), 0, 1, {2: 7}),
    }
    usual = seconds(lambda: whole_raster(errors, Plane.overview(Layout.plain(SHAPE)), 1024, 1024))
    for name, plane in planes.items():
        ours = seconds(lambda plane=plane: whole_raster(errors, plane, 1024, 1024))
        yield Timing(f"Draw {name}", ours, "the plain matrix", usual, 3)
