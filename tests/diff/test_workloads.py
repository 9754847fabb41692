"""Simulated kernels: float32 arithmetic rounded to the output's type, against a float64 golden rounded likewise."""

import math

import numpy as np
import pytest

from ascend_gui.tensors.dtypes import BFLOAT16, FLOAT16, FLOAT32
from tests.diff.judging import judge


def softmax(x):
    powers = np.exp(x - x.max(axis=-1, keepdims=True))
    return powers / powers.sum(axis=-1, keepdims=True)


def attention(q, k, v):
    scores = q @ k.T / math.sqrt(q.shape[1])
    return softmax(np.where(np.tri(len(q), dtype=bool), scores, -np.inf)) @ v


WORKLOADS = {
    "matmul": lambda x, y, z: x @ y.T,
    "softmax": lambda x, y, z: softmax(3 * x),
    "layernorm": lambda x, y, z: (x - x.mean(1, keepdims=True)) / np.sqrt(x.var(1, keepdims=True) + 1e-5) * y[0] + z[0],
    "attention": attention,
    "gelu": lambda x, y, z: x / 2 * (1 + np.tanh(math.sqrt(2 / math.pi) * (x + 0.044715 * x**3))),
}


def zeroed(where):
    def bug(output):
        output[where] = 0

    return bug


def scaled(output):
    output *= 1.01


def stale_row(output):
    output[40] = output[39]


def one_flipped(output):
    output[7, abs(output[7]).argmax()] *= -1


BUGS = [zeroed(np.s_[-1, -8:]), zeroed(np.s_[:, 5]), zeroed(np.s_[48:]), scaled, stale_row, one_flipped]


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("dtype", [FLOAT16, BFLOAT16, FLOAT32], ids=str)
@pytest.mark.parametrize("name", WORKLOADS)
def test_a_healthy_kernel_passes_and_each_bug_fails(name, dtype, seed):
    inputs = dtype.decode(dtype.encode(np.random.default_rng(seed).normal(size=(3, 96, 200))))
    output, golden = WORKLOADS[name](*inputs), dtype.encode(WORKLOADS[name](*inputs.astype(float)))
    assert output.dtype == np.float32
    assert judge(dtype.encode(output), golden, dtype=dtype).passed
    for bug in BUGS:
        broken = output.copy()
        bug(broken)
        assert not judge(dtype.encode(broken), golden, dtype=dtype).passed, bug
