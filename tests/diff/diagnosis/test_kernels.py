"""Kernels with real bugs, run in the emulator."""

from contextlib import suppress

import numpy as np
import pytest

from ascend_gui import asc
from ascend_gui.emulator.machine.hazards.findings import HazardError
from ascend_gui.tensors.arrays import from_array
from tests.diff.diagnosis.diagnosing import diagnosed


def tensors(*addresses):
    for address in addresses:
        tensor = asc.GlobalTensor()
        tensor.set_global_buffer(address)
        yield tensor


def buffer(index):
    return asc.LocalTensor(asc.float16, asc.TPosition.VECCALC, index * 32768, 16384)


@asc.jit
def double(x, z, tiles, tile, bug=None):
    """z = 2x. Each core takes `tiles` tiles."""
    (x, z), local, result = tensors(x, z), buffer(0), buffer(1)
    padded = tile + -tile % 16
    for index in range(tiles):
        at = (asc.get_block_idx() * tiles + index) * tile
        source = {"stuck": 0, "off by a block": max(at - 16, 0)}.get(bug, at)
        exact = asc.DataCopyExtParams(1, 2 * tile, 0, 0)
        asc.data_copy_pad(local, x[source:], exact, asc.DataCopyPadExtParams(asc.float16, False, 0, 0, 0))
        asc.pipe_barrier(asc.PipeID.PIPE_ALL)
        if bug == "stores before computing":
            asc.data_copy(z[at:], result, tile)
        if bug == "mask for float32":
            asc.add(result, local, local, 64, tile // 128, asc.BinaryRepeatParams())
        else:
            asc.muls(result, local, 3 if bug == "wrong scalar" else 2, tile)
        asc.pipe_barrier(asc.PipeID.PIPE_ALL)
        if bug == "DataCopy":
            asc.data_copy(z[at:], result, tile)
        elif bug == "padded pitch":
            if index * padded + tile <= tiles * tile:
                asc.data_copy_pad(z[index * padded :], result, exact)
        elif bug not in ("stores before computing", "no copy-out"):
            asc.data_copy_pad(z[at:], result, exact)
        asc.pipe_barrier(asc.PipeID.PIPE_ALL)


def run(bug, cores, tiles, tile, launched):
    x = np.random.default_rng(0).normal(size=cores * tiles * tile).astype(np.float16)
    z = np.zeros_like(x)
    with suppress(HazardError):  # raised after z is written
        double[launched](x, z, tiles, tile, bug)
    return diagnosed(from_array(z), from_array(2 * x))


@pytest.mark.parametrize(
    ("bug", "cores", "tiles", "tile", "launched", "pattern"),
    [
        ("DataCopy", 4, 3, 1000, 4, "tail-32B"),
        (None, 8, 4, 256, 6, "core-slice"),
        ("stuck", 1, 12, 512, 1, "good-prefix"),
        ("mask for float32", 2, 4, 1024, 2, "lane-periodic"),
        ("padded pitch", 1, 30, 100, 1, "row-pitch"),
        ("stores before computing", 1, 16, 256, 1, "displaced"),
        ("off by a block", 2, 4, 512, 2, "displaced"),
        ("wrong scalar", 2, 4, 512, 2, "scale"),
        ("no copy-out", 2, 4, 512, 2, "nothing-written"),
    ],
)
def test_the_bug_is_named_from_two_flat_arrays(bug, cores, tiles, tile, launched, pattern):
    assert run(bug, cores, tiles, tile, launched).causes[0].pattern == pattern


def test_the_sound_kernel_gets_no_word():
    found = run(None, 4, 3, 1000, 4)
    assert not found.causes and not found.notes
